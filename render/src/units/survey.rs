//! What the files of a revision say, before anything is rendered.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;

use crate::{
    data::{self, Data},
    parallel::in_parallel,
    paths::{self, Patterns},
    source::{Blob, Tree, charts},
};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(crate) struct Survey {
    pub tree: Arc<Tree>,
    /// The files of manifests, also those that cannot be read. In a chart's folder, only those that Helm leaves alone.
    pub manifests: BTreeMap<String, Blob>,
    /// The folders of the charts that are in no other.
    pub charts: BTreeSet<String>,
    /// Those of them that only lend templates.
    pub libraries: BTreeSet<String>,
    /// Whether it has any chart, also one that is excluded or packaged.
    pub has_charts: bool,
    /// The files of other values in a chart's folder, each with that folder.
    pub values: BTreeMap<String, String>,
    /// The folder of each kustomization.
    pub overlays: BTreeSet<String>,
    /// Those of them that are Components.
    pub components: BTreeSet<String>,
    /// The folders and files that the others bring in.
    pub included: BTreeSet<String>,
}

pub(crate) fn kustomization_in(tree: &Tree, folder: &str) -> Option<String> {
    KUSTOMIZATIONS.iter().map(|name| paths::child(folder, name)).find(|path| tree.may_be_file(path))
}

pub(crate) fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATIONS.contains(&paths::name(path))
}

impl Survey {
    pub fn of(tree: Arc<Tree>, excluded: &Patterns) -> Self {
        let paths: Vec<_> = tree.paths().filter(|path| !excluded.matches(path)).collect();
        let described: BTreeSet<_> =
            paths.iter().filter(|path| paths::name(path) == "Chart.yaml").map(|path| paths::parent(path)).collect();
        let chart_of =
            |path: &str| paths::ancestors(path).filter(|folder| described.contains(folder)).last().map(str::to_owned);
        let charts: BTreeSet<_> =
            described.iter().filter(|folder| chart_of(folder).is_none()).map(|folder| folder.to_string()).collect();
        let is_library = |folder: &&String| read(&tree, &paths::child(folder, "Chart.yaml"))["type"] == "library";
        let libraries: BTreeSet<_> = charts.iter().filter(is_library).cloned().collect();

        let candidates: Vec<_> =
            paths.iter().filter(|path| paths::is_yaml_or_json(path) && !is_kustomization(path)).collect();
        let roles = in_parallel(&candidates, |path| match chart_of(path) {
            Some(chart) if libraries.contains(&chart) => Role::Other,
            Some(chart) => role_in_chart(&tree, path, chart),
            None => manifest(&tree, path).map_or(Role::Other, Role::Manifest),
        });
        let (mut manifests, mut values) = (BTreeMap::new(), BTreeMap::new());
        for (path, role) in candidates.iter().zip(roles) {
            match role {
                Role::Manifest(blob) => drop(manifests.insert(path.to_string(), blob)),
                Role::Values(chart) => drop(values.insert(path.to_string(), chart)),
                Role::Other => {}
            }
        }

        let (mut overlays, mut components, mut included) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for path in paths.iter().filter(|path| is_kustomization(path) && chart_of(path).is_none()) {
            let (folder, kustomization) = (paths::parent(path), read(&tree, path));
            overlays.insert(folder.to_owned());
            if kustomization.kind() == "Component" {
                components.insert(folder.to_owned());
                continue;
            }
            let keys = ["resources", "bases", "generators", "transformers", "validators"];
            let entries = keys.into_iter().flat_map(|key| kustomization.texts(key));
            included.extend(entries.filter_map(|entry| tree.resolve(&paths::join(folder, entry).ok()?).ok()));
        }
        let has_charts = tree.paths().any(|path| paths::name(path) == "Chart.yaml" || path.ends_with(".tgz"));
        Self { has_charts, tree: tree.clone(), manifests, charts, libraries, values, overlays, components, included }
    }

    pub fn objects(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.manifests.keys().flat_map(|path| self.objects_in(path).map(move |object| (path.as_str(), object)))
    }

