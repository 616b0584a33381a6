//! Plans the move of a workload's volumes to claims with other names.

use statewarden::{
    Kind, Object,
    internals::{
        Claim, Context, Json, prose, series,
        succession::{ClaimPair, Succession, Transfer, flags_to_give_up},
    },
};

use super::{
    Halt, Write,
    draft::Draft,
    new_claim,
    scalable::Scalable,
    steps::{AwaitReady, Bind, DeleteClaim, MigrationStep, Replace, Scale, Start, Successor, Volume, as_manifest},
};

pub(super) fn plan(moving: &Succession, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let (old, new) = (moving.old.object, moving.new.object);
    let (Some(stopped), Some(started)) = (Scalable::of(old), Scalable::of(new)) else { return Ok(()) };
    draft.grow(moving.growth(cx)?);
    let mut volumes = Vec::new();
    for pair in moving.pairs.iter().filter(|pair| pair.transfer == Transfer::Moves) {
        for (claim, successor) in claims_to_move(pair, draft, cx)? {
            volumes.extend(rebind(moving, pair, (&claim, &successor), draft)?);
        }
    }
    if volumes.is_empty() && moving.edits.is_empty() {
        return Ok(());
    }
    // The stop, or the pruning of the set, could take along those that do not move.
    for claim in draft.note_claims_of(old)? {
        if !draft.moved.contains_key(claim.name())
            && let Some(volume) = draft.volume_of(&claim)?
        {
            volumes.push(draft.retain(&volume, &claim, claim.name()));
            if moving.pairs.iter().any(|pair| pair.transfer == Transfer::Stays && pair.from.has_claim(claim.name())) {
                draft.add(Bind::keeping(&volume, &claim, &Json::Null));
            }
        }
    }

    // One that has been uninstalled has left only its claims.
    if old.is_stored() {
        draft.add(Scale::to_zero(stopped.clone(), old, draft.view)?);
    }
    if !moving.edits.is_empty() {
        draft.add(Replace::of(old, None, volumes));
    }
    let renamed = moving.pairs.iter().filter(|pair| pair.transfer != Transfer::Stays);
    let successors: Vec<_> =
        renamed.map(|pair| Successor { workload: started.clone(), claim: pair.to.claim.clone() }).collect();
    successors.first().into_iter().for_each(|successor| draft.add(AwaitReady(successor.clone())));
    draft.successors.get_or_insert_default().extend(successors);
    let keeps_count = moving.is_in_place() && moving.edits.is_empty();
    if moving.omits_replicas() {
        // A set's other pods would all be on the one claim of a Deployment.
        let predecessor = (stopped.kind() == started.kind()).then_some(stopped);
        draft.add(Start { workload: started, replicas: moving.old.replicas(), predecessor });
        if !old.is_stored() {
            draft.warn(format!("The manifest of {new} sets no replicas, and nothing shows the count that {old} had."));
        } else if moving.old.replicas() > i64::from(!keeps_count) {
            let count = moving.old.replicas();
            draft.warn(format!("The manifest of {new} sets no replicas, so it has its {count} only after --resume."));
        }
    }
    if !keeps_count {
        draft.arrivals.push(Write::create(&new.with_json(as_manifest(&moving.arrival.as_written()))));
    }
    warn(moving, draft);
    Ok(())
}

