//! Plans the move of a workload's volumes to claims with other names.

use super::{
    Halt, Write, capacity,
    draft::Draft,
    pairing::{Fate, Link, flags_to_give_up},
    steps::{AwaitReady, Bind, DeleteClaim, Heir, Replace, Scalable, Scale, Start, Step, Volume, blueprint},
    succession::Succession,
    successor,
};
use crate::{
    Kind, Object,
    context::Context,
    model::{Claim, Json, series},
    prose,
    replacement::Growth,
};

/// What the volumes that go on being used have to grow to. Fails if the new render still has a use for an old name.
pub(super) fn growth(moving: &Succession, cx: Context) -> Result<Vec<Growth>, Halt> {
    let mut growth = Vec::new();
    for link in moving.links.iter().filter(|link| matches!(link.fate, Fate::Stays | Fate::Moves)) {
        let Some((was, wanted)) = link.from.declared().zip(link.to.declared()) else { continue };
        for (name, state) in link.from.claims(cx).into_iter().filter(|(name, _)| link.successor_of(name).is_some()) {
            if link.fate == Fate::Moves {
                ensure_given_up(&name, link, cx)?;
            }
            let found = Growth::of(name, state, was, wanted, cx);
            growth.extend(found.map_err(|obstacle| capacity::refusal(moving.old.object, &obstacle))?);
        }
    }
    Ok(growth)
}

pub(super) fn plan(moving: &Succession, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let (old, new) = (moving.old.object, moving.new.object);
    let (Some(leaver), Some(arriver)) = (Scalable::of(old), Scalable::of(new)) else { return Ok(()) };
    capacity::grow(growth(moving, cx)?, draft);
    let mut volumes = Vec::new();
    for link in moving.links.iter().filter(|link| link.fate == Fate::Moves) {
        for (claim, successor) in claims_to_move(link, draft, cx)? {
            volumes.extend(rebind(moving, link, (&claim, &successor), draft)?);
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
            if moving.links.iter().any(|link| link.fate == Fate::Stays && link.from.has_claim(claim.name())) {
                draft.add(Bind::keeping(&volume, &claim, &Json::Null));
            }
        }
    }

    // One that has been uninstalled has left only its claims.
    if old.is_stored() {
        draft.add(Scale::to_zero(leaver.clone(), old, draft.scene)?);
    }
    if !moving.edits.is_empty() {
        draft.add(Replace::of(old, None, volumes));
    }
    let renamed = moving.links.iter().filter(|link| link.fate != Fate::Stays);
    let heirs: Vec<_> = renamed.map(|link| Heir { workload: arriver.clone(), claim: link.to.claim.clone() }).collect();
    heirs.first().into_iter().for_each(|heir| draft.add(AwaitReady(heir.clone())));
    draft.heirs.get_or_insert_default().extend(heirs);
    let keeps_count = moving.is_in_place() && moving.edits.is_empty();
    if moving.omits_replicas() {
        // A set's other pods would all be on the one claim of a Deployment.
        let predecessor = (leaver.kind() == arriver.kind()).then_some(leaver);
        draft.add(Start { workload: arriver, replicas: moving.old.replicas(), predecessor });
        if !old.is_stored() {
            draft.warn(format!("The manifest of {new} sets no replicas, and nothing shows the count that {old} had."));
        } else if moving.old.replicas() > i64::from(!keeps_count) {
            let count = moving.old.replicas();
            draft.warn(format!("The manifest of {new} sets no replicas, so it has its {count} only after --resume."));
        }
    }
    if !keeps_count {
        draft.arrivals.push(Write::create(&new.with_json(blueprint(&moving.arrival.as_written()))));
    }
    warn(moving, draft);
    Ok(())
}

/// Fails if the new render goes on using a claim, which would then be left without its volume.
fn ensure_given_up(claim: &str, link: &Link, cx: Context) -> Result<(), Halt> {
    let (release, namespace) = (cx.release(), link.from.namespace());
    let own =
        link.from.change.workload().filter(|own| link.from.series.is_some() && own.uses(claim)).map(|own| own.object);
    let mut users = release.users_of(namespace, claim).iter().filter(|user| release.renders(user)).chain(own);
    let is_rendered = release.change(Kind::Claim, namespace, claim).is_some_and(|change| change.after().is_some());
    let need = match users.next() {
        Some(user) => format!("{user} mounts it in the new render"),
        None if is_rendered => "the new render still has it".to_owned(),
        None => return Ok(()),
    };
    Err(Halt(format!(
        "Claim {claim} cannot give its volume to {}, as {need}. Take it out of that render. Or, if {} is to go \
         without that data:\n  {}",
        link.to.claim,
        link.to.workload.object,
        flags_to_give_up(namespace, [claim.to_owned()])
    )))
}

