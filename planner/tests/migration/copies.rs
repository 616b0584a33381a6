//! What is planned for a copy, and what its Jobs are given. The control plane's tests run those.

use serde_json::{Value, json};
use statewarden::{Cluster, Kind};
use statewarden_planner::migration::{COPY_IMAGE, Migration, Migrations, Next, Verb};

use crate::site::{Site, assert_says};
use crate::support::{built, run};

const CLASS: &str = "spec.volumeClaimTemplates.0.spec.storageClassName";

fn site(deployed: &[Value]) -> Site {
    let mut site = Site::new(deployed);
    site.add(&[json!(["class", {"metadata.name": "fast"}])]);
    site
}

fn steps(site: &Site, new: &[Value]) -> String {
    let proposal = site.propose(new, &[]);
    assert!(proposal.refusals.is_empty() && proposal.findings.is_empty(), "{}", site.outcome(new, &[]));
    proposal.migrations.parts().iter().flat_map(Migration::steps).collect::<Vec<_>>().join("\n")
}

/// The spec of the pod of the first Job whose name has this role.
fn pod(site: &Site, new: &[Value], role: &str) -> Value {
    let mut writes = site.propose(new, &[]).dry_runs.into_iter().map(|dry_run| dry_run.write);
    let job = writes.find(|write| (write.verb, write.kind) == (Verb::Create, Kind::Job) && write.name.contains(role));
    job.expect("a Job is planned").body["spec"]["template"]["spec"].take()
}

fn variable(container: &Value, name: &str) -> Value {
    container["env"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name)
        .map_or(Value::Null, |it| it["value"].clone())
}

#[test]
fn only_the_claims_that_need_it_are_copied_and_none_shrinks_unasked() {
    let mut site = site(&[json!("set")]);
    site.patch(Kind::Claim, "data-db-1", json!({"spec": {"resources": {"requests": {"storage": "50Gi"}}}}));
    let plan = steps(&site, &[json!(["set", {CLASS: "fast"}])]);
    assert_says(&plan, &["data-db-0 (10Gi, ReadWriteOnce, class fast)", "data-db-1 (50Gi, ReadWriteOnce, class fast)"]);

    let mut site = self::site(&[json!("claim"), json!("recreating")]);
    site.patch(Kind::Claim, "data", json!({"spec": {"resources": {"requests": {"storage": "50Gi"}}}}));
    assert_eq!(site.outcome(&[json!("claim"), json!("recreating")], &[]), "resize-shrink");
    let shrunk = [json!(["claim", "shrunk"]), json!("recreating")];
    assert_eq!(variable(&pod(&site, &shrunk, "-copy-")["containers"][0], "SMALLER_SIZE"), (5u64 << 30).to_string());
}

#[test]
fn one_pod_at_a_time_takes_no_copy() {
    let plan = steps(
        &site(&[json!("claim"), json!("recreating")]),
        &[json!(["claim", {"spec.accessModes": ["ReadWriteOncePod"]}]), json!("recreating")],
    );
    assert!(plan.contains("Make PVC data again, on volume") && !plan.contains("Copy"), "{plan}");
}

#[test]
fn what_cannot_be_copied_is_refused_with_the_reason() {
    let fast = json!({"spec.storageClassName": "fast"});
    let block = json!({"spec.volumeMode": "Block"});
    let cases = [
        (json!([block]), json!([fast]), "is a block device"),
        (json!({}), block.clone(), "cannot change its volumeMode"),
        (json!({}), json!({"spec.storageClassName": "absent"}), "StorageClass absent, which does not exist"),
        (json!({}), json!({"spec.accessModes": ["ReadOnlyMany"]}), "no copy could write"),
        (json!("protected"), fast.clone(), "--allow-protected"),
        (json!("owned"), fast.clone(), "belongs to Database"),
    ];
    for (old, layers, words) in cases {
        let site = site(&[json!(["claim", old]), json!("recreating")]);
        assert_says(&site.outcome(&[json!(["claim", old, layers]), json!("recreating")], &[]), &[words]);
    }
    let mut site = site(&[json!("claim"), json!("recreating")]);
    site.add(&[json!("cron-job")]);
    assert_says(&site.outcome(&[json!(["claim", fast]), json!("recreating")], &[]), &["also used by CronJob"]);
}

