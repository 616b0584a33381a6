//! What users have stored with a release, from the first, commit 9fa2696. Add to these tests, and never edit their input.

use serde_json::{Value, json};
use statewarden::migration::{Controller, Migration, Migrations, Next, Simulation};
use statewarden::{Cluster, Deploy, Kind, Object, Policy, Request, Rule, Settings, Verdict, admit};

use crate::support::{objects, run, settings};

const RULES: &str = "recreate-keeps-rolling-update rwo-rollout-deadlock rwo-rollout-overlap rwo-replicas \
    rwo-shared-claim hook-claim-recreated hook-claim-in-use claim-terminating hook-needs-release-claim \
    frozen-field-changed frozen-field-versioned reference-missing update-not-rolled resize-shrink resize-unsupported \
    resize-stalled resize-limit autoresize-invalid claim-size-typo claim-unprovisionable claim-class-null recreate-loop \
    claim-template-type-meta operator-recreates competing-operators claim-removed claims-stranded \
    claim-delete-loses-data retention-deletes-claims";

fn deployment(annotations: Value, strategy: Value, claim: Option<&str>) -> Value {
    let volumes: Value =
        claim.iter().map(|name| json!({"name": "v", "persistentVolumeClaim": {"claimName": name}})).collect();
    let container = json!({"name": "app", "image": "app:1", "volumeMounts": [{"name": "v", "mountPath": "/data"}]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"namespace": "shop", "name": "web", "annotations": annotations},
        "spec": {"strategy": strategy, "template": {"spec": {"containers": [container], "volumes": volumes}}},
    })
}

fn write(old: Option<&Value>, new: &Value, settings: &Settings) -> Verdict {
    let request = json!({
        "uid": "a", "namespace": "shop", "name": "web", "userInfo": {"username": "ops"},
        "kind": {"group": "apps", "version": "v1", "kind": "Deployment"},
        "resource": {"group": "apps", "version": "v1", "resource": "deployments"},
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" }, "oldObject": old, "object": new,
    });
    admit(&Request::from_value(&request).unwrap(), Policy::All, &objects(&[]), settings)
}

#[test]
fn settings_with_every_key_are_read_and_obeyed() {
    let stored = json!({
        "rules": {"rwo-rollout-deadlock": "mutate", "rwo-replicas": "deny", "resize-limit": "warn", "update-not-rolled": "off"},
        "rolloutFix": "noSurge",
        "onUnknown": "deny",
        "assume": {"accessMode": "ReadWriteOnce", "attaches": true},
        "singleNode": false,
        "kubeVersion": "1.32",
        "exempt": {"namespaces": ["scratch"], "users": ["restorer"]},
        "resize": {"maxGrowthFactor": 10, "classes": {"san": {"maxSize": "2Ti"}}},
        "recreateLoop": {"count": 3, "windowSeconds": 60},
    });
    let repaired = write(None, &deployment(json!({}), json!({}), Some("data")), &settings(&stored)).mutated.unwrap();
    assert_eq!(repaired["metadata"]["annotations"], json!({"statewarden/mutated": "rwo-rollout-deadlock=noSurge"}));
}

#[test]
fn every_rule_id_is_still_known() {
    let unknown: Vec<_> = RULES.split(' ').filter_map(|id| Rule::find(id).err()).collect();
    assert_eq!(unknown, []);
}

#[test]
fn a_recorded_mutation_stays_while_it_is_needed_and_is_then_undone() {
    let settings = settings(&json!({"assume": {"accessMode": "ReadWriteOnce"}}));
    for (record, strategy) in [
        ("rwo-rollout-deadlock=recreate", json!({"type": "Recreate"})),
        ("rwo-rollout-deadlock=noSurge", json!({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}})),
    ] {
        let stored = |claim| deployment(json!({"statewarden/mutated": record}), strategy.clone(), claim);
        let old = stored(Some("data"));
        assert_eq!(write(Some(&old), &old, &settings).mutated, None, "{record}");

        let undone = write(Some(&old), &stored(None), &settings).mutated.unwrap();
        let numbers = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
        assert_eq!(undone["spec"]["strategy"], json!({"type": "RollingUpdate", "rollingUpdate": numbers}));
        assert_eq!(undone["metadata"]["annotations"], Value::Null);
    }
}

