//! The plan to replace a StatefulSet under its running pods.

use std::{fmt, ops::Range};

use crate::{
    Quantity,
    inspect::{MOST_CLAIMS, can_expand, claims_in},
    model::{Series, diff::Difference, normal, ownership, placement},
    rules::prelude::*,
};

pub(super) struct Recreation {
    pub advice: String,
    pub steps: Vec<Step>,
}

/// Why there is no plan.
pub(super) enum Obstacle {
    NotEnough(String),
    DeletesClaims { replicas: i64 },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotEnough(cause) => write!(f, "Recreating the StatefulSet is not enough: {cause}."),
            Self::DeletesClaims { replicas } => write!(
                f,
                "Do not recreate the StatefulSet yet: created anew, it may run fewer than today's {replicas} replicas, \
                 and whenScaled: Delete would delete the claims of the others. First deploy, with no other change, \
                 whenScaled: Retain or replicas: {replicas}. This finding will then give the commands."
            ),
        }
    }
}

pub(super) fn plan(
    old: Workload,
    new: Workload,
    change: &Change,
    edits: &[Difference],
    cx: Context,
) -> Result<Recreation, Obstacle> {
    if !new.selects_own_pods() {
        return Err(Obstacle::NotEnough("its new selector does not match its own pod template".to_owned()));
    }
    let growth = grow_claims(old.object, new.object, cx.quietly()).map_err(Obstacle::NotEnough)?;
    let relabelling = relabel_pods(old, new, cx.quietly()).map_err(Obstacle::NotEnough)?;

    let (running, recreated) = (old.ordinals(), recreated_ordinals(new, change));
    let covers = |ordinals: &Range<i64>| ordinals.start <= running.start && running.end <= ordinals.end;
    let keeps_every_pod = running.is_empty() || recreated.as_ref().is_some_and(covers);
    // The old policy counts too, as a rollback would create the set from the old manifest.
    let deletes = |set: Workload| set.object.deletes_claims_when_scaled();
    if !keeps_every_pod && (deletes(old) || deletes(new)) && !old.object.series().is_empty() {
        return Err(Obstacle::DeletesClaims { replicas: old.replicas() });
    }

    let mut advice = vec![if growth.steps.is_empty() {
        "Undo that edit, or delete the set while keeping its pods and claims, and then apply again.".to_owned()
    } else {
        "Undo that edit, or grow each claim, delete the set while keeping its pods and claims, and then apply again."
            .to_owned()
    }];
    let mut say_if = |applies: bool, sentence: &str| advice.extend(applies.then(|| sentence.to_owned()));
    say_if(growth.may_miss_claims && !deletes(old), "Grow the claims of any scaled-down replicas too.");
    say_if(
        !relabelling.is_empty(),
        "That alone is not enough: the new selector does not match the old pods, so they are relabelled too.",
    );
    say_if(
        edits.iter().any(outlives_recreation),
        "That is not enough for existing claims: they keep their spec, and only new replicas get the new one.",
    );
    say_if(
        !running.is_empty() && Claim::templates_in(new.object).count() > Claim::templates_in(old.object).count(),
        "No running pod can take on a new claim, so the rollout then waits: delete the old pods one at a time, from the first.",
    );
    say_if(
        !keeps_every_pod && recreated != Some(new.ordinals()),
        &format!(
            "The new set has only the replicas in its manifest, so write replicas: {} there first.",
            new.replicas()
        ),
    );
    if let Some(deployer) = change.deployers.known().filter(|deployer| deployer.tool().pause().is_some()) {
        advice.push(format!("Do so only once the change is in Git, or {deployer} will create the old set again."));
    }

    let is_too_long = growth.is_too_long || relabelling.len() > MOST_CLAIMS;
    if is_too_long {
        advice.push("The set has too many replicas to print the commands for each.".to_owned());
    }
    let steps = growth.steps.into_iter().chain(Step::on(new.object, Deed::OrphanSet)).chain(relabelling);
    Ok(Recreation { advice: advice.join(" "), steps: steps.filter(|_| !is_too_long).collect() })
}

