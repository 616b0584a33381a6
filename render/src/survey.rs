//! What the files of a revision say, before anything is rendered.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use serde_json::Value;

use crate::{
    charts,
    data::{self, Data},
    parallel::in_parallel,
    paths::{self, Patterns},
    recipe::kustomize,
    tree::{self, Tree},
    units::{Ownership, Unit, artifact, title_of},
};

/// The kinds that units read, and that other objects of a release depend on.
pub(crate) const REFERABLE: [&str; 8] = [
    "ConfigMap",
    "Secret",
    "GitRepository",
    "HelmRepository",
    "OCIRepository",
    "HelmChart",
    artifact::GENERATOR,
    "PersistentVolumeClaim",
];

pub(crate) struct Survey {
    /// The files of manifests, each with the objects in it unless it cannot be read. Those of charts are none.
    pub manifests: Vec<(String, Vec<Value>)>,
    /// The folders of the charts that are in no other.
    pub charts: BTreeSet<String>,
    /// The folder of each kustomization.
    pub overlays: BTreeSet<String>,
    /// The files and folders that kustomizations bring in, and the components.
    pub included: BTreeSet<String>,
}

impl Survey {
    pub fn of(tree: &Tree, excluded: &Patterns) -> Self {
        let paths: Vec<_> = tree.paths().filter(|path| !paths::is_hidden(path) && !excluded.matches(path)).collect();
        let described =
            |name| paths.iter().filter(move |path| paths::name(path) == name).map(|path| paths::parent(path));
        let all_charts: BTreeSet<_> = described("Chart.yaml").collect();
        let is_in_chart = |path: &str| paths::ancestors(path).any(|folder| all_charts.contains(folder));
        let is_library = |folder: &str| {
            read(tree, &paths::child(folder, "Chart.yaml")).is_some_and(|chart| chart["type"] == "library")
        };
        let charts = all_charts.iter().filter(|folder| !is_in_chart(folder) && !is_library(folder));

        let (kustomizations, others): (Vec<&str>, Vec<&str>) =
            paths.iter().filter(|path| !is_in_chart(path)).partition(|path| kustomize::is_kustomization(path));
        let others: Vec<_> =
            others.into_iter().filter(|path| paths::is_yaml(path) || path.ends_with(".json")).collect();
        Self {
            manifests: in_parallel(&others, |path| Some((path.to_string(), objects_in(tree, path)?)))
                .into_iter()
                .flatten()
                .collect(),
            charts: charts.map(|folder| folder.to_string()).collect(),
            overlays: kustomizations.iter().map(|path| paths::parent(path).to_owned()).collect(),
            included: kustomizations.iter().flat_map(|path| included_by(tree, path)).collect(),
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.manifests.iter().flat_map(|(path, objects)| objects.iter().map(|object| (path.as_str(), object)))
    }

    /// The addresses of the chart repositories and registries that it names.
    pub fn addresses(&self, tree: &Tree) -> BTreeSet<String> {
        let describes = |path: &&str| paths::name(path) == "Chart.yaml" || kustomize::is_kustomization(path);
        let others: Vec<_> = tree.paths().filter(describes).filter_map(|path| read(tree, path)).collect();
        let mut addresses = BTreeSet::new();
        self.objects()
            .map(|(_, object)| object)
            .chain(&others)
            .for_each(|value| charts::add_addresses(value, &mut addresses));
        addresses
    }

    /// The Kustomizations, Applications and ApplicationSets, each with its file.
    pub fn units(&self) -> impl Iterator<Item = (&str, Unit)> {
        let units = self.objects().filter_map(|(path, object)| Some((path, Unit::defined_by(object)?)));
        units.filter(|(_, unit)| !matches!(unit, Unit::HelmRelease(_)))
    }

    /// What units may read, by title, where the files leave no doubt about it.
    pub fn referable(&self) -> HashMap<String, Value> {
        let mut found = HashMap::new();
        for (_, object) in self.objects().filter(|(_, object)| REFERABLE.contains(&object.kind())) {
            match found.entry(title_of(object)) {
                Entry::Vacant(slot) => drop(slot.insert(Some(object))),
                Entry::Occupied(mut slot) if *slot.get() != Some(object) => drop(slot.insert(None)),
                Entry::Occupied(_) => {}
            }
        }
        found.into_iter().filter_map(|(title, object)| Some((title, object?.clone()))).collect()
    }

    /// The names of this repository: those of the remotes that a manifest names, and that of Flux's own source.
    pub fn own_names<'a>(&'a self, remotes: &'a [String]) -> impl Iterator<Item = String> {
        let remotes: BTreeSet<_> = remotes.iter().map(|url| Ownership::name_in(url)).collect();
        self.objects().flat_map(move |(_, object)| {
            let is_bootstrap = object.kind() == "GitRepository" && object.name() == "flux-system";
            let spec =
                object.get("spec").map(|spec| spec.pointer("/template/spec").unwrap_or(spec)).unwrap_or(&Value::Null);
            let sources =
                spec.items("sources").iter().chain([&spec["source"]]).filter_map(|source| source.text("repoURL"));
            let names =
                sources.chain(spec.text("url").filter(|_| object.kind() == "GitRepository")).map(Ownership::name_in);
            names.filter(|name| is_bootstrap || remotes.contains(name)).collect::<Vec<_>>()
        })
    }
}

fn read(tree: &Tree, path: &str) -> Option<Value> {
    data::map_in(path, &tree::text(&tree.read(path).ok()?)).ok()
}

/// None for other YAML. A manifest with a mistake in it stays one, so that the mistake is reported.
fn objects_in(tree: &Tree, path: &str) -> Option<Vec<Value>> {
    let text = tree::text(&tree.read(path).ok()?);
    if !["apiVersion", "kind", "metadata"].iter().all(|word| text.contains(word)) {
        return None;
    }
    match data::objects(path, &text) {
        Ok(objects) => Some(objects).filter(|objects| !objects.is_empty()),
        Err(_) => (!statewarden_manifests::Source::parse(path, text, "default").is_other_yaml()).then(Vec::new),
    }
}

fn included_by(tree: &Tree, path: &str) -> Vec<String> {
    let (folder, kustomization) = (paths::parent(path), read(tree, path).unwrap_or_default());
    let entries = ["resources", "bases", "components"].into_iter().flat_map(|key| kustomization.texts(key));
    let own = (kustomization.kind() == "Component").then(|| folder.to_owned());
    entries.filter_map(|entry| tree.resolve(&paths::join(folder, entry).ok()?).ok()).chain(own).collect()
}
