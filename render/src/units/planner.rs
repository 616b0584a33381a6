//! What a unit may look up while it is planned.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    artifact, flux_version,
    layout::Layout,
    own_urls::OwnUrls,
    recipe::{Apis, Recipe},
};
use crate::{
    data::{Data, ObjectKey},
    secrets,
    source::{LocalCopy, Remotes, Repository, Tree},
};

/// The kinds that units read.
const REFERABLE: [&str; 7] =
    ["ConfigMap", "Secret", "GitRepository", "HelmRepository", "OCIRepository", "HelmChart", INPUT_PROVIDER];
pub(crate) const INPUT_PROVIDER: &str = "ResourceSetInputProvider";
const LIST: &str = "List";
/// Of an object that holds the variables which the settings give a cluster.
const GIVEN_VARIABLES: &str = "Given variables";

/// Fills Go templates, each given as its `text` and `parameters`.
pub(crate) type TemplateEngine<'a> = &'a (dyn Fn(&[Value]) -> Result<Vec<String>> + Sync);

/// The objects that units may refer to.
#[derive(Default, PartialEq)]
pub(crate) struct ObjectIndex(pub HashMap<ObjectKey, Arc<Value>>);

/// What is the same for all the units of a revision.
pub(crate) struct PlanContext<'a> {
    pub repository: &'a Repository,
    pub remotes: &'a Remotes<'a>,
    pub layout: &'a Layout,
    pub own_urls: &'a OwnUrls,
    /// The branches that will have the change.
    pub targets: &'a BTreeSet<String>,
    pub local_charts: &'a [(String, LocalCopy)],
    /// Where those are read. They stand for downloads, and so go with the spec that names them.
    pub chart_copies: &'a Tree,
    pub templates: TemplateEngine<'a>,
    /// The objects given with `--with`.
    pub supplied: &'a ObjectIndex,
}

pub(crate) struct Planner<'a> {
    pub(super) context: &'a PlanContext<'a>,
    pub(super) known: ClusterObjects<'a>,
    pub(super) mode: Mode,
    /// The recipe is valid for as long as these objects resolve the same.
    pub lookups: RefCell<Vec<(ObjectKey, Resolved)>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Mode {
    /// The change takes the unit to another branch or range, so neither can be taken to follow the change.
    pub has_switched: bool,
    /// The unit is to be rendered, and so what it reads from elsewhere is fetched.
    pub may_fetch: bool,
    /// The change has no say in it, and so the addresses that it names get the user's credentials.
    pub is_trusted: bool,
}

/// The objects of a unit's cluster.
#[derive(Clone, Copy)]
pub(crate) struct ClusterObjects<'a> {
    pub rendered: &'a ObjectIndex,
    /// Those that are only in some file, and may have been applied by hand.
    pub written: &'a ObjectIndex,
    pub apis: &'a Apis,
}

/// The object, and whether it has been rendered.
pub(crate) type Resolved = Option<(Arc<Value>, bool)>;

impl ClusterObjects<'_> {
    pub fn resolve(self, key: &ObjectKey) -> Resolved {
        if key.kind == LIST {
            let lists = [self.rendered, self.written].into_iter().filter_map(|index| index.find(key));
            return Some((Arc::new(lists.flat_map(|list| list.items("")).cloned().collect()), true));
        }
        let rendered = self.rendered.find(key).map(|object| (object.clone(), true));
        rendered.or_else(|| Some((self.written.find(key)?.clone(), false)))
    }
}

impl ObjectIndex {
    pub fn takes(object: &Value) -> bool {
        REFERABLE.contains(&object.kind())
    }

