//! What an edit did, told from the objects before and after it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden_e2e::control_plane::{is_terminating, items};

use crate::view::{View, uid_of};

/// Worst first. `tests/operators/README.md` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Refused,
    Deletes,
    Unpersisted,
    Strands,
    Stalls,
    Recreates,
    Ignored,
    Handled,
}

/// What the first and the last view alone would not show, by uid.
#[derive(Default)]
pub struct History {
    mounted_claims: BTreeSet<String>,
    sets_that_let_go_of_a_pod: BTreeSet<String>,
    /// Each pod with each of its owners.
    owners: BTreeSet<(String, String)>,
}

impl History {
    pub fn note(&mut self, view: &View) {
        self.mounted_claims.extend(view.mounted_claims().map(|claim| uid_of(claim).to_owned()));
        for pod in &view.pods {
            let owners = items(&pod["metadata"]["ownerReferences"]).iter().filter_map(|owner| owner["uid"].as_str());
            let owners: Vec<_> = owners.collect();
            let former = self.owners.iter().filter(|(uid, owner)| uid == uid_of(pod) && !owners.contains(&&**owner));
            self.sets_that_let_go_of_a_pod.extend(former.map(|(_, owner)| owner.clone()));
            self.owners.extend(owners.into_iter().map(|owner| (uid_of(pod).to_owned(), owner.to_owned())));
        }
    }
}

pub struct Evidence<'a> {
    pub before: &'a View,
    pub after: &'a View,
    pub history: &'a History,
    pub applies_edits: bool,
    /// Whether each mounted PVC is as the resource asks.
    pub is_as_asked: bool,
}

impl Evidence<'_> {
    /// Every outcome that holds, worst first.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let Self { before, after, history, .. } = self;
        let remains =
            |old: &Value, now: &[Value]| now.iter().any(|new| uid_of(new) == uid_of(old) && !is_terminating(new));
        let is_deleted =
            |claim: &Value| history.mounted_claims.contains(uid_of(claim)) && !remains(claim, &after.claims);
        let is_stranded = |claim: &Value| {
            remains(claim, &after.claims) && !after.mounted_claims().any(|mounted| uid_of(mounted) == uid_of(claim))
        };
        let is_recreated = |set: &Value| {
            !remains(set, &after.sets)
                && !history.sets_that_let_go_of_a_pod.contains(uid_of(set))
                && after.sets.iter().any(|new| new["metadata"]["name"] == set["metadata"]["name"])
        };
        let mounts_any = |view: &View| view.mounted_claims().next().is_some();
        let checks = [
            (Outcome::Deletes, before.claims.iter().any(is_deleted)),
            (Outcome::Unpersisted, mounts_any(before) && !mounts_any(after) && after.running_pods().next().is_some()),
            (Outcome::Strands, before.mounted_claims().any(is_stranded)),
            (Outcome::Stalls, !self.applies_edits),
            (Outcome::Recreates, before.sets.iter().any(is_recreated)),
            (Outcome::Ignored, !self.is_as_asked),
        ];
        let found: Vec<_> = checks.into_iter().filter_map(|(outcome, holds)| holds.then_some(outcome)).collect();
        if found.is_empty() { vec![Outcome::Handled] } else { found }
    }
}
