//! `statewarden helm`, with each verdict confirmed by the real upgrade where there is one to confirm.

use std::process::Command;

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::Helm::{self, V3, V4};
use statewarden_e2e::control_plane::{Namespace, Outcome, Resource, items, text};

use super::objects::{create, wait_until_bound};
use super::relay::Relay;
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, Report, exits, file, namespace, read_kubeconfig, statewarden};

pub const STORE: &str = "e2e/tests/control_plane/cli/charts/store";
const WIDGETS: &str = "e2e/tests/control_plane/cli/charts/widgets";
const FROZEN: [&str; 1] = ["error frozen-field-changed db"];

/// The release `app` of the store chart.
struct App {
    namespace: Namespace<'static>,
    helm: Helm,
}

impl App {
    fn new(helm: Helm) -> Result<Self> {
        Ok(Self { namespace: namespace("helm")?, helm })
    }

    fn installed(helm: Helm, flags: &[&str]) -> Result<Self> {
        let app = Self::new(helm)?;
        app.upgrade(flags)?.success()?;
        ["uploads", "data-db-0"].iter().try_for_each(|claim| wait_until_bound(&app.namespace, claim))?;
        Ok(app)
    }

    fn upgrade(&self, flags: &[&str]) -> Result<Outcome> {
        self.namespace.helm(self.helm, &[&["upgrade", "--install", "app", STORE], flags].concat())
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = statewarden(self.namespace.plane(), &["helm", "-n", self.namespace.name()])?;
        command.args(arguments).env("HELM_BIN", self.helm.program()?);
        Ok(command)
    }

    fn check(&self, status: i32, flags: &[&str]) -> Result<Report> {
        Report::of(status, self.command(&["app", STORE])?.args(flags))
    }

    fn run_fix(&self, report: &Report, rule: &str) -> Result<()> {
        report.run_fix(rule, self.namespace.plane(), self.namespace.plane().kubeconfig())
    }

    fn pod_template(&self) -> Result<Value> {
        Ok(self.namespace.get(Resource::STATEFUL_SETS, "db")?["spec"]["template"]["spec"].take())
    }
}

#[rstest]
fn a_first_install_is_checked_and_nothing_is_written(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let app = App::new(helm)?;
    let relay = Relay::start(app.namespace.plane(), "unused", None)?;
    let left_in = ["--install", "--atomic", "--wait", "--timeout", "5m", "--create-namespace", "--dry-run=none"];
    let mut command = app.command(&left_in)?;
    command.args(["app", STORE, "-o", "yaml", "--set", "size=100m", "--kubeconfig"]).arg(relay.kubeconfig.path());

    let report = Report::of(FINDINGS, &mut command)?;
    assert_eq!(report.findings(), ["error claim-size-typo db"]);
    let finding = report.finding("claim-size-typo")?;
    assert_eq!(text(&finding["namespace"]), app.namespace.name());
    assert_eq!(finding["template"], "store/templates/db.yaml");
    let exchanges = relay.take();
    assert!(exchanges.iter().any(|exchange| exchange.path.contains("owner%3Dhelm")), "Helm bypassed the relay");
    assert!(exchanges.iter().all(|exchange| exchange.method == "GET"));
    Ok(())
}

#[rstest]
fn a_first_install_that_brings_its_crds_is_checked_too(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let mut command = App::new(helm)?.command(&["app", WIDGETS, "-i", "--history-max", "3", "--set=size=10"])?;
    let report = Report::of(FINDINGS, &mut command)?;
    assert_eq!(report.findings(), ["error claim-size-typo widget"]);
    assert!(report.notes()[0].contains("helm template"), "{report:#?}");
    Ok(())
}

#[rstest]
fn the_render_is_that_of_the_real_upgrade(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let app = App::installed(helm, &["--set=size=2Gi,certificate.mount=true"])?;
    create(&app.namespace, Resource::CONFIG_MAPS, &json!({"metadata": {"name": "sizes"}, "data": {"size": "3Gi"}}))?;

    // With no values Helm reuses the last ones, and with any it starts from the chart's.
    assert_eq!(app.check(CLEAN, &["--hide-secret"])?.findings(), NONE);
    assert_eq!(app.check(FINDINGS, &["--set=unused=1"])?.findings(), FROZEN);
    assert_eq!(app.check(CLEAN, &["--set=unused=1", "--reuse-values"])?.findings(), NONE);
    assert_eq!(app.check(FINDINGS, &["--set=size=2Gi,sizeOnUpgrade=3Gi"])?.findings(), FROZEN);
    assert_eq!(app.check(FINDINGS, &["--set=size=2Gi,sizeFrom=sizes"])?.findings(), FROZEN);
    Ok(())
}

