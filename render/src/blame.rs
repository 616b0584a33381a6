//! Finds the line that the author edited, behind a rendered field.
//!
//! Neither Helm nor kustomize can say where a value came from. So each changed line is scored by what ties it to the
//! finding, and the best one is taken.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
    sync::Arc,
};

use serde_json::Value;
use similar::{DiffTag, TextDiff};
use statewarden::{Finding, Object, Segment};
use statewarden_manifests::{LocatedFinding, Location};

use crate::{
    data::Data,
    release::Cluster,
    tree::Tree,
    walk::{Pair, Units},
};

/// The keys whose lines are shown. Any other, in a chart's values or among variables, may have a password.
const SHOWN: &str = "version tag newTag targetRevision semver digest image repository chart releaseName namespace \
    targetNamespace storageNamespace name kind nameOverride fullnameOverride namePrefix nameSuffix enabled size storage \
    storageClass storageClassName accessMode existingClaim claimName mountPath subPath replicas replicaCount prune force";
const VERSIONS: [&str; 6] = ["version", "tag", "newTag", "targetRevision", "semver", "digest"];
const STORAGE: [&str; 6] = ["persist", "claim", "volume", "storage", "pvc", "enabled"];

/// Where the changes to a release can come from.
#[derive(Clone, Default)]
pub(crate) struct Trail {
    files: BTreeSet<String>,
    /// Those of the units above it, and of those that hold what it refers to.
    upstream: BTreeSet<String>,
    /// The kinds and names of its definition, and of what that refers to.
    objects: BTreeSet<(String, String)>,
    /// The lines of those that differ between the revisions, as keys and values.
    settings: BTreeSet<(String, String)>,
}

/// A line that was added, changed or removed.
struct Edit {
    place: Location,
    key: String,
    value: String,
    /// The kind and name of the document that it is in.
    within: (String, String),
    is_removal: bool,
}

pub(crate) struct Blame {
    trees: [Arc<Tree>; 2],
    edits: RefCell<HashMap<String, Rc<[Edit]>>>,
}

impl Trail {
    pub fn of(pair: &Pair, units: &Units) -> Self {
        let mut trail = Self::default();
        if pair.nodes().all(|node| node.rendered.is_none()) {
            return trail;
        }
        let mut settings = [BTreeSet::new(), BTreeSet::new()];
        for (side, node) in pair.0.iter().enumerate().filter_map(|(side, node)| Some((side, node.as_ref()?))) {
            trail.files.extend(node.recipe.files.keys().cloned());
            let above = std::iter::successors(Some(node), |node| units.get(node.parent.as_ref()?)?.0[side].as_ref());
            let above: Vec<_> = above.collect();
            let references: Vec<_> = above.iter().flat_map(|node| &node.recipe.references).collect();
            let others = units.values().filter(|_| pair.is_changed()).filter_map(|other| other.0[side].as_ref());
            let holders = others.filter(|other| references.iter().any(|reference| other.objects().contains(reference)));
            trail.upstream.extend(
                above.iter().copied().skip(1).chain(holders).flat_map(|node| node.recipe.files.keys()).cloned(),
            );
            let own = node.unit.definition().into_iter().chain(&node.recipe.references);
            trail.objects.extend(own.map(|object| (object.kind().to_owned(), object.name().to_owned())));
            for object in above.iter().filter_map(|node| node.unit.definition()).chain(references) {
                add_settings("", object, &mut settings[side]);
            }
        }
        trail.settings = settings[0].symmetric_difference(&settings[1]).cloned().collect();
        trail
    }

    pub fn absorb(&mut self, other: Self) {
        self.files.extend(other.files);
    }

