//! `scan`

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{Helm, Namespace, RESIZE_ERROR, Resource, items, run, wait_until};

use super::objects::{claim, claim_volume, create, create_bound, install_rollouts, secret_volume, workload};
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, Report, exits, namespace, reader, statewarden};

fn scan(namespace: &Namespace) -> Result<Command> {
    statewarden(namespace.plane(), &["scan", "-n", namespace.name()])
}

fn operator(name: &str, watched: &Namespace) -> Value {
    let mut deployment = workload("Deployment", name, json!([]));
    let container = &mut deployment["spec"]["template"]["spec"]["containers"][0];
    container["image"] = json!("registry.example.com/prometheus-operator:v0.80.0");
    container["args"] = json!([format!("--namespaces={}", watched.name())]);
    deployment
}

#[test]
fn a_healthy_namespace_is_clean() -> Result<()> {
    let namespace = namespace("healthy")?;
    let chart = "e2e/tests/control_plane/scenarios/charts/healthy";
    namespace.helm(Helm::V4, &["install", "app", chart])?.success()?;
    install_rollouts(&namespace)?;

    let report = Report::of(CLEAN, &mut scan(&namespace)?)?;
    assert_eq!(report.findings(), NONE);
    assert!(report.0["objects"].as_u64() >= Some(3), "{report:#?}");
    assert_eq!(report.notes(), NONE);
    Ok(())
}

#[test]
fn finds_a_stalled_resize_and_a_rollout_that_will_hang() -> Result<()> {
    let namespace = namespace("stalled")?;
    create_bound(&namespace, &claim("data", "1Gi"))?;
    create(&namespace, Resource::DEPLOYMENTS, &workload("Deployment", "web", json!([claim_volume("data")])))?;
    namespace.api().patch(&Resource::CLAIMS.object(namespace.name(), "data"), &claim("data", "200Gi"))?;
    namespace.wait_for(Resource::CLAIMS, "data", |claim| {
        items(&claim["status"]["conditions"]).iter().any(|condition| condition["type"] == "ControllerResizeError")
    })?;

    let report = Report::of(FINDINGS, &mut scan(&namespace)?)?;
    assert_eq!(report.findings(), ["error resize-stalled data", "error rwo-rollout-deadlock web"]);
    assert!(report.message("resize-stalled")?.contains(RESIZE_ERROR));
    Ok(())
}

#[test]
fn finds_a_recreate_loop_in_the_controllers_events_from_the_fourth_set_on() -> Result<()> {
    let namespace = namespace("loop")?;
    let owner = create(&namespace, Resource::CONFIG_MAPS, &json!({"metadata": {"name": "owner"}}))?;
    let mut set = workload("StatefulSet", "db", json!([]));
    set["metadata"]["ownerReferences"] = json!([
        {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"], "controller": true}
    ]);
    let recreate = || {
        namespace.api().send("DELETE", &Resource::STATEFUL_SETS.object(namespace.name(), "db"), &Value::Null)?;
        namespace.wait_until_gone(Resource::PODS, "db-0")?;
        let uid = create(&namespace, Resource::STATEFUL_SETS, &set)?["metadata"]["uid"].take();
        let is_its_own = |event: &Value| event["involvedObject"]["uid"] == uid;
        wait_until("the set's Event", || Ok(namespace.list(Resource::EVENTS)?.iter().any(is_its_own)))
    };

    (0..3).try_for_each(|_| recreate())?;
    assert_eq!(Report::of(CLEAN, &mut scan(&namespace)?)?.findings(), NONE);
    recreate()?;
    assert_eq!(Report::of(FINDINGS, &mut scan(&namespace)?)?.findings(), ["error recreate-loop db"]);
    Ok(())
}

#[test]
fn looks_for_a_competing_operator_in_every_namespace_that_it_may_read() -> Result<()> {
    let (ours, theirs) = (namespace("ours")?, namespace("theirs")?);
    create(&ours, Resource::DEPLOYMENTS, &operator("first", &ours))?;
    create(&theirs, Resource::DEPLOYMENTS, &operator("stray", &ours))?;
    let report = Report::of(FINDINGS, &mut scan(&ours)?)?;
    assert_eq!(report.findings(), ["error competing-operators first"]);
    assert_eq!(report.finding("competing-operators")?["related"]["namespace"], theirs.name());

    let account = reader(&ours, "deployments")?;
    let confined = |status| Report::of(status, scan(&ours)?.env("KUBECONFIG", &account.kubeconfig));
    let partial = confined(CLEAN)?;
    assert!(
        partial.notes().contains(&"forbidden cluster-wide, so not read: deployments, persistentvolumes"),
        "{partial:#?}"
    );
    create(&ours, Resource::DEPLOYMENTS, &operator("second", &ours))?;
    assert_eq!(confined(FINDINGS)?.findings(), ["error competing-operators first", "error competing-operators second"]);

    let mut everywhere = statewarden(ours.plane(), &["scan", "-A"])?;
    exits(COULD_NOT_RUN, everywhere.env("KUBECONFIG", &account.kubeconfig))?.saying("nothing was scanned").map(drop)
}

#[test]
fn forbidden_secrets_are_one_note_however_many_workloads_use_them() -> Result<()> {
    let namespace = namespace("viewer")?;
    for name in ["one", "two"] {
        create(&namespace, Resource::DEPLOYMENTS, &workload("Deployment", name, json!([secret_volume("key")])))?;
    }
    let account = reader(&namespace, "deployments")?;

    let report = Report::of(CLEAN, scan(&namespace)?.env("KUBECONFIG", &account.kubeconfig))?;
    assert_eq!(report.findings(), NONE);
    assert_eq!(report.notes().iter().filter(|note| note.contains("secrets")).count(), 1, "{report:#?}");
    Ok(())
}

#[test]
fn progress_shows_only_on_a_terminal() -> Result<()> {
    let namespace = namespace("progress")?;
    assert!(!exits(CLEAN, &scan(&namespace)?)?.stderr.contains("Reading"));

    let mut on_terminal = namespace.plane().command("python3")?;
    on_terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(built::cli()?);
    let screen = run(on_terminal.args(["scan", "-n", namespace.name()]))?.success()?.stdout;
    assert!(screen.contains("Reading deployments...") && screen.contains("\r\x1b[KChecked 0 objects"), "{screen:?}");
    Ok(())
}
