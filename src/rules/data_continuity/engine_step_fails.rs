use super::{
    UPDATES, operated, pairs, postgres_upgrade,
    transition::{self, Transition},
    upgrade_advice::{Servers, remount, sentences},
};
use crate::{
    engines::{Direction, Directory, Instance, Risk, VersionChange},
    finding::Evidence,
    model::operators::Outcome,
    rule::{ErrorText, and_operators},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "engine-step-fails",
    policy: Policy::DataContinuity,
    summary: "A database's new version will refuse the data on its PVC",
    explanation: "Kubernetes accepts any image. The old pod stops, the new one exits on data that is too old for it, \
        and the database is down. It is often a chart's minor release that brings the new major version. \
        [Engines](../engines.md) lists the images and upgrade paths that are known.\n\n\
        Admission denies only an upgrade, and only while every pod runs the old version and passes a readiness probe, \
        which shows that the data is that version's. Otherwise it warns. A downgrade is never denied, as it may be a \
        rollback; the CLI calls it an error if the live workload is ready on the higher version.\n\n\
        The version of [an operator's resource](../operators.md) is judged in the same way, unless the operator upgrades \
        the data itself: then only what it does not check fails. Admission only warns of these.",
    remedy: "For a single PostgreSQL server, run [`statewarden migrate`](../copies.md#postgresql). Otherwise pin the old \
        image, and upgrade as the finding says: through the versions in between, or by a dump or an upgrade tool. \
        Once the data is ready, annotate the resource, the workload or its pod template with \
        `statewarden/data-version` and the new version. That allows the change to that version, and to no later one.",
    leaves_alone: "Containers without a PVC, Jobs, and images that upgrade the data by themselves. It only warns if an \
        init container or Job that mounts the PVC is new or gets another command; if the container gets a command of \
        its own; if the workload had 0 replicas; or if the data directory cannot be worked out. A new tag on the same \
        command converts nothing, and neither does a command that only changes owners or modes. A floating tag, or a \
        version newer than those known, is left to `engine-step-risky`, except for PostgreSQL's major versions.",
    errors: &[ErrorText::new("PostgreSQL", "The data directory was initialized by PostgreSQL version")],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: and_operators!(*UPDATES, &[Operation::Update], Outcome::LeftToEngine | Outcome::Fails),
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    for transition in transition::among(&pairs::unless_routine(change, cx)) {
        if let Some(step) = failing_step(&transition) {
            cx.report(finding(&transition, &step, cx));
        }
    }
    check_resource(change, cx);
}

fn check_resource(change: &Change, cx: Context) {
    let resource = change.object();
    for reaction in operated::reactions(change, cx, |outcome| outcome == Outcome::Fails) {
        let declaration = operated::servers(&reaction).filter(|_| reaction.edit.kind.is_of_version());
        let mut finding = reaction.finding(resource, ", which will not start on its data", cx);
        if let Some(servers) = declaration {
            finding = servers.declaring(finding, reaction.fact.advice);
        }
        cx.report(if reaction.fact.is_certain() { finding.with_evidence(Evidence::Likely) } else { finding });
    }
    for reaction in operated::reactions(change, cx, |outcome| outcome == Outcome::LeftToEngine) {
        let Some((servers, step)) = operated::step(&reaction).filter(|(_, step)| operated::fails(&reaction, step))
        else {
            continue;
        };
        let (Servers { old, new }, claim) = (servers, operated::claim(&reaction));
        let message = format!("{resource} goes from {old} to {new}, which cannot open the data in PVC {claim:?}");
        let finding = cx.finding(resource, reaction.edit.field(), message + &exit(step.symptom));
        let finding =
            servers.declaring(finding.label(format!("the data was written by {old}")), &servers.way_through(&step));
        cx.report(finding.with_evidence(Evidence::Likely));
    }
}

/// The end of a message, if it is known what the server says.
fn exit(symptom: &str) -> String {
    if symptom.is_empty() { String::new() } else { format!(": it will exit with {symptom:?}") }
}

/// Whether this rule reports a transition as more than a warning, with any move of its directory.
pub(super) fn is_error_for<'a>(transition: &Transition<'a>, cx: Context<'a>) -> bool {
    is_on_for(transition, cx) && failing_step(transition).is_some() && mitigation(transition, cx).is_none()
}

