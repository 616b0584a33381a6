//! Judges each cluster apart, and keeps what the change is to blame for.

use std::collections::{HashMap, HashSet};

use statewarden::{Cluster, Finding, Object, ObjectId, Settings, Severity};
use statewarden_manifests::{LocatedFinding, Upgrade, check_together};
use statewarden_render::{Comparison, Release, UNKNOWN};

/// It points to this very command.
const UNRENDERED: &str = "not-checked";

/// A finding that several clusters share comes once, with their names.
pub fn judge(
    comparison: &Comparison,
    supplied: &[Object],
    live: Option<&dyn Cluster>,
    settings: &Settings,
) -> Vec<LocatedFinding> {
    let existing: Vec<_> = supplied.iter().map(|object| object.clone().in_namespace("default")).collect();
    let (mut all, mut positions) = (Vec::<LocatedFinding>::new(), HashMap::new());
    for cluster in &comparison.clusters {
        let findings_of = |upgrade: fn(&Release) -> Upgrade| {
            let mut outside = Upgrade::new(&[]);
            (outside.existing, outside.live) = (&existing, live);
            check_together(
                &[outside].into_iter().chain(cluster.releases.iter().map(upgrade)).collect::<Vec<_>>(),
                settings,
            )
        };
        let mut findings = findings_of(Release::upgrade);
        findings.retain(|finding| finding.rule.id != UNRENDERED);
        if !findings.is_empty() {
            let (earlier, untouched): (HashSet<_>, _) =
                (findings_of(Release::standstill).iter().map(gist).collect(), untouched(&cluster.releases));
            let is_set_off =
                |finding: &Finding| finding.severity == Severity::Error && !untouched.contains(&finding.object);
            findings.retain(|finding| !earlier.contains(&gist(finding)) || is_set_off(finding));
        }
        for finding in findings.into_iter().map(without_guesswork) {
            let position = *positions.entry((gist(&finding), finding.severity)).or_insert(all.len());
            if position == all.len() {
                all.push(comparison.locate(cluster, finding));
            }
            let is_worth_naming = comparison.clusters.len() > 1 && !cluster.name.is_empty();
            all[position].clusters.extend(is_worth_naming.then(|| cluster.name.clone()));
        }
    }
    all.sort_by_key(|located| std::cmp::Reverse(located.finding.severity));
    all
}

fn gist(finding: &Finding) -> (&'static str, ObjectId, String) {
    (finding.rule.id, finding.object.clone(), finding.message.clone())
}

fn untouched(releases: &[Release]) -> HashSet<ObjectId> {
    let upgrades = || releases.iter().map(Release::upgrade);
    let deployed: HashMap<_, _> =
        upgrades().flat_map(|upgrade| upgrade.deployed).map(|object| (object.id(), object)).collect();
    upgrades()
        .flat_map(|upgrade| upgrade.new)
        .filter(|object| deployed.get(&object.id()) == Some(object))
        .map(Object::id)
        .collect()
}

/// The real value of an unknown variable may be just the one that makes all well.
fn without_guesswork(mut finding: Finding) -> Finding {
    if finding.severity == Severity::Error && finding.message.contains(UNKNOWN) {
        finding.severity = Severity::Warning;
        finding.message += "; but that rests on a variable whose value is unknown";
    }
    finding
}
