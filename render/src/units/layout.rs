//! What the files of a revision say, before anything is rendered.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;
use serde_json::Value;
use statewarden_manifests::{InputError, Source};

use super::{
    address::{GitPlace, is_address},
    helmfile, plugins,
    source_ignore::Artifacts,
};
use crate::{
    data::{self, Data},
    paths::{self, Patterns},
    source::{Blob, Tree, charts},
};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(crate) struct Layout {
    pub tree: Arc<Tree>,
    /// The files of manifests, also those that cannot be read. Chart templates are not among them.
    pub manifests: BTreeMap<String, Blob>,
    /// The folders of the charts that are not subcharts.
    pub charts: BTreeSet<String>,
    /// The library charts among them.
    pub libraries: BTreeSet<String>,
    /// Whether it has any chart, also one that is excluded or packaged.
    pub has_charts: bool,
    /// The files of other values in a chart's folder, each with that folder.
    pub values: BTreeMap<String, String>,
    /// The folder of each kustomization.
    pub overlays: BTreeSet<String>,
    /// The Components among them.
    pub components: BTreeSet<String>,
    /// The folders and files that some overlay includes.
    pub included: BTreeSet<String>,
    /// The overlays that count as deployed, though another includes them.
    pub environments: BTreeSet<String>,
    /// The helmfiles that no other brings in, each with its environments.
    pub helmfiles: BTreeMap<String, Vec<String>>,
    pub(super) artifacts: Artifacts,
    plugins: OnceLock<BTreeMap<String, bool>>,
}

pub(crate) fn kustomization_in(tree: &Tree, folder: &str) -> Option<String> {
    KUSTOMIZATIONS.iter().map(|name| paths::child(folder, name)).find(|path| tree.may_be_file(path))
}

pub(crate) fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATIONS.contains(&paths::name(path))
}

impl Layout {
    pub fn of(tree: Arc<Tree>, excluded: &Patterns) -> Self {
        let paths: Vec<_> = tree.paths().filter(|path| !excluded.matches(path)).collect();
        let described: BTreeSet<_> =
            paths.iter().filter(|path| paths::name(path) == "Chart.yaml").map(|path| paths::parent(path)).collect();
        let is_subchart = |folder: &str| {
            paths::ancestors(folder).any(|above| described.contains(above) && is_read_by_helm(folder, above))
        };
        let charts: BTreeSet<_> =
            described.iter().filter(|folder| !is_subchart(folder)).map(|folder| folder.to_string()).collect();
        let chart_above =
            |path: &str| paths::ancestors(path).find(|folder| charts.contains(*folder)).map(str::to_owned);
        let is_library = |folder: &&String| read(&tree, &paths::child(folder, "Chart.yaml"))["type"] == "library";
        let libraries: BTreeSet<_> = charts.iter().filter(is_library).cloned().collect();

        let candidates: Vec<_> =
            paths.iter().filter(|path| paths::is_yaml_or_json(path) && !is_kustomization(path)).collect();
        let role_of = |path: &str| match chart_above(path) {
            Some(chart) if libraries.contains(&chart) => Role::Other,
            Some(chart) => role_in_chart(&tree, path, chart),
            None => manifest(&tree, path).map_or(Role::Other, Role::Manifest),
        };
        let roles: Vec<_> = candidates.par_iter().map(|path| role_of(path)).collect();
        let (mut manifests, mut values) = (BTreeMap::new(), BTreeMap::new());
        for (path, role) in candidates.iter().zip(roles) {
            match role {
                Role::Manifest(blob) => drop(manifests.insert(path.to_string(), blob)),
                Role::Values(chart) => drop(values.insert(path.to_string(), chart)),
                Role::Other => {}
            }
        }

        let [mut overlays, mut components, mut included, mut environments] = [(); 4].map(|()| BTreeSet::new());
        let is_read_by_helm = |path: &str| chart_above(path).is_some_and(|chart| is_read_by_helm(path, &chart));
        for path in paths.iter().filter(|path| is_kustomization(path) && !is_read_by_helm(path)) {
            let (folder, kustomization) = (paths::parent(path), read(&tree, path));
            overlays.insert(folder.to_owned());
            if kustomization.kind() == "Component" {
                components.insert(folder.to_owned());
                continue;
            }
            let keys = ["resources", "bases", "generators", "transformers", "validators"];
            let entries = keys.into_iter().flat_map(|key| kustomization.texts(key));
            for inner in entries.filter_map(|entry| tree.resolve(&paths::join(folder, entry).ok()?).ok()) {
                if is_environment(&tree, &inner, folder) { &mut environments } else { &mut included }.insert(inner);
            }
        }
        let has_charts = tree.paths().any(|path| paths::name(path) == "Chart.yaml" || path.ends_with(".tgz"));
        let is_outside_charts = |path: &&str| !is_read_by_helm(path) && !manifests.contains_key(*path);
        let helmfiles = helmfile::top_most(&tree, paths.iter().copied().filter(is_outside_charts));
        Self {
            helmfiles,
            has_charts,
            tree,
            manifests,
            charts,
            libraries,
            values,
            overlays,
            components,
            included,
            environments,
            artifacts: Artifacts::default(),
            plugins: OnceLock::new(),
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.manifests.keys().flat_map(|path| self.objects_in(path).map(move |object| (path.as_str(), object)))
    }

    pub fn objects_in(&self, path: &str) -> impl Iterator<Item = &Value> + use<'_> {
        data::objects_among(self.manifests.get(path).and_then(|blob| blob.documents(path).ok()).unwrap_or_default())
    }

