//! What must hold before a step, and what holds after it.

use super::step::{FixAction, FixStep};
use crate::{
    Answer, Object,
    deployer::helm::OWNERSHIP,
    model::{Claim, Json, Workload},
};

impl FixStep {
    /// Whether the step can be taken on its object in this state, and has yet to be. An unseen one is taken to need it.
    pub fn is_due(&self, state: &Answer<Object>) -> bool {
        match state {
            Answer::Found(object) => self.action.suits(object) && !self.action.is_done(object),
            Answer::Absent => false,
            Answer::Unknown(_) => true,
        }
    }
}

impl FixAction {
    /// The JSON merge patch that does it, if one can.
    pub fn merge_patch(&self) -> Option<Json> {
        let (path, value) = match self {
            Self::GrowClaim(size) => ("spec.resources.requests.storage", size.to_string().as_str().into()),
            Self::AllowExpansion => ("allowVolumeExpansion", Json::Bool(true)),
            Self::RetainVolume => ("spec.persistentVolumeReclaimPolicy", "Retain".into()),
            Self::RetainClaims { when } => {
                ("spec.persistentVolumeClaimRetentionPolicy", Json::map([(*when, "Retain".into())]))
            }
            Self::ReplaceStrategy => {
                ("spec.strategy", Json::map([("type", "Recreate".into()), ("rollingUpdate", Json::Null)]))
            }
            Self::Keep { marker, .. } => ("metadata.annotations", Json::map([(marker.key, marker.value.into())])),
            Self::Unhook { annotations } => {
                ("metadata.annotations", Json::map(annotations.iter().map(|key| (*key, Json::Null))))
            }
            Self::RelabelPod { labels } => ("metadata.labels", labels.clone()),
            Self::HandOver { .. } | Self::OrphanSet | Self::Delete | Self::ReplacePod | Self::RemoveVolume { .. } => {
                return None;
            }
        };
        Some(Json::Null.with(path, value))
    }

    fn suits(&self, object: &Object) -> bool {
        match self {
            Self::GrowClaim(_) => Claim::of(object).is_some_and(Claim::can_be_resized),
            _ => !object.is_terminating(),
        }
    }

    pub fn is_done(&self, object: &Object) -> bool {
        match self {
            Self::GrowClaim(size) => Claim::of(object).and_then(Claim::size) >= Some(*size),
            Self::HandOver { release } => {
                release.as_deref().is_some_and(|name| object.annotation(OWNERSHIP.release_key) == name)
            }
            Self::RemoveVolume { volume, .. } => {
                Workload::of(object).is_some_and(|workload| !workload.has_volume(volume))
            }
            patched => patched.merge_patch().is_some_and(|patch| is_merged(&patch, object.json())),
        }
    }
}

/// Whether a JSON merge patch would leave `target` as it is.
pub fn is_merged(patch: &Json, target: &Json) -> bool {
    if patch.is_map() { patch.entries().all(|(key, inner)| is_merged(inner, &target[key])) } else { patch == target }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{Kind, Unknown};

    fn is_due(action: FixAction, kind: Kind, object: Value) -> bool {
        FixStep::new(kind, "shop", "a", action).is_due(&Answer::Found(Object::of_kind(kind, Json::from(&object))))
    }

    #[test]
    fn a_claim_grows_only_if_it_is_bound_and_smaller() {
        let claim =
            |size, phase| json!({"spec": {"resources": {"requests": {"storage": size}}}, "status": {"phase": phase}});
        let grows = |claim| is_due(FixAction::GrowClaim("2Gi".parse().unwrap()), Kind::Claim, claim);
        assert!(grows(claim("1Gi", "Bound")));
        assert!(!grows(claim("2048Mi", "Bound")) && !grows(claim("3Gi", "Bound")) && !grows(claim("1Gi", "Pending")));
    }

    #[test]
    fn a_step_that_has_taken_is_not_due_again() {
        let annotated = |annotations| json!({"metadata": {"annotations": annotations}});
        let mounting = |name| json!({"spec": {"volumes": [{"name": name}]}});
        let cases = [
            (
                FixAction::Unhook { annotations: vec!["hook"] },
                annotated(json!({"hook": "a"})),
                annotated(json!({"b": "c"})),
            ),
            (
                FixAction::HandOver { release: Some("app".into()) },
                json!({}),
                annotated(json!({OWNERSHIP.release_key: "app"})),
            ),
            (FixAction::RemoveVolume { volume: "keys".into(), patch: Json::Null }, mounting("keys"), mounting("data")),
            (FixAction::Delete, json!({}), json!({"metadata": {"deletionTimestamp": "2026-03-01T12:00:00Z"}})),
        ];
        for (action, before, after) in cases {
            assert!(
                is_due(action.clone(), Kind::Pod, before) && !is_due(action.clone(), Kind::Pod, after),
                "{action:?}"
            );
        }
    }

    #[test]
    fn an_unseen_object_needs_the_step_and_a_missing_one_does_not() {
        let step = FixStep::retain_volume("pv-1");
        assert!(step.is_due(&Answer::Unknown(Unknown::OutsideInput)) && !step.is_due(&Answer::Absent));
    }
}
