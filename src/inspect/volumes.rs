//! The volume that a claim is bound to or, as its manifest does not say, those that it may be bound to.

use std::collections::{BTreeMap, BTreeSet};

use super::operator;
use crate::{
    Answer, Kind, Object, Quantity,
    context::Context,
    model::{Claim, ClassName, drivers::NO_PROVISIONER, placement},
    release::{ByLabel, Index, Side, grouped},
};

/// Each is looked at for each claim, so a larger pool tells nothing.
const MOST_CANDIDATES: usize = 100;

struct Pools {
    /// By the namespace and name in their `claimRef`.
    promised: Index<String, Object>,
    /// The others, and how many claims want one, by class.
    volumes: BTreeMap<String, (ByLabel, Vec<Object>)>,
    demand: BTreeMap<String, usize>,
}

/// The volumes of which one is, or will be, that of a claim which names none. Empty if a provisioner may make it, and at
/// admission, which may not list volumes.
pub(super) fn static_volumes(claim: Claim, side: Side, cx: Context) -> Vec<Object> {
    let (object, release) = (claim.object, cx.release());
    let pools = release.memo("static volumes", if let Side::Before = side { "before" } else { "after" }, || {
        let mut volumes = match side {
            Side::Before => release.existing(Kind::Volume, None),
            Side::After | Side::SecondRender => release.remaining(Kind::Volume, None).to_vec(),
        };
        // A deployed claim has been bound by now.
        let is_spare = |volume: &Object| matches!(side, Side::Before) && volume.at("status.phase") == "Available";
        volumes.retain(|volume| volume.at("status.phase") != "Released" && !is_spare(volume));
        Pools::of(volumes, || match side {
            Side::Before => release.existing(Kind::Claim, None),
            Side::After | Side::SecondRender => release.remaining(Kind::Claim, None).to_vec(),
        })
    });
    if let Some(own) = pools.promised.get(&[object.namespace(), object.name()].join("/")) {
        return own.clone();
    }
    let Some(class) = class_wanted_by(claim) else { return Vec::new() };
    let Some((by_label, pool)) = pools.volumes.get(class) else { return Vec::new() };
    let class_is_static = || {
        cx.quietly().get(Kind::StorageClass, "", class).found().is_some_and(|it| it.at("provisioner") == NO_PROVISIONER)
    };
    // Where a provisioner may step in, it does so as soon as a claim finds no volume that suits it.
    let may_run_out = pools.demand.get(class).is_some_and(|claims| *claims > pool.len());
    if may_run_out && claim.awaits_provisioning() && !class_is_static() {
        return Vec::new();
    }
    let candidates = by_label.candidates(placement::required_labels(claim.json().at("spec.selector")));
    if candidates.len() > MOST_CANDIDATES {
        return Vec::new();
    }
    candidates.iter().map(|position| &pool[*position]).filter(|volume| suits(volume, claim)).cloned().collect()
}

/// Why a deployed claim's data outlives it, as a clause. None if it may not.
pub(crate) fn retention_of(claim: &Object, cx: Context) -> Option<String> {
    let claim = Claim::of(claim)?;
    let volumes = match claim.volume_name() {
        Some(name) => {
            let removed = || cx.release().change(Kind::Volume, "", name)?.before().cloned();
            Vec::from_iter(cx.quietly().confirm(Kind::Volume, "", name).found().or_else(removed))
        }
        None => static_volumes(claim, Side::Before, cx),
    };
    match volumes.as_slice() {
        [] if !claim.object.is_stored() => retention_by_class(claim, cx),
        volumes if volumes.is_empty() || !volumes.iter().all(Object::is_retained) => None,
        [volume] => Some(format!("volume {:?} is retained", volume.name())),
        _ => Some("each volume that it may be bound to is retained".to_owned()),
    }
}

/// Whether the data outlives each claim that a controller makes for an object.
pub(crate) fn retains_series(owner: &Object, cx: Context) -> bool {
    let are_retained = owner.map_series(|series, template, replicas| {
        let claims = operator::claims_in_use(series, owner.namespace(), cx);
        let are_all_seen = i64::try_from(claims.len()).is_ok_and(|seen| seen >= replicas.max(1));
        claims.iter().all(|claim| retention_of(claim, cx).is_some())
            && (are_all_seen || (!owner.is_stored() && retention_by_class(template, cx).is_some()))
    });
    are_retained.into_iter().all(|is_retained| is_retained)
}

/// A volume has the policy that its class had when it was made, so a class that changes now tells nothing.
fn retention_by_class(claim: Claim, cx: Context) -> Option<String> {
    let ClassName::Named(name) = claim.class_name() else { return None };
    let retains = match cx.release().change(Kind::StorageClass, "", name) {
        Some(change) => change.before().is_some_and(|class| class.at("reclaimPolicy") == "Retain"),
        None => match cx.quietly().get(Kind::StorageClass, "", name) {
            Answer::Found(class) => class.at("reclaimPolicy") == "Retain",
            // As Linode, DigitalOcean and others name the class that they ship for this.
            answer => answer != Answer::Absent && is_named_for_retaining(name),
        },
    };
    retains.then(|| format!("its volume is retained if StorageClass {name:?} made it so, which only the volume shows"))
}

fn is_named_for_retaining(class: &str) -> bool {
    let mut words = class.rsplit('-');
    words.next() == Some("retain") && words.next().is_some_and(|word| !["no", "non", "not", "dont"].contains(&word))
}

impl Pools {
    fn of(mut volumes: Vec<Object>, claims: impl FnOnce() -> Vec<Object>) -> Self {
        let promised = grouped(volumes.iter().filter_map(|volume| {
            let (namespace, name) = volume.claim_reference()?;
            Some(([namespace, name].join("/"), volume.clone()))
        }));
        volumes.retain(|volume| volume.claim_reference().is_none());
        let claims = if volumes.is_empty() { Vec::new() } else { claims() };
        let claims = claims.iter().filter_map(Claim::of);
        let taken: BTreeSet<_> = claims.clone().filter_map(Claim::volume_name).collect();
        let mut demand = BTreeMap::new();
        for class in claims.filter(|claim| claim.volume_name().is_none()).filter_map(class_wanted_by) {
            *demand.entry(class.to_owned()).or_default() += 1;
        }
        let class_of = |volume: &Object| volume.at("spec.storageClassName").text().unwrap_or_default().to_owned();
        let free = volumes.into_iter().filter(|volume| !taken.contains(volume.name()));
        let pools = grouped(free.map(|volume| (class_of(&volume), volume))).into_iter().map(|(class, pool)| {
            (class, (ByLabel::new(pool.iter().map(|volume| volume.at("metadata.labels")).enumerate()), pool))
        });
        Self { promised, volumes: pools.collect(), demand }
    }
}

/// None for the default class, which the manifests do not tell.
fn class_wanted_by(claim: Claim<'_>) -> Option<&str> {
    match claim.class_name() {
        ClassName::Named(name) => Some(name),
        ClassName::None => Some(""),
        ClassName::Default => None,
    }
}

/// `FindMatchingVolume` in Kubernetes' `component-helpers/storage/volume`.
fn suits(volume: &Object, claim: Claim) -> bool {
    let (offer, wish) = (volume.at("spec"), claim.json().at("spec"));
    Quantity::of(offer.at("capacity.storage")) >= claim.size()
        && wish["accessModes"].items().iter().all(|mode| offer["accessModes"].items().contains(mode))
        && (offer["volumeMode"] == "Block") == claim.is_block()
        && (wish["selector"].is_null() || placement::selects(&wish["selector"], volume.at("metadata.labels")))
}
