//! Where each volume of a release has to be after the deploy.

use std::collections::BTreeMap;

use super::{
    Halt,
    draft::{Draft, Drafts},
    pairing::{EMPTY_STARTS, Fate, Pairing},
    slot::Slot,
};
use crate::{
    Change, Cluster, Finding, Kind, Object, ObjectId,
    context::Context,
    model::{Claim, ClaimSeries, Workload},
    prose,
    release::{Index, Side, grouped, or_empty},
    rules::{claim_removed, retention_deletes_claims},
};

/// What has to hold after the deploy.
pub(super) struct Expectations {
    /// The workloads of the release as they are, or as they were rendered if they have gone.
    workloads: Vec<Object>,
    /// Each claim with a volume that they use or that the release holds.
    pub claims: Vec<Object>,
    /// The workloads and claims whose data the user has given up, each with whether that was by `--map`.
    given_up: BTreeMap<ObjectId, bool>,
}

impl Expectations {
    pub fn of(changes: &[&Change], pairing: &Pairing, drafts: &mut Drafts, cx: Context) -> Result<Self, Halt> {
        let mut claims = BTreeMap::new();
        for change in changes {
            claims.extend(change.before().filter(|old| old.is(Kind::Claim)).map(|old| (old.id(), old.clone())));
            for slot in Slot::all_of(change, Side::Before, cx) {
                let Some(draft) = drafts.get_mut(slot.namespace()) else { continue };
                let scene = draft.scene;
                let Some(series) = &slot.series else {
                    claims.extend(scene.find(Kind::Claim, &slot.claim)?.map(|claim| (claim.id(), claim)));
                    continue;
                };
                let listed = scene.list(Kind::Claim)?;
                let alike = listed.iter().filter(|claim| series.ordinal_of(claim.name()).is_some());
                let (own, others): (Vec<_>, Vec<_>) = alike.partition(|claim| series.holds(claim));
                claims.extend(own.into_iter().map(|claim| (claim.id(), claim.clone())));
                if !others.is_empty() && draft.touched.contains(slot.workload.object) {
                    let names: Vec<_> = others.iter().map(|claim| claim.name()).collect();
                    draft.warn(format!(
                        "Nothing is done to {}: only the name is like those of {}, and not the labels.",
                        prose::named("claim", &names),
                        slot.workload.object
                    ));
                }
            }
        }
        for link in pairing.links.iter().filter(|link| link.fate == Fate::HasOwnSource) {
            let remark = format!("Claim {} has a source of its own, so it gets no volume.", link.to.claim);
            drafts.get_mut(link.to.namespace()).into_iter().for_each(|draft| draft.warn(&remark));
        }

        for slot in &pairing.waived {
            let remark =
                format!("A waiver lets the successor of claim {} start empty, so it gets no volume.", slot.claim);
            drafts.get_mut(slot.namespace()).into_iter().for_each(|draft| draft.warn(&remark));
        }

        let mut given_up = BTreeMap::new();
        for (slots, is_mapped) in [(&pairing.waived, false), (&pairing.unmapped, true)] {
            for slot in slots {
                let claims = slot.claims(cx).into_iter().filter_map(|(_, claim)| Some(claim.found()?.id()));
                given_up.extend(claims.chain([slot.workload.object.id()]).map(|id| (id, is_mapped)));
            }
        }
        for link in pairing.links.iter().filter(|link| !link.except.is_empty()) {
            let claims = link.from.claims(cx).into_iter().filter(|(name, _)| link.except.contains(name));
            let ids = claims.filter_map(|(_, claim)| Some(claim.found()?.id()));
            given_up.extend(ids.chain([link.from.workload.object.id()]).map(|id| (id, true)));
        }
        let has_volume = |claim: &Object| claim.is_stored() && volume_name(claim).is_some();
        let workloads = changes.iter().filter_map(|change| change.before());
        Ok(Self {
            workloads: workloads.filter(|old| old.is(Kind::Deployment) || old.is(Kind::StatefulSet)).cloned().collect(),
            claims: claims.into_values().filter(has_volume).collect(),
            given_up,
        })
    }

