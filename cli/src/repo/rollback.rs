//! A rollback is never blocked. The base is not what runs if the API server refused its last edit, or an operator
//! stalled on it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use statewarden::{Finding, Kind, Object, ObjectId, Settings, Severity};
use statewarden_manifests::check;
use statewarden_render::{BaseHistory, Cluster, Commit, Comparison, ReleaseDiff, Renderer};

/// A refused edit that has stood for so long is taken to have been carried out by hand.
const SETTLED_SECONDS: u64 = 90 * 24 * 60 * 60;
/// Where the StorageClass is unknown, this rule's note says that expanding a PVC may have been refused.
const RESIZE_UNSUPPORTED: &str = "resize-unsupported";
const OPERATOR_STALLS: &str = "operator-stalls";

/// A way in which an edit that was merged does not come to run.
struct Obstacle {
    /// Whether a finding says that its edit meets it.
    stops: fn(&Finding) -> bool,
    /// The rule whose other findings say that the edit may.
    doubted_by: &'static str,
    /// What follows the commit in a message.
    words: &'static str,
}

const OBSTACLES: [Obstacle; 2] = [
    Obstacle { stops: Finding::is_refused, doubted_by: RESIZE_UNSUPPORTED, words: "which the server probably refused" },
    Obstacle {
        stops: |finding| finding.rule.id == OPERATOR_STALLS && finding.is_set_off(),
        doubted_by: OPERATOR_STALLS,
        words: "which the operator probably stalled on",
    },
];

fn obstacle_in(finding: &Finding) -> Option<&'static Obstacle> {
    OBSTACLES.iter().find(|obstacle| (obstacle.stops)(finding))
}

pub struct Rollback<'a> {
    pub cluster: &'a Cluster,
    pub existing: &'a [Object],
    pub settings: &'a Settings,
}

/// An object as some commit left it. The oldest that is known has no commit.
struct Version<'a> {
    commit: Option<&'a Commit>,
    object: Option<&'a Object>,
}

impl Rollback<'_> {
    /// Turns into warnings the errors that only a rollback causes. Returns a note if the history could not be read.
    pub fn soften_errors(
        &self,
        findings: &mut [Finding],
        comparison: &Comparison,
        renderer: &Renderer,
    ) -> Result<Option<String>> {
        let stored: BTreeSet<_> = self.existing.iter().map(Object::id).collect();
        let may_be_rollback = |finding: &&mut Finding| {
            let base_may_not_run = obstacle_in(finding).is_some() || finding.may_be_rollback();
            let depends_on_base = finding.is_old() || (base_may_not_run && !stored.contains(&finding.object));
            finding.severity == Severity::Error && !finding.rule.loses_data && depends_on_base
        };
        let candidates: Vec<_> = findings.iter_mut().filter(may_be_rollback).collect();
        let paths = comparison.changes_behind(self.cluster, candidates.iter().map(|finding| &finding.object));
        if paths.is_empty() {
            return Ok(None);
        }
        let history = renderer.base_history(&paths)?;
        let deployed = self.cluster.releases.iter().flat_map(|release| release.upgrade().deployed);
        let classes = deployed.chain(self.existing).filter(|object| object.kind() == Some(Kind::StorageClass));
        let classes: Vec<_> = classes.cloned().collect();

        let mut has_errors_left = false;
        for finding in candidates {
            let Some((release, [Some(base), Some(head)])) = self.cluster.find(&finding.object) else { continue };
            let versions = self.versions(base, &history);
            if finding.may_be_rollback()
                && let Some(commit) = reverted(&versions, base, head)
            {
                soften(finding, commit, "whose upgrade may have failed", "If it did, the revert can be merged");
            } else if let Some(obstacle) = obstacle_in(finding) {
                let check_update = |from: &Object, to: &Object| self.check_update(release, &classes, from, to);
                if let Some(commit) = undone_refusal(obstacle, &versions, head, history.time, &check_update) {
                    soften(finding, commit, obstacle.words, "If it did, nothing more is needed");
                }
            } else if let Some(commit) = reverted(&versions, base, head) {
                soften(finding, commit, "and the problem existed before that commit", "The revert can be merged");
            }
            has_errors_left |= finding.severity == Severity::Error;
        }
        let note =
            |incomplete| format!("cannot read the base's history to see whether this change is a revert: {incomplete}");
        Ok(if has_errors_left { history.incomplete.map(note) } else { None })
    }

    /// From the oldest to the base's. One that did not render was never deployed, and is left out.
    fn versions<'p>(&self, base: &'p Object, history: &'p BaseHistory) -> Vec<Version<'p>> {
        let (id, mut versions, mut commit) = (base.id(), Vec::new(), None);
        for (next, comparison) in history.commits.iter().rev() {
            match self.before(&id, comparison) {
                Some(object) => versions.push(Version { commit, object }),
                None if comparison.failures.is_empty() => versions.push(Version { commit, object: Some(base) }),
                None => {}
            }
            commit = Some(next);
        }
        versions.push(Version { commit, object: Some(base) });
        versions.dedup_by(|later, earlier| later.object == earlier.object);
        versions
    }

    /// None if the comparison does not have the object's release.
    fn before<'p>(&self, id: &ObjectId, comparison: &'p Comparison) -> Option<Option<&'p Object>> {
        let cluster = comparison.clusters.iter().find(|cluster| cluster.name == self.cluster.name)?;
        cluster.find(id).map(|(_, [old, _])| old.as_ref())
    }

    /// The findings for one object's update.
    fn check_update(&self, release: &ReleaseDiff, classes: &[Object], from: &Object, to: &Object) -> Vec<Finding> {
        // The base's version of a StorageClass would be taken for the live one, in place of `from`.
        let classes = if from.kind() == Some(Kind::StorageClass) { &[] } else { classes };
        let mut upgrade = release.upgrade();
        (upgrade.second_render, upgrade.reinstalls) = (&[], false);
        (upgrade.deployed, upgrade.new, upgrade.existing) =
            (std::slice::from_ref(from), std::slice::from_ref(to), classes);
        check(&upgrade, self.settings)
    }
}

