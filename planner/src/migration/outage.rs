//! Plans the stop of a workload whose volumes change hands, and how its deploy is told.

use statewarden::{
    Change, Object,
    internals::{Json, prose, succession::Dump},
};

use super::{
    Halt,
    draft::Draft,
    scalable::{Running, Scalable},
    steps::{AwaitReady, Bind, Edit, MigrationStep, Scale, Sign, Successor, Volume},
};

/// Retains the volumes of a set's claims that do not move, which its stop or its pruning could take along. The claims
/// that `is_kept` are made again if something deletes them.
pub(super) fn retain_others(
    set: &Object,
    is_kept: impl Fn(&str) -> bool,
    draft: &mut Draft,
) -> Result<Vec<Volume>, Halt> {
    let mut volumes = Vec::new();
    for claim in draft.note_claims_of(set)? {
        if !draft.moved.contains_key(claim.name())
            && let Some(volume) = draft.volume_of(&claim)?
        {
            volumes.push(draft.retain(&volume, &claim, claim.name()));
            if is_kept(claim.name()) {
                draft.add(Bind::keeping(&volume, &claim, &Json::Null));
            }
        }
    }
    Ok(volumes)
}

/// `stays` says that no step deletes it, and that the deploy will start it on claims with the same names.
pub(super) fn stop(live: &Object, stays: bool, dump: Option<&Dump>, draft: &mut Draft) -> Result<(), Halt> {
    let Some(workload) = Scalable::of(live) else { return Ok(()) };
    let mut stop = draft.take_stop(&workload).map_or_else(|| Scale::to_zero(workload, live, draft.view), Ok)?;
    if stays {
        // A step may have replaced it by then.
        stop.uid = None;
    }
    if let Some(dump) = dump {
        stop.server = Some(Running::of(&dump.old.container));
        draft.warn("PostgreSQL's old image cannot open the new volume: to go back, use --abort before the last step.");
    }
    if let Some(dump) = dump.filter(|_| stays) {
        let purposes = ["say that its data has been upgraded", "say no more that its data has been upgraded"];
        draft
            .add(Edit::of(live, Json::Null.with("metadata.annotations", dump.annotations()), purposes).after_binding());
    }
    draft.add(stop);
    draft.touched.push(live.clone());
    draft.successors.get_or_insert_default();
    draft.warn(format!("This is an outage: the pods of {live} stop, and none runs until you deploy."));
    Ok(())
}

/// Waits for a workload that has this claim already. If its manifest sets no count, only a new image shows its deploy.
pub(super) fn await_restart(arrival: &Change, claim: &str, dump: Option<&Dump>, draft: &mut Draft) {
    let Some((workload, new)) = Scalable::of(arrival.object()).zip(arrival.workload()) else { return };
    let sign = match dump {
        Some(dump) => Some(Sign::Without(Running::of(&dump.old.container))),
        None => (new.replicas() > 0 && !arrival.omits_replicas()).then_some(Sign::Started),
    };
    let successor = Successor { sign, ..Successor::new(workload, claim) };
    draft.successors.get_or_insert_default().extend(successor.sign.is_some().then(|| successor.clone()));
    if new.replicas() > 0 {
        draft.add(AwaitReady(successor));
    }
}

/// Fails if anything would go on using a claim whose volume is to change hands, but for the workloads that are stopped.
pub(super) fn ensure_sole_users(draft: &Draft) -> Result<(), Halt> {
    let stopped = draft
        .steps()
        .filter_map(|step| if let MigrationStep::Scale(scale) = step { Some(&scale.workload) } else { None });
    let stopped: Vec<_> = stopped.collect();
    for (claim, successor) in &draft.moved {
        let others = draft.view.users_of(claim, &stopped)?;
        if !others.is_empty() {
            let then = if claim == successor {
                "until the migration has ended"
            } else {
                "and see that it will use the new PVC"
            };
            return Err(Halt(format!(
                "PVC {claim} is also used by {}. Stop or suspend what does, {then}.",
                prose::list(others)
            )));
        }
    }
    Ok(())
}