#[rstest]
fn hooks_and_removals_are_seen(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let app = App::installed(helm, &[])?;
    let values = file("{uploads: false, hookClaim: true}")?;
    let values = format!("--values={}", values.path().display());

    let removed = "error claim-removed uploads";
    assert_eq!(app.check(FINDINGS, &[&values])?.findings(), [removed, "error hook-claim-recreated migration"]);
    assert_eq!(app.check(FINDINGS, &[&values, "--no-hooks"])?.findings(), [removed]);
    Ok(())
}

#[rstest]
#[case::helm3(V3, V3, &[], true)]
#[case::helm4(V4, V4, &[], false)]
#[case::helm4_on_a_release_of_helm3(V3, V4, &[], true)]
#[case::helm4_told_not_to_apply_server_side(V4, V4, &["--server-side=false"], true)]
fn the_applier_is_the_one_that_helm_will_use(
    #[case] installer: Helm,
    #[case] helm: Helm,
    #[case] flags: &[&str],
    #[case] succeeds: bool,
) -> Result<()> {
    let app = App { helm, ..App::installed(installer, &[])? };
    let flags = [flags, &["--set=strategy=Recreate"]].concat();
    if succeeds {
        assert_eq!(app.check(CLEAN, &flags)?.findings(), NONE);
    } else {
        assert_eq!(app.check(FINDINGS, &flags)?.findings(), ["error recreate-keeps-rolling-update web"]);
    }
    assert_eq!(app.upgrade(&flags)?.status.success(), succeeds);
    Ok(())
}

#[rstest]
#[case::the_upgrade_removes_the_secret("--set=certificate.create=true", "this upgrade removes", "error")]
#[case::the_secret_is_gone("--set=certificate.create=false", "does not exist", "warning")]
fn finds_the_volume_that_a_failed_revision_left_under_helm3(
    #[case] first: &str,
    #[case] fate: &str,
    #[case] severity: &str,
) -> Result<()> {
    let app = App::installed(V3, &[first])?;
    app.upgrade(&["--set=certificate.mount=true,broken=true", "--cleanup-on-fail"])?.failure()?;
    let without = ["--set=certificate.create=false"];

    let report = app.check(FINDINGS, &[without[0], "--fail-on", "warning"])?;
    assert_eq!(report.findings(), [format!("{severity} reference-missing db")]);
    let message = report.message("reference-missing")?;
    assert!(message.contains("keeps volume \"certificate\"") && message.contains(fate), "{message}");
    app.upgrade(&without)?.success()?;
    assert_eq!(app.pod_template()?["volumes"][0]["name"], "certificate", "Helm should have left the volume");

    app.run_fix(&report, "reference-missing")?;
    let pod = app.pod_template()?;
    assert_eq!((items(&pod["volumes"]).len(), items(&pod["containers"][0]["volumeMounts"]).len()), (0, 1));
    assert_eq!(app.check(CLEAN, &without)?.findings(), NONE);
    Ok(())
}

#[test]
fn helm4_removes_that_volume_itself() -> Result<()> {
    let app = App::installed(V4, &[])?;
    app.upgrade(&["--set=certificate.mount=true,broken=true"])?.failure()?;
    assert_eq!(app.pod_template()?["volumes"][0]["name"], "certificate");

    let without = ["--set=certificate.create=false"];
    assert_eq!(app.check(CLEAN, &without)?.findings(), NONE);
    app.upgrade(&without)?.success()?;
    assert_eq!(app.pod_template()?["volumes"], Value::Null);
    Ok(())
}

#[rstest]
fn a_release_that_never_deployed_is_compared_with_its_failed_install(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let app = App::new(helm)?;
    app.upgrade(&["--set=broken=true"])?.failure()?;
    wait_until_bound(&app.namespace, "uploads")?;
    assert_eq!(app.check(FINDINGS, &["--set=uploads=false"])?.findings(), ["error claim-removed uploads"]);
    Ok(())
}

