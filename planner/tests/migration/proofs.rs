//! Which volume a migration gives to which claim, and what its proof refuses. The cluster is a simulation.

use serde_json::{Value, json};
use statewarden::{Kind, NoCluster, Settings};
use statewarden_cases::build_all;
use statewarden_manifests::{Upgrade, check};
use statewarden_planner::migration::{Migrations, Next, Proposal, Stage};

use crate::site::{Site, assert_says};
use crate::support::{built, run};

/// With one replica.
fn set(name: &str, image: &str) -> Value {
    let labels = json!({"app": name});
    json!(["set", {
        "metadata.name": name, "spec.replicas": 1, "app.image": image,
        "spec.selector.matchLabels": labels, "spec.template.metadata.labels": labels,
    }])
}

fn web(name: &str, claim: &str) -> Vec<Value> {
    let mounting =
        json!({"metadata.name": name, "spec.template.spec.volumes.0.persistentVolumeClaim.claimName": claim});
    vec![json!(["claim", {"metadata.name": claim}]), json!(["recreating", mounting])]
}

fn quota(resource: &str, used: &str, hard: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"namespace": "shop", "name": "team"},
        "spec": {"hard": {resource: hard}}, "status": {"used": {resource: used}},
    })
}

#[test]
fn two_of_one_program_are_paired_only_as_the_user_says() {
    let site = Site::new(&[set("db-master", "db:1"), set("db-slave", "db:1")]);
    let new = [set("db-source", "db:1"), set("db-replica", "db:1")];
    let settling = "--map StatefulSet/shop/db-master=StatefulSet/shop/db-source";
    assert_says(&site.outcome(&new, &[]), &[settling, "--map StatefulSet/shop/db-slave="]);
    let bound = "data-db-master-0>data-db-source-0 data-db-slave-0>data-db-replica-0";
    assert_eq!(site.outcome(&new, &["sts/db-master=sts/db-source"]), bound);
    assert_eq!(site.outcome(&new, &["pvc/data-db-slave-0=pvc/data-db-replica-0"]), bound);
    assert_eq!(site.outcome(&new[..1], &["sts/db-slave="]), "data-db-master-0>data-db-source-0");
}

#[test]
fn another_program_gets_no_volume_for_a_sidecar_that_it_shares() {
    let sidecar =
        json!({"name": "backup", "image": "backup:1", "volumeMounts": [{"name": "data", "mountPath": "/data"}]});
    let with_sidecar = |name, image| json!([set(name, image), {"spec.template.spec.containers.1": sidecar}]);
    let (site, new) = (Site::new(&[with_sidecar("cache", "memo:1")]), [with_sidecar("db", "db:1")]);
    assert_says(&site.outcome(&new, &[]), &["--map StatefulSet/shop/cache=StatefulSet/shop/db"]);
    assert_eq!(site.outcome(&new, &["sts/cache=sts/db"]), "data-cache-0>data-db-0");
    assert_eq!(site.outcome(&new, &["sts/cache="]), "");
    assert_says(&site.propose(&new, &["sts/cache="]).warnings.concat(), &["data-cache-0", "stays behind"]);
    assert_eq!(site.outcome(&[set("store", "memo:2")], &[]), "data-cache-0>data-store-0");
}

#[test]
fn a_mapping_that_cannot_hold_is_refused() {
    let (site, new) = (Site::new(&[json!("set")]), [json!(["set", {"metadata.name": "store"}])]);
    let cases = [
        (&["sts/bd=sts/store"][..], "StatefulSet/bd is neither a deployed workload"),
        (&["sts/db=deploy/store"], "Deployment/store is neither a workload"),
        (&["pvc/data-db-0=pvc/data-store-1"], "keeps its ordinal"),
        (&["sts/db=sts/store", "sts/db="], "another --map"),
    ];
    cases.into_iter().for_each(|(mappings, words)| assert_says(&site.outcome(&new, mappings), &[words]));
}

#[test]
fn a_successor_that_exists_is_in_the_way_of_its_own_ordinal_alone() {
    let (mut site, new) = (Site::new(&[json!("set")]), [json!(["set", {"metadata.name": "store"}])]);
    site.add(&[json!(["claim", {"metadata.name": "data-store-0"}])]);
    assert_says(
        &site.outcome(&new, &[]),
        &["earlier try: data-store-0", "--map PersistentVolumeClaim/shop/data-db-0="],
    );
    assert_eq!(site.outcome(&new, &["pvc/data-db-0="]), "data-db-1>data-store-1");
}

