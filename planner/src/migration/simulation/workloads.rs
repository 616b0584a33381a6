//! The controllers of StatefulSets and Deployments, the scheduler and a kubelet. Only a change of claims replaces a pod.

use std::collections::{BTreeMap, BTreeSet};

use statewarden::{
    Kind, Object,
    internals::{Claim, Json, Pod, Workload, placement, series},
};

use super::{OWNERS, Simulation, owned_by};

/// Further replicas of a workload get no pod, and no new claim.
const MOST_PODS: usize = 256;

impl Simulation<'_> {
    pub(super) fn sync_set(&mut self, object: &Object) {
        let Some(set) = Workload::of(object).filter(|set| !set.object.is_terminating()) else { return };
        let (revision, pods) = (self.revision, self.adopt_pods(set));
        // The controller makes the claim of a new template, fails to add it to the pod, and gets no further.
        let lacks_claim = |ordinal, pod: &Object| {
            let names = object.series().into_iter().map(|series| series.name(ordinal));
            Pod(pod).is_alive() && names.into_iter().any(|name| Pod(pod).claims().all(|claim| claim != name))
        };
        let is_ordered = object.at("spec.podManagementPolicy") != "Parallel";
        for (ordinal, pod) in &pods {
            self.hand_claims_to_their_owner(set, *ordinal, pod);
        }
        let mut is_held_up = false;
        for ordinal in set.ordinals().take(MOST_PODS) {
            let pod = pods.get(&ordinal);
            if pod.is_none_or(|pod| pod.at("status.phase") == "Pending" || lacks_claim(ordinal, pod))
                && self.make_claims(set, ordinal)
                && pod.is_none()
            {
                self.make_pod(set, &format!("{}-{ordinal}", object.name()), Some(ordinal));
            }
            is_held_up = (is_ordered && !pod.is_some_and(is_ready)) || pod.is_some_and(|pod| lacks_claim(ordinal, pod));
            if is_held_up {
                break;
            }
        }
        let first_unready = pods.values().find(|pod| !is_ready(pod));
        for (_, pod) in pods.iter().rev().filter(|(ordinal, _)| !is_held_up && !set.ordinals().contains(ordinal)) {
            if !is_ordered || is_ready(pod) || Some(pod) == first_unready {
                self.delete(pod, false);
            }
            if is_ordered {
                break;
            }
        }
        if self.revision == revision && !is_held_up {
            self.replace_outdated(set, pods.values());
        }
        self.report(set, &Vec::from_iter(pods.into_values()));
    }

    /// As with the strategy Recreate.
    pub(super) fn sync_deployment(&mut self, object: &Object) {
        let Some(deployment) = Workload::of(object) else { return };
        let is_own = |pod: &&Object| pod.controller().is_some_and(|owner| owner["uid"].text() == object.uid());
        let mut pods: Vec<_> = self.own_in(Kind::Pod, object.namespace()).filter(is_own).cloned().collect();
        let has_outdated = self.replace_outdated(deployment, pods.iter());
        pods.retain(|pod| Pod(pod).is_alive());
        if !has_outdated {
            let replicas = usize::try_from(deployment.replicas()).unwrap_or(0);
            pods.iter().skip(replicas).for_each(|pod| self.delete(pod, false));
            for _ in pods.len()..replicas.min(MOST_PODS) {
                self.make_pod(deployment, &format!("{}-{}", object.name(), self.next_version()), None);
            }
        }
        self.report(deployment, &pods);
    }

    pub(super) fn start(&mut self, pod: &Object) {
        let is_due = pod.at("status.phase") == "Pending" && !pod.is_terminating();
        if is_due && Pod(pod).claims().all(|claim| self.can_mount(pod.namespace(), claim)) {
            let ready = Json::map([("type", "Ready".into()), ("status", "True".into())]);
            let status = Json::map([("phase", "Running".into()), ("conditions", Json::from_iter([ready]))]);
            self.update(pod, pod.json().with("spec.nodeName", "node").with("status", status));
        }
    }

    /// Returns its pods by ordinal.
    fn adopt_pods(&mut self, set: Workload) -> BTreeMap<i64, Object> {
        let object = set.object;
        let ordinal = |pod: &Object| {
            let (stem, ordinal) = series::split(pod.name())?;
            let is_own = match pod.controller() {
                Some(owner) => owner["uid"].text() == object.uid(),
                None => placement::selects(object.at("spec.selector"), pod.at("metadata.labels")),
            };
            (stem == object.name() && is_own).then(|| (ordinal, pod.clone()))
        };
        let mut pods: BTreeMap<_, _> = self.own_in(Kind::Pod, object.namespace()).filter_map(ordinal).collect();
        for pod in pods.values_mut().filter(|pod| pod.controller().is_none()) {
            let adopted = pod.with_json(pod.json().with(OWNERS, owned_by(object)));
            self.update(pod, adopted.json().clone());
            *pod = adopted;
        }
        pods
    }

    /// The retention policy works through owner references, and only on the claims of pods that exist.
    fn hand_claims_to_their_owner(&mut self, set: Workload, ordinal: i64, pod: &Object) {
        let is_condemned = set.object.deletes_claims_when_scaled() && !set.ordinals().contains(&ordinal);
        for series in set.object.series() {
            let Some(claim) = self.find(Kind::Claim, pod.namespace(), &series.name(ordinal)) else { continue };
            let owner = if is_condemned { Some(pod) } else { series.goes_with_owner.then_some(set.object) };
            let is_ours = |owner: &Json| [set.object, pod].iter().any(|it| owner["name"] == it.name());
            let is_settled = claim.controller().and_then(|owner| owner["uid"].text()) == owner.and_then(Object::uid);
            if !is_settled && claim.at(OWNERS).items().iter().all(is_ours) {
                self.update(&claim, claim.json().with(OWNERS, owner.map(owned_by).unwrap_or_default()));
            }
        }
    }

    /// Returns whether a pod may be made, which it may not on a claim that is being deleted.
    fn make_claims(&mut self, set: Workload, ordinal: i64) -> bool {
        let (namespace, mut are_usable) = (set.object.namespace(), true);
        for (template, series) in Claim::templates_in(set.object).zip(set.object.series()) {
            let name = series.name(ordinal);
            if let Some(existing) = self.find(Kind::Claim, namespace, &name) {
                are_usable &= !existing.is_terminating();
                continue;
            }
            let labels = template.json().at("metadata.labels").merged(&series.labels.unwrap_or_default());
            let json = template.json().with("metadata.name", name.as_str()).with("metadata.labels", labels);
            self.create(&Object::of_kind(Kind::Claim, json.with("metadata.namespace", namespace)));
        }
        are_usable
    }

    /// A pod of that name that another set has left is in the way.
    fn make_pod(&mut self, workload: Workload, name: &str, ordinal: Option<i64>) {
        let object = workload.object;
        if self.find(Kind::Pod, object.namespace(), name).is_some() {
            return;
        }
        let volume = |claim: &String| {
            Json::map([("name", claim.as_str().into())]).with("persistentVolumeClaim.claimName", claim.as_str())
        };
        let own_name = ordinal.map(|_| Json::map([("statefulset.kubernetes.io/pod-name", name.into())]));
        let metadata = Json::map([
            ("namespace", object.namespace().into()),
            ("name", name.into()),
            ("labels", workload.pod_labels().merged(&own_name.unwrap_or_default())),
            ("ownerReferences", owned_by(object)),
        ]);
        let spec =
            workload.pod_spec().with("volumes", claims_of(workload, ordinal).iter().map(volume).collect::<Json>());
        self.create(&Object::of_kind(Kind::Pod, Json::map([("metadata", metadata), ("spec", spec)])));
    }

    /// Returns whether there are any.
    fn replace_outdated<'p>(&mut self, workload: Workload, pods: impl Iterator<Item = &'p Object>) -> bool {
        let is_outdated = |pod: &&Object| {
            let ordinal = series::split(pod.name()).map(|(_, ordinal)| ordinal);
            Pod(pod).claims().map(str::to_owned).collect::<BTreeSet<_>>() != claims_of(workload, ordinal)
        };
        pods.filter(is_outdated).map(|pod| self.delete(pod, false)).count() > 0
    }

    fn report(&mut self, workload: Workload, pods: &[Object]) {
        let object = workload.object;
        let counts = [
            ("observedGeneration", object.at("metadata.generation").int().unwrap_or(0)),
            ("replicas", pods.len() as i64),
            ("readyReplicas", pods.iter().filter(|pod| is_ready(pod)).count() as i64),
        ];
        if counts.iter().any(|(key, count)| object.at("status")[key].int() != Some(*count)) {
            let status = object.at("status").merged(&Json::map(counts.map(|(key, count)| (key, count.into()))));
            self.update(object, object.json().with("status", status));
        }
    }
}

fn claims_of(workload: Workload, ordinal: Option<i64>) -> BTreeSet<String> {
    let own = workload.object.series().into_iter().filter_map(|series| Some(series.name(ordinal?)));
    workload.mounts().map(|mount| mount.claim.to_owned()).chain(own).collect()
}

fn is_ready(pod: &Object) -> bool {
    Pod(pod).is_alive() && !Pod(pod).is_unready()
}
