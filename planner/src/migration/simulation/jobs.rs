//! A migration's Jobs. They have no pods here: each ends well as soon as it could mount its claims.

use statewarden::{
    Kind, Object,
    internals::{Json, Workload},
};

use super::Simulation;

impl Simulation<'_> {
    /// As with a class that waits for a pod, it is the Job that gets a new claim its volume.
    pub(super) fn sync_job(&mut self, job: &Object) {
        let Some(pod) = Workload::of(job).filter(|_| job.condition("Complete").is_null()) else { return };
        let claims: Vec<_> =
            pod.mounts().filter_map(|mount| self.find(Kind::Claim, job.namespace(), mount.claim)).collect();
        claims.iter().for_each(|claim| self.provision(claim));
        if pod.mounts().all(|mount| self.can_mount(job.namespace(), mount.claim)) {
            let complete = Json::map([("type", "Complete".into()), ("status", "True".into())]);
            self.update(job, job.json().with("status.conditions", Json::from_iter([complete])));
        }
    }
}
