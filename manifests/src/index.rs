//! Objects in memory as a cluster.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use statewarden::{Answer, Cluster, Kind, Object, ObjectId};

/// A set of objects that is the whole cluster: any other is absent. Of two with one identity, the later counts.
#[derive(Debug, Default)]
pub struct Index {
    kinds: HashMap<Kind, Objects>,
    /// Those of kinds that no rule knows.
    others: HashMap<ObjectId, Object>,
    lists: ListCache,
}

#[derive(Debug, Default)]
struct Objects {
    in_order: Vec<Object>,
    /// Positions, by namespace and then by name.
    positions: HashMap<String, HashMap<String, usize>>,
}

impl Index {
    fn find(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object> {
        let objects = self.kinds.get(&kind)?;
        Some(&objects.in_order[*objects.positions.get(namespace)?.get(name)?])
    }

    pub(crate) fn holds(&self, object: &Object) -> bool {
        self.form_of(object).is_some()
    }

    /// Its own form of an object of any kind.
    pub(crate) fn form_of(&self, object: &Object) -> Option<&Object> {
        match object.kind() {
            Some(kind) => self.find(kind, object.namespace(), object.name()),
            None => self.others.get(&object.id()),
        }
    }

    fn select(&self, kind: Kind, namespace: Option<&str>) -> Arc<[Object]> {
        let Some(objects) = self.kinds.get(&kind) else { return Arc::default() };
        let Some(namespace) = namespace else { return objects.in_order.as_slice().into() };
        let mut positions: Vec<_> = objects.positions.get(namespace).into_iter().flat_map(HashMap::values).collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| objects.in_order[*position].clone()).collect()
    }
}

impl FromIterator<Object> for Index {
    fn from_iter<I: IntoIterator<Item = Object>>(objects: I) -> Self {
        let mut index = Self::default();
        for object in objects {
            let Some(kind) = object.kind() else {
                index.others.insert(object.id(), object);
                continue;
            };
            let Objects { in_order, positions } = index.kinds.entry(kind).or_default();
            let names = positions.entry(object.namespace().to_owned()).or_default();
            let position = *names.entry(object.name().to_owned()).or_insert(in_order.len());
            match in_order.get_mut(position) {
                Some(earlier) => *earlier = object,
                None => in_order.push(object),
            }
        }
        index
    }
}

impl Cluster for Index {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.find(kind, namespace, name).cloned().map_or(Answer::Absent, Answer::Found)
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        self.lists.get_or(kind, namespace, || Answer::Found(self.select(kind, namespace)))
    }
}

type List = Answer<Arc<[Object]>>;

/// Rules ask for the same list once for each object, which must not cost a copy each time.
#[derive(Debug, Default)]
pub(crate) struct ListCache(RefCell<HashMap<(Kind, Option<String>), List>>);

impl ListCache {
    pub fn get_or(&self, kind: Kind, namespace: Option<&str>, make: impl FnOnce() -> List) -> List {
        self.0.borrow_mut().entry((kind, namespace.map(str::to_owned))).or_insert_with(make).clone()
    }
}
