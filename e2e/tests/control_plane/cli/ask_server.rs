//! `--ask-server`, with each answer confirmed by the real deploy where there is one to confirm.

use std::fs;

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Helm, Namespace, Resource, run};

use super::objects::{claim, create, create_bound, definition, list, set, with, workload};
use super::relay::Relay;
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, Report, exits, file, namespace, reader, statewarden};
use crate::scenarios::release::{ChartRelease, Client};

const HEALTHY: &str = "e2e/tests/control_plane/scenarios/charts/healthy";

fn ask(status: i32, namespace: &Namespace, objects: &[Value], flags: &[&str]) -> Result<Report> {
    let mut check = statewarden(namespace.plane(), &["check", "--live", "--ask-server", "-n", namespace.name()])?;
    Report::of(status, check.args(flags).arg(file(list(objects))?.path()))
}

fn web(replicas: u32) -> Value {
    with(workload("Deployment", "web", json!([])), json!({"spec": {"replicas": replicas}}))
}

fn sealed(password: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"},
        "immutable": true, "stringData": {"password": password},
    })
}

fn binding(role: &str) -> Value {
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "app"},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
    })
}

#[rstest]
fn refusals_that_no_rule_knows_are_quoted_and_nothing_is_written(
    #[values("server", "client")] way: &str,
) -> Result<()> {
    let namespace = namespace("ask")?;
    let kubectl_flags: &[&str] = if way == "server" { &["--server-side"] } else { &[] };
    let deployed = [sealed("hunter2"), binding("view"), set("db", 1, "app:1"), web(1)];
    namespace.apply(&list(&deployed).to_string(), kubectl_flags)?.success()?;
    assert_eq!(ask(CLEAN, &namespace, &deployed, &["--deployer=kubectl"])?.findings(), NONE);

    let mut leaky = workload("Deployment", "leaky", json!([]));
    leaky["spec"]["template"]["spec"]["containers"][0]["workingDir"] = json!(90_817_263);
    let removed = json!({"apiVersion": "policy/v1beta1", "kind": "PodDisruptionBudget", "metadata": {"name": "gone"}});
    let frozen = with(set("db", 1, "app:1"), json!({"spec": {"serviceName": "other"}}));
    let upgrade = [sealed("hunter3"), binding("edit"), frozen, web(2), leaky, removed, claim("new", "1Gi")];
    let (relay, manifest) = (Relay::start(namespace.plane(), namespace.name(), None)?, file(list(&upgrade))?);
    let mut check =
        statewarden(namespace.plane(), &["check", "--live", "--ask-server", "--deployer=kubectl", "--apply", way])?;
    let report = Report::of(FINDINGS, check.arg(manifest.path()).env("KUBECONFIG", relay.kubeconfig.path()))?;

    let refused = ["app", "gone", "keys", "leaky"].map(|name| format!("error server-refuses {name}"));
    assert_eq!(report.findings(), [&["error frozen-field-changed db".to_owned()][..], &refused].concat());
    let printed = report.0.to_string();
    assert!(printed.contains("cannot change roleRef") && printed.contains("field is immutable"), "{printed}");
    assert!(!printed.contains("hunter") && !printed.contains("90817263"), "{printed}");
    let writes: Vec<_> = relay.take().into_iter().filter(|exchange| exchange.method != "GET").collect();
    assert!(writes.len() >= 6 && writes.iter().all(|write| write.path.contains("?dryRun=All")), "{writes:#?}");
    assert!(namespace.find(Resource::CLAIMS, "new")?.is_none());
    assert_eq!(namespace.get(Resource::DEPLOYMENTS, "web")?["spec"]["replicas"], 1);

    for (object, is_taken) in upgrade.iter().zip([false, false, false, true, false, false, true]) {
        assert_eq!(namespace.apply(&object.to_string(), kubectl_flags)?.status.success(), is_taken, "{object}");
    }
    Ok(())
}

#[rstest]
fn a_cluster_wide_kind_that_no_rule_knows_is_sent_without_a_namespace(
    #[values("server", "client")] way: &str,
) -> Result<()> {
    let namespace = namespace("ask-wide")?;
    let class = |value: u32, description: &str| {
        json!({
            "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": namespace.name()},
            "value": value, "description": description,
        })
    };
    let flags = ["--deployer=kubectl", "--apply", way];
    assert_eq!(ask(CLEAN, &namespace, &[class(1, "old")], &flags)?.findings(), NONE);
    namespace.apply(&class(1, "old").to_string(), &[])?.success()?;
    assert_eq!(ask(CLEAN, &namespace, &[class(1, "new")], &flags)?.findings(), NONE);
    assert!(
        ask(FINDINGS, &namespace, &[class(2, "old")], &flags)?
            .message("server-refuses")?
            .contains("may not be changed")
    );
    Ok(())
}