/// Each with its successor's name. Fails if one of that name exists, as nothing shows what it holds.
fn claims_to_move(link: &Link, draft: &mut Draft, cx: Context) -> Result<Vec<(Object, String)>, Halt> {
    ensure_no_stranger(link, cx)?;
    let (mut moves, mut blocked) = (Vec::new(), Vec::new());
    for claim in link.from.claims(cx).into_iter().filter_map(|(_, claim)| claim.found()) {
        let volume = Claim::of(&claim).and_then(Claim::volume_name);
        let (Some(name), Some(_)) = (link.successor_of(claim.name()), volume) else { continue };
        if !draft.note_move(claim.name(), &name) {
            return Err(Halt(format!(
                "The volume of {claim} has no one successor: claims that are split or merged need a copy."
            )));
        }
        match draft.scene.find(Kind::Claim, &name)?.as_ref().and_then(Claim::of) {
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
        "The data of {} cannot move, as a claim has the new name already, perhaps from an earlier try: {}. Delete what \
         holds nothing that matters. For a copy of the data, say so:\n  {}",
        prose::named("claim", &old),
        prose::list(new),
        flags_to_give_up(draft.scene.namespace, old.clone())
    )))
}

/// Fails for a claim that only its name shows to be the set's, if a new replica would start without it.
fn ensure_no_stranger(link: &Link, cx: Context) -> Result<(), Halt> {
    let Some((old, new)) = link.from.series.as_ref().zip(link.to.series.as_ref()) else { return Ok(()) };
    let is_missed = |claim: &&Object| {
        !old.holds(claim) && link.successor_of(claim.name()).is_some_and(|successor| new.has_replica_on(&successor))
    };
    let Some(claim) = cx.release().claims_named_like(link.from.namespace(), old).iter().find(is_missed) else {
        return Ok(());
    };
    let set = link.from.workload.object;
    Err(Halt(format!(
        "{claim} is named like a claim of {set}, but lacks its labels, so a new replica would start without it. If it is \
         that set's, give it the selector's labels or scale the set up to it. If it is not, say so:\n  {}",
        flags_to_give_up(claim.namespace(), [claim.name().to_owned()])
    )))
}

/// Returns the volume that it moves.
fn rebind(
    moving: &Succession,
    link: &Link,
    (claim, name): (&Object, &str),
    draft: &mut Draft,
) -> Result<Option<Volume>, Halt> {
    ensure_may_move(claim, moving.old.object, draft)?;
    let Some(volume) = draft.volume_of(claim)? else { return Ok(None) };
    let retained = draft.retain(&volume, claim, name);
    draft.add(Bind::of(&volume, claim, &successor::claim(moving, link, name, (claim, &volume), draft)?));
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
                "{claim} belongs to {kind} {name}, which would make it again or delete it. Keep the claim's name, or copy its data."
            )));
        }
    }
    if claim.is_protected() && !draft.consent.protected {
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
    for link in moving.links.iter().filter(|link| link.fate == Fate::Moves) {
        if link.from.series.is_none() && link.to.series.is_some() && moving.new.replicas() > 1 {
            draft.warn(format!(
                "Only the first pod of {new} gets the data of claim {}. The others start empty.",
                link.from.claim
            ));
        }
    }
    draft.warn("After the last step there is no way back: a rollback would start on empty claims, and may delete the new ones.");
}

/// Fails if anything would go on using a claim whose volume is to move, but for the workloads that are stopped.
pub(super) fn ensure_sole_users(draft: &Draft) -> Result<(), Halt> {
    let stopped =
        draft.steps().filter_map(|step| if let Step::Scale(scale) = step { Some(&scale.workload) } else { None });
    let stopped: Vec<_> = stopped.collect();
    for claim in draft.moved.keys() {
        let others = draft.scene.users_of(claim, &stopped)?;
        if !others.is_empty() {
            return Err(Halt(format!(
                "Claim {claim} is also used by {}. Stop or suspend what does, and see that it will use the new claim.",
                prose::list(others)
            )));
        }
    }
    Ok(())
}
