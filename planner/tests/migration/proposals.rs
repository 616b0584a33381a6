//! What a migration is planned for, and what not. The control plane's tests carry the plans out.

use serde_json::{Value, json};
use statewarden::{Applier, NoCluster, Settings};
use statewarden_cases::build_all;
use statewarden_manifests::{Upgrade, check};
use statewarden_planner::migration::{Choices, Migration, Migrations, Proposal, propose};

use crate::support::built;

/// The rules whose findings name the command.
fn offers(old: &[Value], new: &[Value]) -> Vec<&'static str> {
    let (deployed, new) = (built(old), built(new));
    let mut upgrade = Upgrade::new(&new);
    upgrade.deployed = &deployed;
    let findings = check(&upgrade, &Settings::default());
    assert!(!findings.is_empty());
    findings.iter().filter(|finding| finding.fix.migration.is_some()).map(|finding| finding.rule.id).collect()
}

/// For a set that is running on two claims, and gets these layers.
fn proposal(old: Value, layers: Value, applier: Applier, others: &[Value]) -> Proposal {
    let mut cluster = [&[json!([old, "stored"]), json!("class")], others].concat();
    for ordinal in 0..2 {
        let (claim, volume) = (format!("data-db-{ordinal}"), format!("pv-{ordinal}"));
        let reference = json!({"namespace": "shop", "name": claim, "uid": "uid-1"});
        cluster.push(json!(["bound-claim", "stored", {"metadata.name": claim, "spec.volumeName": volume}]));
        cluster.push(
            json!(["volume", "stored", {"metadata.name": volume, "spec.claimRef": reference, "status.phase": "Bound"}]),
        );
    }
    let (new, deployed, cluster) = (built(&[json!([old, layers])]), built(&[old]), built(&cluster));
    let mut upgrade = Upgrade::new(&new);
    (upgrade.deployed, upgrade.applier) = (&deployed, applier);
    propose(&upgrade, &cluster, &Settings::default(), &Choices::default())
}

/// Empty if there is none.
fn refusal(old: Value, layers: Value) -> String {
    let proposal = proposal(old, layers, Applier::Auto, &[]);
    assert_eq!(proposal.refusals.is_empty(), !proposal.migrations.parts().is_empty(), "{proposal:?}");
    proposal.refusals.iter().map(ToString::to_string).collect()
}

fn renamed() -> Value {
    json!({"metadata.name": "store"})
}

fn second_template() -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!({"spec.volumeClaimTemplates.1": {"metadata": {"name": "logs"}, "spec": spec}})
}

#[test]
fn a_finding_names_the_command_where_it_would_help() {
    let set = [json!("set")];
    assert_eq!(offers(&set, &[json!(["set", "template-grown"])]), ["frozen-field-changed"]);
    assert_eq!(offers(&set, &[json!(["set", renamed()])]), ["claims-stranded"]);
    let (old, new) =
        ([json!("claim"), json!("recreating")], [json!("other-claim"), json!(["recreating", "mounts-logs"])]);
    assert_eq!(offers(&old, &new), ["claim-removed"]);
    assert_eq!(offers(&[json!("hook-claim")], &[json!("hook-claim")]), ["hook-claim-recreated"]);

    let shrunk = json!({"spec.volumeClaimTemplates.0.spec.resources.requests.storage": "5Gi"});
    let other_class = json!({"spec.volumeClaimTemplates.0.spec.storageClassName": "fast"});
    for layers in [shrunk, other_class, second_template()] {
        assert_eq!(offers(&set, &[json!(["set", layers])]), ["frozen-field-changed"], "{layers}");
    }
    for (layer, rule) in [
        (json!("shrunk"), "resize-shrink"),
        (json!({"spec.storageClassName": "fast"}), "frozen-field-changed"),
        (json!({"spec.accessModes": ["ReadWriteOncePod"]}), "frozen-field-changed"),
    ] {
        assert_eq!(offers(&[json!("claim")], &[json!(["claim", layer])]), [rule]);
    }
    assert_eq!(offers(&[json!("postgres")], &[json!(["postgres", "to-17"])]), ["engine-step-fails"]);
    let grown = json!({"spec.storage.volumeClaimTemplate.spec.resources.requests.storage": "20Gi"});
    assert_eq!(offers(&[json!("prometheus")], &[json!(["prometheus", grown])]), ["operator-recreates"]);
    let deleting = json!(["prometheus", {"spec.persistentVolumeClaimRetentionPolicy.whenDeleted": "Delete"}]);
    assert_eq!(offers(std::slice::from_ref(&deleting), &[json!([deleting, grown])]), ["owner-deletes-claims"]);
}

