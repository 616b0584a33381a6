use super::{
    engine_step_fails,
    pairs::{self, Pair, ResolvedContainer},
    transition::Transition,
};
use crate::{
    engines::{Direction, Directory, Instance},
    inspect::operator,
    model::{Process, operators::Outcome, process::EACH_POD},
    rule::and_operators,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "data-not-persisted",
    policy: Policy::DataContinuity,
    summary: "Data will be written outside any PVC, and lost with the pod",
    explanation: "The program runs well until its pod is replaced, and then starts empty. The rule finds:\n\n\
        - [a known engine](../engines.md) that mounts a PVC, but not where it keeps its data;\n\
        - a path of any program that was on a PVC, and is now on an `emptyDir` or on no volume, as when a chart \
        renames its `persistence` values;\n\
        - [an operator's resource](../operators.md) that loses its storage.\n\n\
        It warns where a program's variables and arguments stop naming such a path too; where the image declares a `VOLUME` between the PVC's mount path and the data, as containerd mounts \
        temporary storage there; where RabbitMQ's folder is named after a pod that has no stable name; and, outside \
        admission, where an upgrade restarts an engine whose data is on no volume. Admission denies only for an object \
        that is labelled `statewarden/protect: \"true\"`.",
    remedy: "Mount the PVC at the data directory. If pods have already run this way, dump their data first: fixing the \
        mount replaces them too.",
    leaves_alone: "A mount that only moves, read-only mounts, and data on a `hostPath` or a network volume. An engine \
        that uses an external database, or has a command of its own. Without a PVC: Redis, Valkey, Prometheus, Meilisearch \
        and cluster members that may hold no data; Grafana gets a note when it restarts. An operator that ignores or refuses the edit. A directory that \
        cannot be worked out gets a note.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: and_operators!(
        [
            Watch::writes(Kind::Deployment),
            Watch::writes(Kind::StatefulSet),
            Watch::writes(Kind::DaemonSet),
            Watch::manifests(Kind::Rollout),
        ],
        &[Operation::Update],
        Outcome::Unpersisted
    ),
    loses_data: true,
    ..Rule::DEFAULTS
};

const DUMP_FIRST: &str = "If a pod already runs like this, dump its data first: any new pod starts empty.";

pub(crate) fn check(change: &Change, cx: Context) {
    if change.workload().is_none() {
        return check_resource(change, cx);
    }
    for pair in pairs::of(change, cx) {
        let found = [outside_its_claim(&pair, cx), taken_off_claim(&pair, cx), lost_on_restart(&pair, change, cx)];
        let Some(finding) = found.into_iter().flatten().rev().max_by_key(|finding| finding.severity) else { continue };

        let transition = Transition::of(&pair);
        if transition.as_ref().is_some_and(|it| it.moved().is_some() && engine_step_fails::is_error_for(it, cx)) {
            continue;
        }
        let is_revert =
            transition.and_then(|it| it.version_change()).is_some_and(|step| step.direction == Direction::Down);
        let is_guarded = finding.severity == Severity::Error && change.object().is_protected();
        let finding = if is_revert { finding.advisory() } else { finding.protected_if(is_guarded) };
        cx.report(finding.set_off_if(change.starts_rollout()));
    }
}

/// An engine that has a claim, and makes no use of it.
fn outside_its_claim(pair: &Pair, cx: Context) -> Option<Finding> {
    let new = pair.new.engine()?;
    let (process, object, title) = (new.process, new.process.object(), new.engine.title);
    let (mount_path, claim) = process.claim_mounts().next()?;
    if let Some(directory) = new.directory.as_ref().filter(|directory| directory.claim().is_some()) {
        return missed_by_next_pod(&new, directory, cx);
    }
    let old = pair.old.as_ref().and_then(ResolvedContainer::engine);
    let was_on_claim = old.as_ref().is_some_and(|old| old.data_claim().is_some());
    let is_elsewhere = new.directory.as_ref().is_some_and(|directory| !directory.place.is_scratch());
    if is_elsewhere || (new.has_own_command && !was_on_claim) || (new.engine.has_outside_database)(process) {
        return None;
    }
    let field = process.mount_field(process.mount_at(mount_path)?, "mountPath");
    let is_sure = |found: &&Directory| found.is_certain && !process.claim_mounts().any(|(path, _)| found.holds(path));
    if let Some(directory) = new.directory.as_ref().filter(is_sure) {
        let (shown, mount) = (directory.shown(), directory.volume.unwrap_or(directory.shown()));
        let message =
            format!("{object} will lose its data with each pod: {title} keeps it in {shown}, which is not on a PVC");
        let finding = cx.finding(object, field, message).label(format!("PVC {claim:?} is mounted here"));
        // A flag would beat the variable.
        let variable = new.layout.variables.first().filter(|_| new.layout.flags.is_empty());
        let or_set = variable.map(|name| format!(", or set {name} to a folder in {mount_path}")).unwrap_or_default();
        let advice = format!("Mount the PVC at {mount}{or_set}. {DUMP_FIRST}");
        return Some(finding.key(process.container.name()).advice(advice));
    }
    if old.is_some_and(|old| !was_on_claim && old.process.claim_mounts().eq(process.claim_mounts())) {
        return None;
    }
    let usually =
        new.directory.as_ref().map(|found| format!(": it usually uses {}", found.shown())).unwrap_or_default();
    let message = format!("{object} does not show whether {title} keeps its data on PVC {claim:?}{usually}");
    let mapping = if new.is_listed {
        ""
    } else {
        " If the image uses the same paths as a known one, say so in the setting `engines`."
    };
    let finding = cx.finding(object, field, message).key("unseen").advisory();
    let finding = finding.advice(format!("Check that its data directory is below {mount_path}.{mapping}"));
    Some(if was_on_claim { finding } else { finding.graded(Severity::Note) })
}