pub(super) fn is_on_for(transition: &Transition, cx: Context) -> bool {
    !RULE.is_waived_on(transition.object()) && cx.settings().chosen(&RULE) != Some(Action::Off)
}

/// A downgrade from a version that may never have started is more likely a rollback.
pub(super) fn failing_step(transition: &Transition) -> Option<VersionChange> {
    let step = transition.version_change().filter(|step| step.risk == Risk::Refused)?;
    (step.direction == Direction::Up || transition.is_old_version_ready()).then_some(step)
}

fn finding<'a>(transition: &Transition<'a>, step: &VersionChange, cx: Context<'a>) -> Finding {
    let (Transition { old, new, claim }, object) = (transition, transition.object());
    let mut message = format!("{object} goes from {old} to {new}, which cannot open the data in PVC {claim:?}");
    let symptom = match transition.moved() {
        Some((_, to)) => {
            let place = if to.claim().is_some() { "another place in that PVC" } else { "not on a PVC" };
            message += &format!(" and looks for it in {}, which is {place}", to.shown());
            if to.is_default { new.layout.misplaced } else { "" }
        }
        None => step.symptom,
    };
    message += &exit(symptom);
    let mitigation = mitigation(transition, cx);
    let evidence = match &mitigation {
        Some(mitigation) => {
            message += &format!(", unless {mitigation}");
            Evidence::Advisory
        }
        None if is_sure_to_fail(transition, step) => Evidence::Shown,
        None => Evidence::Likely,
    };
    let finding = cx.finding(object, transition.image_field(), message).label(format!("the data was written by {old}"));
    let finding = finding.key(claim).with_evidence(evidence);
    if postgres_upgrade::is_one(transition, step) {
        return postgres_upgrade::advise(finding, transition, step, converter(transition, cx).is_some());
    }
    let servers = Servers::of(transition);
    servers.declaring(finding, &sentences([&servers.way_through(step), &remount(transition).unwrap_or_default()]))
}

/// Whether the data is known to be the old version's, and the change to be no rollback.
fn is_sure_to_fail(transition: &Transition, step: &VersionChange) -> bool {
    let Transition { old, new, .. } = transition;
    let is_on_claim =
        old.directory.as_ref().is_some_and(|found| found.claim().is_some() && found.hidden_by().is_none());
    // A folder that the user chose may hold the new version's own data.
    let sub_path =
        |instance: &Instance, directory: &Directory| directory.place.mount.map(|(_, at)| instance.process.sub_path(at));
    let is_sent_elsewhere = transition.moved().is_some_and(|(from, to)| {
        to.claim().is_some() && (!to.is_default || to.has_path_of(from) || sub_path(old, from) != sub_path(new, to))
    });
    step.direction == Direction::Up
        && !step.may_be_rollback
        && transition.is_old_version_ready()
        && is_on_claim
        && !is_sent_elsewhere
}

/// Why the new version may start after all, as a clause.
fn mitigation<'a>(transition: &Transition<'a>, cx: Context<'a>) -> Option<String> {
    let old = &transition.old;
    if let Some(converter) = converter(transition, cx) {
        Some(format!("{converter} converts it first"))
    } else if old.process.container.workload.replicas() == 0 {
        Some("it was converted while no pod ran".to_owned())
    } else {
        (old.is_listed && old.data_claim().is_none()).then(|| "its data directory is not on that PVC".to_owned())
    }
}

/// What the deploy brings along that may convert the data.
pub(super) fn converter<'a>(transition: &Transition<'a>, cx: Context<'a>) -> Option<String> {
    let Transition { old, new, .. } = transition;
    let upgrades_itself = |image| cx.settings().engine_in(image).is_some_and(|named| named.upgrades_itself());
    let upgrader = || transition.init_containers().find(|init| upgrades_itself(init.image()));
    if let Some(init) = transition.converting_init_container().or_else(upgrader) {
        return Some(format!("init container {:?}", init.name()));
    }
    let command = || (new.has_own_command && !old.has_own_command).then(|| "its new command".to_owned());
    transition.converting_job(cx).map(|job| job.to_string()).or_else(command)
}
