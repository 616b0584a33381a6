//! Plans the move of a workload's volumes to claims with other names.

use std::collections::BTreeSet;

use super::{
    Halt, Write, capacity,
    draft::{Draft, Phase},
    steps::{AwaitReady, Bind, DeleteClaim, Heir, Replace, Scalable, Scale, Start, Step, blueprint},
    succession::{Link, Succession, unlinked},
};
use crate::{
    Deployer, Field, Kind, Object,
    context::Context,
    model::{Claim, Json, PROTECTION, normal},
    prose,
};

pub(super) fn plan(moving: &Succession, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let (old, new) = (moving.old.object, moving.new.object);
    let (Some(leaver), Some(arriver)) = (Scalable::of(old), Scalable::of(new)) else { return Ok(()) };
    let mut volumes = Vec::new();
    for link in moving.links.iter().filter(|link| link.needs_binding(cx) || !link.is_renamed()) {
        for (ordinal, claim) in draft.claims(&link.from)? {
            // One claim can take only the first pod's.
            if link.to.series.is_none() && claim.name() != link.from.claim {
                continue;
            }
            let Some(volume) = draft.volume_of(&claim)? else { continue };
            capacity::fit(link, &claim, draft, cx)?;
            let name = link
                .to
                .series
                .as_ref()
                .zip(ordinal)
                .map_or_else(|| link.to.claim.clone(), |(series, ordinal)| series.name(ordinal));
            volumes.push(draft.retain(&volume, claim.name(), &name));
            if link.is_renamed() {
                let successor = successor(moving, link, &name, (&claim, &volume), draft)?;
                rebind(&volume, &claim, &successor, draft)?;
            }
        }
    }
    if volumes.is_empty() && moving.edits.is_empty() {
        return Ok(());
    }

    draft.add(Phase::Stop, Scale::to_zero(leaver, old));
    if !moving.edits.is_empty() {
        draft.add(Phase::Remove, Replace::of(old, None, volumes));
    }
    if let Some(link) = moving.links.iter().find(|link| link.is_renamed()) {
        let heir = Heir { workload: arriver.clone(), claim: link.to.claim.clone() };
        draft.add(Phase::AwaitReady, AwaitReady(heir.clone()));
        draft.heirs.get_or_insert_default().push(heir);
    }
    let keeps_count = moving.is_in_place() && moving.edits.is_empty();
    let comes_back_with = if keeps_count { 0 } else { 1 };
    if moving.omits_replicas() && moving.old.replicas() > comes_back_with {
        draft.add(Phase::Start, Start { workload: arriver, replicas: moving.old.replicas() });
        draft.warn(format!(
            "The manifest of {new} sets no replicas, so it has its {} only after --resume.",
            moving.old.replicas()
        ));
    }
    if !keeps_count {
        draft.arrivals.push(Write::create(&new.with_json(blueprint(&moving.arrival.as_written()))));
    }
    warn(moving, draft, cx);
    Ok(())
}

fn warn(moving: &Succession, draft: &mut Draft, cx: Context) {
    let (old, new) = (moving.old.object, moving.new.object);
    draft.warn(format!("This is an outage: the pods of {old} stop, and none runs until you deploy."));
    for left in unlinked(old, &moving.links, |link| &link.from) {
        draft.warn(format!("The claims from {} on have no successor, and stay behind.", left.claim));
    }
    for link in moving.links.iter().filter(|link| link.is_renamed()) {
        if !link.needs_binding(cx) {
            draft.warn(format!(
                "Claim {} has data of its own, so that of {} stays where it is.",
                link.to.claim, link.from.claim
            ));
        } else if link.from.series.is_none() && link.to.series.is_some() && moving.new.replicas() > 1 {
            draft.warn(format!(
                "Only the first pod of {new} gets the data of claim {}. The others start empty.",
                link.from.claim
            ));
        }
    }
    draft.warn("After the last step there is no way back: a rollback would start on empty claims, and may delete the new ones.");
}

fn rebind(volume: &Object, claim: &Object, successor: &Object, draft: &mut Draft) -> Result<(), Halt> {
    if claim.is_protected() && !draft.consent.protected {
        return Err(Halt(format!(
            "{claim} is protected. To move its volume, and then delete it, pass --allow-protected."
        )));
    }
    if let Some(existing) = draft.scene.find(Kind::Claim, successor.name())? {
        return Err(Halt(format!(
            "{existing} exists already, perhaps from an earlier try, so it cannot take the volume of {}. If nothing on it \
             matters, delete it.",
            claim.name()
        )));
    }
    let bind = Bind::of(volume, claim, successor);
    let clashes = |step: &Step| matches!(step, Step::Bind(other) if (other.volume == bind.volume) != (other.new_name() == bind.new_name()));
    if draft.steps().any(clashes) {
        return Err(Halt(format!(
            "The volume of {claim} has no one successor: claims that are split or merged need a copy."
        )));
    }
    draft.add(Phase::CleanUp, DeleteClaim { claim: claim.name().to_owned(), volume: bind.volume.clone() });
    draft.add(Phase::Bind, bind);
    draft.mended.insert(claim.id());
    draft.touched.push(claim.clone());
    Ok(())
}

/// The claim that the deployer or the set's controller would make, but for this volume. It inherits protection alone:
/// the old claim's owners and tracking marks would get it collected or pruned.
fn successor(
    moving: &Succession,
    link: &Link,
    name: &str,
    (old, volume): (&Object, &Object),
    draft: &Draft,
) -> Result<Object, Halt> {
    let declared = &link.to.declared;
    let metadata = normal::only(declared.at("metadata"), &["labels", "annotations"]).with("name", name);
    let mut json = Json::map([("metadata", metadata), ("spec", declared.at("spec").clone())])
        .with("spec.volumeName", volume.name())
        .with("spec.storageClassName", volume.at("spec.storageClassName").text().unwrap_or_default());
    let wanted = link.to.declared().size();
    if wanted <= link.from.declared().size() && wanted > Claim::of(old).and_then(Claim::capacity) {
        json = json.with("spec.resources.requests.storage", old.at("status.capacity.storage").clone());
    }
    if old.is_protected() {
        json =
            json.replaced(Field::at("metadata.labels").key(PROTECTION).segments(), Some(old.label(PROTECTION).clone()));
    }
    let marks = if link.to.series.is_some() {
        Json::Null.with("metadata.labels", moving.new.object.at("spec.selector.matchLabels").clone())
    } else if moving.arrival.deployers.known().or(moving.departure.deployers.known()) == Some(Deployer::Helm) {
        draft.release_marks(declared, moving.old.object)?
    } else {
        Json::Null
    };
    Ok(Object::of_kind(Kind::Claim, json.merged(&marks)))
}

/// Fails if anything would go on using a claim whose volume is to move, but for the workloads that are stopped.
pub(super) fn ensure_sole_users(draft: &Draft) -> Result<(), Halt> {
    let binds = draft.steps().filter_map(|step| if let Step::Bind(bind) = step { Some(bind.old_name()) } else { None });
    let stopped =
        draft.steps().filter_map(|step| if let Step::Scale(scale) = step { Some(&scale.workload) } else { None });
    let (claims, stopped): (BTreeSet<_>, Vec<_>) = (binds.collect(), stopped.collect());
    for claim in claims {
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