#[test]
fn a_workload_outside_the_release_is_stopped_and_started_again() {
    let mut site = site(&[json!("claim")]);
    site.add(&[json!("recreating")]);
    let mut migrations = site.propose(&[json!(["claim", {"spec.storageClassName": "fast"}])], &[]).migrations;
    let replicas = |site: &Site| {
        site.cluster.get(Kind::Deployment, "shop", "web").found().unwrap().to_value()["spec"]["replicas"].take()
    };
    assert_eq!((run(&mut migrations, &mut site.cluster), replicas(&site)), (Next::Deploy, json!(0)));
    assert_eq!((run(&mut migrations, &mut site.cluster), replicas(&site)), (Next::End, json!(1)));
    assert_eq!(site.claim("data")["spec"]["storageClassName"], "fast");
}

#[test]
fn a_copy_runs_where_its_workload_may_and_its_volume_is() {
    let zone = json!({"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["a"]});
    let (toleration, secret) = (json!({"key": "database", "operator": "Exists"}), json!({"name": "registry"}));
    let set = json!(["set", {"spec.template.spec": {"tolerations": [toleration], "imagePullSecrets": [secret], "nodeSelector": {"pool": "db"}}}]);
    let mut site = site(std::slice::from_ref(&set));
    let volume = site.claim("data-db-0")["spec"]["volumeName"].as_str().unwrap().to_owned();
    site.patch(
        Kind::Volume,
        &volume,
        json!({"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [zone]}]}}}}),
    );

    let [trial, copy] = ["-trial-", "-copy-"].map(|role| pod(&site, &[json!([set, {CLASS: "fast"}])], role));
    let terms = |pod: &Value| {
        pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].clone()
    };
    let node = json!({"key": "metadata.name", "operator": "In", "values": ["node"]});
    assert_eq!(terms(&trial), json!([{"matchExpressions": [zone], "matchFields": [node]}]));
    assert_eq!(terms(&copy), json!([{"matchExpressions": [zone]}]));
    assert_eq!([&copy["tolerations"], &copy["imagePullSecrets"]], [&json!([toleration]), &json!([secret])]);
    assert_eq!((&copy["nodeSelector"]["pool"], &copy["containers"][0]["image"]), (&json!("db"), &json!(COPY_IMAGE)));
    assert_eq!([&trial, &copy].map(|pod| &pod["volumes"][0]["persistentVolumeClaim"]["readOnly"]), [true; 2]);
}

#[test]
fn a_restricted_namespace_gets_a_copy_as_the_workloads_user() {
    let restricted = json!(["namespace", {"metadata.labels": {"pod-security.kubernetes.io/enforce": "restricted"}}]);
    let mut site = site(&[json!("set")]);
    site.add(std::slice::from_ref(&restricted));
    assert_says(&site.outcome(&[json!(["set", {CLASS: "fast"}])], &[]), &["forbids a copy as root", "runAsUser"]);

    let set = json!(["set", {"spec.template.spec.securityContext": {"runAsUser": 1001, "fsGroup": 1001}}]);
    let mut site = self::site(std::slice::from_ref(&set));
    site.add(&[restricted]);
    let copy = pod(&site, &[json!([set, {CLASS: "fast"}])], "-copy-");
    let context = &copy["containers"][0]["securityContext"];
    assert_eq!([&copy["securityContext"]["fsGroup"], &context["runAsUser"]], [1001; 2]);
    assert_eq!(context["capabilities"], json!({"drop": ["ALL"]}));
}

#[test]
fn a_quota_needs_room_for_the_volumes_of_a_copy() {
    let outcome = |hard: &str| {
        let mut site = site(&[json!("postgres")]);
        site.add(&[json!({
            "apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"namespace": "shop", "name": "team"},
            "spec": {"hard": {"requests.storage": hard}}, "status": {"used": {"requests.storage": "10Gi"}},
        })]);
        site.outcome(&[json!(["postgres", "to-17"])], &[])
    };
    assert_says(&outcome("39Gi"), &["no room for 30Gi more"]);
    assert_eq!(outcome("40Gi"), "");
}

#[test]
fn postgresql_is_restored_where_and_as_whom_its_new_image_expects() {
    let to_18 = json!({"app.image": "postgres:18.1", "app.volumeMounts.0.mountPath": "/var/lib/postgresql"});
    let to_official =
        json!({"app.image": "postgres:17-alpine", "app.env": [{"name": "PGDATA", "value": "/bitnami/postgresql/new"}]});
    let cases = [
        ("postgres", json!("to-17"), ["", "", "999"]),
        ("postgres", to_18, ["", "/18/docker", "999"]),
        ("postgres", json!({"app.image": "pgvector/pgvector:pg17"}), ["", "", "999"]),
        ("bitnami-postgres", json!({"app.image": "bitnami/postgresql:17.2.0"}), ["/data", "/data", "1001"]),
        ("bitnami-postgres", to_official, ["/data", "/new", "70"]),
    ];
    for (old, layers, facts) in cases {
        let pod = pod(&site(&[json!(old)]), &[json!([old, layers])], "-copy-");
        let given =
            ["OLD_DIRECTORY", "NEW_DIRECTORY", "NEW_USER"].map(|name| variable(&pod["initContainers"][0], name));
        assert_eq!(given, facts, "{layers}");
    }
}

#[test]
fn only_a_single_server_on_its_claim_is_upgraded() {
    let replicated = json!({"app.env": [{"name": "POSTGRES_REPLICATION_MODE", "value": "master"}]});
    let cases = [
        (json!(["postgres", "two-replicas"]), json!("to-17"), "only a single server"),
        (json!(["bitnami-postgres", replicated]), json!({"app.image": "bitnami/postgresql:17.2.0"}), "replication"),
        (json!("postgres"), json!({"app.image": "postgres:18.1"}), "Mount the PVC at /var/lib/postgresql,"),
        (json!(["postgres", {"app.volumeMounts.0.mountPath": "/var/lib/postgresql"}]), json!("to-17"), "does not show"),
        (json!("cloudnative-pg"), json!({"spec.imageName": "ghcr.io/cloudnative-pg/postgresql:15.1"}), "operator-"),
    ];
    for (old, layers, words) in cases {
        assert_says(&site(std::slice::from_ref(&old)).outcome(&[json!([old, layers])], &[]), &[words]);
    }
    let declared = json!(["postgres", "to-17", {"metadata.annotations": {"statewarden/data-version": "17"}}]);
    assert_eq!(steps(&site(&[json!("postgres")]), &[declared]), "");
}

#[test]
fn no_password_is_in_a_job_or_in_the_plan_of_an_upgrade() {
    let old = json!(["postgres", {"app.env": [{"name": "POSTGRES_PASSWORD", "value": "hunter2"}]}]);
    let proposal = site(std::slice::from_ref(&old)).propose(&[json!([old, "to-17"])], &[]);
    assert!(proposal.dry_runs.iter().any(|dry_run| dry_run.write.kind == Kind::Job));
    assert!(!format!("{:?} {}", proposal.dry_runs, json!(proposal.migrations.parts())).contains("hunter2"));
}

#[test]
fn a_copy_is_not_used_if_its_original_has_gone_back_to_its_claim() {
    let mut site = site(&[json!("claim"), json!("recreating")]);
    let old = site.claim("data");
    let mut migrations = site.propose(&[json!(["claim", "shrunk"]), json!("recreating")], &[]).migrations;
    loop {
        match migrations.next(&site.cluster).unwrap().1 {
            Next::Write(write) if write.verb == Verb::Delete && write.name.contains("-copy-") => break,
            Next::Write(write) => site.send(&write),
            _ => {}
        }
    }
    let reference = json!({"spec": {"claimRef": {"name": "data", "uid": old["metadata"]["uid"]}}});
    site.patch(Kind::Volume, old["spec"]["volumeName"].as_str().unwrap(), reference);
    let mut resumed = migrations.parts().iter().cloned().collect::<Migrations>();
    assert_says(&resumed.next(&site.cluster).unwrap_err().to_string(), &["its copy may be outdated"]);
}

#[test]
fn a_user_that_gives_the_claim_up_is_started_again_too() {
    let (fast, worker) =
        (json!({"spec.storageClassName": "fast"}), json!({"metadata.name": "worker", "spec.replicas": null}));
    let site = site(&[
        json!("shared-claim"),
        json!("recreating"),
        json!(["recreating", worker, {"app.volumeMounts.0.readOnly": true}]),
    ]);
    let plan = steps(&site, &[json!(["shared-claim", fast]), json!("recreating"), json!(["stateless", worker])]);
    assert_says(&plan, &["Stop the pods of Deployment worker", "Scale Deployment worker to 1"]);
}

#[test]
fn a_claim_may_lose_a_mode() {
    let site = site(&[json!(["claim", {"spec.accessModes": ["ReadWriteOnce", "ReadWriteMany"]}]), json!("recreating")]);
    assert_says(&steps(&site, &[json!("claim"), json!("recreating")]), &["again, on volume", ", as ReadWriteOnce\n"]);
}

#[test]
fn an_added_template_needs_its_class_and_is_said_to_be_empty() {
    let logs = |class| {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": {"storage": "1Gi"}}});
        json!({"spec.volumeClaimTemplates.1": {"metadata": {"name": "logs"}, "spec": spec}})
    };
    let site = site(&[json!("set")]);
    assert_says(&site.outcome(&[json!(["set", logs("absent")])], &[]), &["StorageClass absent, which does not exist"]);
    for layer in [json!({}), json!({CLASS: "fast"})] {
        assert_says(&site.propose(&[json!(["set", logs("disk"), layer])], &[]).warnings.concat(), &["gets empty PVCs"]);
    }
}

#[test]
fn volumes_that_wait_for_a_pod_are_not_made_for_replicas_that_go_to_other_nodes() {
    let mut site = site(&[json!("set")]);
    site.add(&[json!(["class", {"metadata.name": "local", "volumeBindingMode": "WaitForFirstConsumer"}])]);
    let new = json!(["set", {CLASS: "local", "spec.template.spec.nodeSelector.pool": "db"}]);
    assert_says(&site.outcome(&[new], &[]), &["Deploy its new nodeSelector or affinity first"]);
}

#[test]
fn a_new_postgresql_that_is_deployed_and_down_is_not_nothing_to_migrate() {
    let new = [json!(["postgres", "to-17"])];
    let mut site = site(&new);
    site.deployed = built(&[json!("postgres")]);
    assert_says(&site.outcome(&new, &[]), &["Roll back to the old manifests"]);
    site.patch(Kind::StatefulSet, "db", json!({"status": {"updatedReplicas": 1}}));
    assert_eq!(site.outcome(&new, &[]), "");
}

#[test]
fn a_release_that_is_not_where_its_manifests_say_is_named() {
    let mut site = site(&[]);
    site.deployed = built(&[json!("set")]);
    assert_says(&site.propose(&[json!("set")], &[]).warnings.concat(), &["--from-namespace"]);
}

#[test]
fn on_the_way_back_a_set_is_replaced_before_its_pods_start() {
    let mut site = site(&[json!(["set", "goes-when-deleted"])]);
    let mut migrations = site.propose(&[json!(["set", "goes-when-deleted", {CLASS: "fast"}])], &[]).migrations;
    assert_eq!(run(&mut migrations, &mut site.cluster), Next::Deploy);
    let back = migrations.reversed(&site.cluster).unwrap().migrations;
    let position = |words| back.parts()[0].steps().position(|step| step.starts_with(words)).unwrap();
    assert!(position("Replace StatefulSet db") < position("Scale StatefulSet db back"));
}
