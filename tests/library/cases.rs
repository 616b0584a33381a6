//! Runs `tests/cases/rules/*.yaml`.

use std::collections::BTreeSet;

use serde_json::Value;
use statewarden::{Applier, Deployer, Edit, Finding, Policy, Rule, Segment};
use statewarden_cases::UpgradeCase;
use statewarden_manifests::{Upgrade, check_together, scan};
use statewarden_planner::dry_run::ServerCheck;

use crate::{
    declarations::says_bare_claim,
    live::Live,
    support::{objects, settings, verdict},
};

#[test]
fn each_request_gets_its_verdict_from_its_policy_and_from_the_bundle() {
    let mut failures = Vec::new();
    for case in statewarden_cases::all() {
        for policy in [case.policy.parse().unwrap(), Policy::All] {
            let verdict = verdict(&case, policy);
            let result =
                case.verify(verdict.allowed, verdict.message.as_deref(), &verdict.warnings, verdict.mutated.as_ref());
            failures.extend(result.err().map(|problem| format!("{} ({policy}): {problem}", case.name)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn each_upgrade_gets_its_findings() {
    let cases = statewarden_cases::upgrades();
    let failures: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.name, run(case).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// The CLI's own snapshots have no cluster to read, and no unit. After a change of wording, run this with `INSTA_UPDATE=always`.
#[test]
fn findings_that_need_a_cluster_read_as_they_did() {
    let cases = statewarden_cases::upgrades();
    for rule in Rule::all() {
        let is_only_here = |case: &UpgradeCase| case.scan || case.refusal.is_some() || case.is_beyond_check();
        let own = cases.iter().filter(|case| case.rule == rule.id && is_only_here(case));
        let entry = |case: &UpgradeCase, finding: &Finding| {
            format!("# {}\n{}: {}\nfix: {}\n", case.name, finding.severity, finding.message, finding.fix)
        };
        let page: Vec<_> = own.filter_map(|case| Some(entry(case, findings(case, &case.render).first()?))).collect();
        if !page.is_empty() {
            insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!(rule.id, page.join("\n"));
            });
        }
    }
}

/// Kubernetes has other claims too, and a search for "PVC" should find each finding about one.
#[test]
fn no_finding_calls_a_pvc_a_claim() {
    let mut texts = Vec::new();
    for case in statewarden_cases::all() {
        let verdict = verdict(&case, Policy::All);
        texts.extend(verdict.message.into_iter().chain([verdict.warnings.join(" ")]));
    }
    for case in statewarden_cases::upgrades() {
        texts.extend(findings(&case, &case.render).iter().map(text));
    }
    let lines: BTreeSet<_> = texts.iter().flat_map(|text| text.lines()).filter(|line| says_bare_claim(line)).collect();
    assert!(lines.is_empty(), "{lines:#?}");
}

fn run(case: &UpgradeCase) -> Result<(), String> {
    let found = findings(case, &case.render);
    let severities: Vec<_> = found.iter().map(|finding| finding.severity.to_string()).collect();
    case.verify(&severities, &found.iter().map(text).collect::<String>())?;
    if let Some(silent) = found.iter().find(|finding| finding.fix.advice.is_empty()) {
        return Err(format!("gives no advice: {}", silent.message));
    }

    let Some(expected) = &case.fixed else { return Ok(()) };
    let mut render = case.render.clone();
    found.iter().flat_map(|finding| &finding.fix.edits).for_each(|edit| apply(edit, &mut render[0]));
    if render[0] != *expected {
        return Err(format!("the fix differs from the expected one by {}", json_patch::diff(expected, &render[0])));
    }
    if render != case.render && !findings(case, &render).is_empty() {
        return Err("the fix does not clear the finding".to_owned());
    }
    Ok(())
}

pub fn findings(case: &UpgradeCase, render: &[Value]) -> Vec<Finding> {
    let (new, deployed, cluster) = (objects(render), objects(&case.deployed), objects(&case.cluster));
    let (again, settings, cluster) = (objects(&case.again), settings(&case.settings), Live { objects: cluster, case });
    let mut upgrade = Upgrade::new(&new);
    (upgrade.deployed, upgrade.second_render) = (&deployed, &again);
    upgrade.applier = match (case.replace, case.client) {
        (true, _) => Applier::Replace,
        (false, true) => Applier::Client,
        (false, false) => Applier::Auto,
    };
    let [old_unit, unit] = case.unit.each_ref().map(|unit| objects(unit.as_slice()));
    let mut parent = Upgrade::new(&unit);
    (parent.deployed, parent.deployer) = (&old_unit, Some(Deployer::Flux));
    upgrade.unit = unit.first().or(old_unit.first());
    if case.live {
        upgrade.live = Some(&cluster);
    } else {
        upgrade.existing = &cluster.objects;
    }
    let mut found = match case.scan {
        true => scan(&cluster.objects, &cluster, &settings),
        false => check_together(&[parent, upgrade], &settings),
    };
    if case.refusal.is_some() {
        let server_check = ServerCheck::new(&cluster);
        found = server_check.add_to(found, &[upgrade], |_| true, &settings);
    }
    found.into_iter().filter(|finding| finding.rule.id == case.rule).collect()
}

fn text(finding: &Finding) -> String {
    let related = finding.related.as_ref().map(|related| format!("{} {}", related.field, related.label));
    format!(
        "{}\n{} {}\n{}\n{}\n",
        finding.message,
        finding.field,
        finding.label,
        related.unwrap_or_default(),
        finding.fix
    )
}

fn apply(edit: &Edit, object: &mut Value) {
    fn reach<'a>(object: &'a mut Value, path: &[Segment]) -> &'a mut Value {
        path.iter().fold(object, |value, segment| match segment {
            Segment::Key(key) => &mut value[key],
            Segment::Index(index) => &mut value[index],
        })
    }
    match edit {
        Edit::Set(field, value) => *reach(object, field.segments()) = value.clone(),
        Edit::Remove(field) => {
            let [parent @ .., Segment::Key(key)] = field.segments() else { panic!("{field} is no key") };
            reach(object, parent).as_object_mut().unwrap().remove(key);
        }
    }
}