    pub fn objects_in(&self, path: &str) -> impl Iterator<Item = &Value> + use<'_> {
        data::objects_among(self.manifests.get(path).and_then(|blob| blob.documents(path).ok()).unwrap_or_default())
    }

    /// The folder of the chart that a file is a part of.
    pub fn chart_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::ancestors(path).find(|folder| self.charts.contains(*folder))
    }

    /// The folder of the nearest kustomization at or above a file.
    pub fn overlay_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::ancestors(path).find(|folder| self.overlays.contains(*folder))
    }

    /// Whether a file is a manifest, a kustomization, a part of a chart, or a link to a folder of those.
    pub fn is_deployable(&self, path: &str) -> bool {
        let is_so =
            |path: &str| self.manifests.contains_key(path) || is_kustomization(path) || self.chart_of(path).is_some();
        let leads_to_some = || {
            let real = self.tree.resolve(path).ok().filter(|real| real != path);
            real.and_then(|real| self.tree.files_below(&real).ok())
                .is_some_and(|files| files.iter().any(|file| is_so(file)))
        };
        self.tree.has(path) && (is_so(path) || leads_to_some())
    }

    /// The addresses of the chart repositories and registries that it names.
    pub fn addresses(&self) -> BTreeSet<String> {
        let describing = self.tree.paths().filter(|path| paths::name(path) == "Chart.yaml" || is_kustomization(path));
        let others: Vec<_> = describing.map(|path| read(&self.tree, path)).collect();
        let is_source = |object: &&Value| object.kind().ends_with("Repository") || object.group() == "argoproj.io";
        let mut addresses = BTreeSet::new();
        for value in self.objects().map(|(_, object)| object).filter(is_source).chain(&others) {
            charts::add_addresses(value, &mut addresses);
        }
        addresses
    }
}

enum Role {
    Manifest(Blob),
    /// With the folder of their chart.
    Values(String),
    Other,
}

fn read(tree: &Tree, path: &str) -> Value {
    tree.file(path).and_then(|blob| blob.map(path)).unwrap_or_default()
}

/// None for other YAML. A manifest with a mistake in it stays one, as does a file that cannot be read.
fn manifest(tree: &Tree, path: &str) -> Option<Blob> {
    let Ok((text, blob)) = tree.file(path).and_then(|blob| Ok((blob.text(path)?, blob))) else {
        return (!tree.is_folder(path)).then(|| Blob::made(""));
    };
    // Most large JSON is other data, and need not be parsed to show it.
    if !["apiVersion", "kind", "metadata"].iter().all(|word| text.contains(word)) {
        return None;
    }
    let is_manifest = match blob.documents(path) {
        Ok(documents) => data::objects_among(documents).next().is_some(),
        Err(_) => !statewarden_manifests::Source::parse(path, text, "default").is_other_yaml(),
    };
    is_manifest.then_some(blob)
}

/// Values are named so, or set nothing but what the chart's own do. The unit that deploys a chart may lie in it too.
fn role_in_chart(tree: &Tree, path: &str, chart: String) -> Role {
    let rest = paths::below(path, &chart).unwrap_or(path);
    let is_helms = ["templates", "crds", "charts", "values.yaml", "Chart.yaml", "requirements.yaml"]
        .iter()
        .any(|own| paths::below(rest, own).is_some());
    if is_helms || !paths::is_yaml(path) || paths::is_hidden(rest) {
        return Role::Other;
    }
    if let Some(blob) = manifest(tree, path) {
        let is_unit =
            |object: &Value| object.group() == "argoproj.io" || object.group().ends_with(".toolkit.fluxcd.io");
        let has_unit = data::objects_among(blob.documents(path).unwrap_or_default()).any(is_unit);
        return if has_unit { Role::Manifest(blob) } else { Role::Other };
    }
    let (own, defaults) = (read(tree, path), read(tree, &paths::child(&chart, "values.yaml")));
    let sets_defaults = own.entries("").next().is_some() && own.entries("").all(|(key, _)| defaults.get(key).is_some());
    let is_named_so = rest.contains("values") || rest.starts_with("ci/");
    if is_named_so || sets_defaults { Role::Values(chart) } else { Role::Other }
}
