use std::{
    collections::BTreeSet,
    time::{Duration, SystemTime},
};

use crate::{rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "recreate-loop",
    policy: Policy::RecreateLoop,
    summary: "An operator deletes and recreates its StatefulSet faster than its pods can start",
    explanation: "An operator whose update is refused, or that fights a second operator, may delete its StatefulSet \
        and create it again without end. Each StatefulSet leaves Events that outlive it. When they show that this one \
        is at least the fourth of its name in the two minutes up to its creation, its deletion is denied, so that it \
        stays and its pods start. The denials end when the Events expire, after an hour by default. Both numbers are \
        under `recreateLoop` in the settings.\n\n\
        This is the one rule that denies a controller.",
    remedy: "Read the operator's log for the update that it cannot make, and look for a second operator with \
        `statewarden scan`. A person may still delete the StatefulSet.",
    leaves_alone: "Slower recreations, deletions by people, `--cascade=orphan`, the garbage collector and namespace deletion.",
    errors: &[
        ErrorText::OPERATOR_RECREATES,
        ErrorText::new("older prometheus-operator", "resolving illegal update of Prometheus StatefulSet"),
        ErrorText::new("older prometheus-operator", "resolving illegal update of Alertmanager StatefulSet"),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    // CREATE is how an audit replays a stored set.
    watches: &[Watch::on(Kind::StatefulSet, &[Operation::Create, Operation::Delete])],
    reads: &[Kind::Event],
    lists: &[Kind::Event],
    binds_controllers: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let by_operator = change.requester().is_some_and(|requester| requester.user.starts_with("system:serviceaccount:"));
    let set = match change.deleted() {
        Some(set) if by_operator && !change.orphans_dependents() && !set.is_terminating() => set,
        None if change.is_stored() => change.object(),
        _ => return,
    };
    if set.controller().is_none() {
        return;
    }
    let limits = &cx.settings().recreate_loop;
    let Some(count) = times_created(set, Duration::from_secs(limits.window_seconds.into()), cx) else { return };
    if count < limits.count as usize {
        return;
    }

    let window = limits.window_seconds;
    let message = format!(
        "{set} is in a loop: its operator created it {count} times within {window} seconds, too fast for its pods to start"
    );
    let advice = "Read the operator's log for the update that it cannot make, and check for a second operator. A person may \
         still delete the StatefulSet.";
    cx.report(cx.finding(set, "metadata.ownerReferences", message).advice(advice));
}

/// How many sets of this name, this one included, left Events in the window up to its creation. Requests carry no time,
/// so the set's own creation is the clock.
fn times_created(set: &Object, window: Duration, cx: Context) -> Option<usize> {
    let created = set.created()?;
    let is_in_window = |time: SystemTime| created.duration_since(time).is_ok_and(|age| age <= window);
    let events = cx.list(Kind::Event, Some(set.namespace()))?;
    let recent = events.iter().filter(|event| {
        let about = event.at("involvedObject");
        about["name"] == set.name() && about["kind"] == "StatefulSet" && first_seen(event).is_some_and(is_in_window)
    });
    let uids = recent.filter_map(|event| event.at("involvedObject.uid").text()).chain([set.uid().unwrap_or_default()]);
    Some(BTreeSet::from_iter(uids).len())
}

fn first_seen(event: &Object) -> Option<SystemTime> {
    let paths = ["firstTimestamp", "eventTime", "lastTimestamp", "metadata.creationTimestamp"];
    paths.into_iter().find_map(|path| event.at(path).time())
}