    /// The folder of the chart that a file is a part of.
    pub fn chart_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let chart = paths::ancestors(path).find(|folder| self.charts.contains(*folder))?;
        is_part_of_chart(path, chart).then_some(chart)
    }

    /// The folder of the nearest kustomization at or above a file.
    pub fn overlay_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::ancestors(path).find(|folder| self.overlays.contains(*folder))
    }

    /// Whether a file is a manifest, a kustomization, a part of a chart, or a link to a folder of those.
    pub fn is_deployable(&self, path: &str) -> bool {
        let is_so = |path: &str| {
            self.manifests.contains_key(path)
                || self.values.contains_key(path)
                || is_kustomization(path)
                || self.helmfiles.contains_key(path)
                || self.chart_of(path).is_some()
        };
        let leads_to_some = || {
            let real = self.tree.resolve(path).ok().filter(|real| real != path);
            real.and_then(|real| self.tree.files_below(&real).ok())
                .is_some_and(|files| files.iter().any(|file| is_so(file)))
        };
        self.tree.has(path) && (is_so(path) || leads_to_some())
    }

    /// Whether its root is a chart or an overlay, or holds a manifest.
    pub(super) fn deploys_its_root(&self) -> bool {
        self.charts.contains("") || self.overlays.contains("") || self.manifests.keys().any(|it| !it.contains('/'))
    }

    /// Whether it defines a plugin of Argo CD that only runs `kustomize build`.
    pub(super) fn has_kustomize_plugin(&self, name: &str) -> bool {
        self.plugins.get_or_init(|| plugins::defined_in(&self.tree)).get(name) == Some(&true)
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

    /// The addresses of the other repositories and the remote files that it names.
    pub fn remote_urls(&self) -> BTreeSet<String> {
        let mut urls: BTreeSet<_> = self.objects().flat_map(|(_, it)| urls_in(it)).map(str::to_owned).collect();
        for folder in &self.overlays {
            let kustomization = kustomization_in(&self.tree, folder).map(|path| read(&self.tree, &path));
            let entries =
                kustomization.iter().flat_map(|it| ["resources", "bases", "components"].map(|key| it.texts(key)));
            urls.extend(
                entries.flatten().filter(|it| is_address(it)).filter_map(|it| Some(GitPlace::of_base(it)?.url)),
            );
        }
        urls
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
        // Where SOPS has encrypted even the kind, only a plugin can make an object of it.
        Ok(documents) => data::objects_among(documents).any(|object| !data::is_encrypted(&object["kind"])),
        Err(error) => !error.is::<InputError>() || !Source::parse(path, text, "default").is_other_yaml(),
    };
    is_manifest.then_some(blob)
}

/// Whether Helm reads a path in a chart's folder, whatever the templates say.
fn is_read_by_helm(path: &str, chart: &str) -> bool {
    let rest = paths::below(path, chart).unwrap_or(path);
    let own = ["templates", "crds", "charts", "values.yaml", "Chart.yaml", "requirements.yaml"];
    own.iter().any(|own| paths::below(rest, own).is_some())
}

/// A template may read any file. But other YAML is mostly values, a manifest or an overlay, and counts as that.
pub(super) fn is_part_of_chart(path: &str, chart: &str) -> bool {
    is_read_by_helm(path, chart) || !(paths::is_yaml(path) || is_kustomization(path))
}

/// A values file has `values` in its name, or mostly sets keys of the chart's own values.yaml.
fn role_in_chart(tree: &Tree, path: &str, chart: String) -> Role {
    let rest = paths::below(path, &chart).unwrap_or(path);
    let is_sample = |name: &str| ["tests", "unittests", "testdata", "fixtures", "example", "examples"].contains(&name);
    if is_part_of_chart(path, &chart) || rest.starts_with("test/") || rest.split('/').any(is_sample) {
        return Role::Other;
    }
    // A manifest that does not parse is a template that the chart reads.
    if let Some(blob) = manifest(tree, path) {
        return if blob.documents(path).is_ok() { Role::Manifest(blob) } else { Role::Other };
    }
    let [own, defaults, description] =
        [path, &paths::child(&chart, "values.yaml"), &paths::child(&chart, "Chart.yaml")].map(|path| read(tree, path));
    let is_dependency =
        |key: &str| description.items("dependencies").iter().any(|it| it["name"] == key || it["alias"] == key);
    let known = own.entries("").filter(|(key, _)| defaults.get(key).is_some() || is_dependency(key)).count();
    let is_named_so = rest.contains("values") || rest.starts_with("ci/");
    let sets_defaults = known > 0 && 2 * known >= own.entries("").count() && !paths::is_hidden(rest);
    if is_named_so || sets_defaults { Role::Values(chart) } else { Role::Other }
}

/// Whether an overlay is deployed although a sibling includes it, as `staging` under `preview`. It then has a base,
/// and a namespace or name prefix of its own.
fn is_environment(tree: &Tree, folder: &str, includer: &str) -> bool {
    let Some(path) = kustomization_in(tree, folder) else { return false };
    let own = read(tree, &path);
    let has_base = ["resources", "bases"].iter().flat_map(|key| own.texts(key)).any(|entry| entry.starts_with("../"));
    let has_place = ["namespace", "namePrefix", "nameSuffix"].iter().any(|key| own.text(key).is_some());
    paths::parent(folder) == paths::parent(includer) && has_base && has_place
}

/// Those of the git sources of a GitRepository, an Application or an ApplicationSet.
pub(super) fn urls_in(object: &Value) -> impl Iterator<Item = &str> {
    let spec = object.pointer("/spec/template/spec").unwrap_or(&object["spec"]);
    let sources = data::argo_cd_sources(spec).filter_map(|source| source.text("repoURL"));
    sources.chain(if object.kind() == "GitRepository" { spec.text("url") } else { None })
}
