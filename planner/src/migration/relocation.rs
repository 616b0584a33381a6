//! Plans the change of a workload whose pods have to stop, as their data goes to other claims or to other volumes.

use statewarden::{
    Answer, Kind, Object,
    internals::{
        Claim, Context, prose,
        succession::{ClaimPair, Need, Succession, Transfer, flags_to_give_up},
    },
};

use super::{
    Halt, Write,
    draft::{Draft, Drafts},
    handover::Handover,
    new_claim, outage, replacement,
    scalable::Scalable,
    steps::{AwaitReady, Replace, Start, Successor, Volume, as_manifest},
    view::NamespaceView,
};

pub(super) fn plan(moving: &Succession, drafts: &mut Drafts, cx: Context) -> Result<(), Halt> {
    let (old, new) = (moving.old.object, moving.new.object);
    let (Some(stopped), Some(started)) = (Scalable::of(old), Scalable::of(new)) else { return Ok(()) };
    let is_involved = |(namespace, _): &(&&str, _)| [old.namespace(), new.namespace()].contains(namespace);
    let (mut here, mut there) = (None, None);
    for (namespace, draft) in drafts.iter_mut().filter(is_involved) {
        *if *namespace == old.namespace() { &mut here } else { &mut there } = Some(draft);
    }
    let Some(here) = here else { return Ok(()) };
    here.grow(moving.growth(cx)?);
    let mut volumes = Vec::new();
    for pair in moving.kept() {
        volumes.extend(hand_over(moving, pair, here, there.as_deref_mut(), cx)?);
    }
    if volumes.is_empty() && moving.edits.is_empty() {
        return Ok(());
    }
    let stays =
        |claim: &str| moving.pairs.iter().any(|pair| pair.transfer == Transfer::Stays && pair.from.has_claim(claim));
    volumes.extend(outage::retain_others(old, stays, here)?);

    // A set that is replaced at once refuses no early deploy, and can be replaced back after one.
    let reshaping = moving.reshaping().ok().filter(|plan| !moving.renames_claims() && plan.added_templates.is_empty());
    let dump = moving
        .needs
        .iter()
        .flat_map(|needs| needs.values())
        .filter_map(Need::dump)
        .find(|it| it.new.workload.id() == new.id());
    // One that has been uninstalled has left only its claims.
    if old.is_stored() {
        outage::stop(old, reshaping.is_some(), dump, here)?;
    }
    match &reshaping {
        _ if moving.edits.is_empty() => {}
        Some(plan) => replacement::replace(moving, plan.pod_labels.clone(), volumes, here),
        None => here.add(Replace::of(old, None, volumes)),
    }
    warn(moving, here);

    let shows_deploy = |pair: &&&ClaimPair| pair.transfer != Transfer::Stays;
    let mut claims: Vec<_> = moving.pairs.iter().filter(shows_deploy).map(|pair| pair.to.claim.clone()).collect();
    match moving.kept().next() {
        Some(pair) if reshaping.is_some() => outage::await_restart(moving.arrival, &pair.to.claim, dump, here),
        _ if claims.is_empty() => claims.extend(new.series().iter().map(|own| own.name(moving.new.ordinals().start))),
        _ => {}
    }
    let successors = claims.iter().map(|claim| Successor::new(started.clone(), claim));
    if there.is_some() {
        let namespace = Some(new.namespace().to_owned());
        here.successors
            .get_or_insert_default()
            .extend(successors.clone().map(|it| Successor { namespace: namespace.clone(), ..it }));
    }
    // A set's other pods would all be on the one claim of a Deployment.
    let predecessor = (stopped.kind() == started.kind() && there.is_none()).then_some(stopped);
    let draft = there.unwrap_or(here);
    successors.clone().take(1).for_each(|successor| draft.add(AwaitReady(successor)));
    draft.successors.get_or_insert_default().extend(successors);
    let keeps_count = moving.is_in_place() && (moving.edits.is_empty() || reshaping.is_some());
    if moving.arrival.omits_replicas() {
        let count = moving.old.replicas();
        draft.add(Start { workload: started, replicas: count, predecessor });
        if !old.is_stored() {
            draft.warn(format!("The manifest of {new} sets no replicas, and nothing shows the count that {old} had."));
        } else if count > i64::from(!keeps_count) {
            draft.warn(format!("The manifest of {new} sets no replicas, so it has its {count} only after --resume."));
        }
    }
    if !keeps_count {
        draft.arrivals.push(Write::create(&new.with_json(as_manifest(&moving.arrival.as_written()))));
    }
    Ok(())
}

