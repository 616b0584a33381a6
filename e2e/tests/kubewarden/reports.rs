//! The five failures that users have reported, each brought about through the API server.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{
    ControlPlane, Helm, Namespace, Outcome, RESIZE_ERROR, Reply, Resource, is_terminating, items, text, wait_until,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every failure goes ahead, with a warning.
    Monitor,
    Protect,
}

type Report = fn(&Namespace, Mode) -> Result<()>;

const REPORTS: [(&str, Report); 5] = [
    ("multi-attach", multi_attach),
    ("hook-claim", hook_claim),
    ("frozen-statefulset", frozen_statefulset),
    ("stalled-resize", stalled_resize),
    ("recreate-loop", recreate_loop),
];

/// Plays each in a new namespace whose name begins with the report's, and leaves its objects there.
pub fn assert_caught(plane: &ControlPlane, mode: Mode) -> Result<()> {
    REPORTS.into_iter().try_for_each(|(name, report)| {
        eprintln!("{name}, in {mode:?} mode");
        report(&plane.namespace(name)?, mode)
    })
}

fn multi_attach(namespace: &Namespace, mode: Mode) -> Result<()> {
    deploy(namespace, "web", &[])?.success()?.saying("[rwo-rollout-deadlock]")?;
    roll_out(namespace, "deployment/web")?;
    let old = namespace.list(Resource::PODS)?.remove(0);
    namespace.kubectl(&["cordon", text(&old["spec"]["nodeName"])])?.success()?;

    let upgrade = deploy(namespace, "web", &["--set=tag=2"])?.success()?;
    let strategy = namespace.get(Resource::DEPLOYMENTS, "web")?["spec"]["strategy"]["type"].take();
    if mode == Mode::Protect {
        ensure!(strategy == "Recreate", "the strategy is {strategy}");
        return roll_out(namespace, "deployment/web");
    }
    upgrade.saying("[rwo-rollout-deadlock]")?;
    ensure!(strategy == "RollingUpdate", "the strategy is {strategy}");
    wait_for_event(namespace, "a Multi-Attach error", |event| text(&event["message"]).contains("Multi-Attach"))
}

fn hook_claim(namespace: &Namespace, mode: Mode) -> Result<()> {
    deploy(namespace, "migration", &[])?.success()?;
    roll_out(namespace, "deployment/holder")?;

    let upgrade = deploy(namespace, "migration", &[])?.saying("[hook-claim-in-use]")?;
    let is_lost = is_terminating(&namespace.get(Resource::CLAIMS, "migration")?);
    ensure!(is_lost == (mode == Mode::Monitor), "{upgrade:?}");
    if mode == Mode::Protect {
        upgrade.failure()?.saying("denied the request")?;
    }
    Ok(())
}

fn frozen_statefulset(namespace: &Namespace, mode: Mode) -> Result<()> {
    deploy(namespace, "database", &[])?.success()?;
    roll_out(namespace, "statefulset/db")?;

    let refusal = deploy(namespace, "database", &["--set=size=2Gi"])?.failure()?.saying("[frozen-field-changed]")?;
    let refusal = refusal.saying("spec.volumeClaimTemplates[0].spec.resources.requests.storage")?;
    match mode {
        Mode::Monitor => refusal.saying("updates to statefulset spec for fields other than")?,
        Mode::Protect => refusal.saying("denied the request")?.saying("--cascade=orphan")?,
    };
    Ok(())
}

fn stalled_resize(namespace: &Namespace, _: Mode) -> Result<()> {
    let request = |size: &str| {
        let patch = json!({"spec": {"resources": {"requests": {"storage": size}}}});
        namespace.kubectl(&["patch", "pvc", "web", "--patch", &patch.to_string()])?.success()
    };
    deploy(namespace, "web", &["--set=strategy.type=Recreate"])?.success()?;
    roll_out(namespace, "deployment/web")?;
    request("200Gi")?;
    namespace.wait_for(Resource::CLAIMS, "web", |claim| {
        items(&claim["status"]["conditions"]).iter().any(|condition| condition["type"] == "ControllerResizeError")
    })?;

    request("300Gi")?.saying("[resize-stalled]")?.saying(RESIZE_ERROR).map(drop)
}

fn recreate_loop(namespace: &Namespace, mode: Mode) -> Result<()> {
    let sets = Resource::STATEFUL_SETS.path(namespace.name());
    let path = Resource::STATEFUL_SETS.object(namespace.name(), "metrics");
    let operator = namespace.plane().service_account(namespace.name(), "operator")?.api;
    let subject = format!("--serviceaccount={}:operator", namespace.name());
    namespace.kubectl(&["create", "rolebinding", "operator", "--clusterrole=edit", &subject])?.success()?;
    wait_until("the operator's role", || Ok(operator.list(&sets).is_ok()))?;
    let owner = json!({"metadata": {"name": "metrics"}});
    let owner = namespace.api().create(&Resource::CONFIG_MAPS.path(namespace.name()), &owner)?;
    let create = || {
        let uid = operator.create(&sets, &set_owned_by(&owner))?["metadata"]["uid"].take();
        roll_out(namespace, "statefulset/metrics")?;
        wait_for_event(namespace, "the new set's Event", |event| event["involvedObject"]["uid"] == uid)
    };
    let delete = |options: Value| operator.send("DELETE", &path, &options);
    let is_reported = |reply: &Reply| reply.warnings.iter().any(|warning| warning.contains("[recreate-loop]"));

    for _ in 0..3 {
        create()?;
        delete(json!({"propagationPolicy": "Foreground"}))?.success()?;
        namespace.wait_until_gone(Resource::STATEFUL_SETS, "metrics")?;
    }
    create()?;
    // Kubewarden lists Events from a watch, which lags.
    wait_until("the loop to be seen", || Ok(is_reported(&delete(json!({"dryRun": ["All"]}))?)))?;
    let reply = delete(json!({"propagationPolicy": "Foreground"}))?;
    let code = if mode == Mode::Protect { 400 } else { 200 };
    ensure!(reply.code == code && is_reported(&reply), "{reply:?}");
    Ok(())
}

fn set_owned_by(owner: &Value) -> Value {
    let uid = &owner["metadata"]["uid"];
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "metrics", "uid": uid, "controller": true});
    json!({
        "metadata": {"name": "metrics", "ownerReferences": [owner]},
        "spec": {
            "selector": {"matchLabels": {"app": "metrics"}},
            "template": {
                "metadata": {"labels": {"app": "metrics"}},
                "spec": {"containers": [{"name": "metrics", "image": "registry.example.com/metrics:1"}]},
            },
            "volumeClaimTemplates": [{
                "metadata": {"name": "data"},
                "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
            }],
        },
    })
}

fn deploy(namespace: &Namespace, chart: &str, flags: &[&str]) -> Result<Outcome> {
    let chart = format!("e2e/tests/control_plane/scenarios/charts/{chart}");
    namespace.helm(Helm::V4, &[&["upgrade", "--install", "app", &chart], flags].concat())
}

fn roll_out(namespace: &Namespace, workload: &str) -> Result<()> {
    namespace.kubectl(&["rollout", "status", workload])?.success().map(drop)
}

fn wait_for_event(namespace: &Namespace, what: &str, matches: impl Fn(&Value) -> bool) -> Result<()> {
    wait_until(what, || Ok(namespace.list(Resource::EVENTS)?.iter().any(&matches)))
}
