//! The garbage collector, and what holds an object back while it is being deleted.

use statewarden::{
    Cluster, Kind, Object,
    internals::{Json, Pod},
};

use super::{OWNERS, Simulation};

impl Simulation<'_> {
    pub(super) fn collect(&mut self, object: &Object) {
        let (namespace, owners) = (object.namespace(), object.at(OWNERS).items());
        if !object.is_terminating() {
            if !owners.is_empty() && owners.iter().all(|owner| self.has_gone(owner, namespace)) {
                self.delete(object, false);
            }
            return;
        }
        if object.is(Kind::Claim) && self.is_mounted(object) {
            return;
        }
        if object.is(Kind::StatefulSet) {
            let is_own = |owner: &Json| owner["uid"].text() == object.uid();
            let all = self.own_in(Kind::Pod, namespace).chain(self.own_in(Kind::Claim, namespace));
            for orphan in all.filter(|it| it.at(OWNERS).items().iter().any(is_own)).cloned().collect::<Vec<_>>() {
                let others: Json = orphan.at(OWNERS).items().iter().filter(|owner| !is_own(owner)).cloned().collect();
                self.update(&orphan, orphan.json().with(OWNERS, others));
            }
        }
        self.remove(object);
    }

    /// An owner of another kind is taken to stay.
    fn has_gone(&self, owner: &Json, namespace: &str) -> bool {
        let kind =
            [Kind::StatefulSet, Kind::Deployment, Kind::Pod].into_iter().find(|kind| owner["kind"] == kind.name());
        let find = |kind| self.find(kind, namespace, owner["name"].text().unwrap_or_default());
        kind.is_some_and(|kind| find(kind).is_none_or(|found| found.uid() != owner["uid"].text()))
    }

    /// A pod that has no node yet does not protect a claim.
    fn is_mounted(&self, claim: &Object) -> bool {
        let pods = self.list(Kind::Pod, Some(claim.namespace())).found().unwrap_or_default();
        pods.iter().map(Pod).any(|pod| pod.node().is_some() && pod.claims().any(|name| name == claim.name()))
    }
}
