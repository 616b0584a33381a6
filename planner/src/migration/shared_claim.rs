//! Plans the remaking of a claim that keeps its name, under whichever workloads mount it.

use statewarden::{
    Answer, Change, Object,
    internals::{
        Claim, Growth, Workload,
        succession::{Need, SharedClaim},
    },
};

use super::{
    Halt,
    draft::Draft,
    handover::Handover,
    new_claim, outage,
    scalable::Scalable,
    steps::{AwaitReady, Start, Successor},
};

pub(super) fn plan(shared: &SharedClaim, changes: &[&Change], draft: &mut Draft) -> Result<(), Halt> {
    let (SharedClaim { claim, wanted, .. }, need) = (shared, shared.need.clone()?);
    let (name, volume) = (claim.name(), draft.sound_volume_of(claim)?);
    let uses_it = |object: &&Object| {
        Scalable::of(object).is_some()
            && object.namespace() == claim.namespace()
            && Workload::of(object).is_some_and(|it| it.uses(name))
    };
    let arrivals: Vec<_> = changes.iter().filter(|change| change.after().filter(uses_it).is_some()).collect();
    let mut users: Vec<_> =
        changes.iter().filter_map(|it| it.before()).filter(uses_it).filter(|it| it.is_stored()).cloned().collect();
    let mut outsiders = draft.view.users_of(name, &[])?;
    outsiders.retain(|user| Scalable::of(user).is_some() && users.iter().all(|own| own.id() != user.id()));
    users.extend(outsiders);
    if let Some((user, owner)) = users.iter().find_map(|user| Some((user, user.controller()?["kind"].text()?))) {
        return Err(Halt(format!(
            "{user} mounts {claim} and belongs to a {owner}, which would start it again. Have that stop it first."
        )));
    }

    draft.note_move(name, name);
    let size =
        Claim::of(wanted).and_then(Claim::size).filter(|size| Claim::of(claim).and_then(Claim::capacity) < Some(*size));
    if let Some(size) = size.filter(|_| !need.is_new_volume()) {
        draft.grow(vec![Growth { claim: name.to_owned(), state: Answer::Found(claim.clone()), size }]);
    }
    let new_user = arrivals.first().map(|arrival| arrival.object()).or(users.first());
    let successor = new_claim::remade(claim, wanted);
    Handover { claim, volume, successor, need: Some(&need), users: [users.first().or(new_user), new_user] }
        .plan(draft)?;
    if shared.change.is_some() && !matches!(need, Need::Restore(_)) {
        draft.warn(format!("Afterwards {claim} may refuse its old manifest, so a rollback needs a migration too."));
    }

    for user in &users {
        outage::retain_others(user, |_| true, draft)?;
        outage::stop(user, true, need.dump().filter(|dump| dump.old.workload.id() == user.id()), draft)?;
    }
    draft.successors.get_or_insert_default();
    for arrival in arrivals {
        let Some(workload) = Scalable::of(arrival.object()) else { continue };
        let Some(old) = arrival.before().filter(uses_it) else {
            draft.successors.get_or_insert_default().push(Successor::new(workload.clone(), name));
            draft.add(AwaitReady(Successor::new(workload, name)));
            continue;
        };
        outage::await_restart(arrival, name, need.dump().filter(|dump| dump.new.workload.id() == old.id()), draft);
    }
    for user in &users {
        let change = changes.iter().find(|change| change.object().id() == user.id());
        if change.is_none_or(|change| change.after().is_some() && change.omits_replicas()) {
            start_again(user, draft);
        }
    }
    Ok(())
}

fn start_again(user: &Object, draft: &mut Draft) {
    let Some((workload, live)) = Scalable::of(user).zip(Workload::of(user)) else { return };
    draft.add(Start { predecessor: Some(workload.clone()), workload, replicas: live.replicas() });
    draft.warn(format!("The deploy sets no count for {user}, so it starts again only with --resume."));
}