#[test]
fn printed_commands_reach_the_cluster_that_was_checked() -> Result<()> {
    let app = App::installed(V4, &[])?;
    let mut config = read_kubeconfig(app.namespace.plane().kubeconfig())?;
    config["contexts"][0]["name"] = json!("the other's");
    config["current-context"] = json!("");
    let config = file(config)?;
    let mut command = app.command(&["app", STORE, "--set=size=2Gi", "--kube-context", "the other's"])?;

    let report = Report::of(FINDINGS, command.env("KUBECONFIG", config.path()))?;
    assert!(text(&report.finding("frozen-field-changed")?["fix"]).contains("kubectl --context="));
    report.run_fix("frozen-field-changed", app.namespace.plane(), config.path())?;
    app.upgrade(&["--set=size=2Gi"])?.success()?;
    app.namespace.wait_for(Resource::CLAIMS, "data-db-0", |claim| claim["status"]["capacity"]["storage"] == "2Gi")?;
    Ok(())
}

#[test]
fn helms_own_connection_flags_need_no_kubeconfig() -> Result<()> {
    let app = App::new(V4)?;
    let admin = read_kubeconfig(app.namespace.plane().kubeconfig())?;
    let (cluster, user) = (&admin["clusters"][0]["cluster"], &admin["users"][0]["user"]);
    let mut command = app.command(&["app", STORE, "--kube-apiserver", text(&cluster["server"])])?;
    command.args(["--kube-ca-file", text(&cluster["certificate-authority"]), "--kube-token", text(&user["token"])]);
    assert_eq!(Report::of(CLEAN, command.env_remove("KUBECONFIG"))?.findings(), NONE);

    exits(COULD_NOT_RUN, command.args(["--kube-as-user", "nobody"]))?.saying("User \"nobody\" cannot").map(drop)
}

#[rstest]
fn a_forgotten_namespace_is_no_clean_first_install(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let (home, other) = (App::new(helm)?, App::new(helm)?);
    let release = home.namespace.name();
    let notes =
        |app: &App| Ok::<_, anyhow::Error>(Report::of(CLEAN, &mut app.command(&[release, STORE])?)?.notes().join("\n"));
    assert!(notes(&home)?.ends_with("so this was checked as a first install"));

    home.namespace.helm(helm, &["install", release, STORE])?.success()?;
    let hint = format!("pass -n {release}");
    assert_eq!(notes(&home)?, "");
    assert!(notes(&other)?.ends_with(&hint));

    let mut unnamed = statewarden(home.namespace.plane(), &["helm", release, STORE])?;
    exits(COULD_NOT_RUN, unnamed.env("HELM_BIN", helm.program()?))?.saying(&hint)?;
    exits(CLEAN, unnamed.arg("--install"))?.saying(&hint).map(drop)
}

#[test]
fn a_failure_of_helm_is_passed_on() -> Result<()> {
    let app = App::new(V4)?;
    exits(COULD_NOT_RUN, &app.command(&["app", STORE, "--no-such-flag"])?)?.saying("unknown flag: --no-such-flag")?;
    exits(COULD_NOT_RUN, app.command(&["app", STORE])?.env("HELM_BIN", "absent"))?.saying("install Helm")?;
    exits(COULD_NOT_RUN, &app.command(&["app"])?)?.saying("name a release and a chart").map(drop)
}

#[rstest]
fn a_second_render_tells_a_random_password_from_an_edited_one(#[values(V3, V4)] helm: Helm) -> Result<()> {
    const POSTGRES: &str = "e2e/tests/control_plane/scenarios/charts/postgres";
    let app = App::new(helm)?;
    app.namespace.helm(helm, &["install", "app", POSTGRES])?.success()?;
    let check = |status, flags: &[&str]| Report::of(status, app.command(&["app", POSTGRES])?.args(flags));

    assert_eq!(check(CLEAN, &["--set=password=,lookup=true"])?.findings(), NONE);
    assert_eq!(check(FINDINGS, &["--set=password="])?.findings(), ["error init-value-changed db"]);
    let edited = check(CLEAN, &["--set=password=second-s3cret"])?;
    assert_eq!(edited.findings(), ["warning init-value-changed db"]);
    assert!(
        ["s3cret", "Zmlyc3QtczNjcmV0", "c2Vjb25kLXMzY3JldA"]
            .iter()
            .all(|secret| !edited.0.to_string().contains(secret))
    );

    let streamed = check(CLEAN, &["--set=password=", "--values=/dev/null"])?;
    assert_eq!(streamed.findings(), ["warning init-value-changed db"]);
    assert!(streamed.notes().concat().contains("rendered only once"));
    Ok(())
}
