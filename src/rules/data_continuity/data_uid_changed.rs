use std::collections::BTreeSet;

use super::{
    UPDATES,
    pairs::{self, Pair},
    transition::{self, Transition},
};
use crate::{
    inspect,
    model::{
        Container, Process,
        drivers::{self, Attachment},
        process::Visibility,
    },
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "data-uid-changed",
    policy: Policy::DataContinuity,
    summary: "A program will run as a user that does not own its data",
    explanation: "A new `runAsUser`, or an image with another user, leaves the files with their old owner. `fsGroup` \
        changes only their group, which is enough for [some engines](../engines.md). PostgreSQL and MongoDB must own \
        their files, and exit.\n\n\
        For any other program the rule needs the manifests to name both users: the new one in `runAsUser`, and the old \
        one there too or, where it started as root, in a variable such as `PUID`. It also warns when \
        `runAsUser: 0` is taken away, which leaves the user to the image.",
    remedy: "Keep the old user. Or add an init container that runs as root and gives the data to the new one with \
        `chown -R`; many charts have it as `volumePermissions`.",
    leaves_alone: "An image that starts as root and changes the owner itself, an init container or Job that does so, \
        a server that runs as root, read-only mounts, and `fsGroup` where that is enough. For a program that is no known \
        engine, also a PVC that the input shows to be a network share, whose server decides who may write. Some volumes \
        ignore `fsGroup`, as NFS and `hostPath` do, which the rule cannot see.",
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

/// Entrypoints that start as root become the user that one of these names.
const USER_VARIABLES: [&str; 4] = ["PUID", "UID", "USER_UID", "USERMAP_UID"];
/// These publishers' images always do, and have a default.
const DROP_ROOT: [&str; 2] = ["linuxserver", "hotio"];

/// A container that gets the files of another user.
struct Handover<'a> {
    old: &'a Process<'a>,
    new: &'a Process<'a>,
    claim: &'a str,
    owner: i64,
    /// None if it is left to the image.
    user: Option<i64>,
    program: String,
    needs_ownership: bool,
}

pub(crate) fn check(change: &Change, cx: Context) {
    let pairs = pairs::unless_routine(change, cx);
    let engines = transition::among(&pairs);
    let others = pairs.iter().filter_map(|pair| of_other_program(pair, change, cx));
    for handover in engines.iter().filter_map(of_engine).chain(others) {
        let gets_group = gets_group(handover.old.container.workload, handover.new.container.workload);
        if (handover.needs_ownership || !gets_group) && !is_given_away(&handover, cx) {
            cx.report(finding(&handover, gets_group, cx));
        }
    }
}

fn of_engine<'a>(transition: &Transition<'a>) -> Option<Handover<'a>> {
    let Transition { old, new, claim } = transition;
    let (owner, user) = old.user().zip(new.user())?;
    if owner == user
        || user == 0
        || new.takes_ownership()
        || new.likely_claim() != Some(claim)
        || transition.is_restored()
    {
        return None;
    }
    let (program, needs_ownership) = (new.engine.title.to_owned(), new.layout.needs_ownership);
    Some(Handover { old: old.process, new: new.process, claim, owner, user: Some(user), program, needs_ownership })
}

fn of_other_program<'a>(pair: &'a Pair<'a>, change: &Change, cx: Context) -> Option<Handover<'a>> {
    let (old, new) = pair.processes()?;
    if pair.new.known_image.is_some() && pair.old.as_ref()?.known_image.is_some() {
        return None;
    }
    let (owner, user) = (named_user(old)?, new.container.user().map(|(user, _)| user));
    // Root is asked for where the image has another user. Of any other owner, the image's may well be the same.
    let asked_for_root = owner == 0 && old.container.user().is_some();
    if !user.map_or(asked_for_root, |user| user != owner && user != 0) {
        return None;
    }
    let had: BTreeSet<_> = old.claim_mounts().map(|(_, claim)| claim).collect();
    let is_its_own = |claim: &&str| had.contains(claim) && !is_share(new, claim, change, cx);
    let claim = new.claim_mounts().map(|(_, claim)| claim).find(is_its_own)?;
    let program = format!("container {:?}", new.container.name());
    Some(Handover { old, new, claim, owner, user, program, needs_ownership: false })
}

/// The user that a program writes its files as, if the manifest says.
fn named_user(process: &Process) -> Option<i64> {
    let first = process.container.user().map(|(user, _)| user);
    if first.is_some_and(|user| user != 0) {
        return first;
    }
    match process.first_of(USER_VARIABLES).filter(|named| named.visibility != Visibility::Perhaps) {
        Some(named) => named.user(),
        None => first.filter(|_| !DROP_ROOT.contains(&process.container.image().publisher())),
    }
}

/// A warning is not worth a lookup at admission, so there only a claim template shows it.
fn is_share(process: &Process, name: &str, change: &Change, cx: Context) -> bool {
    let (object, cx) = (process.object(), cx.quietly());
    let stored = change.has_manifest().then(|| cx.get(Kind::Claim, object.namespace(), name).found()).flatten();
    let is_its_template = |template: &Claim| name == format!("{}-{}", template.name(), process.pod_name());
    let Some(claim) = stored.as_ref().and_then(Claim::of).or_else(|| Claim::templates_in(object).find(is_its_template))
    else {
        return false;
    };
    let is_of_shares = |class: Object| {
        let provisioner = class.at("provisioner").text().unwrap_or_default();
        // NFS provisioners are named by whoever installs them.
        provisioner.contains("nfs")
            || drivers::find(provisioner).is_some_and(|it| it.attachment == Attachment::Unattached)
    };
    claim.asks_for("ReadWriteMany") || (change.has_manifest() && inspect::class_of(claim, cx).is_some_and(is_of_shares))
}

/// Whether an init container, or a Job of the release, changes the owner of the claim's files.
fn is_given_away(&Handover { new, claim, .. }: &Handover, cx: Context) -> bool {
    let (release, namespace) = (cx.release(), new.object().namespace());
    let by_job = || {
        let jobs = release.users_of(namespace, claim).iter().filter(|user| user.is(Kind::Job));
        jobs.flat_map(|job| transition::containers_on(job, claim)).any(changes_owners)
    };
    transition::init_containers_on(new, claim).any(changes_owners)
        || *release.memo("job changes owners", &[namespace, claim].join("/"), by_job)
}

fn finding(handover: &Handover, gets_group: bool, cx: Context) -> Finding {
    let Handover { new, claim, owner, user, program, needs_ownership, .. } = handover;
    let (object, container) = (new.object(), new.container);
    let who = user.map_or("its image's user".to_owned(), |user| format!("user {user}"));
    let user = user.map_or("with that user".to_owned(), |user| user.to_string());
    let message = format!(
        "{object} will run {program} as {who}, but the data in PVC {claim:?} belongs to user {owner}{}",
        if gets_group { ", and fsGroup changes only its group" } else { "" }
    );
    let field = container.user().map_or_else(|| container.field().key("image"), |(_, field)| field);
    let or_group = if *needs_ownership { "" } else { " A new fsGroup also works, on volumes that honour it." };
    let advice = format!(
        "Set runAsUser to {owner}. Or add an init container that runs chown -R {user} on the data as root, which \
         charts often call volumePermissions.{or_group}"
    );
    cx.finding(object, field, message).key(claim).advisory().advice(advice)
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