/// Each with its successor's name. Fails if one of that name exists, as nothing shows what it holds.
fn claims_to_move(pair: &ClaimPair, draft: &mut Draft, cx: Context) -> Result<Vec<(Object, String)>, Halt> {
    pair.ensure_no_unlabelled_claim(cx)?;
    let (mut moves, mut blocked) = (Vec::new(), Vec::new());
    for claim in pair.from.claims(cx).into_iter().filter_map(|(_, claim)| claim.found()) {
        let volume = Claim::of(&claim).and_then(Claim::volume_name);
        let (Some(name), Some(_)) = (pair.successor_of(claim.name()), volume) else { continue };
        if !draft.note_move(claim.name(), &name) {
            return Err(Halt(format!(
                "The volume of {claim} has more than one possible successor: PVCs that are split or merged need a copy."
            )));
        }
        match draft.view.find(Kind::Claim, &name)?.as_ref().and_then(Claim::of) {
            None => moves.push((claim, name)),
            Some(existing) if existing.is_bound() && existing.volume_name() == volume => {}
            Some(existing) if existing.object.is_terminating() => {
                return Err(Halt(format!(
                    "{existing} is still being deleted. It goes once the pods that mount it do, finished ones too."
                )));
            }
            Some(_) => blocked.push((claim.name().to_owned(), name)),
        }
    }
    if blocked.is_empty() {
        return Ok(moves);
    }
    let (old, new): (Vec<_>, Vec<_>) = blocked.into_iter().unzip();
    Err(Halt(format!(
        "The data of {} cannot move, as a PVC has the new name already, perhaps from an earlier try: {}. Delete what \
         holds nothing that matters. For a copy of the data, say so:\n  {}",
        prose::named("PVC", &old),
        prose::list(new),
        flags_to_give_up(draft.view.namespace, old.clone())
    )))
}

/// Returns the volume that it moves.
fn rebind(
    moving: &Succession,
    pair: &ClaimPair,
    (claim, name): (&Object, &str),
    draft: &mut Draft,
) -> Result<Option<Volume>, Halt> {
    ensure_may_move(claim, moving.old.object, draft)?;
    let Some(volume) = draft.volume_of(claim)? else { return Ok(None) };
    let retained = draft.retain(&volume, claim, name);
    draft.add(Bind::of(&volume, claim, &new_claim::of(moving, pair, name, (claim, &volume), draft)?));
    draft.add(DeleteClaim { claim: claim.name().to_owned(), volume: retained.clone() });
    draft.touched.push(claim.clone());
    Ok(Some(retained))
}

fn ensure_may_move(claim: &Object, workload: &Object, draft: &Draft) -> Result<(), Halt> {
    for owner in claim.at("metadata.ownerReferences").items() {
        let [kind, name] = ["kind", "name"].map(|key| owner[key].text().unwrap_or_default());
        let is_own_pod = kind == "Pod" && series::split(name).is_some_and(|(set, _)| set == workload.name());
        if owner["uid"].text() != workload.uid() && !is_own_pod {
            return Err(Halt(format!(
                "{claim} belongs to {kind} {name}, which would make it again or delete it. Keep the PVC's name, or copy its data."
            )));
        }
    }
    if claim.is_protected() && !draft.choices.protected {
        return Err(Halt(format!(
            "{claim} is protected. To move its volume, and then delete it, pass --allow-protected."
        )));
    }
    Ok(())
}

fn warn(moving: &Succession, draft: &mut Draft) {
    let (old, new) = (moving.old.object, moving.new.object);
    if old.is_stored() {
        draft.warn(format!("This is an outage: the pods of {old} stop, and none runs until you deploy."));
    }
    for pair in moving.pairs.iter().filter(|pair| pair.transfer == Transfer::Moves) {
        if pair.from.series.is_none() && pair.to.series.is_some() && moving.new.replicas() > 1 {
            draft.warn(format!(
                "Only the first pod of {new} gets the data of PVC {}. The others start empty.",
                pair.from.claim
            ));
        }
    }
    draft.warn(
        "After the last step there is no way back: a rollback would start on empty PVCs, and may delete the new ones.",
    );
}

/// Fails if anything would go on using a claim whose volume is to move, but for the workloads that are stopped.
pub(super) fn ensure_sole_users(draft: &Draft) -> Result<(), Halt> {
    let stopped = draft
        .steps()
        .filter_map(|step| if let MigrationStep::Scale(scale) = step { Some(&scale.workload) } else { None });
    let stopped: Vec<_> = stopped.collect();
    for claim in draft.moved.keys() {
        let others = draft.view.users_of(claim, &stopped)?;
        if !others.is_empty() {
            return Err(Halt(format!(
                "PVC {claim} is also used by {}. Stop or suspend what does, and see that it will use the new PVC.",
                prose::list(others)
            )));
        }
    }
    Ok(())
}