    /// Of two with one key, the later counts.
    pub fn among<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::with_lists(objects.into_iter().flat_map(keyed).collect())
    }

    /// Without the keys that have several different objects.
    pub fn unambiguous<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let (mut found, mut ambiguous) = (HashMap::new(), BTreeSet::new());
        for (key, object) in objects.into_iter().flat_map(keyed) {
            if found.insert(key.clone(), object.clone()).is_some_and(|earlier| earlier != object) {
                ambiguous.insert(key);
            }
        }
        found.retain(|key, _| !ambiguous.contains(key));
        Self::with_lists(found)
    }

    /// Adds a list of each kind that units select by label, so that looking it up is like any other lookup.
    fn with_lists(mut objects: HashMap<ObjectKey, Arc<Value>>) -> Self {
        let mut lists: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for (key, object) in &objects {
            let kind = if secrets::is_argo_cd_cluster(object) { secrets::CLUSTER } else { object.kind() };
            if let Some(kind) = [secrets::CLUSTER, INPUT_PROVIDER].into_iter().find(|listed| *listed == kind) {
                lists.entry(kind).or_default().insert(key.clone(), Value::clone(object));
            }
        }
        objects.extend(lists.into_iter().map(|(kind, all)| (list_of(kind), Arc::new(all.into_values().collect()))));
        Self(objects)
    }

    /// An object by which the units of a cluster get variables from the settings.
    pub fn variables(values: &BTreeMap<String, String>) -> Value {
        json!({"kind": GIVEN_VARIABLES, "data": values})
    }

    /// One without a namespace serves in any.
    fn find(&self, key: &ObjectKey) -> Option<&Arc<Value>> {
        self.0.get(key).or_else(|| self.0.get(&ObjectKey::new(&key.kind, "", &key.name)))
    }

    pub fn without(&self, kind: &str) -> Self {
        let mut others = self.0.clone();
        others.retain(|key, _| key.kind != kind);
        Self(others)
    }

    /// The objects that differ from those with their keys in another.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Value> {
        let only_in =
            |own: &'a Self, other: &'a Self| own.0.iter().filter(|(key, object)| other.0.get(*key) != Some(object));
        only_in(self, other).chain(only_in(other, self)).map(|(_, object)| &**object)
    }
}

fn list_of(kind: &str) -> ObjectKey {
    ObjectKey::new(LIST, "", kind)
}

/// An ArtifactGenerator stands for each artifact that it makes.
fn keyed(object: &Value) -> Vec<(ObjectKey, Arc<Value>)> {
    let keys: Vec<_> = match object.kind() {
        artifact::GENERATOR => {
            let names = object.items("spec.artifacts").iter().filter_map(|artifact| artifact.text("name"));
            names.map(|name| ObjectKey::new(artifact::KIND, object.namespace(), name)).collect()
        }
        GIVEN_VARIABLES => vec![ObjectKey::of(object)],
        _ if ObjectIndex::takes(object) => vec![ObjectKey::of(object)],
        _ => Vec::from_iter(flux_version::key_of(object)),
    };
    if keys.is_empty() {
        return Vec::new();
    }
    let object = Arc::new(object.clone());
    keys.into_iter().map(|key| (key, object.clone())).collect()
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a PlanContext<'a>, known: ClusterObjects<'a>, mode: Mode) -> Self {
        Self { context, known, mode, lookups: RefCell::default() }
    }

    pub(super) fn tree(&self) -> &'a Arc<Tree> {
        &self.context.layout.tree
    }

    /// An object that tells how the deployer is set up. It is no input of the unit.
    pub(super) fn look_up(&self, key: ObjectKey) -> Resolved {
        let supplied = self.context.supplied.find(&key).map(|object| (object.clone(), true));
        let answer = self.known.resolve(&key);
        self.lookups.borrow_mut().push((key, answer.clone()));
        supplied.or(answer)
    }

    pub(super) fn given_variables(&self) -> Option<Arc<Value>> {
        self.look_up(ObjectKey::new(GIVEN_VARIABLES, "", "")).map(|(object, _)| object)
    }

    /// All the objects of a kind that are supplied, rendered, or applied by hand. Of two with one key, the first.
    pub(super) fn find_all(&self, kind: &str, recipe: &mut Recipe) -> Vec<Value> {
        let key = list_of(kind);
        let answer = self.known.resolve(&key);
        self.lookups.borrow_mut().push((key.clone(), answer.clone()));
        let lists = [self.context.supplied.find(&key), answer.as_ref().map(|(list, _)| list)];
        let mut found: Vec<&Value> = Vec::new();
        let mut seen = BTreeSet::new();
        for object in lists.into_iter().flatten().flat_map(|list| list.items("")) {
            // One that is written with no namespace may have been rendered into any.
            let is_known = seen.contains(&(object.namespace(), object.name()));
            seen.extend([(object.namespace(), object.name()), ("", object.name())]);
            found.extend((!is_known).then_some(object));
        }
        recipe.references.extend(found.iter().copied().cloned());
        found.into_iter().cloned().collect()
    }

    pub(super) fn is_supplied(&self, object: &Value) -> bool {
        self.context.supplied.0.contains_key(&ObjectKey::of(object))
    }

    /// An object that a unit refers to. The recipe records it, or that it is missing.
    pub(super) fn find(&self, kind: &str, namespace: &str, name: &str, recipe: &mut Recipe) -> Option<Value> {
        let answer = self.look_up(ObjectKey::new(kind, namespace, name));
        if !matches!(answer, Some((_, true))) {
            recipe.missing.insert((kind.to_owned(), name.to_owned()));
        }
        let found = answer.map(|(object, _)| Value::clone(&object));
        recipe.references.extend(found.clone());
        found
    }
}