#[test]
fn only_a_source_that_changes_gives_a_claim_its_data() {
    let restored = |name, snapshot| json!([set(name, "db:1"), {"spec.volumeClaimTemplates.0.spec.dataSource": {"kind": "VolumeSnapshot", "name": snapshot}}]);
    let site = Site::new(&[restored("db", "monday")]);
    assert_eq!(site.outcome(&[restored("store", "monday")], &[]), "data-db-0>data-store-0");
    let proposal = site.propose(&[restored("store", "friday")], &[]);
    assert!(proposal.migrations.parts().is_empty());
    assert_says(&proposal.warnings.concat(), &["data-store-0 has a source of its own"]);
}

#[test]
fn a_claim_that_is_needed_owned_or_waived_is_not_taken() {
    let mut site = Site::new(&web("web", "data"));
    assert_eq!(site.outcome(&web("web", "files"), &[]), "data>files");
    let still_mounted = [web("web", "files"), web("archive", "data")].concat();
    assert_says(&site.outcome(&still_mounted, &[]), &["Deployment shop/archive mounts it in the new render"]);

    let mut annotated = web("web", "files");
    annotated[1] = json!([annotated[1], {"metadata.annotations": {"statewarden/ignore": "claim-replaced"}}]);
    assert_eq!(site.outcome(&annotated, &[]), "claim-removed");
    site.settings =
        Settings::from_value(&json!({"waivers": [{"rule": "claim-removed", "object": "*/data", "reason": "a cache"}]}))
            .unwrap();
    assert!(site.propose(&web("web", "files"), &[]).migrations.parts().is_empty());

    site.settings = Settings::default();
    let owner = json!({"kind": "Database", "name": "main", "uid": "other", "controller": true});
    site.patch(Kind::Claim, "data", json!({"metadata": {"ownerReferences": [owner]}}));
    assert_says(&site.outcome(&web("web", "files"), &[]), &["belongs to Database main"]);
}

#[test]
fn no_migration_hides_an_error_that_it_does_not_mend() {
    let site = Site::new(&[json!(["set", "goes-when-scaled"])]);
    let stopped = json!(["set", "goes-when-scaled", "template-grown", {"spec.replicas": 0}]);
    assert_eq!(site.outcome(&[stopped], &[]), "retention-deletes-claims");

    let mut new = web("web", "files");
    new[1] = json!([new[1], "new-selector"]);
    assert_eq!(Site::new(&web("web", "data")).outcome(&new, &[]), "frozen-field-changed");
}

#[test]
fn what_the_deploy_lets_go_is_retained_first_and_for_good() {
    let site = Site::new(&[json!(["set", "goes-when-scaled"])]);
    let proposal = site.propose(&[json!(["set", "goes-when-scaled", "template-grown", {"spec.replicas": 1}])], &[]);
    let (steps, volume) = (Vec::from_iter(proposal.migrations.parts()[0].steps()), site.claim("data-db-1"));
    let about: Vec<_> =
        steps.iter().map(|step| step.contains(volume["spec"]["volumeName"].as_str().unwrap())).collect();
    assert_eq!((&about[..3], about.iter().filter(|is| **is).count()), (&[false, true, false][..], 1), "{steps:?}");
    assert_says(&proposal.warnings.concat(), &["data-db-1", "stays retained"]);
}

#[test]
fn a_quota_has_to_have_room_for_the_whole_plan() {
    let class_storage = "disk.storageclass.storage.k8s.io/requests.storage";
    for (resource, used, short, enough) in [
        ("persistentvolumeclaims", "2", "3", "4"),
        (class_storage, "20Gi", "39Gi", "40Gi"),
        ("count/statefulsets.apps", "1", "1", "2"),
    ] {
        let outcome = |hard| {
            let mut site = Site::new(&[json!("set")]);
            site.add(&[quota(resource, used, hard)]);
            site.outcome(&[json!(["set", {"metadata.name": "store"}])], &[])
        };
        assert_says(&outcome(short), &[resource, "ResourceQuota team"]);
        assert_eq!(outcome(enough), "data-db-0>data-store-0 data-db-1>data-store-1");
    }
}

#[test]
fn the_way_back_and_the_clean_up_are_among_the_dry_runs() {
    let dry_runs = Site::new(&web("web", "data")).propose(&web("web", "files"), &[]).dry_runs;
    let sent: Vec<_> = dry_runs.iter().map(|dry_run| format!("{} {}", dry_run.write, dry_run.write.body)).collect();
    let wanted = [
        "delete PersistentVolumeClaim data",
        "create PersistentVolumeClaim data",
        r#""replicas":1"#,
        r#"Policy":"Delete""#,
    ];
    assert_says(&sent.concat(), &wanted);
}