#[test]
fn the_command_for_another_namespace_has_its_mapping() {
    let (deployed, new) = (built(&[json!("set")]), built(&[json!(["set", {"metadata.namespace": "blog"}])]));
    let mut upgrade = Upgrade::new(&new);
    upgrade.deployed = &deployed;
    let mut fix = check(&upgrade, &Settings::default()).remove(0).fix;
    fix.migrate_by("statewarden migrate a --from b");
    assert_eq!(fix.migration.unwrap(), "statewarden migrate a --from b --map StatefulSet/shop/db=StatefulSet/blog/db");
}

#[test]
fn no_finding_names_it_for_what_it_would_refuse() {
    let other_class = json!({"spec.volumeClaimTemplates.0.spec.storageClassName": "fast"});
    let block = json!({"spec.volumeClaimTemplates.0.spec.volumeMode": "Block"});
    assert_eq!(offers(&[json!(["set", block])], &[json!(["set", block, other_class])]), [""; 0]);
    assert_eq!(offers(&[json!("set")], &[json!(["set", other_class, {"metadata.namespace": "blog"}])]), [""; 0]);
    assert_eq!(
        offers(&[json!(["postgres", "two-replicas"])], &[json!(["postgres", "two-replicas", "to-17"])]),
        [""; 0]
    );
    assert_eq!(offers(&[json!("mongo")], &[json!(["mongo", {"app.image": "mongo:7.0.1"}])]), [""; 0]);
    assert_eq!(offers(&[json!(["set", "owned"])], &[json!(["set", "owned", "template-grown"])]), [""; 0]);
    assert_eq!(offers(&[json!("recreating")], &[json!(["recreating", "new-selector"])]), [""; 0]);
    assert_eq!(offers(&[json!("claim"), json!("recreating")], &[json!("stateless")]), [""; 0]);
    assert_eq!(offers(&[], &[json!("hook-claim")]), [""; 0]);
}

#[test]
fn each_obstacle_is_named() {
    let staged = json!({
        "spec.updateStrategy.rollingUpdate.partition": 1,
        "status": {"currentRevision": "db-a", "updateRevision": "db-b"},
    });
    let one_template =
        json!({"spec.volumeClaimTemplates": build_all(&[json!("set")])[0]["spec"]["volumeClaimTemplates"]});
    let cases = [
        (json!(["set", second_template()]), one_template, "without template \"logs\""),
        (json!(["set", staged]), json!("template-grown"), "partitioned rollout"),
        (json!(["set", "owned"]), json!("template-grown"), "belongs to a Database"),
        (json!("set"), json!([renamed(), {"spec.ordinals.start": 1}]), "another ordinal"),
        (json!("set"), json!({"spec.selector.matchLabels.tier": "data"}), "does not match its own pod template"),
    ];
    for (old, layers, words) in cases {
        let said = refusal(old, layers);
        assert!(said.contains(words), "expected {words:?} in {said:?}");
    }
}

#[test]
fn mongodb_keeps_its_hostnames_only_if_it_may_be_in_a_replica_set() {
    assert_eq!(refusal(json!("mongo"), renamed()), "");
    let member = json!(["mongo", {"app.args": ["--replSet", "rs0"]}]);
    assert!(refusal(member.clone(), renamed()).contains("--allow-new-hostnames"));
    assert_eq!(refusal(member, json!("template-grown")), "");
}

