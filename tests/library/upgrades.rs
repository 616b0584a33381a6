//! What holds for an upgrade as a whole.

use serde_json::json;
use statewarden::{Applier, Change, Deployer, Finding, NoCluster, Settings};
use statewarden_manifests::{Index, Upgrade, check, scan};

use crate::{
    cases::findings,
    support::{case_named, objects},
};

#[test]
fn data_loss_comes_first_and_then_errors_before_warnings() {
    let names = ["claim-class-null: a null", "frozen-field-versioned: an install", "claim-removed: kept by Helm"];
    let cases = statewarden_cases::upgrades();
    let [null_class, versioned, kept] = names.map(|name| cases.iter().find(|case| case.name == name).unwrap());
    let new = objects(&[null_class.render.clone(), versioned.render.clone()].concat());
    let mut dropped = kept.deployed[0].clone();
    dropped["metadata"] = json!({"namespace": "shop", "name": "old-data"});
    let deployed = objects(&[dropped]);

    let mut upgrade = Upgrade::new(&new);
    upgrade.deployed = &deployed;
    let rules: Vec<_> = check(&upgrade, &Settings::default()).iter().map(|finding| finding.rule.id).collect();
    assert_eq!(rules, ["claim-removed", "frozen-field-versioned", "claim-class-null"]);
}

#[test]
fn a_scan_finds_what_an_audit_denies() {
    for name in ["recreate-loop: an audit", "resize-stalled: an audit", "rwo-replicas: an audit of an owned object"] {
        let case = case_named(name);
        let stored = objects(std::slice::from_ref(&case.review["request"]["object"]));
        let findings = scan(&stored, &Index::from_iter(objects(&case.cluster)), &Settings::default());
        let errors = findings.iter().filter(|finding| finding.severity == statewarden::Severity::Error);
        assert_eq!(errors.map(|finding| finding.rule.id).collect::<Vec<_>>(), [case.rule]);
    }
}

#[test]
fn a_finding_recurs_only_if_a_deploy_that_leaves_its_object_alone_meets_it() {
    let cases = statewarden_cases::upgrades();
    for (name, recurs) in [
        ("claim-removed: Argo CD's force is added", true),
        ("claim-removed: Flux forces after a refusal", false),
        ("claim-removed: a dropped claim", false),
        ("frozen-field-changed: an Application that replaces", true),
        ("server-refuses: a new object with both options", true),
        ("hook-claim-recreated: a hook under Argo CD that has not changed", true),
        ("hook-claim-recreated: a hook that Argo CD deletes only when a sync fails", false),
    ] {
        let case = cases.iter().find(|case| case.name == name).unwrap();
        assert_eq!(findings(case, &case.render).iter().map(Finding::recurs).collect::<Vec<_>>(), [recurs], "{name}");
    }
}

#[test]
fn helm_takes_a_former_hook_over_if_it_is_told_to() {
    let cases = statewarden_cases::upgrades();
    let case =
        cases.iter().find(|case| case.name.ends_with("Helm does not take over a PVC that was its hook")).unwrap();
    let [new, deployed, existing] = [&case.render, &case.deployed, &case.cluster].map(|values| objects(values));
    let mut upgrade = Upgrade::new(&new);
    (upgrade.deployed, upgrade.existing, upgrade.deployer) = (&deployed, &existing, Some(Deployer::Helm));
    assert_eq!(check(&upgrade, &Settings::default()).len(), 1);
    upgrade.takes_ownership = true;
    assert!(check(&upgrade, &Settings::default()).is_empty());
}

#[test]
fn a_clients_patch_keeps_only_the_manifests_keys_of_a_volume_unless_the_kind_is_custom() {
    for (kind, keeps) in [("deployment", false), ("rollout", true)] {
        let by_hand = json!({"spec.template.spec.volumes": [{"name": "data", "hostPath": {"path": "/srv"}}]});
        let forms = objects(&statewarden_cases::build_all(&[json!(kind), json!([kind, "stored", by_hand])]));
        let change = Change::applied(&forms[0], Some(&forms[0]), Some(&forms[1]), Applier::Client, &NoCluster);
        let volume = change.after().unwrap().to_value()["spec"]["template"]["spec"]["volumes"][0].take();
        assert!(volume["persistentVolumeClaim"].is_object());
        assert_eq!(volume["hostPath"].is_object(), keeps, "{kind}");
    }
}