#[test]
fn what_was_put_on_a_claim_by_hand_goes_to_the_new_one() {
    let mut site = Site::new(&[json!(["set", {"spec.volumeClaimTemplates.0.metadata.labels.tier": "old"}])]);
    let labels = json!({"velero.io/exclude-from-backup": "true", "app.kubernetes.io/instance": "db"});
    let annotations =
        json!({"helm.sh/resource-policy": "keep", "meta.helm.sh/release-name": "db", "k8up.io/backup": "true"});
    site.patch(Kind::Claim, "data-db-1", json!({"metadata": {"labels": labels, "annotations": annotations}}));
    let mut migrations = site.propose(&[json!(["set", {"metadata.name": "store"}])], &[]).migrations;
    run(&mut migrations, &mut site.cluster);

    let metadata = &site.claim("data-store-1")["metadata"];
    assert_eq!(metadata["labels"], json!({"app": "web", "velero.io/exclude-from-backup": "true"}));
    assert_eq!(metadata["annotations"], json!({"helm.sh/resource-policy": "keep", "k8up.io/backup": "true"}));
}

#[test]
fn a_journal_beside_other_volumes_or_claims_is_recognised() {
    for new in [json!(["set", {"metadata.name": "store"}]), json!(["set", "template-grown"])] {
        let site = Site::new(&[json!("set")]);
        let mut migrations = site.propose(&[new], &[]).migrations;
        let restored = Site::new(&[json!("claim"), json!("set")]).cluster;
        for halt in [migrations.reversed(&restored).unwrap_err(), migrations.take_up(&restored).unwrap_err()] {
            assert_says(&halt.to_string(), &["does not fit this cluster", "--forget"]);
        }
        assert!(migrations.take_up(&site.cluster).is_ok() && migrations.take_up(&NoCluster).is_err());
    }
}

#[test]
fn no_deploy_is_asked_for_while_a_namespaces_journal_is_missing() {
    let both =
        |name| ["shop", "blog"].map(|namespace| json!([set(name, namespace), {"metadata.namespace": namespace}]));
    let mut site = Site::new(&both("db"));
    let mut all = site.propose(&both("store"), &[]).migrations;
    let halt = Migrations::from_iter([all.parts()[1].clone()]).take_up(&site.cluster).unwrap_err();
    assert_says(&halt.to_string(), &["namespace blog", "--abort"]);
    assert_eq!(run(&mut all, &mut site.cluster), Next::Deploy);
    let back = Migrations::from_iter([all.parts()[1].clone()]).reversed(&site.cluster).unwrap().migrations;
    assert_says(&back.loose_ends(&site.cluster).unwrap().concat(), &["Namespace blog has no journal"]);
}

#[test]
fn check_offers_no_migration_that_would_have_to_guess() {
    let offers = |old: &[Value], new: &[Value]| {
        let (deployed, new) = (built(old), built(new));
        let mut upgrade = Upgrade::new(&new);
        upgrade.deployed = &deployed;
        Vec::from_iter(check(&upgrade, &Settings::default()).iter().map(|finding| finding.fix.migration.is_some()))
    };
    assert_eq!(offers(&[set("cache", "memo:1")], &[set("store", "memo:1")]), [true]);
    assert_eq!(offers(&[set("cache", "memo:1")], &[set("store", "db:1")]), [false]);
}

#[test]
fn a_scaled_down_claim_without_the_labels_is_moved_if_the_set_owns_it_and_else_asked_about() {
    let outcome = |old: Value, mappings| {
        let mut site = Site::new(&[json!(["set", old])]);
        site.patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}));
        site.patch(Kind::Claim, "data-db-1", json!({"metadata": {"labels": null}}));
        site.outcome(&[json!(["set", {"metadata.name": "store"}])], mappings)
    };
    let owning = json!({"spec.persistentVolumeClaimRetentionPolicy.whenDeleted": "Delete"});
    assert_eq!(outcome(owning, &[]), "data-db-0>data-store-0 data-db-1>data-store-1");
    assert_says(&outcome(json!({}), &[]), &["lacks its labels", "--map PersistentVolumeClaim/shop/data-db-1="]);
    assert_eq!(outcome(json!({}), &["pvc/data-db-1="]), "data-db-0>data-store-0");
}

