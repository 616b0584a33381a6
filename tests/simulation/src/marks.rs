//! Whose data each volume holds. A replica marks the first volume that it runs on, and a Job copies that mark.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use statewarden::{Cluster, Kind};

use crate::scenario::{App, ID};
use crate::world::World;

/// A program's id, and an ordinal.
type Replica = (usize, i64);

#[derive(Default)]
pub struct Marks {
    volumes: BTreeMap<Replica, String>,
    /// Those of replicas that were added on the way, which a deploy that nobody asked for is free to delete.
    late: Vec<Replica>,
    /// Volumes that no replica is to have any more, and that must stay all the same.
    released: Vec<String>,
    /// By their volumes.
    copies: BTreeMap<String, Duplicate>,
    /// Whether the user has agreed to lose what was written to the copies.
    pub may_go_back: bool,
}

struct Duplicate {
    original: String,
    is_whole: bool,
    /// Whether a pod has run on the original since the copy began.
    is_outdated: bool,
}

impl Marks {
    /// Fails if a marked volume has gone, or a replica runs on another's.
    pub fn observe(&mut self, world: &World) -> Result<()> {
        for (replica, volume, is_wanted) in running(world) {
            self.follow_copy(replica, &volume)?;
            let owner = self.volumes.iter().find(|(_, marked)| **marked == volume).map(|(owner, _)| *owner);
            ensure!(
                owner.is_none_or(|owner| owner == replica),
                "a replica runs on another's data: {replica:?} on {owner:?}"
            );
            if is_wanted && owner.is_none() && !self.volumes.contains_key(&replica) {
                self.volumes.insert(replica, volume);
                self.late.push(replica);
            }
        }
        for volume in self.volumes.values().chain(&self.released) {
            let exists = world.cluster.get(Kind::Volume, "", volume).found().is_some();
            ensure!(exists, "a volume with data was deleted: {volume}");
        }
        Ok(())
    }

    /// A Job begins to copy, or has done so.
    pub fn note_copy(&mut self, original: String, copy: String, is_whole: bool) -> Result<()> {
        ensure!(self.volumes.values().all(|marked| *marked != copy), "a Job writes to a replica's data: {copy}");
        self.copies.entry(copy).or_insert(Duplicate { original, is_whole, is_outdated: false }).is_whole = is_whole;
        Ok(())
    }

    /// A replica's data is wherever it has last run: on a whole copy, or back on the original.
    fn follow_copy(&mut self, replica: Replica, volume: &str) -> Result<()> {
        self.copies.values_mut().filter(|copy| copy.original == volume).for_each(|copy| copy.is_outdated = true);
        let Some(home) = self.volumes.get_mut(&replica).filter(|home| *home != volume) else { return Ok(()) };
        if let Some(copy) = self.copies.get(volume) {
            ensure!(copy.original == *home, "a replica runs on another's copy: {replica:?}");
            ensure!(copy.is_whole && !copy.is_outdated, "a replica runs on a copy that lacks data: {replica:?}");
        } else if self.copies.get(home).is_some_and(|copy| copy.original == volume) {
            ensure!(self.may_go_back, "a replica has lost its last writes unasked: {replica:?}");
        } else {
            return Ok(());
        }
        self.released.push(std::mem::replace(home, volume.to_owned()));
        Ok(())
    }

    /// From now on the migration answers for the added replicas of these programs too.
    pub fn confirm(&mut self, is_covered: impl Fn(usize) -> bool) {
        self.late.retain(|(id, _)| !is_covered(*id));
    }

    pub fn forget_late(&mut self) {
        self.volumes.retain(|replica, _| !self.late.contains(replica));
        self.late.clear();
    }

    pub fn release(&mut self, is_released: impl Fn(Replica, &str) -> bool) {
        let released = self.volumes.extract_if(.., |replica, volume| is_released(*replica, volume));
        self.released.extend(released.filter(|(replica, _)| !self.late.contains(replica)).map(|(_, volume)| volume));
    }

    pub fn forget(&mut self, is_given_up: impl Fn(Replica) -> bool) {
        self.volumes.retain(|replica, _| !is_given_up(*replica));
    }

    /// Fails unless each replica of these workloads runs, and on its own data.
    pub fn ensure_at_home(&mut self, apps: &[App], world: &World) -> Result<()> {
        self.observe(world)?;
        let running = running(world);
        for app in apps {
            let own: Vec<_> = running.iter().filter(|((id, _), ..)| *id == app.id).collect();
            ensure!(world.replicas(app) == Some(own.len() as i64), "a replica does not run: {own:?} of {}", app.name);
            for (replica, volume, _) in own {
                ensure!(self.volumes.get(replica) == Some(volume), "a replica runs without its data: {replica:?}");
            }
        }
        Ok(())
    }
}

/// Each with its volume, and whether its workload still wants it.
fn running(world: &World) -> Vec<(Replica, String, bool)> {
    let pods = world.cluster.list(Kind::Pod, None).found().unwrap_or_default();
    let entry = |pod: &statewarden::Object| {
        let value = pod.to_value();
        let labels = &value["metadata"]["labels"];
        if value["status"]["phase"] != "Running" || !value["metadata"]["deletionTimestamp"].is_null() {
            return None;
        }
        let own_name = labels["statefulset.kubernetes.io/pod-name"].as_str();
        let ordinal = own_name.and_then(|name| name.rsplit('-').next()?.parse().ok()).unwrap_or(0);
        let claim = value["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"].as_str()?;
        let volume = world.find(Kind::Claim, pod.namespace(), claim)?["spec"]["volumeName"].as_str()?.to_owned();
        let owner = &value["metadata"]["ownerReferences"][0];
        let kind = if own_name.is_some() { Kind::StatefulSet } else { Kind::Deployment };
        let workload = owner["name"].as_str().and_then(|name| world.find(kind, pod.namespace(), name));
        let is_wanted = workload.is_some_and(|workload| {
            let first = workload["spec"]["ordinals"]["start"].as_i64().unwrap_or(0);
            workload["metadata"]["uid"] == owner["uid"] && workload["spec"]["replicas"].as_i64() > Some(ordinal - first)
        });
        Some(((labels[ID].as_str()?.parse().ok()?, ordinal), volume, is_wanted))
    };
    pods.iter().filter_map(entry).collect()
}
