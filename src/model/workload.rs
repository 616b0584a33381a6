use std::collections::BTreeSet;

use super::{Field, Json, Life, Object, Placement, kind::Pods, normal};

/// An object that runs pods.
#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    pub object: &'a Object,
    pods: Pods,
}

/// A pod's volume that names a claim.
#[derive(Clone, Copy)]
pub(crate) struct Mount<'a> {
    pub claim: &'a str,
    pub read_only: bool,
    position: usize,
}

impl<'a> Workload<'a> {
    pub fn of(object: &'a Object) -> Option<Self> {
        Some(Self { object, pods: object.kind()?.traits().pods? })
    }

    pub fn life(self) -> Life {
        self.pods.life
    }

    pub fn pod_spec(self) -> &'a Json {
        self.object.at(self.pods.spec)
    }

    pub fn pod_spec_field(self) -> Field {
        Field::at(self.pods.spec)
    }

    fn template(self) -> &'a Json {
        self.pods.spec.strip_suffix(".spec").map_or(self.object.json(), |path| self.object.at(path))
    }

    pub fn pod_labels(self) -> &'a Json {
        self.template().at("metadata.labels")
    }

    pub fn placement(self) -> Placement<'a> {
        Placement { pod_spec: self.pod_spec(), labels: self.pod_labels() }
    }

    pub fn replicas(self) -> i64 {
        self.object.at("spec.replicas").int().unwrap_or(1)
    }

    /// Whether going from `old` to this replaces the pods.
    pub fn rolls_from(self, old: Self) -> bool {
        let (old, new) = (old.template(), self.template());
        old != new && normal::pod_template(old) != normal::pod_template(new)
    }

    /// The claims that all its pods share, each once.
    pub fn mounts(self) -> impl Iterator<Item = Mount<'a>> {
        // A StatefulSet's claim template replaces the volume of the same name.
        let templates = self.object.at("spec.volumeClaimTemplates").items();
        let replaced: BTreeSet<_> = templates.iter().filter_map(|claim| claim.at("metadata.name").text()).collect();
        let mut seen = BTreeSet::new();
        self.pod_spec()["volumes"].items().iter().enumerate().filter_map(move |(position, volume)| {
            let source = &volume["persistentVolumeClaim"];
            let claim = source["claimName"].text()?;
            let is_replaced = volume["name"].text().is_some_and(|name| replaced.contains(name));
            (!is_replaced && seen.insert(claim)).then(|| Mount {
                claim,
                read_only: source["readOnly"].is_true(),
                position,
            })
        })
    }

    /// Whether any container mounts a volume.
    pub fn uses_volume(self, name: &str) -> bool {
        let containers = ["initContainers", "containers"].into_iter().flat_map(|key| self.pod_spec()[key].items());
        containers.flat_map(|container| container["volumeMounts"].items()).any(|mount| mount["name"] == name)
    }

    pub fn mount_field(self, mount: Mount) -> Field {
        self.pod_spec_field().key("volumes").index(mount.position).then("persistentVolumeClaim.claimName")
    }

    /// The names of a StatefulSet's pods. One that is scaled to 0 may still have the first pod's claims.
    pub fn pod_names(self) -> impl Iterator<Item = String> + use<'a> {
        let first = self.object.at("spec.ordinals.start").int().unwrap_or(0);
        let ordinals = first..first.saturating_add(self.replicas().max(1));
        ordinals.map(move |ordinal| format!("{}-{ordinal}", self.object.name()))
    }
}