/// Kubewarden waits for ever on a list that RBAC forbids, and users may have written that release's role themselves.
#[test]
fn no_module_lists_a_kind_that_the_role_could_only_get() {
    for rule in Rule::all().filter(|rule| rule.action.is_some()) {
        assert!(rule.lists.iter().all(|kind| [Kind::Pod, Kind::Event, Kind::StorageClass].contains(kind)), "{rule:?}");
    }
}

/// A real run wrote this plan, which has every kind of step.
#[test]
fn a_journal_of_the_first_format_is_read_whole() {
    let plan = include_str!("stored/journal-1.json");
    let migration = Migration::read(plan, "shop", 17).unwrap();
    let stored: Value = serde_json::from_str(plan).unwrap();
    assert_eq!(json!(migration), stored);
    let migrations = Migrations::from_iter([migration]);
    assert_eq!(migrations.deploy_commands(), ["flux resume helmrelease shop -n flux-system"]);
}

/// Commit 62d858a wrote these on a real control plane, for a renamed StatefulSet and a renamed claim. Beside each journal
/// is what the cluster held: once while a pod was slow to stop, and once when it asked for the deploy.
#[test]
fn a_migration_that_the_first_format_records_can_be_resumed_and_taken_back() {
    let stored: Value = serde_json::from_str(include_str!("stored/migration-1.json")).unwrap();
    let read = |list: &Value| objects(list.as_array().unwrap());
    for (moment, is_abort) in
        ["stopping", "atDeploy"].into_iter().flat_map(|key| [(&stored[key], false), (&stored[key], true)])
    {
        let (live, journal) = (read(&moment["objects"]), &moment["journal"]);
        let (claims, workloads): (Vec<_>, Vec<_>) = (live.iter())
            .filter(|object| matches!(object.kind(), Some(Kind::Claim | Kind::Deployment | Kind::StatefulSet)))
            .cloned()
            .partition(|object| object.kind() == Some(Kind::Claim));
        let mut cluster = Simulation::copying(&live, &claims, &workloads);
        let volumes = |cluster: &Simulation, claims: [&str; 3]| {
            claims.map(|name| {
                cluster.get(Kind::Claim, "shop", name).found().unwrap().to_value()["spec"]["volumeName"].take()
            })
        };
        let data = volumes(&cluster, ["data-db-0", "data-db-1", "data"]);
        let done = journal["done"].as_str().unwrap().parse().unwrap();
        let mut migrations = Migrations::from_iter(Migration::read(journal["plan"].as_str().unwrap(), "shop", done));

        let claims = if is_abort {
            assert_eq!(run(&mut migrations.reversed(&cluster).unwrap().migrations, &mut cluster), Next::End);
            ["data-db-0", "data-db-1", "data"]
        } else {
            migrations.take_up(&cluster).unwrap();
            assert_eq!(run(&mut migrations, &mut cluster), Next::Deploy);
            for manifest in read(&stored["new"]) {
                let live = cluster.get(manifest.kind().unwrap(), "shop", manifest.name()).found();
                let change = Deploy::new(&cluster, &Settings::default()).apply(&manifest, None, live.as_ref());
                cluster.apply(&change).unwrap();
            }
            assert_eq!(run(&mut migrations, &mut cluster), Next::End);
            ["data-store-0", "data-store-1", "files"]
        };
        cluster.settle(Controller::ALL);
        assert_eq!(volumes(&cluster, claims), data);
        let all = |kind| Vec::from_iter(cluster.list(kind, None).found().unwrap().iter().map(Object::to_value));
        assert_eq!(all(Kind::Pod).iter().filter(|pod| pod["status"]["phase"] == "Running").count(), 3);
        assert_eq!(all(Kind::Claim).len(), 3);
        assert!(all(Kind::Volume).iter().all(|volume| volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"));
    }
}
