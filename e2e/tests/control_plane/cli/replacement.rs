//! `--force` and `--force-replace`, with which Helm replaces each object.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::Helm::{self, V3, V4};
use statewarden_e2e::control_plane::run;

use super::objects::{claim, set, wait_until_bound, with};
use super::plain::Plain;
use super::relay::{Fate, Relay};
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, Report, exits, statewarden};

const HELM4_FORCED: [&str; 2] = ["--server-side=false", "--force-replace"];

fn settings() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"a": "b"}})
}

#[rstest]
#[case::helm3(V3, &["--force"])]
#[case::helm4(V4, &HELM4_FORCED)]
#[case::helm4_by_the_old_name(V4, &["--server-side=false", "--force"])]
fn a_bound_pvc_cannot_be_replaced_and_a_set_can(#[case] helm: Helm, #[case] flags: &[&str]) -> Result<()> {
    let asking = [flags, &["--ask-server"]].concat();
    let release = Plain::installed(helm, &[set("db", 1, "app:1")], &[])?.rendering(&[set("db", 1, "app:2")])?;
    assert_eq!(release.check(CLEAN, &asking)?.findings(), NONE);
    release.upgrade(flags)?.success()?;

    let release = release.rendering(&[set("db", 1, "app:2"), claim("uploads", "1Gi")])?;
    assert_eq!(release.check(CLEAN, &asking)?.findings(), NONE);
    release.upgrade(flags)?.success()?;
    wait_until_bound(&release.namespace, "uploads")?;

    for flags in [flags, &asking] {
        let report = release.check(FINDINGS, flags)?;
        assert_eq!(report.findings(), ["error frozen-field-changed uploads"]);
        assert!(report.fix("frozen-field-changed")?.contains("--force"), "{report:#?}");
    }
    release.upgrade(flags)?.failure()?.saying("spec is immutable after creation")?;
    assert_eq!(release.check(CLEAN, &["--ask-server"])?.findings(), NONE);
    release.upgrade(&[])?.success().map(drop)
}

#[test]
fn helm4_replaces_nothing_in_a_server_side_release() -> Result<()> {
    const REFUSAL: &str = "cannot use server-side apply and force replace together";
    let release = Plain::installed(V4, &[settings()], &["--force-replace"])?;
    exits(COULD_NOT_RUN, release.command(&["helm"])?.arg("--force-replace"))?.saying(REFUSAL)?;
    release.upgrade(&["--force-replace"])?.failure()?.saying(REFUSAL).map(drop)
}

#[rstest]
#[case::helm3(V3, &["--force"], CLEAN)]
#[case::helm4(V4, &HELM4_FORCED, FINDINGS)]
fn only_helm4_refuses_an_unknown_field(#[case] helm: Helm, #[case] flags: &[&str], #[case] status: i32) -> Result<()> {
    let release =
        Plain::installed(helm, &[settings()], &[])?.rendering(&[with(settings(), json!({"colour": "red"}))])?;
    release.check(status, &[flags, &["--ask-server"]].concat())?;
    assert_eq!(release.upgrade(flags)?.status.success(), status == CLEAN);
    Ok(())
}

#[rstest]
#[case::for_a_while(2, &[])]
#[case::all_the_time(usize::MAX, &["note server-refuses settings"])]
fn an_object_that_changes_meanwhile_is_not_refused(#[case] times: usize, #[case] expected: &[&str]) -> Result<()> {
    const STALE: &str = r#"{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 409, "reason": "Conflict",
        "message": "Operation cannot be fulfilled on configmaps \"settings\": the object has been modified"}"#;
    let (release, puts) = (Plain::installed(V3, &[settings()], &[])?, AtomicUsize::new(0));
    let judge = move |method: &str, _: &str, _: &[u8]| {
        let is_stale = method == "PUT" && puts.fetch_add(1, Ordering::SeqCst) < times;
        if is_stale { Fate::Answer(409, STALE) } else { Fate::Pass }
    };
    let relay = Relay::judged_by(release.namespace.plane(), "unused", Box::new(judge))?;
    let mut check = release.command(&["helm", "--ask-server", "--force"])?;
    assert_eq!(Report::of(CLEAN, check.env("KUBECONFIG", relay.kubeconfig.path()))?.findings(), expected);
    assert!(relay.take().iter().all(|exchange| exchange.method == "GET" || exchange.path.contains("?dryRun=All")));
    Ok(())
}

#[rstest]
#[case::patched(false, "PATCH")]
#[case::forced(true, "PUT")]
fn a_helm_release_that_forces_is_tried_as_a_replacement(#[case] force: bool, #[case] method: &str) -> Result<()> {
    let release = Plain::installed(V3, &[settings()], &[])?;
    let (plane, name, folder) = (release.namespace.plane(), release.namespace.name(), tempfile::tempdir()?);
    let write = |path: &str, object: Value| -> Result<()> {
        Ok(fs::write(folder.path().join(path), serde_saphyr::to_string(&object)?)?)
    };
    fs::create_dir_all(folder.path().join("chart/templates"))?;
    write("chart/Chart.yaml", json!({"apiVersion": "v2", "name": "app", "version": "1.0.0"}))?;
    write("chart/templates/settings.yaml", settings())?;
    let source = json!({"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"});
    let chart = json!({"spec": {"chart": "./chart", "sourceRef": source, "reconcileStrategy": "Revision"}});
    let unit = json!({
        "apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "app", "namespace": name},
        "spec": {"chart": chart, "upgrade": {"force": force}},
    });
    write("release.yaml", unit)?;
    for arguments in ["init", "add .", "-c user.name=test -c user.email=test@example.com commit --message=start"] {
        run(plane.command("git")?.current_dir(&folder).args(arguments.split(' ')))?.success()?;
    }
    write("chart/templates/settings.yaml", with(settings(), json!({"data": {"a": "c"}})))?;

    let relay = Relay::start(plane, name, None)?;
    let mut repo = statewarden(plane, &["repo", "--base=HEAD", "--live", "--ask-server"])?;
    exits(CLEAN, repo.current_dir(&folder).env("KUBECONFIG", relay.kubeconfig.path()))?;
    let writes: Vec<_> = relay.take().into_iter().filter(|exchange| exchange.method != "GET").collect();
    assert!(matches!(&writes[..], [only] if only.method == method && !only.answer.contains("Failure")), "{writes:#?}");
    Ok(())
}