#[test]
fn a_password_that_changes_with_the_name_is_warned_of() {
    let password = |value| json!({"app.env": [{"name": "POSTGRES_PASSWORD", "value": value}]});
    let said = |new| {
        let old = json!(["postgres", password("hunter2")]);
        proposal(old, json!([renamed(), password(new)]), Applier::Auto, &[]).warnings.concat()
    };
    assert!(said("hunter3").contains("another password") && !said("hunter3").contains("hunter"));
    assert!(!said("hunter2").contains("password"));
}

/// As the shards of Bitnami's ClickHouse chart were seen to.
#[test]
fn sets_with_one_pod_template_are_not_promised_to_keep_their_pods() {
    let said = |layers| {
        let neighbour = json!(["set", "stored", {"metadata.name": "shard"}, layers]);
        proposal(json!("set"), json!("template-grown"), Applier::Auto, &[neighbour]).warnings.concat()
    };
    assert!(said(json!({})).contains("same pod template as shard") && !said(json!({})).contains("No pod"));
    assert!(said(json!({"spec.template.metadata.labels.shard": "1"})).contains("No pod"));
}

#[test]
fn a_count_that_helms_own_merge_will_drop_is_said_and_may_not_delete_claims() {
    let layers = json!(["template-grown", {"spec.replicas": null}]);
    let says_so = |applier| {
        let warnings = proposal(json!("set"), layers.clone(), applier, &[]).warnings;
        warnings.iter().any(|warning| warning.contains("scale it from 2 to 1"))
    };
    assert!(says_so(Applier::Client) && !says_so(Applier::Server));
    let refusals = proposal(json!(["set", "goes-when-scaled"]), layers, Applier::Client, &[]).refusals;
    assert!(refusals[0].to_string().contains("will delete the other PVCs"), "{refusals:?}");
}

#[test]
fn an_application_that_lists_the_set_has_to_stop_syncing() {
    let refusals = |name, sync_policy| {
        let application = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"namespace": "argocd", "name": "shop"},
            "spec": {"destination": {"name": "in-cluster"}, "syncPolicy": sync_policy},
            "status.resources": [{"group": "apps", "kind": "StatefulSet", "namespace": "shop", "name": name}],
        });
        proposal(json!("set"), json!("template-grown"), Applier::Auto, &[application]).refusals
    };
    assert!(refusals("db", json!({"automated": {}}))[0].to_string().contains("argocd app set argocd/shop"));
    assert_eq!(refusals("cache", json!({"automated": {}})), []);
    assert_eq!(refusals("db", json!({"automated": {"enabled": false}})), []);
}

#[test]
fn an_application_that_is_syncing_or_has_a_namesake_that_would_is_not_taken_for_suspended() {
    let refusals = |layers: &[Value]| {
        let application = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata.name": "shop"});
        let applications: Vec<_> = layers.iter().map(|layer| json!([application, layer])).collect();
        let tracked =
            json!({"metadata.annotations": {"argocd.argoproj.io/tracking-id": "shop:apps/StatefulSet:shop/db"}});
        let refusals =
            proposal(json!(["set", tracked]), json!("template-grown"), Applier::Auto, &applications).refusals;
        refusals.iter().map(ToString::to_string).collect::<String>()
    };
    let (own, other) = (json!({"metadata.namespace": "argocd"}), json!({"metadata.namespace": "team"}));
    assert_eq!(refusals(std::slice::from_ref(&own)), "");
    assert!(refusals(&[json!([own, {"operation": {"sync": {}}}])]).contains("let any sync end"));
    assert!(refusals(&[own, json!([other, {"spec.syncPolicy": {"automated": {}}}])]).contains("pass --suspended"));
}

#[test]
fn a_read_that_fails_just_before_the_deploy_is_not_taken_for_a_lost_binding() {
    let planned = proposal(json!("set"), renamed(), Applier::Auto, &[]).migrations.parts()[0].clone();
    let deploy = planned.steps().position(|step| step.contains("your deploy")).unwrap();
    let mut migrations = Migrations::from_iter(Migration::read(&json!(planned).to_string(), "shop", deploy));
    assert!(migrations.next(&NoCluster).is_err());
    assert_eq!(migrations.parts()[0].done(), deploy);
}