/// The commit that the obstacle may have stopped, if it would let the head by as an update of what ran before.
///
/// A refused edit may have been made by hand, so both versions may be what runs. A commit that goes back to the older
/// one settles that, and the same edit is then refused again.
fn undone_refusal<'p>(
    obstacle: &Obstacle,
    versions: &[Version<'p>],
    head: &Object,
    now: u64,
    check_update: &dyn Fn(&Object, &Object) -> Vec<Finding>,
) -> Option<&'p Commit> {
    // Each with the commit whose refusal would have left it running.
    let mut maybe_running: Vec<(&Object, &Commit)> = Vec::new();
    let is_recent = |commit: &Commit, now: u64| now.saturating_sub(commit.time) <= SETTLED_SECONDS;
    let is_accepted = |from: &Object, to: &Object| !check_update(from, to).iter().any(obstacle.stops);
    for pair in versions.windows(2) {
        let (Some(from), Some(to), Some(commit)) = (pair[0].object, pair[1].object, pair[1].commit) else {
            maybe_running.clear();
            continue;
        };
        maybe_running.retain(|(_, refused)| is_recent(refused, commit.time));
        let findings = check_update(from, to);
        let is_refused = findings.iter().any(obstacle.stops);
        if is_refused && maybe_running.iter().any(|(older, _)| is_accepted(older, to)) {
            maybe_running.clear();
        } else if is_refused || findings.iter().any(|finding| finding.rule.id == obstacle.doubted_by) {
            maybe_running.push((from, commit));
        }
    }
    let (_, commit) =
        maybe_running.into_iter().rfind(|(older, commit)| is_recent(commit, now) && is_accepted(older, head))?;
    Some(commit)
}

/// The commit before which each field that the change edits had the value that it gets.
fn reverted<'p>(versions: &[Version<'p>], base: &Object, head: &Object) -> Option<&'p Commit> {
    let (base, head) = (base.to_value(), head.to_value());
    if base == head {
        return None;
    }
    let is_restored =
        |earlier: &Version| earlier.object.is_some_and(|object| restores(&base, &head, &object.to_value()));
    versions.windows(2).rfind(|pair| is_restored(&pair[0]))?[1].commit
}

fn restores(base: &Value, head: &Value, earlier: &Value) -> bool {
    match (base, head) {
        _ if base == head || head == earlier => true,
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys()).all(|key| restores(&base[key], &head[key], &earlier[key]))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..new.len()).all(|position| restores(&base[position], &head[position], &earlier[position]))
        }
        _ => false,
    }
}

fn soften(finding: &mut Finding, commit: &Commit, why: &str, verdict: &str) {
    finding.severity = Severity::Warning;
    finding.message += &format!("; but this reverts commit {:.12}, {why}", commit.id);
    finding.fix.advice = format!(
        "{verdict}, and --live compares with what really runs. If the deploy does not go through: {}",
        finding.fix.advice
    );
}
