//! The workloads of a story, before its change and after.

use fastrand::Rng;
use serde_json::{Value, json};

/// Those that a story's workloads are in.
pub const NAMESPACES: [&str; 2] = ["shop", "blog"];
/// Only the first can expand.
pub const CLASSES: [&str; 2] = ["growable", "fixed"];
/// The pod label that says which program a pod runs, whatever its workload is called.
pub const ID: &str = "example.com/id";

#[derive(Clone, Debug, PartialEq)]
pub struct App {
    pub id: usize,
    pub namespace: &'static str,
    pub name: String,
    pub is_set: bool,
    pub replicas: i64,
    pub omits_replicas: bool,
    pub deletes_when_scaled: bool,
    /// The name of its claim template, or the end of its claim's.
    pub volume: &'static str,
    program: usize,
    gibibytes: u32,
    deletes_when_deleted: bool,
    is_ordered: bool,
    tier: &'static str,
    first_ordinal: i64,
    is_restored: bool,
    pub class: &'static str,
    pub mode: &'static str,
    /// Its major version, if the program is PostgreSQL.
    pub postgres: Option<u32>,
    pub has_logs: bool,
}

#[derive(Debug)]
pub struct Scenario {
    pub old: Vec<App>,
    pub new: Vec<App>,
    pub is_under_flux: bool,
    /// Claims that were there before: a backup that is named like a set's, and one that an earlier try has left.
    pub backup: Option<(&'static str, String)>,
    pub leftover: Option<(&'static str, String)>,
    /// The set that has been scaled down by one, and has kept that claim.
    pub scaled_down: Option<usize>,
    /// Whether a migration has a reason to refuse it.
    pub may_be_refused: bool,
}

impl Scenario {
    pub fn random(random: &mut Rng) -> Self {
        let count = [1, 1, 1, 2, 2, 3][random.usize(..6)];
        let mut old: Vec<_> = (0..count).map(|id| App::random(id, random)).collect();
        let mut may_be_refused = false;
        let mut new: Vec<_> = old.iter().filter_map(|app| app.changed(random, &mut may_be_refused)).collect();
        if random.u8(..12) == 0 {
            // The same program twice, under names whose shared letters mislead.
            let first = App { is_set: true, postgres: None, ..App::random(0, random) };
            let named = |names: [&str; 2]| {
                Vec::from_iter((0..2).map(|id| App { id, name: format!("db-{}", names[id]), ..first.clone() }))
            };
            (old, new, may_be_refused) = (named(["master", "slave"]), named(["source", "replica"]), false);
        } else if random.u8(..8) == 0 {
            new.push(App::random(9, random));
        }

        let (was, now) = (&old[0], new.iter().find(|app| app.id == 0));
        let keeps_claims = !was.deletes_when_scaled && now.is_none_or(|now| !now.deletes_when_scaled);
        let scaled_down = (was.is_set && keeps_claims && random.u8(..4) == 0).then_some(was.id);
        let backup = (was.is_set && random.u8(..6) == 0)
            .then(|| (was.namespace, format!("{}-{}-{}", was.volume, was.name, ["01", "20241201"][random.usize(..2)])));
        let renamed = now.filter(|now| now.claim(0) != was.claim(0) && random.u8(..15) == 0);
        let leftover = renamed.map(|now| (now.namespace, now.claim(0)));
        may_be_refused |= leftover.is_some();
        Self { is_under_flux: random.u8(..4) == 0, backup, leftover, scaled_down, may_be_refused, old, new }
    }

    /// What a user who knows the truth would pass to `--map`.
    pub fn mappings(&self) -> Vec<String> {
        let mapping = |old: &App| match self.successor(old) {
            Some(new) if new.reference() == old.reference() => None,
            new => Some(format!("{}={}", old.reference(), new.map(App::reference).unwrap_or_default())),
        };
        self.old.iter().filter_map(mapping).collect()
    }

    pub fn successor(&self, old: &App) -> Option<&App> {
        self.new.iter().find(|new| new.id == old.id)
    }

    /// Whether a program's data has to go to claims with other names.
    pub fn moves(&self, old: &App) -> bool {
        self.successor(old).is_some_and(|new| new.claim(0) != old.claim(0) || new.namespace != old.namespace)
    }

    /// Whether a new workload is the old one, or one of its kind that takes its volumes.
    pub fn is_migrated_alike(&self, new: &App) -> bool {
        self.old.iter().any(|old| (old.id, old.is_set, old.namespace) == (new.id, new.is_set, new.namespace))
    }

    pub fn render(&self, apps: &[App]) -> Vec<Value> {
        let mut manifests: Vec<_> = apps.iter().flat_map(App::manifests).collect();
        if self.is_under_flux {
            let labels = json!({"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"});
            manifests.iter_mut().for_each(|manifest| manifest["metadata"]["labels"] = labels.clone());
        }
        manifests
    }
}

impl App {
    fn random(id: usize, random: &mut Rng) -> Self {
        let (is_set, postgres) = (random.u8(..3) > 0, (id == 0 && random.u8(..6) == 0).then_some(16));
        Self {
            id,
            namespace: NAMESPACES[usize::from(random.u8(..4) == 0)],
            name: format!("app{id}"),
            is_set,
            replicas: if is_set && postgres.is_none() { random.i64(1..=3) } else { 1 },
            omits_replicas: random.u8(..5) == 0,
            deletes_when_scaled: is_set && random.u8(..3) == 0,
            volume: "data",
            program: id,
            gibibytes: 2,
            deletes_when_deleted: is_set && random.u8(..3) == 0,
            is_ordered: random.bool(),
            tier: "gold",
            first_ordinal: 0,
            is_restored: random.u8(..15) == 0,
            class: CLASSES[usize::from(random.u8(..6) == 0)],
            mode: "ReadWriteOnce",
            postgres,
            has_logs: false,
        }
    }

    /// None if it is removed.
    fn changed(&self, random: &mut Rng, may_be_refused: &mut bool) -> Option<Self> {
        let mut new = self.clone();
        for _ in 0..random.u8(1..=2) {
            let edit = random.u8(..46);
            *may_be_refused |= [27, 28, 29, 31].contains(&edit);
            match edit {
                0..6 => new.gibibytes = 3,
                6..14 => new.name = format!("store{}", self.id),
                14..19 => new.volume = "disk",
                19..21 if self.is_set => new.tier = "silver",
                21..23 if new.is_set => new.replicas = random.i64(1..=3),
                23..25 if new.is_set => {
                    (new.deletes_when_scaled, new.deletes_when_deleted) = (random.bool(), random.bool())
                }
                25..27 if self.replicas == 1 => (new.is_set, new.replicas) = (!self.is_set, 1),
                27 => new.tier = "silver",
                28 => (new.replicas, new.omits_replicas) = (0, false),
                29 if self.is_set => new.first_ordinal = 1,
                30 | 32 | 33 => new.namespace = NAMESPACES[usize::from(self.namespace == NAMESPACES[0])],
                31 => return None,
                34..38 => new.class = CLASSES[usize::from(self.class == CLASSES[0])],
                38..40 => new.gibibytes = 1,
                40..42 => new.mode = "ReadWriteOncePod",
                42 => new.mode = "ReadWriteMany",
                43..45 if new.is_set => new.has_logs = true,
                _ => {}
            }
        }
        new.postgres = self.postgres.map(|old| old + u32::from(random.u8(..4) > 0));
        let is_upgrade = new.postgres != self.postgres;
        *may_be_refused |=
            (is_upgrade && new.replicas > 1) || (new.namespace != self.namespace && new.needs_copy_of(self));
        Some(new)
    }

    pub fn needs_copy_of(&self, old: &Self) -> bool {
        let is_resized = self.gibibytes < old.gibibytes || (self.gibibytes > old.gibibytes && old.class == CLASSES[1]);
        is_resized || self.class != old.class || self.mode == "ReadWriteMany" || self.postgres != old.postgres
    }

    /// That of each of its claims.
    pub fn claim_spec(&self) -> Value {
        let size = format!("{}Gi", self.gibibytes);
        json!({"accessModes": [self.mode], "storageClassName": self.class, "resources": {"requests": {"storage": size}}})
    }

    pub fn kind(&self) -> &'static str {
        if self.is_set { "StatefulSet" } else { "Deployment" }
    }

    pub fn claim(&self, ordinal: i64) -> String {
        let Self { name, volume, .. } = self;
        if self.is_set { format!("{volume}-{name}-{ordinal}") } else { format!("{name}-{volume}") }
    }

    fn reference(&self) -> String {
        format!("{}/{}/{}", self.kind(), self.namespace, self.name)
    }

    fn manifests(&self) -> Vec<Value> {
        let mut claim = claim(self.namespace, &self.claim(0));
        claim["spec"] = self.claim_spec();
        if self.is_restored {
            claim["spec"]["dataSource"] =
                json!({"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "seed"});
        }
        let labels = json!({"app": self.name, "tier": self.tier, ID: self.id.to_string()});
        let (image, path) = match self.postgres {
            Some(version) => (format!("postgres:{version}"), "/var/lib/postgresql/data"),
            None => (format!("example.com/program{}:1", self.program), "/data"),
        };
        let container =
            json!({"name": "main", "image": image, "volumeMounts": [{"name": self.volume, "mountPath": path}]});
        let mut spec = json!({
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        });
        if !self.omits_replicas {
            spec["replicas"] = self.replicas.into();
        }
        if self.is_set {
            let policy = |deletes| if deletes { "Delete" } else { "Retain" };
            spec["serviceName"] = "peers".into();
            spec["ordinals"] = json!({"start": self.first_ordinal});
            spec["podManagementPolicy"] = if self.is_ordered { "OrderedReady" } else { "Parallel" }.into();
            let templates = [self.volume].into_iter().chain(self.has_logs.then_some("logs"));
            spec["volumeClaimTemplates"] =
                templates.map(|name| json!({"metadata": {"name": name}, "spec": claim["spec"]})).collect();
            spec["persistentVolumeClaimRetentionPolicy"] = json!({"whenDeleted": policy(self.deletes_when_deleted), "whenScaled": policy(self.deletes_when_scaled)});
        } else {
            spec["strategy"] = json!({"type": "Recreate"});
            spec["template"]["spec"]["volumes"] =
                json!([{"name": self.volume, "persistentVolumeClaim": {"claimName": self.claim(0)}}]);
        }
        let metadata = json!({"namespace": self.namespace, "name": self.name});
        let workload = json!({"apiVersion": "apps/v1", "kind": self.kind(), "metadata": metadata, "spec": spec});
        if self.is_set { vec![workload] } else { vec![claim, workload] }
    }
}

pub fn claim(namespace: &str, name: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"namespace": namespace, "name": name},
        "spec": {
            "accessModes": ["ReadWriteOnce"], "storageClassName": CLASSES[0],
            "resources": {"requests": {"storage": "1Gi"}},
        },
    })
}
