//! Adds up what a whole plan takes of a namespace's quotas. A dry run counts each write alone.

use std::collections::BTreeMap;

use statewarden::{
    Answer, Cluster, Kind, Object, Quantity,
    internals::{Claim, class, quota},
};

use super::{Halt, Simulation, draft::Draft, steps::MigrationStep};

/// What the objects of a simulation count for, by namespace and by the name of the resource in a quota.
#[derive(Clone)]
pub(super) struct QuotaUsage(BTreeMap<(String, String), Quantity>);

impl QuotaUsage {
    pub fn of(simulation: &Simulation) -> Self {
        let mut demand = BTreeMap::new();
        for object in simulation.objects() {
            for (resource, amount) in usage(object, simulation) {
                let sum: &mut Quantity = demand.entry((object.namespace().to_owned(), resource)).or_default();
                *sum = [*sum, amount].into_iter().sum();
            }
        }
        Self(demand)
    }

    /// The higher of the two, for each resource.
    pub fn or_higher(mut self, other: Self) -> Self {
        for (key, amount) in other.0 {
            self.0.entry(key).and_modify(|own| *own = amount.max(*own)).or_insert(amount);
        }
        self
    }

    /// Fails if what this adds to the demand at the start is more than a quota has left.
    pub fn ensure_fits(&self, start: &Self, draft: &mut Draft) -> Result<(), Halt> {
        let namespace = draft.view.namespace;
        let added = self.0.iter().filter(|((own, _), _)| own == namespace).filter_map(|(key, amount)| {
            let added = amount.minus(start.0.get(key).copied().unwrap_or_default());
            (added > Quantity::ZERO).then_some((&key.1, added))
        });
        let mut added: Vec<_> = added.map(|(resource, amount)| (resource.as_str(), amount)).collect();
        let adds_any = !added.is_empty();
        // A set that is deleted cannot be made again under a quota that is exceeded already.
        if draft.steps().any(|step| matches!(step, MigrationStep::Replace(_))) {
            added.push(("count/statefulsets.apps", Quantity::ZERO));
        }
        if added.is_empty() {
            return Ok(());
        }
        let Answer::Found(quotas) = draft.view.cluster.list(Kind::Quota, Some(namespace)) else {
            if adds_any {
                draft.warn(format!(
                    "The quotas of namespace {namespace} could not be listed, so the plan may exceed one."
                ));
            }
            return Ok(());
        };
        // One with a scope is left to the dry runs.
        for quota in quotas.iter().filter(|it| quota::counts_all(it)) {
            for (resource, amount) in &added {
                let [hard, used] = ["spec.hard", "status.used"].map(|path| Quantity::of(&quota.at(path)[*resource]));
                let used = used.unwrap_or_default();
                if let Some(hard) = hard.filter(|hard| *amount > hard.minus(used)) {
                    let need = if *amount > Quantity::ZERO {
                        format!("{amount} more")
                    } else {
                        "a set to be made again".into()
                    };
                    return Err(Halt(format!(
                        "ResourceQuota {} has {used} of {hard} {resource} in use, which leaves no room for {need}. \
                         Old PVCs and workloads count until the end: raise it until then.",
                        quota.name()
                    )));
                }
            }
        }
        Ok(())
    }
}

fn usage(object: &Object, cluster: &dyn Cluster) -> Vec<(String, Quantity)> {
    let one = Quantity::bytes(1);
    let Some(claim) = Claim::of(object) else {
        let kind = object.kind().filter(|kind| matches!(kind, Kind::Deployment | Kind::StatefulSet | Kind::Job));
        let volumes = if object.is(Kind::Job) { object.at("spec.template.spec.volumes").items() } else { &[] };
        let scratch = volumes.iter().filter_map(|volume| volume["ephemeral"].get("volumeClaimTemplate"));
        let claims = scratch.flat_map(|template| usage(&Object::of_kind(Kind::Claim, template.clone()), cluster));
        return claims.chain(kind.map(|kind| (format!("count/{}.{}", kind.plural(), kind.group()), one))).collect();
    };
    quota::usage(claim, || class::default_in(&cluster.list(Kind::StorageClass, None).found()?))
}