/// Returns the volumes that change hands. `there` is for the new workload's namespace, if that is another.
fn hand_over(
    moving: &Succession,
    pair: &ClaimPair,
    here: &mut Draft,
    mut there: Option<&mut Draft>,
    cx: Context,
) -> Result<Vec<Volume>, Halt> {
    let destination = there.as_ref().map_or(here.view, |there| there.view);
    let mut volumes = Vec::new();
    for (claim, name) in claims_to_hand_over(moving, pair, here, destination, cx)? {
        let (volume, need) = (here.sound_volume_of(&claim)?, moving.need_of(claim.name()));
        volumes.push(Volume::of(&volume));
        let successor = new_claim::of(moving, pair, &name, &claim, there.as_deref().unwrap_or(here))?;
        let users = [moving.old.object, moving.new.object].map(Some);
        let handover = Handover { claim: &claim, volume, successor, need, users };
        match there.as_deref_mut() {
            Some(there) => handover.plan_across(here, there)?,
            None => handover.plan(here)?,
        }
    }
    Ok(volumes)
}

/// Each with its successor's name. Fails if another claim has that name, as nothing shows what it holds.
fn claims_to_hand_over(
    moving: &Succession,
    pair: &ClaimPair,
    draft: &mut Draft,
    destination: NamespaceView,
    cx: Context,
) -> Result<Vec<(Object, String)>, Halt> {
    let claims = pair.from.claims(cx).into_iter().filter_map(|(_, claim)| claim.found());
    if pair.transfer == Transfer::Stays {
        let due = claims
            .filter(|claim| moving.need_of(claim.name()).is_some() && draft.note_move(claim.name(), claim.name()));
        return Ok(due.map(|claim| (claim.clone(), claim.name().to_owned())).collect());
    }
    pair.ensure_no_unlabelled_claim(cx)?;
    let is_abroad = destination.namespace != draft.view.namespace;
    if is_abroad && destination.cluster.get(Kind::Namespace, "", destination.namespace) == Answer::Absent {
        return Err(Halt(format!(
            "Namespace {} does not exist, and the PVCs go there before the deploy. Create it first.",
            destination.namespace
        )));
    }
    let (mut moves, mut blocked) = (Vec::new(), Vec::new());
    for claim in claims {
        let volume = Claim::of(&claim).and_then(Claim::volume_name);
        let (Some(name), Some(_)) = (pair.successor_of(claim.name()), volume) else { continue };
        if !draft.note_move(
            claim.name(),
            &if is_abroad { format!("{}/{name}", destination.namespace) } else { name.clone() },
        ) {
            return Err(Halt(format!(
                "The volume of {claim} has more than one possible successor, and migrate neither splits nor merges PVCs."
            )));
        }
        match destination.find(Kind::Claim, &name)?.as_ref().and_then(Claim::of) {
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

fn warn(moving: &Succession, draft: &mut Draft) {
    let new = moving.new.object;
    for pair in moving.pairs.iter().filter(|pair| pair.transfer == Transfer::Moves) {
        if pair.from.series.is_none() && pair.to.series.is_some() && moving.new.replicas() > 1 {
            draft.warn(format!(
                "Only the first pod of {new} gets the data of PVC {}. The others start empty.",
                pair.from.claim
            ));
        }
    }
    if new.namespace() != draft.view.namespace {
        draft.warn(format!("Whoever can run pods in namespace {} can read the data that goes there.", new.namespace()));
    }
    if moving.renames_claims() {
        draft.warn(
            "After the last step there is no way back: a rollback would start on empty PVCs, and may delete the new ones.",
        );
    }
}