#[test]
fn the_claims_of_a_workload_that_has_been_uninstalled_are_moved() {
    let (mut site, new) = (Site::new(&[set("db", "db:1")]), [set("store", "db:1")]);
    site.delete(Kind::StatefulSet, "db");
    assert_eq!(site.outcome(&new, &[]), "data-db-0>data-store-0");
    site.delete(Kind::Claim, "data-db-0");
    let Proposal { migrations, warnings, refusals, .. } = site.propose(&new, &[]);
    assert!(migrations.parts().is_empty() && refusals.is_empty());
    assert_says(&warnings.concat(), &["nor its PVCs"]);
}

#[test]
fn a_program_is_its_images_publisher_and_name() {
    let site = Site::new(&[set("vault", "vaultwarden/server:1")]);
    assert_says(&site.outcome(&[set("login", "ghcr.io/goauthentik/server:1")], &[]), &["--map"]);
    assert_eq!(
        site.outcome(&[set("safe", "mirror.example.com/vaultwarden/server:2")], &[]),
        "data-vault-0>data-safe-0"
    );
}

#[test]
fn a_program_that_would_find_anothers_data_is_not_nothing_to_migrate() {
    let running = |name, image: &str, claim| {
        let mut objects = web(name, claim);
        objects[1] = json!([objects[1], {"app.image": image}]);
        objects
    };
    let site = Site::new(&[running("x", "one:1", "a"), running("y", "two:1", "b")].concat());
    let swapped = [running("x2", "one:1", "b"), running("y2", "two:1", "a")].concat();
    assert_says(&site.outcome(&swapped, &[]), &["PVC a cannot give its volume to b"]);
    assert_eq!(site.outcome(&[running("x", "uno:1", "a"), running("y", "two:1", "b")].concat(), &[]), "");

    let site = Site::new(&[set("a", "db:1")]);
    let other_program = site.outcome(&[set("a", "cache:1"), set("b", "db:1")], &[]);
    assert_says(&other_program, &["StatefulSet shop/a mounts it in the new render"]);
    assert_says(&site.outcome(&[set("a", "db:1"), set("b", "db:1")], &["sts/a=sts/b"]), &["in both renders"]);
}

#[test]
fn a_workload_whose_pods_would_not_follow_the_deploy_is_refused() {
    let mut paused = web("web", "files");
    paused[1] = json!([paused[1], {"spec.paused": true}]);
    assert_says(&Site::new(&web("web", "data")).outcome(&paused, &[]), &["is paused"]);

    let mut site = Site::new(&[json!(["set", {"spec.updateStrategy.rollingUpdate.partition": 1}])]);
    site.patch(Kind::StatefulSet, "db", json!({"status": {"currentRevision": "a", "updateRevision": "b"}}));
    assert_says(&site.outcome(&[json!(["set", {"metadata.name": "store"}])], &[]), &["partitioned rollout"]);
}

#[test]
fn a_new_claim_that_names_the_old_ones_volume_gets_it() {
    let (site, mut new) = (Site::new(&web("web", "data")), web("web", "files"));
    new[0] = json!([new[0], {"spec.volumeName": site.claim("data")["spec"]["volumeName"]}]);
    assert_eq!(site.outcome(&new, &[]), "data>files");
}

#[test]
fn a_problem_that_the_old_workload_had_does_not_stop_its_rename() {
    let versioned = |name| json!([set(name, "db:1"), {"spec.volumeClaimTemplates.0.metadata.labels": {"helm.sh/chart": "db-1.0.0"}}]);
    let site = Site::new(&[versioned("db")]);
    assert_eq!(site.outcome(&[versioned("store")], &[]), "data-db-0>data-store-0");
    assert_eq!(Site::new(&[set("db", "db:1")]).outcome(&[versioned("store")], &[]), "frozen-field-versioned");
}

/// A set with the templates `data` and `logs`, or with the second under another name.
fn with_logs(name: &str) -> Value {
    let template = json!({"metadata": {"name": name}, "spec": build_all(&[json!("claim")])[0]["spec"]});
    json!([set("db", "db:1"), {
        "spec.volumeClaimTemplates.1": template, "app.volumeMounts.1": {"name": name, "mountPath": "/logs"},
        "spec.persistentVolumeClaimRetentionPolicy.whenDeleted": "Delete",
    }])
}