    fn score(&self, edit: &Edit) -> i32 {
        let is_setting = self.settings.contains(&(edit.key.clone(), edit.value.clone()));
        3 * i32::from(self.files.contains(&edit.place.file))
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

impl Blame {
    pub fn new(trees: [Arc<Tree>; 2]) -> Self {
        Self { trees, edits: RefCell::default() }
    }

    pub fn locate(&self, cluster: &Cluster, finding: Finding) -> LocatedFinding {
        let holder = |objects: &[Object]| {
            objects.iter().find(|object| object.name() == finding.object.name && object.id() == finding.object).cloned()
        };
        let in_release = cluster.releases.iter().filter_map(|release| {
            let upgrade = release.upgrade();
            Some((release, holder(upgrade.new).or_else(|| holder(upgrade.deployed))?))
        });
        let Some((release, object)) = in_release.max_by_key(|(release, _)| release.is_changed) else {
            return finding.into();
        };
        let value = finding.field.segments().iter().fold(object.to_value(), |mut value, segment| match segment {
            Segment::Key(key) => value.get_mut(key).map(Value::take).unwrap_or_default(),
            Segment::Index(index) => value.get_mut(index).map(Value::take).unwrap_or_default(),
        });
        let value = value.scalar("");

        // A finding on a unit is about that unit's own definition, and one on an unchanged object about some other release.
        let own_unit =
            cluster.releases.iter().find(|other| other.upgrade().unit.is_some_and(|unit| unit.id() == finding.object));
        let suspects = cluster.releases.iter().filter(|other| other.is_changed && !release.is_changed);
        let trails = [own_unit.unwrap_or(release)].into_iter().chain(suspects).map(|release| &release.trail);
        let best = trails
            .filter_map(|trail| self.best(trail, |edit| affinity(edit, &finding, value.as_deref())))
            .max_by_key(|(score, _)| *score);

        let shown =
            value.filter(|_| finding.field.is_printable()).map(|value| format!(": {value}")).unwrap_or_default();
        let rendered = format!("{}, {}{shown}", finding.object, finding.field);
        let mut located = LocatedFinding::from(finding);
        (located.location, located.rendered) = (best.map(|(_, place)| place), Some(rendered));
        located
    }

    /// The edit that most likely changed a release, whatever that did to it.
    pub fn first_cause(&self, trail: &Trail) -> Option<Location> {
        self.best(trail, |_| 0).map(|(_, place)| place)
    }

    /// Of equals, the first.
    fn best(&self, trail: &Trail, affinity: impl Fn(&Edit) -> i32) -> Option<(i32, Location)> {
        let files: Vec<_> = trail.files.iter().chain(&trail.upstream).map(|path| self.edits_of(path)).collect();
        let scored = files.iter().flat_map(|edits| edits.iter()).map(|edit| (trail.score(edit) + affinity(edit), edit));
        scored.rev().max_by_key(|(score, _)| *score).map(|(score, edit)| (score, edit.place.clone()))
    }

    fn edits_of(&self, path: &str) -> Rc<[Edit]> {
        let read = || {
            let [old, new] = self.trees.each_ref().map(|tree| tree.text_of(path).ok().flatten().unwrap_or_default());
            let real = self.trees[1].resolve(path).unwrap_or_else(|_| path.to_owned());
            if old == new { Rc::from([]) } else { edits(&real, &old, &new).into() }
        };
        self.edits.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// How much an edit has to do with a finding, whose field is rendered as `value`.
fn affinity(edit: &Edit, finding: &Finding, value: Option<&str>) -> i32 {
    let object = &finding.object;
    let is_in_object =
        edit.within.0 == object.kind && !edit.within.1.is_empty() && object.name.contains(&edit.within.1);
    let is_in_another = !is_in_object && edit.within.0 == object.kind;
    let is_key = matches!(finding.field.segments().last(), Some(Segment::Key(key)) if *key == edit.key);
    let is_value = value.is_some_and(|value| {
        value == edit.value || (edit.value.len() > 1 && !is_name(&edit.value) && value.contains(&edit.value))
    });
    let line = format!("{} {}", edit.key, edit.value).to_lowercase();
    let is_storage = finding.rule.loses_data && STORAGE.iter().any(|word| line.contains(word));
    let drops_it = edit.is_removal
        && edit.key.is_empty()
        && (edit.value.contains(&object.name) || object.name.contains(edit.value.trim_start_matches("./")));
    6 * i32::from(is_value) + 5 * i32::from(is_in_object) - 5 * i32::from(is_in_another)
        + 2 * i32::from(is_key)
        + 2 * i32::from(is_storage)
        + 2 * i32::from(drops_it)
}

/// A bare word is a part of too many values.
fn is_name(text: &str) -> bool {
    text.chars().all(|letter| letter.is_alphabetic())
}

/// A removed line is placed where the file now goes on, or where it was if the file is gone.
fn edits(path: &str, old: &str, new: &str) -> Vec<Edit> {
    let [old, new]: [Vec<_>; 2] = [old, new].map(|text| text.lines().collect());
    let (old_documents, new_documents) = (documents(&old), documents(&new));
    let place = |lines: &[&str], documents: &[(String, String)], number: usize, is_shown: bool| {
        let line = lines.get(number).copied().unwrap_or_default();
        let is_secret = documents.get(number).is_some_and(|(kind, _)| kind == "Secret");
        let column = line.chars().take_while(|letter| letter.is_whitespace()).count() + 1;
        Location::of_line(path.to_owned(), number + 1, column, shown(line).filter(|_| is_shown && !is_secret))
    };
    let mut edits = Vec::new();
    for operation in
        TextDiff::from_slices(&old, &new).ops().iter().filter(|operation| operation.tag() != DiffTag::Equal)
    {
        let added = operation.new_range();
        let mut add = |line: &str, within: &(String, String), place, is_removal| {
            let (key, value) = key_and_value(line);
            if !(key.is_empty() && value.trim_matches('-').is_empty()) {
                edits.push(Edit { place, key, value, within: within.clone(), is_removal });
            }
        };
        added.clone().for_each(|number| {
            add(new[number], &new_documents[number], place(&new, &new_documents, number, true), false)
        });
        for (offset, number) in operation.old_range().enumerate() {
            let now = (added.start + offset)
                .min(added.end.saturating_sub(usize::from(!added.is_empty())))
                .min(new.len().saturating_sub(1));
            let place = if new.is_empty() {
                place(&old, &old_documents, number, true)
            } else {
                place(&new, &new_documents, now, !added.is_empty())
            };
            add(old[number], &old_documents[number], place, true);
        }
    }
    edits
}

/// For each line, the kind and name of its document. They are read by indentation, as a template is no YAML yet.
fn documents(lines: &[&str]) -> Vec<(String, String)> {
    let identify = |document: &[&str]| {
        let kind = document.iter().find(|line| line.starts_with("kind:"));
        let mut metadata = document.iter().skip_while(|line| !line.starts_with("metadata:"));
        let name =
            metadata.find_map(|line| line.split_once("name:").filter(|(before, _)| before.ends_with([' ', '{'])));
        let name = name.map(|(_, rest)| key_and_value(rest.split([',', '}']).next().unwrap_or_default()).1);
        vec![(kind.map(|line| key_and_value(line).1).unwrap_or_default(), name.unwrap_or_default()); document.len()]
    };
    lines.split_inclusive(|line| line.starts_with("---")).flat_map(identify).collect()
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default().trim_end() }
}

/// The key is empty for an item of a list. An anchor is no part of the value.
fn key_and_value(line: &str) -> (String, String) {
    let item = without_comment(line).trim_start().trim_start_matches("- ");
    let (key, value) = item
        .split_once(": ")
        .or(item.strip_suffix(':').map(|key| (key, "")))
        .or(item.split_once('='))
        .unwrap_or(("", item));
    let value = value.trim().strip_prefix('&').and_then(|rest| rest.split_once(' ')).map_or(value, |(_, value)| value);
    let bare = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
    (bare(key), bare(value))
}

fn shown(line: &str) -> Option<String> {
    let (key, value) = key_and_value(line);
    let is_one_word = value.len() < 200 && !value.contains([' ', '{', '[', ',']) && !value.contains("://");
    (SHOWN.split(' ').any(|listed| listed == key) && is_one_word).then(|| without_comment(line).to_owned())
}
