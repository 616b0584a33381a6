//! The growth of claims whose StatefulSets prometheus-operator would delete for it, pods and all.

use super::Halt;
use crate::{
    Change, Kind, Object,
    context::Context,
    inspect::{claims_in, operator},
    model::{
        Claim, Json,
        operators::{EditKind, Outcome, PROMETHEUS_TEMPLATE},
    },
    replacement::Growth,
};

/// A resource that asks for larger claims, and for no other change that its StatefulSets would refuse.
pub struct OperatedGrowth<'a> {
    /// As it is.
    pub resource: &'a Object,
    /// The merge patch that gives it the new size.
    pub patch: Json,
    /// That size.
    pub size: Json,
    /// The name of each shard's StatefulSet.
    pub sets: Vec<String>,
    /// The claims to grow.
    pub growth: Vec<Growth>,
}

impl<'a> OperatedGrowth<'a> {
    /// The resources that have a field `paused`, during which their operator leaves their StatefulSets alone.
    pub const KINDS: [Kind; 4] = [Kind::Prometheus, Kind::PrometheusAgent, Kind::Alertmanager, Kind::ThanosRuler];

    /// None for any other change.
    pub fn of(change: &'a Change, cx: Context) -> Option<Result<Self, Halt>> {
        let (resource, new) = change.updated().filter(|(old, _)| Self::KINDS.iter().any(|kind| old.is(*kind)))?;
        let path = format!("{PROMETHEUS_TEMPLATE}.spec.resources.requests.storage");
        let is_growth = |edit: &&operator::Reaction| edit.edit.kind == EditKind::Growth;
        let reactions = operator::reactions(change, cx, |it| matches!(it, Outcome::Recreates | Outcome::Deletes));
        let reaction = reactions.iter().find(is_growth)?;
        let refusal = |why: String| Some(Err(Halt(format!("{resource} cannot be migrated: {why}."))));
        if let Some(other) = reactions.iter().find(|reaction| !is_growth(reaction)) {
            return refusal(format!("it also {}. Make that edit in a deploy of its own", other.edit));
        }
        let size = new.at(&path).clone();
        let patch = Json::Null.with(&path, size.clone());
        let mut found = Self { resource, patch, size, sets: Vec::new(), growth: Vec::new() };
        for edit in reaction.edits() {
            let (from, to) = edit.old.storage().zip(edit.new.storage())?;
            let (was, wanted) = (Claim::of_storage(resource, from), Claim::of_storage(new, to));
            found.sets.extend(edit.old.group()?.set.clone());
            for (ordinal, state) in claims_in(&from.series, resource.namespace(), cx).claims {
                match Growth::of(from.series.name(ordinal), state, was, wanted, cx) {
                    Ok(growth) => found.growth.extend(growth),
                    Err(obstacle) => return refusal(obstacle.to_string()),
                }
            }
        }
        Some(Ok(found))
    }
}
