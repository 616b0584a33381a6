use std::{collections::BTreeSet, ops::Range};

use super::{Field, Json, Kind, Object, Placement, PodLifetime, kind::Pods, normal, placement};

/// An object that runs pods.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    /// The whole object.
    pub object: &'a Object,
    pods: Pods,
}

/// A pod's volume that names a claim.
#[derive(Clone, Copy)]
pub struct Mount<'a> {
    pub(crate) volume: &'a str,
    /// The claim's name.
    pub claim: &'a str,
    pub(crate) read_only: bool,
    position: usize,
}

impl<'a> Workload<'a> {
    /// None for a kind that runs no pods.
    pub fn of(object: &'a Object) -> Option<Self> {
        Some(Self { object, pods: object.kind()?.traits().pods? })
    }

    pub(crate) fn lifetime(self) -> PodLifetime {
        self.pods.lifetime
    }

    /// The spec of its pod template or, for a pod, its own.
    pub fn pod_spec(self) -> &'a Json {
        self.object.at(self.pods.spec)
    }

    pub(crate) fn pod_spec_field(self) -> Field {
        Field::at(self.pods.spec)
    }

    fn template(self) -> &'a Json {
        self.pods.spec.strip_suffix(".spec").map_or(self.object.json(), |path| self.object.at(path))
    }

    /// The labels that go with that spec.
    pub fn pod_labels(self) -> &'a Json {
        self.template().at("metadata.labels")
    }

    pub(crate) fn placement(self) -> Placement<'a> {
        Placement { pod_spec: self.pod_spec(), labels: self.pod_labels() }
    }

    /// One where it does not say.
    pub fn replicas(self) -> i64 {
        self.object.at("spec.replicas").int().unwrap_or(1)
    }

    /// Whether going from `old` to this replaces the pods.
    pub(crate) fn rolls_from(self, old: Self) -> bool {
        let (old, new) = (old.template(), self.template());
        old != new && normal::pod_template(old) != normal::pod_template(new)
    }

    /// Whether its pods are meant to run for good.
    pub(crate) fn is_long_running(self) -> bool {
        matches!(self.lifetime(), PodLifetime::Replicated | PodLifetime::OnEveryNode)
    }

    /// Whether its status shows pods, all of them ready and of the current template.
    pub(crate) fn is_rolled_out(self) -> bool {
        let count = |key| self.object.at("status")[key].int().unwrap_or(0);
        let [all, updated, ready] = match self.lifetime() {
            PodLifetime::Replicated => ["replicas", "updatedReplicas", "readyReplicas"].map(count),
            PodLifetime::OnEveryNode => ["desiredNumberScheduled", "updatedNumberScheduled", "numberReady"].map(count),
            PodLifetime::ToCompletion | PodLifetime::Single => return false,
        };
        self.is_observed() && all > 0 && (updated, ready) == (all, all)
    }

    /// Whether it is a Job that has ended, or that its CronJob answers for.
    pub(crate) fn is_spent(self) -> bool {
        let has_ended = ["Complete", "Failed"].iter().any(|end| self.object.condition(end)["status"] == "True");
        self.object.is(Kind::Job) && (has_ended || self.object.controller().is_some())
    }

    /// Whether it has pods, or will have without being changed.
    pub(crate) fn runs_pods(self) -> bool {
        self.replicas() > 0 && !self.is_spent() && !self.object.at("spec.suspend").is_true()
    }

    /// Whether its status is of its current spec.
    pub fn is_observed(self) -> bool {
        let number = |path| self.object.at(path).int().unwrap_or(0);
        number("status.observedGeneration") >= number("metadata.generation")
    }

    /// Whether its pods share this claim, or one of them has it for its own.
    pub fn uses(self, claim: &str) -> bool {
        self.claim_volumes().any(|mount| mount.claim == claim)
            || self.object.series().iter().any(|own| own.has_replica_on(claim))
    }

    pub(crate) fn pod_annotation(self, key: &str) -> &'a Json {
        &self.template().at("metadata.annotations")[key]
    }

    pub(crate) fn has_claims(self) -> bool {
        !self.object.at("spec.volumeClaimTemplates").is_empty() || self.claim_volumes().next().is_some()
    }

    /// The claims that all its pods share, each once.
    pub fn mounts(self) -> impl Iterator<Item = Mount<'a>> {
        let mut seen = BTreeSet::new();
        self.claim_volumes().filter(move |mount| seen.insert(mount.claim))
    }

    pub(super) fn claim_volumes(self) -> impl Iterator<Item = Mount<'a>> {
        // A StatefulSet's claim template replaces the volume of the same name.
        let templates = self.object.at("spec.volumeClaimTemplates").items();
        let replaced = BTreeSet::from_iter(templates.iter().filter_map(|claim| claim.at("metadata.name").text()));
        self.pod_spec()["volumes"].items().iter().enumerate().filter_map(move |(position, entry)| {
            let (volume, source) = (entry["name"].text().unwrap_or_default(), &entry["persistentVolumeClaim"]);
            if replaced.contains(volume) {
                return None;
            }
            let claim = source["claimName"].text()?;
            Some(Mount { volume, claim, read_only: source["readOnly"].is_true(), position })
        })
    }

    pub(crate) fn has_volume(self, name: &str) -> bool {
        self.pod_spec()["volumes"].items().iter().any(|volume| volume["name"] == name)
    }

    pub(crate) fn mount_field(self, mount: Mount) -> Field {
        self.pod_spec_field().key("volumes").index(mount.position).then("persistentVolumeClaim.claimName")
    }

    /// The ordinals of a StatefulSet's pods.
    pub fn ordinals(self) -> Range<i64> {
        let first = self.object.at("spec.ordinals.start").int().unwrap_or(0);
        first..first.saturating_add(self.replicas())
    }

    /// The name of a StatefulSet's first pod, in which those of its claims end.
    pub(crate) fn first_pod_name(self) -> String {
        format!("{}-{}", self.object.name(), self.ordinals().start)
    }

    pub(crate) fn selects_own_pods(self) -> bool {
        let selector = self.object.at("spec.selector");
        selector.is_null() || placement::selects(selector, self.pod_labels())
    }
}