#[test]
fn a_conflict_counts_only_for_a_deployer_that_does_not_force_it() -> Result<()> {
    let namespace = namespace("conflict")?;
    let (release, values) =
        (ChartRelease::new(&namespace, Client::Helm4, "plain"), file(json!({"manifests": web(1).to_string()}))?);
    let flags = ["-f", &values.path().to_string_lossy()];
    release.deploy(&flags)?.success()?;
    namespace.kubectl(&["scale", "deployment/web", "--replicas=3"])?.success()?;
    let helm = |status, more: &[&str]| {
        let mut helm =
            statewarden(namespace.plane(), &["helm", "-n", namespace.name(), ChartRelease::NAME, &release.chart])?;
        Report::of(status, helm.args(flags).args(more))
    };

    assert_eq!(helm(CLEAN, &[])?.findings(), NONE);
    let report = helm(FINDINGS, &["--ask-server"])?;
    assert!(report.message("server-refuses")?.contains(r#"conflict with "kubectl" over spec.replicas"#), "{report:#?}");
    assert_eq!(report.finding("server-refuses")?["field"], "spec.replicas");
    release.deploy(&flags)?.failure()?.saying("conflict")?;

    assert_eq!(ask(FINDINGS, &namespace, &[web(1)], &[])?.findings(), ["error server-refuses web"]);
    for forcing in ["--force-conflicts", "--deployer=flux", "--deployer=argocd", "--apply=client"] {
        assert_eq!(ask(CLEAN, &namespace, &[web(1)], &[forcing])?.findings(), NONE, "{forcing}");
    }
    assert_eq!(helm(CLEAN, &["--ask-server", "--force-conflicts"])?.findings(), NONE);
    release.deploy(&[&flags[..], &["--force-conflicts"]].concat())?.success().map(drop)
}

#[rstest]
fn a_healthy_chart_passes_before_and_after_its_install(#[values(Helm::V3, Helm::V4)] helm: Helm) -> Result<()> {
    let namespace = namespace("ask-healthy")?;
    let check = |name: &str, flags: &[&str]| {
        let mut check =
            statewarden(namespace.plane(), &["helm", "--ask-server", "--install", "-n", name, "app", HEALTHY])?;
        Report::of(CLEAN, check.args(flags).env("HELM_BIN", helm.program()?))
    };
    let elsewhere = check("to-be-created", &["--create-namespace"])?.findings();
    assert!(!elsewhere.is_empty() && elsewhere.iter().all(|it| it.starts_with("note server-refuses")), "{elsewhere:?}");

    assert_eq!(check(namespace.name(), &[])?.findings(), NONE);
    namespace.helm(helm, &["install", "app", HEALTHY])?.success()?;
    assert_eq!(check(namespace.name(), &["--set", "tag=2"])?.findings(), NONE);
    Ok(())
}

#[test]
fn what_waits_for_something_in_the_same_release_is_a_note() -> Result<()> {
    let namespace = namespace("coming")?;
    let home = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "coming-soon"}});
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "runner"}});
    let needs = [home, account, definition("ask.example.com/v1", "Gadget")];
    let spec = json!({"serviceAccountName": "runner", "containers": [{"name": "app", "image": "app:1"}]});
    let dependents = [
        with(claim("a", "1Gi"), json!({"metadata": {"namespace": "coming-soon"}})),
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"}, "spec": spec}),
        json!({"apiVersion": "ask.example.com/v1", "kind": "Gadget", "metadata": {"name": "c"}}),
    ];
    let each = |severity| ["a", "b", "c"].map(|name| format!("{severity} server-refuses {name}"));

    let together = [&needs[..], &dependents].concat();
    assert_eq!(ask(CLEAN, &namespace, &together, &["--deployer=flux"])?.findings(), each("note"));
    assert_eq!(ask(FINDINGS, &namespace, &dependents, &["--deployer=flux"])?.findings(), each("error"));

    // A chart's crds/ may bring the first, but nothing brings back the second.
    let unserved =
        [("route", "gateway.networking.k8s.io/v1", "HTTPRoute"), ("old", "networking.k8s.io/v1beta1", "Ingress")]
            .map(|(name, version, kind)| json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}}));
    let findings = ask(FINDINGS, &namespace, &unserved, &["--deployer=helm"])?.findings();
    assert_eq!(findings, ["error server-refuses old", "warning server-refuses route"]);
    Ok(())
}

#[test]
fn an_account_that_may_only_read_is_told_so() -> Result<()> {
    let namespace = namespace("ask-reader")?;
    let (account, manifest) = (reader(&namespace, "deployments")?, file(web(1))?);
    let mut check = statewarden(namespace.plane(), &["check", "--ask-server", "-n", namespace.name()])?;
    check.arg(manifest.path()).env("KUBECONFIG", &account.kubeconfig);
    exits(COULD_NOT_RUN, &check)?.saying("--live")?;

    let report = Report::of(CLEAN, check.arg("--live"))?;
    assert_eq!(report.findings(), ["note server-refuses web"]);
    assert!(report.message("server-refuses")?.contains("may not write it"));
    Ok(())
}

#[test]
fn repo_asks_about_what_a_change_edits() -> Result<()> {
    let namespace = namespace("ask-repo")?;
    let (plane, folder) = (namespace.plane(), tempfile::tempdir()?);
    let write = |size| {
        let claim = with(claim("data", size), json!({"metadata": {"namespace": namespace.name()}}));
        fs::write(folder.path().join("claim.yaml"), serde_saphyr::to_string(&claim)?).map_err(anyhow::Error::from)
    };
    let limit = json!({"metadata": {"name": "disks"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "5Gi"}}]}});
    create(&namespace, Resource::new("v1", "limitranges"), &limit)?;
    create_bound(&namespace, &claim("data", "1Gi"))?;
    write("1Gi")?;
    for arguments in ["init", "add .", "-c user.name=test -c user.email=test@example.com commit --message=start"] {
        run(plane.command("git")?.current_dir(&folder).args(arguments.split(' ')))?.success()?;
    }
    let repo = |status, flags: &[&str]| {
        Report::of(status, statewarden(plane, &["repo", "--base=HEAD", "--live"])?.args(flags).current_dir(&folder))
    };

    write("4Gi")?;
    assert_eq!(repo(CLEAN, &["--ask-server"])?.findings(), NONE);
    write("6Gi")?;
    assert_eq!(repo(CLEAN, &[])?.findings(), NONE);
    let report = repo(FINDINGS, &["--ask-server"])?;
    assert!(report.message("server-refuses")?.contains("maximum storage usage"), "{report:#?}");
    assert_eq!(report.finding("server-refuses")?["file"], "claim.yaml");
    Ok(())
}
