//! The journals that users have stored with a release. Add to these tests, and never edit their input.

use serde_json::{Value, json};
use statewarden::{Cluster, Deploy, Kind, Object, Settings};
use statewarden_planner::migration::{Controller, Migration, Migrations, Next, Simulation};

use crate::support::{objects, run};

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

/// A real run wrote this one, for an upgrade of PostgreSQL that waits for its deploy.
#[test]
fn a_journal_of_the_third_format_is_read_whole() {
    let plan = include_str!("stored/journal-3.json");
    let migration = Migration::read(plan, "shop", 7).unwrap();
    assert_eq!(json!(migration), serde_json::from_str::<Value>(plan).unwrap());
    assert!(migration.has_jobs());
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