    pub fn stored_workloads(&self) -> Vec<Object> {
        self.workloads.iter().filter(|workload| workload.is_stored()).cloned().collect()
    }

    /// Whether a finding only says what the user has asked for. Only `--map` has the volumes retained for it.
    pub fn excuses(&self, finding: &Finding, change: &Change) -> bool {
        let Some(&is_mapped) = self.given_up.get(&change.object().id()) else { return false };
        if *finding.rule == claim_removed::RULE {
            return is_mapped;
        }
        if *finding.rule == retention_deletes_claims::RULE {
            return is_mapped && change.after().is_none() && !change.object().is_protected();
        }
        EMPTY_STARTS.contains(&finding.rule)
    }

    /// Fails unless each replica has the volume that it had. Retains those that the deploy lets go.
    pub fn compare(&self, deployed: &dyn Cluster, changes: &[Change], drafts: &mut Drafts) -> Result<(), Halt> {
        let is_migrated = drafts.values().any(|draft| draft.steps().next().is_some())
            || self.given_up.values().any(|is_mapped| *is_mapped);
        let old = by_namespace(self.workloads.iter().filter_map(Workload::of));
        let new = by_namespace(changes.iter().filter_map(Change::workload));
        let mut left = BTreeMap::<_, Vec<_>>::new();
        for claim in &self.claims {
            let namespace = claim.namespace();
            let (Some(draft), Some(volume)) = (drafts.get_mut(namespace), volume_name(claim)) else { continue };
            let name = draft.moved.get(claim.name()).map_or(claim.name(), String::as_str);
            let holder = deployed.get(Kind::Claim, namespace, name).found();
            match holder.filter(|holder| volume_name(holder) == Some(volume) && !holder.is_terminating()) {
                Some(holder) if is_for_any(claim, &old) && !is_for_any(&holder, &new) => {
                    left.entry(namespace).or_default().push(claim.name());
                }
                Some(_) => {}
                None if name != claim.name() => {
                    return Err(Halt(format!(
                        "After the deploy, claim {name} would not have volume {volume}, which holds the data of {claim}."
                    )));
                }
                None if is_migrated => retain_for_good(claim, volume, draft)?,
                None => draft.warn(format!("The deploy may delete {claim}, and its data with it.")),
            }
        }
        for (namespace, claims) in left {
            let claims = prose::named("claim", &claims);
            let warning =
                format!("No new workload gets the data in {claims} of namespace {namespace}: it stays behind.");
            drafts.get_mut(namespace).into_iter().for_each(|draft| draft.warn(&warning));
        }
        Ok(())
    }
}

fn retain_for_good(claim: &Object, volume: &str, draft: &mut Draft) -> Result<(), Halt> {
    if let Some(live) = draft.scene.find(Kind::Volume, volume)? {
        draft.retain_for_good(&live, claim);
        draft.warn(format!(
            "The deploy may delete {claim}, so volume {volume} stays retained. Delete that when you need it no more."
        ));
    }
    Ok(())
}

fn by_namespace<'a>(workloads: impl Iterator<Item = Workload<'a>>) -> Index<&'a str, Workload<'a>> {
    grouped(workloads.map(|workload| (workload.object.namespace(), workload)))
}

/// Whether one of these workloads uses a claim, or would if it were scaled up.
fn is_for_any(claim: &Object, workloads: &Index<&str, Workload>) -> bool {
    or_empty(workloads.get(claim.namespace())).iter().any(|workload| {
        let is_within_reach = |series: &ClaimSeries| series.ordinal_of(claim.name()) >= Some(workload.ordinals().start);
        workload.uses(claim.name()) || workload.object.series().iter().any(is_within_reach)
    })
}

fn volume_name(claim: &Object) -> Option<&str> {
    Claim::of(claim)?.volume_name()
}
