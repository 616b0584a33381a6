//! Where the changes to a release can come from.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use serde_json::Value;

use super::{
    super::{
        context::Context,
        graph::{Graph, SIDES},
    },
    edits::{Edit, key_and_value},
};
use crate::{
    data::{Data, title_of},
    units::ObjectIndex,
};

const VERSIONS: [&str; 6] = ["version", "tag", "newTag", "targetRevision", "semver", "digest"];

/// Changed paths. The releases below a unit share that unit's.
pub(super) type Changes = Rc<BTreeSet<String>>;

#[derive(Clone, Default)]
pub(in crate::compare) struct Provenance(pub(super) Rc<Evidence>);

#[derive(Default)]
pub(super) struct Evidence {
    pub own: Changes,
    /// The changed paths of the units above it, and of those that render what it refers to.
    pub upstream: Vec<Changes>,
    /// The kinds and names of its definition, and of what that refers to.
    pub objects: BTreeSet<(String, String)>,
    /// The lines of those that differ between the revisions, as keys and values.
    pub settings: BTreeSet<(String, String)>,
}

/// The provenance of each unit of one cluster.
pub(in crate::compare) struct Provenances<'a> {
    graph: &'a Graph,
    /// By key.
    changes: HashMap<&'a str, Changes>,
    /// The key of the changed unit that makes an object, by its title.
    holders: HashMap<String, &'a str>,
    /// The changed files that have an object which units may read, by its kind and name. It may be applied by hand.
    files: HashMap<(String, String), Changes>,
}

impl<'a> Provenances<'a> {
    pub fn of(graph: &'a Graph, cx: &Context) -> Self {
        let (mut changes, mut holders) = (HashMap::new(), HashMap::new());
        for (key, pair) in &graph.0 {
            changes.insert(key.as_str(), Rc::new(pair.plans().flat_map(|plan| cx.changes_in(plan)).cloned().collect()));
            if pair.is_changed() {
                let objects = pair.plans().flat_map(|plan| plan.objects());
                holders.extend(objects.map(|object| (title_of(object), key.as_str())));
            }
        }
        let mut files: HashMap<_, Changes> = HashMap::new();
        for (layout, path) in cx.layouts.iter().flat_map(|layout| cx.changed.iter().map(move |path| (layout, path))) {
            for object in layout.objects_in(path).filter(|object| ObjectIndex::takes(object)) {
                let key = (object.kind().to_owned(), object.name().to_owned());
                Rc::make_mut(files.entry(key).or_default()).insert(path.clone());
            }
        }
        Self { graph, changes, holders, files }
    }

    /// The changed paths that a unit reads itself.
    pub fn changes(&self, key: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.changes[key].iter()
    }

    pub fn provenance(&self, key: &str) -> Provenance {
        let pair = &self.graph.0[key];
        if !pair.is_changed() {
            return Provenance::default();
        }
        let (mut upstream, mut objects, mut settings) =
            (BTreeSet::new(), BTreeSet::new(), [BTreeSet::new(), BTreeSet::new()]);
        let mut by_hand = BTreeSet::new();
        for side in SIDES {
            for (distance, node) in self.graph.upwards(pair, side).enumerate() {
                upstream.extend(node.parent.as_deref());
                for object in node.plan.unit.definition().into_iter().chain(&node.plan.recipe.references) {
                    match self.holders.get(&title_of(object)) {
                        Some(holder) => upstream.insert(holder),
                        None => by_hand.insert((object.kind().to_owned(), object.name().to_owned())),
                    };
                    if distance == 0 {
                        objects.insert((object.kind().to_owned(), object.name().to_owned()));
                    }
                    add_settings("", object, &mut settings[side]);
                }
            }
        }
        Provenance(Rc::new(Evidence {
            own: self.changes[key].clone(),
            upstream: upstream
                .into_iter()
                .map(|key| &self.changes[key])
                .chain(by_hand.iter().filter_map(|key| self.files.get(key)))
                .cloned()
                .collect(),
            objects,
            settings: settings[0].symmetric_difference(&settings[1]).cloned().collect(),
        }))
    }
}

impl Provenance {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.all().flat_map(|changes| changes.iter())
    }
}

impl Evidence {
    pub fn all(&self) -> impl Iterator<Item = &Changes> {
        [&self.own].into_iter().chain(&self.upstream)
    }

    pub fn score(&self, edit: &Edit) -> i32 {
        let is_setting = self.settings.contains(&(edit.key.clone(), edit.value.clone()));
        3 * i32::from(self.own.contains(&edit.place.file))
            + 4 * i32::from(self.objects.contains(&edit.within))
            + 4 * i32::from(is_setting)
            + i32::from(is_setting && VERSIONS.contains(&edit.key.as_str()))
            + i32::from(!edit.is_removal)
    }
}

/// A text of several lines holds YAML, as values and patches do.
fn add_settings(key: &str, value: &Value, settings: &mut BTreeSet<(String, String)>) {
    match value {
        Value::Object(entries) => entries.iter().for_each(|(key, inner)| add_settings(key, inner, settings)),
        Value::Array(items) => items.iter().for_each(|item| add_settings("", item, settings)),
        Value::String(text) if text.contains('\n') => settings.extend(text.lines().map(key_and_value)),
        _ => settings.extend(value.scalar("").map(|text| (key.to_owned(), text))),
    }
}