/// An update keeps the count that an autoscaler or a person has set. A new set has only what its author writes.
fn recreated_ordinals(new: Workload, change: &Change) -> Option<Range<i64>> {
    let authored = change.authored();
    if !authored.is_null() {
        let written =
            |path, default| new.object.at(path).int().filter(|_| !authored.at(path).is_null()).unwrap_or(default);
        let first = written("spec.ordinals.start", 0);
        return Some(first..first.saturating_add(written("spec.replicas", 1)));
    }
    let managers = ownership::managers_of(new.object, &Field::at("spec.replicas"));
    let is_requesters = change.requester().is_some_and(|requester| managers.contains(&requester.field_manager));
    (managers.is_empty() || is_requesters).then(|| new.ordinals())
}

#[derive(Default)]
struct Growth {
    steps: Vec<Step>,
    may_miss_claims: bool,
    is_too_long: bool,
}

fn grow_claims(old: &Object, new: &Object, cx: Context) -> Result<Growth, String> {
    let mut growth = Growth::default();
    for (template, series) in Claim::templates_in(old).zip(old.series()) {
        let name = template.name();
        let successor = Claim::templates_in(new).find(|successor| successor.name() == name).ok_or_else(|| {
            format!("without template {name:?} its pods would leave that data behind and start on empty claims; copy it over first")
        })?;
        match template.size().zip(successor.size()) {
            Some((was, size)) if size < was => {
                return Err(format!("a claim cannot shrink, so those of template {name:?} would stay at {was}"));
            }
            Some((was, size)) if size > was => growth.add(template, &series, size, cx)?,
            _ => {}
        }
    }
    Ok(growth)
}

impl Growth {
    fn add(&mut self, template: Claim, series: &Series, size: Quantity, cx: Context) -> Result<(), String> {
        let namespace = template.object.namespace();
        let members = claims_in(series, namespace, cx);
        self.may_miss_claims |= !members.is_complete;
        self.is_too_long |= members.claims.len().max(series.names().take(MOST_CLAIMS + 1).count()) > MOST_CLAIMS;
        for (ordinal, state) in members.claims {
            let name = series.name(ordinal);
            let step = Step::new(Kind::Claim, namespace, &name, Deed::GrowClaim(size));
            if !step.is_due(&state) {
                continue;
            }
            let stored = state.found();
            let claim = stored.as_ref().and_then(Claim::of).unwrap_or(template);
            if can_expand(claim, cx) == Some(false) {
                return Err(format!(
                    "the class of claim {name:?} cannot expand, so it would stay as it is; set allowVolumeExpansion first"
                ));
            }
            self.steps.push(step);
        }
        Ok(())
    }
}

/// A new StatefulSet cannot adopt pods that its selector misses, nor create its own under their names.
fn relabel_pods(old: Workload, new: Workload, cx: Context) -> Result<Vec<Step>, String> {
    let selector = new.object.at("spec.selector");
    if normal::selector(selector) == normal::selector(old.object.at("spec.selector"))
        || placement::selects(selector, old.pod_labels())
    {
        return Ok(Vec::new());
    }
    let missing: Vec<_> =
        selector["matchLabels"].entries().filter(|(key, value)| old.pod_labels()[key] != **value).collect();
    let relabelled =
        Json::map(old.pod_labels().entries().chain(missing.clone()).map(|(key, value)| (key, value.clone())));
    if !placement::selects(selector, &relabelled) {
        return Err("its new selector does not match the old pods, which would have to be deleted".to_owned());
    }
    let labels = Json::map(missing.iter().map(|(key, value)| (*key, (*value).clone())));
    let (namespace, set) = (old.object.namespace(), old.object.name());
    let pods = old.ordinals().take(MOST_CLAIMS + 1).map(|ordinal| format!("{set}-{ordinal}"));
    let relabel = |pod: String| {
        let step = Step::new(Kind::Pod, namespace, &pod, Deed::RelabelPod { labels: labels.clone() });
        step.is_due(&cx.get(Kind::Pod, namespace, &pod)).then_some(step)
    };
    Ok(pods.filter_map(relabel).collect())
}

fn outlives_recreation(edit: &Difference) -> bool {
    matches!(&edit.field.keys()[..], ["spec", "volumeClaimTemplates", "spec", rest @ ..] if rest != ["resources", "requests", "storage"])
}
