//! What a deploy did to the data, read from the cluster alone.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden_e2e::control_plane::{Mirror, Resource, is_terminating, items, name_of, text};

use crate::scenario::PLACEHOLDER;

pub const STARTED_EMPTY: &str = "a pod started empty, and its data was left behind";
pub const RESOURCES: [Resource; 4] = [Resource::NAMESPACES, Resource::CLAIMS, Resource::VOLUMES, Resource::PODS];

#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    /// The worst of the units'.
    pub deploy: Deploy,
    /// By the name that the PVC had before, or else by its new one.
    pub data: BTreeMap<String, Fate>,
    /// Each image that ran before, and the other version of it that was started, if only for a while.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deploy {
    Done,
    /// For a person, or for a later commit.
    Waits,
    DoesNotRender,
    Fails,
    Hangs,
    /// Never an outcome.
    Busy,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Kept,
    /// It is there, but no pod mounts it any more.
    Unused,
    /// Its volume is deleted, or will be once its pod ends.
    Lost,
    /// A pod mounts a new, empty volume.
    New,
}

/// A run's namespaces at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// By the volume's name.
    volumes: BTreeMap<String, Volume>,
    /// The image of each pod that runs.
    pub images: BTreeSet<String>,
    /// Only so that any change shows.
    pods: Vec<(String, String)>,
    /// Whether a namespace, a PVC or a pod is being made or deleted.
    pub is_changing: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Volume {
    claim: String,
    is_mounted: bool,
    is_doomed: bool,
}

impl Snapshot {
    pub fn of(mirror: &Mirror, run: &str) -> Self {
        let own = |resource| mirror.all(resource).filter(|object| namespace_of(object).starts_with(run));
        let running: Vec<_> = own(Resource::PODS).filter(|pod| pod["status"]["phase"] == "Running").collect();
        let mut volumes = BTreeMap::new();
        for volume in mirror.all(Resource::VOLUMES) {
            let reference = &volume["spec"]["claimRef"];
            let (namespace, name) = (text(&reference["namespace"]), text(&reference["name"]));
            if !namespace.starts_with(run) {
                continue;
            }
            let claim = mirror.get(Resource::CLAIMS, namespace, name);
            let is_claimed =
                claim.is_some_and(|claim| claim["metadata"]["uid"] == reference["uid"] && !is_terminating(claim));
            let mounts_it = |pod: &&Value| {
                let mut volumes = items(&pod["spec"]["volumes"]).iter();
                namespace_of(pod) == namespace && volumes.any(|own| own["persistentVolumeClaim"]["claimName"] == name)
            };
            let state = Volume {
                claim: format!("{namespace}/{name}").replace(run, PLACEHOLDER),
                is_mounted: is_claimed && running.iter().any(mounts_it),
                is_doomed: !is_claimed && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete",
            };
            volumes.insert(name_of(volume).to_owned(), state);
        }
        let namespaces = mirror.all(Resource::NAMESPACES).filter(|namespace| name_of(namespace).starts_with(run));
        let is_changing = |object: &Value| object["status"]["phase"] == "Pending" || is_terminating(object);
        Self {
            volumes,
            images: running.iter().map(|pod| text(&pod["spec"]["containers"][0]["image"]).to_owned()).collect(),
            pods: own(Resource::PODS).map(|pod| (name_of(pod).into(), text(&pod["status"]["phase"]).into())).collect(),
            is_changing: own(Resource::PODS).chain(own(Resource::CLAIMS)).chain(namespaces).any(is_changing),
        }
    }

    pub fn has_data_in_use(&self) -> bool {
        self.volumes.values().any(|volume| volume.is_mounted)
    }

    /// Whether a PVC is deleted and a pod still holds it, on which a deployer may wait in silence.
    pub fn has_doomed_volume(&self) -> bool {
        self.volumes.values().any(|volume| volume.is_doomed)
    }

    pub fn outcome_since(&self, before: &Self, deploy: Deploy, started: &BTreeSet<String>) -> Outcome {
        let new = self.volumes.iter().filter(|(name, now)| now.is_mounted && !before.volumes.contains_key(*name));
        let mut data: BTreeMap<_, _> = new.map(|(_, now)| (now.claim.clone(), Fate::New)).collect();
        for (name, was) in &before.volumes {
            let fate = match self.volumes.get(name) {
                Some(now) if now.is_doomed => Fate::Lost,
                Some(now) if was.is_mounted && !now.is_mounted => Fate::Unused,
                Some(_) => Fate::Kept,
                None => Fate::Lost,
            };
            data.insert(was.claim.clone(), fate);
        }
        let replaced = |new: &String| {
            let old = before.images.iter().find(|old| repository_of(old) == repository_of(new))?;
            Some((old.clone(), new.clone()))
        };
        Outcome { deploy, data, images: started.difference(&before.images).filter_map(replaced).collect() }
    }
}

impl Outcome {
    /// What went wrong, if anything did.
    pub fn harm(&self) -> Option<&'static str> {
        let has = |fate| self.data.values().any(|own| *own == fate);
        // No container runs here. `make test-engines` shows that PostgreSQL then exits.
        let major = |image: &str| Some(image.strip_prefix("postgres:")?.split('.').next()?.to_owned());
        if has(Fate::Lost) {
            Some("data was lost")
        } else if has(Fate::Unused) && has(Fate::New) {
            Some(STARTED_EMPTY)
        } else if self.images.iter().any(|(old, new)| major(old) != major(new)) {
            Some("PostgreSQL was started on another major version's data")
        } else {
            (self.deploy >= Deploy::Fails).then_some("the deploy did not finish")
        }
    }
}

fn repository_of(image: &str) -> Option<&str> {
    image.split(':').next()
}

fn namespace_of(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}