/// A directory that is on a PVC, but that the next pod will not find.
fn missed_by_next_pod(new: &Instance, directory: &Directory, cx: Context) -> Option<Finding> {
    let (object, title, (_, mounted)) = (new.process.object(), new.engine.title, directory.place.mount?);
    if !new.is_listed || new.version.is_none() && new.layout.has_versions() {
        return None;
    }
    let finding = if let Some(volume) = directory.hidden_by() {
        let message = format!(
            "{object} will lose its data with each pod under containerd, which hides the PVC under temporary storage \
             at {volume}, a VOLUME of the image"
        );
        let inner = new.process.locate(volume).inner;
        cx.finding(object, new.process.mount_field(mounted, "mountPath"), message)
            .label(format!("{title} writes to {}", directory.shown()))
            .advice(format!(
                "Mount the PVC at {volume}, with subPath {:?}. {DUMP_FIRST}",
                inner.trim_start_matches('/')
            ))
    } else if directory.place.inner.contains(EACH_POD) {
        let message =
            format!("{object} will start {title} empty in each new pod, as its folder is named after the pod");
        cx.finding(object, directory.field().clone(), message)
            .label(format!("it writes to {}", directory.shown()))
            .advice(format!("Use a StatefulSet, or give the pod a fixed hostname or node name. {DUMP_FIRST}"))
    } else {
        return None;
    };
    Some(finding.key("next pod").advisory())
}

/// A path of any program that a claim no longer holds.
fn taken_off_claim(pair: &Pair, cx: Context) -> Option<Finding> {
    let (old, new) = pair.processes()?;
    let had_claim_at =
        |process: &Process, path| process.mount_at(path).is_some_and(|mounted| mounted.claim().is_some());
    let only_moves = new.claim_mounts().any(|(path, _)| !had_claim_at(old, path));
    if only_moves {
        return None;
    }
    // A program that is no longer told of a path has likely stopped using it. An engine has its defaults.
    let has_new_scratch =
        new.mounts().any(|(path, mounted)| !mounted.lasts() && old.mount_at(path).is_none_or(|it| it.lasts()));
    let is_given_up = |path| {
        let is_still_told = new.names(path) || new.first_of(old.variables_naming(path)).is_some();
        pair.new.known_image.is_none() && old.names(path) && !is_still_told && !has_new_scratch
    };
    let taken_off = old.claim_mounts().filter(|(path, _)| new.locate(path).is_scratch());
    let (path, claim) = taken_off.min_by_key(|(path, _)| is_given_up(path))?;
    let (object, mount) = (new.object(), new.locate(path).mount);
    let (field, now) = match mount {
        Some((_, mounted)) => (new.mount_field(mounted, "name"), format!("temporary volume {:?}", mounted.volume)),
        None => (new.container.field().key("name"), "no volume".to_owned()),
    };
    let (message, advice) = if is_given_up(path) {
        (
            format!("{object} no longer keeps {path} on a PVC, and its variables and arguments no longer name it"),
            "If it has stopped using that data, go ahead. Otherwise mount the PVC there again.",
        )
    } else {
        (
            format!("{object} will find {path} empty, and lose what it writes there with each pod: it is now on {now}"),
            "Mount the PVC there again. In a chart, check whether the values for persistence were renamed.",
        )
    };
    let finding = cx.finding(object, field, message).label(format!("{path} was on PVC {claim:?}")).key(path);
    Some(finding.advice(advice).advisory_if(is_given_up(path)))
}

/// An engine that runs without persistent storage, and is restarted.
fn lost_on_restart(pair: &Pair, change: &Change, cx: Context) -> Option<Finding> {
    if !change.has_manifest() {
        return None;
    }
    let old = pair.old.as_ref()?.engine()?;
    let process = old.process;
    let is_on_scratch = |directory: &Directory| directory.is_certain && directory.place.is_scratch();
    let has_storage = process.mounts().any(|(_, mounted)| mounted.lasts());
    let is_disposable = !has_storage && (old.engine.is_disposable)(process);
    let is_lost = match &old.directory {
        _ if !has_storage => !is_disposable || old.engine.made_by_hand.is_some(),
        directory => directory.as_ref().is_some_and(is_on_scratch) && process.claim_mounts().next().is_some(),
    };
    let is_server = !old.has_own_command && !(old.engine.has_outside_database)(process);
    if !(is_lost && is_server && process.container.workload.replicas() > 0 && change.starts_rollout()) {
        return None;
    }
    let (object, title) = (change.object(), old.engine.title);
    let directory = old.directory.as_ref().map_or("its data directory", Directory::shown);
    let lost = match old.engine.made_by_hand {
        Some(things) => format!("the {things} that were made in {title} by hand"),
        None => format!("what {title} has stored"),
    };
    let message = format!("{object} will lose {lost}: the upgrade replaces its pods, and no PVC holds {directory}");
    let advice =
        format!("If the data matters, dump it before this deploy, and restore it once a PVC holds {directory}.");
    let finding = cx.finding(object, "metadata.name", message).key("restart").advisory().advice(advice);
    Some(if is_disposable { finding.graded(Severity::Note) } else { finding })
}

fn check_resource(change: &Change, cx: Context) {
    let resource = change.object();
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Unpersisted) {
        let finding = reaction.finding(resource, ", and so loses its storage", cx);
        let advice =
            "Put its storage settings back. In a chart, check whether the values for persistence were renamed.";
        let finding = finding.label(format!("the data is in {}", reaction.claims())).advice(advice);
        cx.report(finding.protected_if(reaction.fact.is_certain() && resource.is_protected()));
    }
}
