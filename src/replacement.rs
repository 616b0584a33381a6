//! The one plan to replace a StatefulSet under its running pods. A finding prints it, and a migration carries it out.

use std::fmt;

use crate::{
    Answer, Object, Quantity,
    context::Context,
    inspect::{can_expand, claims_in},
    model::{Claim, Json, UpdateStrategy, Workload, placement},
};

/// Grow these claims, delete the set and orphan its pods, relabel those, and create it again.
pub struct Replacement {
    /// The claims to grow first.
    pub growth: Vec<Growth>,
    /// Whether scaled-down replicas may have claims that have to grow and were not seen.
    pub may_miss_claims: bool,
    /// The least change to the pods' labels after which the new selector matches them. A null removes a label.
    pub pod_labels: Json,
    /// The names of the new claim templates, which no running pod can take on.
    pub added_templates: Vec<String>,
}

/// A claim that is smaller than its manifest now says.
pub struct Growth {
    /// Its name.
    pub claim: String,
    /// What the cluster says of it.
    pub state: Answer<Object>,
    /// What it is to grow to.
    pub size: Quantity,
}

/// Why there is no plan. It prints as a clause.
#[expect(missing_docs, reason = "`Display` puts each into words")]
pub enum Obstacle {
    SelectorMissesTemplate,
    PartitionedRollout,
    DropsTemplate(String),
    CannotShrink { claim: String, has: Quantity, wanted: Quantity },
    CannotExpand(String),
}

impl Replacement {
    pub(crate) fn of(old: Workload, new: Workload, cx: Context) -> Result<Self, Obstacle> {
        let mut plan = Self::without_growth(old, new)?;
        for (was, series) in Claim::templates_in(old.object).zip(old.object.series()) {
            let Some(wanted) = template_in(new, was.name()).filter(|wanted| wanted.size() != was.size()) else {
                continue;
            };
            let existing = claims_in(&series, old.object.namespace(), cx);
            plan.may_miss_claims |= !existing.is_complete && wanted.size() > was.size();
            for (ordinal, state) in existing.claims {
                plan.growth.extend(Growth::of(series.name(ordinal), state, was, wanted, cx)?);
            }
        }
        Ok(plan)
    }

    /// For a set whose claims are seen to in some other way.
    pub(crate) fn without_growth(old: Workload, new: Workload) -> Result<Self, Obstacle> {
        if !new.selects_own_pods() {
            return Err(Obstacle::SelectorMissesTemplate);
        }
        if is_in_partitioned_rollout(old.object) {
            return Err(Obstacle::PartitionedRollout);
        }
        if let Some(dropped) = templates_only_in(old, new).pop() {
            return Err(Obstacle::DropsTemplate(dropped));
        }
        let (pod_labels, added_templates) = (labels_to_match(old, new), templates_only_in(new, old));
        Ok(Self { growth: Vec::new(), may_miss_claims: false, pod_labels, added_templates })
    }
}

fn template_in<'a>(set: Workload<'a>, name: &str) -> Option<Claim<'a>> {
    Claim::templates_in(set.object).find(|template| template.name() == name)
}

fn templates_only_in(set: Workload, other: Workload) -> Vec<String> {
    let names = Claim::templates_in(set.object).map(Claim::name);
    names.filter(|name| template_in(other, name).is_none()).map(str::to_owned).collect()
}

impl Growth {
    /// What a manifest's step from `was` to `wanted` asks of a claim. One that has always been smaller stays so.
    pub(crate) fn of(
        claim: String,
        state: Answer<Object>,
        was: Claim,
        wanted: Claim,
        cx: Context,
    ) -> Result<Option<Self>, Obstacle> {
        let stored = state.clone().found();
        let actual = stored.as_ref().and_then(Claim::of).unwrap_or(was);
        let Some(((size, before), has)) = wanted.size().zip(was.size()).zip(actual.size()) else { return Ok(None) };
        if stored.is_some() && !actual.can_be_resized() {
            return Ok(None);
        }
        if size < before && size < has {
            return Err(Obstacle::CannotShrink { claim, has, wanted: size });
        }
        if size <= before || actual.capacity() >= Some(size) {
            return Ok(None);
        }
        if has < size && can_expand(actual, cx) == Some(false) {
            return Err(Obstacle::CannotExpand(claim));
        }
        Ok(Some(Self { claim, state, size }))
    }
}

/// Whether the pods below a set's partition are kept on an earlier revision, which only its status remembers.
pub fn is_in_partitioned_rollout(set: &Object) -> bool {
    has_partition(set) && set.at("status.currentRevision") != set.at("status.updateRevision")
}

pub(crate) fn has_partition(set: &Object) -> bool {
    matches!(UpdateStrategy::of(set), UpdateStrategy::RollingUpdate { partition } if partition > 0)
}

/// A new StatefulSet cannot adopt pods that its selector misses, nor create its own under their names.
fn labels_to_match(old: Workload, new: Workload) -> Json {
    let (selector, old, new) = (new.object.at("spec.selector"), old.pod_labels(), new.pod_labels());
    if placement::selects(selector, old) {
        return Json::Null;
    }
    let by_expression = selector["matchExpressions"].items().iter().filter_map(|expression| expression["key"].text());
    let keys = selector["matchLabels"].entries().map(|(key, _)| key).chain(by_expression);
    Json::map(keys.filter(|key| old[key] != new[key]).map(|key| (key, new[key].clone())))
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SelectorMissesTemplate => f.write_str("its new selector does not match its own pod template"),
            Self::PartitionedRollout => f.write_str(
                "it is partway through a partitioned rollout, and a new StatefulSet would restart the pods below the \
                 partition on the new revision; finish or undo that rollout first",
            ),
            Self::DropsTemplate(name) => write!(
                f,
                "without template {name:?} its pods would leave that data behind and start on empty PVCs; copy it over \
                 first"
            ),
            Self::CannotShrink { claim, has, wanted } => {
                write!(f, "PVC {claim:?} has {has}, and cannot shrink to {wanted}")
            }
            Self::CannotExpand(claim) => write!(
                f,
                "the StorageClass of PVC {claim:?} cannot expand volumes, so it would keep its size; set \
                 allowVolumeExpansion first"
            ),
        }
    }
}
