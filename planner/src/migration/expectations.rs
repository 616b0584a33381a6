//! Where each volume of a release has to be after the deploy.

use std::collections::BTreeMap;

use statewarden::{
    Change, Cluster, Kind, Object,
    internals::{
        Claim, ClaimSeries, Context, Index, Json, Side, Workload, grouped, is_one_name, normal, or_empty, prose,
        quoted,
        succession::{ClaimUse, GivenUp, Pairing, Transfer},
    },
};

use super::{
    Halt, Migration, Migrations,
    draft::{Draft, Drafts},
    view::{is_own, located},
};

/// What has to hold after the deploy.
pub(super) struct Expectations {
    /// The workloads of the release as they are, or as they were rendered if they have gone.
    workloads: Vec<Object>,
    /// Each claim with a volume that they use or that the release holds.
    pub claims: Vec<Object>,
    pub given_up: GivenUp,
}

impl Expectations {
    pub fn of(changes: &[&Change], pairing: &Pairing, drafts: &mut Drafts, cx: Context) -> Result<Self, Halt> {
        let mut claims = BTreeMap::new();
        for change in changes {
            claims.extend(change.before().filter(|old| old.is(Kind::Claim)).map(|old| (old.id(), old.clone())));
            for usage in ClaimUse::all_of(change, Side::Before, cx) {
                let Some(draft) = drafts.get_mut(usage.namespace()) else { continue };
                let view = draft.view;
                let Some(series) = &usage.series else {
                    claims.extend(view.find(Kind::Claim, &usage.claim)?.map(|claim| (claim.id(), claim)));
                    continue;
                };
                let listed = view.list(Kind::Claim)?;
                let alike = listed.iter().filter(|claim| series.ordinal_of(claim.name()).is_some());
                let (own, others): (Vec<_>, Vec<_>) = alike.partition(|claim| series.holds(claim));
                claims.extend(own.into_iter().map(|claim| (claim.id(), claim.clone())));
                if !others.is_empty() && draft.touched.contains(usage.workload.object) {
                    let names: Vec<_> = others.iter().map(|claim| claim.name()).collect();
                    draft.warn(format!(
                        "Nothing is done to {}: only the name is like those of {}, and not the labels.",
                        prose::named("PVC", &names),
                        usage.workload.object
                    ));
                }
            }
        }
        for pair in pairing.pairs.iter().filter(|pair| pair.transfer == Transfer::HasOwnSource) {
            let remark = format!("PVC {} has a source of its own, so it gets no volume.", pair.to.claim);
            drafts.get_mut(pair.to.namespace()).into_iter().for_each(|draft| draft.warn(&remark));
        }

        for usage in &pairing.waived {
            let remark =
                format!("A waiver lets the successor of PVC {} start empty, so it gets no volume.", usage.claim);
            drafts.get_mut(usage.namespace()).into_iter().for_each(|draft| draft.warn(&remark));
        }

        let has_volume = |claim: &Object| claim.is_stored() && volume_name(claim).is_some();
        let workloads = changes.iter().filter_map(|change| change.before());
        Ok(Self {
            workloads: workloads.filter(|old| old.is(Kind::Deployment) || old.is(Kind::StatefulSet)).cloned().collect(),
            claims: claims.into_values().filter(has_volume).collect(),
            given_up: GivenUp::of(pairing, cx),
        })
    }

    pub fn stored_workloads(&self) -> Vec<Object> {
        self.workloads.iter().filter(|workload| workload.is_stored()).cloned().collect()
    }

    /// Fails unless each replica has the volume that it had, or its copy. Retains those that the deploy lets go.
    pub fn compare(
        &self,
        deployed: &dyn Cluster,
        changes: &[Change],
        played: &Migrations,
        drafts: &mut Drafts,
    ) -> Result<(), Halt> {
        let binds = played.parts().iter().flat_map(Migration::binds);
        let copies: BTreeMap<_, _> =
            binds.map(|bind| (bind.former_volume().name.as_str(), bind.volume.name.as_str())).collect();
        let is_migrated = drafts.values().any(|draft| draft.steps().next().is_some()) || self.given_up.is_any_mapped();
        let old = by_namespace(self.workloads.iter().filter_map(Workload::of));
        let new = by_namespace(changes.iter().filter_map(Change::workload));
        let mut left = BTreeMap::<_, Vec<_>>::new();
        for claim in &self.claims {
            let namespace = claim.namespace();
            let (Some(draft), Some(volume)) = (drafts.get_mut(namespace), volume_name(claim)) else { continue };
            let name = draft.moved.get(claim.name()).map_or(claim.name(), String::as_str);
            let (home, own_name) = located(name, namespace);
            let (holder, wanted) =
                (deployed.get(Kind::Claim, home, own_name).found(), copies.get(volume).unwrap_or(&volume));
            match holder.filter(|holder| volume_name(holder) == Some(wanted) && !holder.is_terminating()) {
                Some(holder) if is_for_any(claim, &old) && !is_for_any(&holder, &new) => {
                    left.entry(namespace).or_default().push(claim.name());
                }
                Some(holder) if holder.at("status.phase") == "Lost" && is_for_any(&holder, &new) => {
                    return Err(lost(&holder, volume, deployed));
                }
                Some(_) => {}
                None if draft.moved.contains_key(claim.name()) => {
                    return Err(Halt(format!(
                        "After the deploy, PVC {name} would not have the data of {claim}, which is on volume {volume}."
                    )));
                }
                None if is_migrated => retain_for_good(claim, volume, draft)?,
                None => draft.warn(format!("The deploy may delete {claim}, and its data with it.")),
            }
        }
        for (namespace, claims) in left {
            let claims = prose::named("PVC", &claims);
            let warning =
                format!("No new workload gets the data in {claims} of namespace {namespace}: it stays behind.");
            drafts.get_mut(namespace).into_iter().for_each(|draft| draft.warn(&warning));
        }
        Ok(())
    }
}

fn lost(claim: &Object, volume: &str, cluster: &dyn Cluster) -> Halt {
    let holder = cluster.get(Kind::Volume, "", volume).found();
    let holder = holder
        .as_ref()
        .and_then(Object::claim_reference)
        .and_then(|(namespace, name)| cluster.get(Kind::Claim, namespace, name).found());
    let way = match holder.filter(is_own) {
        Some(holder) if is_one_name(volume) => {
            let patch =
                Json::Null.with("spec.claimRef", normal::only(claim.at("metadata"), &["name", "uid"])).to_value();
            format!(
                "A copy has set its volume aside, and has not ended. To give the volume back, run this, and then delete \
                 {holder} and the copy's Job and new PVC:\n  kubectl patch pv {} -p {}",
                quoted(volume),
                quoted(&patch.to_string())
            )
        }
        _ => "statewarden scan says what to do.".to_owned(),
    };
    Halt(format!("{claim} is Lost, so no pod would start on it. {way}"))
}

fn retain_for_good(claim: &Object, volume: &str, draft: &mut Draft) -> Result<(), Halt> {
    if let Some(live) = draft.view.find(Kind::Volume, volume)? {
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
