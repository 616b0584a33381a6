//! The requests that are let through, whatever the rules find.

use crate::{Change, Kind, Object, Settings, change::Requester, model::Workload};

const CLEANERS: [&str; 2] = [
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
];

pub(crate) fn is_exempt(change: &Change, settings: &Settings) -> bool {
    let object = change.object();
    settings.exempts_namespace(if object.is(Kind::Namespace) { object.name() } else { object.namespace() })
        || change.requester().is_some_and(|requester| settings.exempt.users.contains(&requester.user))
}

pub(crate) fn is_clean_up(change: &Change) -> bool {
    let only_lets_go = |(old, new): (&Object, &Object)| {
        let kept = new.at("metadata.finalizers").items();
        kept.len() < old.at("metadata.finalizers").items().len()
            && (old.is_terminating() || old.at("spec") == new.at("spec"))
    };
    change.requester().is_some_and(|requester| CLEANERS.contains(&requester.user.as_str()))
        || change.updated().is_some_and(only_lets_go)
}

/// Controllers have logic of their own, some of which needs the API server's own answer.
pub(super) fn is_controlled(change: &Change) -> bool {
    let is_built_in = |Requester { user, .. }: &Requester| {
        user == "system:kube-controller-manager" || user.starts_with("system:serviceaccount:kube-system:")
    };
    change.object().controller().is_some() || change.requester().is_some_and(is_built_in)
}

/// Velero's label stays on for good, so only the request that sets it is the restore.
pub(super) fn is_restore(change: &Change) -> bool {
    let restore = |object: &Object| object.label("velero.io/restore-name").text().map(str::to_owned);
    let after = change.after().and_then(restore);
    after.is_some() && after != change.before().and_then(restore)
}

/// Orphaning keeps a workload's pods and claims. A claim has no dependents, so it goes all the same.
pub(super) fn keeps_dependents(change: &Change) -> bool {
    change.orphans_dependents() && Workload::of(change.object()).is_some()
}
