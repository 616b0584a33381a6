use std::{sync::Arc, time::SystemTime};

use crate::{Kind, Object};

/// The one way in which rules see objects other than the one being changed.
pub trait Cluster {
    /// One object, which may be a few seconds stale. `namespace` is empty for a cluster-wide kind.
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object>;

    /// One object, past any cache. Rules use it to confirm a passing state before they deny.
    fn get_fresh(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.get(kind, namespace, name)
    }

    /// The live state of an object that is about to be applied, where no deployed render shows its past.
    ///
    /// If that is unknown, the object is judged as a first install. A front end may refuse the run for that.
    fn get_judged(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.get(kind, namespace, name)
    }

    /// The objects of a kind in one namespace, or in all.
    ///
    /// Of Events, only those about StatefulSets are needed and, for a scan, the warnings.
    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>>;

    /// Whether a list has every object of its kind, as opposed to only those that some manifests show.
    fn has_whole_lists(&self) -> bool {
        true
    }

    /// The time at which the cluster is read. Without it, nothing counts as stuck for its age alone.
    fn now(&self) -> Option<SystemTime> {
        None
    }
}

/// What a [`Cluster`] knows.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer<T> {
    /// It exists.
    Found(T),
    /// It is known not to exist.
    Absent,
    /// There is no telling.
    Unknown(Unknown),
}

/// Why a [`Cluster`] cannot tell. The cause decides what the user is told to fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Unknown {
    /// Only manifests were given, and it is not among them.
    OutsideInput,
    /// There is no connection to a cluster.
    NoCluster,
    /// Kubewarden has not granted the policy this kind or capability.
    NotGranted,
    /// RBAC forbids reading it.
    Forbidden,
    /// The request has used up its lookups.
    TooMany,
    /// The lookup failed in some other way.
    Failed,
}

impl<T> Answer<T> {
    /// The value, if it was found.
    pub fn found(self) -> Option<T> {
        match self {
            Self::Found(value) => Some(value),
            Self::Absent | Self::Unknown(_) => None,
        }
    }
}

/// No cluster at all, as under a bare `kwctl run`: every answer is unknown.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoCluster;

impl Cluster for NoCluster {
    fn get(&self, _: Kind, _: &str, _: &str) -> Answer<Object> {
        Answer::Unknown(Unknown::NoCluster)
    }

    fn list(&self, _: Kind, _: Option<&str>) -> Answer<Arc<[Object]>> {
        Answer::Unknown(Unknown::NoCluster)
    }
}

/// A few objects as the whole cluster: any other is absent.
impl Cluster for Vec<Object> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        let found =
            self.iter().find(|object| object.is(kind) && object.namespace() == namespace && object.name() == name);
        found.cloned().map_or(Answer::Absent, Answer::Found)
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        let wanted =
            |object: &&Object| object.is(kind) && namespace.is_none_or(|namespace| object.namespace() == namespace);
        Answer::Found(self.iter().filter(wanted).cloned().collect())
    }
}
