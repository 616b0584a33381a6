//! What a step sees of the cluster.

use std::{sync::Arc, time::Duration};

use statewarden::{
    Answer, Cluster, Kind, Object, Unknown,
    internals::{Json, Pod, Workload},
};

use super::{Halt, Next, Wait, scalable::Scalable};

pub(super) const PLAN_AGAIN: &str = "Take the migration back with --abort, and migrate again.";

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// A kubelet takes this long to report a pod that it has killed.
const LAST_MOMENTS: Duration = Duration::from_secs(5);

/// One namespace of a cluster. What cannot be read halts the migration, as no step may guess.
#[derive(Clone, Copy)]
pub(super) struct NamespaceView<'a> {
    pub cluster: &'a dyn Cluster,
    pub namespace: &'a str,
}

impl NamespaceView<'_> {
    pub fn find(self, kind: Kind, name: &str) -> Result<Option<Object>, Halt> {
        let namespace = if kind.is_namespaced() { self.namespace } else { "" };
        known(self.cluster.get(kind, namespace, name), "get", kind)
    }

    pub fn workload(self, workload: &Scalable) -> Result<Option<Object>, Halt> {
        self.find(workload.kind(), workload.name())
    }

    pub fn list(self, kind: Kind) -> Result<Arc<[Object]>, Halt> {
        let namespace = kind.is_namespaced().then_some(self.namespace);
        Ok(known(self.cluster.list(kind, namespace), "list", kind)?.unwrap_or_default())
    }

    /// The object that was planned for, unless it has gone.
    pub fn same(self, kind: Kind, name: &str, uid: &str) -> Result<Option<Object>, Halt> {
        match self.find(kind, name)? {
            Some(found) if found.uid() != Some(uid) => Err(replaced(&found)),
            found => Ok(found),
        }
    }

    /// The pods that run on a claim, or are about to.
    pub fn pods_on(self, claim: &str) -> Result<Vec<Object>, Halt> {
        let mounts = |pod: &&Object| !pod.has_finished() && Workload::of(pod).is_some_and(|pod| pod.uses(claim));
        Ok(self.list(Kind::Pod)?.iter().filter(mounts).cloned().collect())
    }

    /// The pods of a Deployment or StatefulSet that have not run to their end.
    pub fn pods_of(self, workload: &Object) -> Result<Vec<Object>, Halt> {
        Ok(self.list(Kind::Pod)?.iter().filter(|pod| !pod.has_finished() && runs(workload, pod)).cloned().collect())
    }

    /// Waits for some pods to go, and names those that are overdue.
    pub fn awaiting_stop(self, pods: &[Object], what: String) -> Next {
        // A pod's deletionTimestamp is the end of its grace period.
        let is_overdue = |pod: &&Object| {
            let deadline = pod.at("metadata.deletionTimestamp").time();
            deadline.zip(self.cluster.now()).is_some_and(|(deadline, now)| now > deadline + LAST_MOMENTS)
        };
        let trouble = |pod: &Object| {
            let cause = match pod.at("metadata.finalizers").items().first().and_then(Json::text) {
                Some(finalizer) => format!("it has the finalizer {finalizer}"),
                None => format!("see whether its node, {}, is up", Pod(pod).node().unwrap_or("if it has one")),
            };
            format!("Pod {} has not stopped within its grace period: {cause}.", pod.name())
        };
        Next::Wait(Wait { what, troubles: pods.iter().filter(is_overdue).map(trouble).collect(), logs: Vec::new() })
    }

    /// What runs pods on a claim or may start some, apart from these workloads and their pods.
    pub fn users_of(self, claim: &str, apart_from: &[&Scalable]) -> Result<Vec<Object>, Halt> {
        let (mut users, mut known) = (Vec::new(), Vec::new());
        for kind in [Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet, Kind::CronJob] {
            for object in self.list(kind)?.iter() {
                let Some(workload) = Workload::of(object) else { continue };
                let is_excused = Scalable::of(object).is_some_and(|own| apart_from.contains(&&own));
                let is_active = workload.replicas() > 0 && !object.at("spec.suspend").is_true();
                if is_excused || (is_active && workload.uses(claim)) {
                    known.push(object.clone());
                    users.extend((!is_excused).then(|| object.clone()));
                }
            }
        }
        let is_known = |pod: &Object| is_own(pod) || known.iter().any(|workload| runs(workload, pod));
        users.extend(self.pods_on(claim)?.into_iter().filter(|pod| !is_known(pod) && !pod.is_terminating()));
        Ok(users)
    }
}

/// A Job's pod may well have the labels of the workload that it backs up, so those tell nothing.
pub(super) fn runs(workload: &Object, pod: &Object) -> bool {
    let Some(owner) = pod.controller() else { return false };
    let deployment = || owner["name"].text()?.strip_suffix(pod.label("pod-template-hash").text()?)?.strip_suffix('-');
    owner["uid"].text() == workload.uid() || (workload.is(Kind::Deployment) && deployment() == Some(workload.name()))
}

/// Those of the Jobs, pods and claims that a migration makes for itself.
pub(super) fn own_labels() -> Json {
    Json::map([(MANAGED_BY, "statewarden".into())])
}

pub(super) fn is_own(object: &Object) -> bool {
    *object.label(MANAGED_BY) == own_labels()[MANAGED_BY]
}

/// The namespace and the name of a claim that the journal in `own` names. It has `NAMESPACE/NAME` for one elsewhere.
pub(super) fn located<'a>(claim: &'a str, own: &'a str) -> (&'a str, &'a str) {
    claim.split_once('/').unwrap_or((own, claim))
}

fn known<T>(answer: Answer<T>, verb: &str, kind: Kind) -> Result<Option<T>, Halt> {
    match answer {
        Answer::Unknown(Unknown::Forbidden) => Err(Halt(format!("You may not {verb} {}.", kind.plural()))),
        Answer::Unknown(_) => Err(Halt(format!("Could not {verb} {}.", kind.plural()))),
        answer => Ok(answer.found()),
    }
}

pub(super) fn restarted(workload: &Object) -> Halt {
    Halt(format!("Something has started {workload} again. See what did: --resume stops it once more."))
}

pub(super) fn replaced(object: &Object) -> Halt {
    Halt(format!("{object} is not the one that the plan was made for: something has created it again. {PLAN_AGAIN}"))
}
