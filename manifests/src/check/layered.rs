use std::{sync::Arc, time::SystemTime};

use statewarden::{Answer, Cluster, Kind, Object, Unknown};

use crate::index::{Index, ListCache};

/// A cluster with some objects put in or replaced, and others taken out.
pub(super) struct Layered<'a> {
    base: &'a dyn Cluster,
    present: Index,
    deleted: Index,
    lists: ListCache,
}

impl<'a> Layered<'a> {
    pub fn new(
        base: &'a dyn Cluster,
        present: impl IntoIterator<Item = Object>,
        deleted: impl IntoIterator<Item = Object>,
    ) -> Self {
        Self {
            base,
            present: Index::from_iter(present),
            deleted: Index::from_iter(deleted),
            lists: ListCache::default(),
        }
    }

    /// None where the base is to answer.
    fn own(&self, kind: Kind, namespace: &str, name: &str) -> Option<Answer<Object>> {
        match self.present.get(kind, namespace, name) {
            Answer::Absent if self.deleted.get(kind, namespace, name) == Answer::Absent => None,
            answer => Some(answer),
        }
    }
}

impl Cluster for Layered<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.own(kind, namespace, name).unwrap_or_else(|| self.base.get(kind, namespace, name))
    }

    fn get_judged(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.own(kind, namespace, name).unwrap_or_else(|| self.base.get_judged(kind, namespace, name))
    }

    fn has_whole_lists(&self) -> bool {
        self.base.has_whole_lists()
    }

    fn now(&self) -> Option<SystemTime> {
        self.base.now()
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        self.lists.get_or(kind, namespace, || {
            let base = match self.base.list(kind, namespace) {
                Answer::Unknown(cause) => return Answer::Unknown(cause),
                base => base.found().unwrap_or_default(),
            };
            let untouched = base.iter().filter(|object| !self.present.holds(object) && !self.deleted.holds(object));
            let present = self.present.list(kind, namespace).found().unwrap_or_default();
            Answer::Found(untouched.chain(present.iter()).cloned().collect())
        })
    }
}

/// The cluster beyond the manifests: no object in it is known, and it adds none to a list.
pub(super) struct OutsideInput;

impl Cluster for OutsideInput {
    fn get(&self, _: Kind, _: &str, _: &str) -> Answer<Object> {
        Answer::Unknown(Unknown::OutsideInput)
    }

    fn list(&self, _: Kind, _: Option<&str>) -> Answer<Arc<[Object]>> {
        Answer::Found(Arc::default())
    }

    fn has_whole_lists(&self) -> bool {
        false
    }
}