#[test]
fn a_claim_that_keeps_its_name_comes_back_if_the_rollback_takes_it_along() {
    for is_abort in [false, true] {
        let mut site = Site::new(&[with_logs("logs")]);
        let volume = site.claim("data-db-0")["spec"]["volumeName"].take();
        let mut migrations = site.propose(&[with_logs("journal")], &[]).migrations;
        run(&mut migrations, &mut site.cluster);
        site.add(&[with_logs("journal")]);
        assert_eq!(migrations.survey(&site.cluster).1, Stage::AfterDeploy);
        site.delete(Kind::StatefulSet, "db");
        assert_eq!(migrations.survey(&site.cluster).1, Stage::BeforeDeploy);

        let mut next = if is_abort { migrations.reversed(&site.cluster).unwrap().migrations } else { migrations };
        assert_eq!(run(&mut next, &mut site.cluster), if is_abort { Next::End } else { Next::Deploy });
        assert_eq!(site.claim("data-db-0")["spec"]["volumeName"], volume);
    }
}

#[test]
fn after_a_rollback_no_deploy_is_asked_for_that_would_be_refused_or_lose_a_new_replica() {
    let mut site = Site::new(&[with_logs("logs")]);
    let mut migrations = site.propose(&[with_logs("journal")], &[]).migrations;
    run(&mut migrations, &mut site.cluster);
    site.add(&[with_logs("logs")]);
    assert_says(&migrations.next(&site.cluster).unwrap_err().to_string(), &["created it again", "--abort"]);

    let mut site = Site::new(&[set("db", "db:1")]);
    let mut migrations = site.propose(&[set("store", "db:1")], &[]).migrations;
    run(&mut migrations, &mut site.cluster);
    site.patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 2, "podManagementPolicy": "Parallel"}}));
    let Ok((_, Next::Write(retention))) = migrations.next(&site.cluster) else {
        panic!("its volume is retained first")
    };
    site.cluster.send("shop", &retention).unwrap();
    migrations.next(&site.cluster).unwrap();
    assert_says(&migrations.next(&site.cluster).unwrap_err().to_string(), &["has gained PVC data-db-1"]);
}

#[test]
fn an_old_claim_is_not_deleted_under_a_set_that_has_been_started_on_it() {
    let mut site = Site::new(&[set("db", "db:1")]);
    let mut migrations = site.propose(&[set("store", "db:1")], &[]).migrations;
    run(&mut migrations, &mut site.cluster);
    site.add(&[set("store", "db:1")]);
    site.patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}));
    let halt = (0..10).find_map(|_| migrations.next(&site.cluster).err()).unwrap();
    assert_says(&halt.to_string(), &["has been started on PVC data-db-0"]);
}

#[test]
fn a_deploy_stops_the_way_back_whether_or_not_its_workload_runs() {
    for replicas in [0, 1] {
        let mut site = Site::new(&[set("db", "db:1")]);
        let mut migrations = site.propose(&[set("store", "db:1")], &[]).migrations;
        run(&mut migrations, &mut site.cluster);
        let mut back = migrations.reversed(&site.cluster).unwrap().migrations;
        site.add(&[json!([set("store", "db:1"), {"spec.replicas": replicas}])]);
        for halt in [back.next(&site.cluster).unwrap_err(), migrations.reversed(&site.cluster).unwrap_err()] {
            assert_says(&halt.to_string(), &["used by StatefulSet shop/store", "the deploy has happened"]);
        }
    }
}

#[test]
fn a_claim_that_an_autoscaler_has_dropped_is_bound_again_before_the_count_comes_back() {
    let scaled = |name| json!(["set", "goes-when-scaled", {"metadata.name": name}]);
    let (mut site, new) = (Site::new(&[scaled("db")]), [json!([scaled("store"), {"spec.replicas": null}])]);
    let volume = site.claim("data-db-1")["spec"]["volumeName"].take();
    let mut migrations = site.propose(&new, &[]).migrations;
    run(&mut migrations, &mut site.cluster);
    site.add(&new);
    site.delete(Kind::Claim, "data-store-1");
    assert_eq!(run(&mut migrations, &mut site.cluster), Next::End);
    assert_eq!(site.claim("data-store-1")["spec"]["volumeName"], volume);
}

#[test]
fn no_set_is_deleted_under_a_quota_that_would_not_let_it_come_back() {
    let mut site = Site::new(&[json!("set")]);
    site.add(&[quota("count/statefulsets.apps", "2", "1")]);
    assert_says(&site.outcome(&[json!(["set", "template-grown"])], &[]), &["no room for a set to be made again"]);
}

#[test]
fn a_set_that_only_now_gets_a_policy_of_delete_has_its_volumes_retained_before_it_is_replaced() {
    let proposal = Site::new(&[json!("set")]).propose(&[json!(["set", "template-grown", "goes-when-scaled"])], &[]);
    assert_eq!(proposal.migrations.parts()[0].steps().take_while(|step| step.starts_with("Retain")).count(), 2);
}
