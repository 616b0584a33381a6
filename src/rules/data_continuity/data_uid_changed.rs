use super::{
    UPDATES, pairs,
    transition::{self, Transition},
};
use crate::{model::Container, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "data-uid-changed",
    policy: Policy::DataContinuity,
    summary: "A database will run as a user that does not own its data",
    explanation: "A new `runAsUser`, or an image with another user, leaves the files with their old owner. `fsGroup` \
        changes only their group, which is enough for [some engines](../engines.md). PostgreSQL and MongoDB must own \
        their files, and exit.",
    remedy: "Keep the old user. Or add an init container that runs as root and gives the data to the new one with \
        `chown -R`; many charts have it as `volumePermissions`.",
    leaves_alone: "An image that starts as root and changes the owner itself, an init container that does so, a server \
        that runs as root, and `fsGroup` where that is enough. Some volumes ignore `fsGroup`, as NFS and `hostPath` \
        do, which the rule cannot see.",
    errors: &[
        ErrorText::new("PostgreSQL", r#"data directory "…" has wrong ownership"#),
        ErrorText::new("PostgreSQL", "The server must be started by the user that owns the data directory"),
        ErrorText::new("MongoDB", "WiredTiger.wt: handle-open: open … Operation not permitted"),
        ErrorText::new("MySQL", "OS errno: 13 - Permission denied"),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: UPDATES,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    for transition in transition::among(&pairs::unless_routine(change, cx)) {
        let (Transition { old, new, claim }, object) = (&transition, transition.object());
        let Some((owner, user)) = old.user().zip(new.user()) else { continue };
        let container = new.process.container;
        let takes_over = new.first_user() == Some(0) && container.may_change_owners();
        if owner == user || user == 0 || takes_over || new.likely_claim() != Some(claim) || transition.is_restored() {
            continue;
        }
        let gets_group = gets_group(old.process.container.workload, container.workload);
        if (gets_group && !new.layout.needs_ownership) || transition.init_containers().any(changes_owners) {
            continue;
        }
        let title = new.engine.title;
        let message = format!(
            "{object} will run {title} as user {user}, but the data in PVC {claim:?} belongs to user {owner}{}",
            if gets_group { ", and fsGroup changes only its group" } else { "" }
        );
        let field = container.user().map_or_else(|| transition.image_field(), |(_, field)| field);
        let or_group =
            if new.layout.needs_ownership { "" } else { " A new fsGroup also works, on volumes that honour it." };
        let advice = format!(
            "Set runAsUser to {owner}. Or add an init container that runs chown -R {user} on the data as root, which \
             charts often call volumePermissions.{or_group}"
        );
        cx.report(cx.finding(object, field, message).key(claim).advisory().advice(advice));
    }
}

/// Under `OnRootMismatch` the kubelet leaves the files alone while the group stays the same.
fn gets_group(old: Workload, new: Workload) -> bool {
    let (old, new) = (&old.pod_spec()["securityContext"], &new.pod_spec()["securityContext"]);
    new["fsGroup"].int().is_some()
        && (new["fsGroupChangePolicy"] != "OnRootMismatch" || old["fsGroup"] != new["fsGroup"])
}

/// Its script may be in a file, so its name counts too. Utility images run as root unless they are told otherwise.
fn changes_owners(init: Container) -> bool {
    let says_so = |word: &str| ["chown", "chmod", "permission"].iter().any(|sign| word.contains(sign));
    let is_root = init.user().is_none_or(|(user, _)| user == 0) && init.may_change_owners();
    is_root && (says_so(init.name()) || init.words().any(|word| word.contains("chown")))
}
