//! What a recipe can make and refer to, from the objects that it reads and without rendering it.
//!
//! Each answer errs on the side of yes, but for a downloaded chart, of which only the values are known.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::{
    chart_text::ChartText,
    recipe::{Chart, Defaults, HelmInstall, Recipe, RenderStep},
};
use crate::{
    data::{self, Data, ObjectKey},
    secrets,
    source::Files,
};

/// The keys under which a HelmRelease names what it reads.
const REFERRING: [&str; 3] = ["sourceRef", "chartRef", "valuesFrom"];
/// The keys of a kustomization by which any field may get any value.
const REWRITING: [&str; 5] = ["replacements", "vars", "transformers", "generators", "configurations"];

#[derive(Default)]
pub(crate) struct Summary {
    /// Its objects as they are written, except Namespaces.
    pub objects: BTreeSet<ObjectKey>,
    /// Its Helm releases, each with its chart.
    releases: BTreeSet<String>,
    /// The names of its objects by kind, before any prefix or suffix.
    names: HashMap<String, Vec<String>>,
    namespaces: HashSet<String>,
    /// The names of the sources, ConfigMaps and Secrets that its HelmReleases read.
    references: HashSet<String>,
    /// The keys and values that its charts are given, and their names.
    values: HashSet<String>,
    /// Or ResourceSets.
    pub has_kustomizations: bool,
    /// Or ApplicationSets, or a helmfile's releases.
    pub has_applications: bool,
    /// A chart's values hold a unit, or name a source.
    has_units_in_values: bool,
    pub has_charts: bool,
    /// A name or a namespace may become any other.
    is_renamed: bool,
    /// Those of its charts whose templates are in the repository.
    own_charts: ChartText,
    /// It may make any object, as where a variable or a patch sets a kind.
    may_make_anything: bool,
    /// All of it is in another repository, which has not been fetched.
    is_unseen: bool,
}

impl Summary {
    pub fn of(recipe: &Recipe) -> Self {
        let mut summary = Self { namespaces: [recipe.namespace.clone()].into(), ..Self::default() };
        for step in &recipe.steps {
            match step {
                RenderStep::Manifests(files) => summary.add_resources(files),
                RenderStep::Objects(objects) => objects.iter().for_each(|object| summary.add_object(object)),
                RenderStep::Helm(_) => {}
                RenderStep::Helmfile(_) => summary.has_applications = true,
                RenderStep::Kustomize(overlay) => {
                    summary.add_resources(&overlay.resources);
                    for (path, blob) in &overlay.edits {
                        blob.documents(path).unwrap_or_default().iter().for_each(|edit| summary.search("", edit));
                    }
                    let checked = overlay.checked.values().flat_map(|text| data::documents("", text)).flatten();
                    checked.for_each(|kustomization| summary.add_kustomization(&kustomization));
                }
            }
        }
        recipe.installs().for_each(|install| summary.add_install(install));
        // Like a chart, what has not been fetched may mount any PVC of its namespaces.
        summary.has_charts |= recipe.is_unfetched;
        summary.is_unseen = recipe.is_unfetched && recipe.steps.is_empty();
        summary
    }

    /// What no other unit of the same cluster would also deploy.
    pub fn titles(&self) -> impl Iterator<Item = String> {
        self.objects.iter().map(ObjectKey::to_string).chain(self.releases.iter().cloned())
    }

    /// Whether its objects may include units that read other parts of the repository.
    pub fn may_define_units(&self) -> bool {
        let is_in_a_chart =
            ["Application", "ApplicationSet", "Kustomization", "ResourceSet"].iter().any(|it| self.chart_has_kind(it));
        self.may_make_anything || self.has_units() || self.has_units_in_values || is_in_a_chart
    }

    pub fn has_units(&self) -> bool {
        self.has_kustomizations || self.has_applications
    }

    pub fn has_kind(&self, kind: &str) -> bool {
        self.may_make_anything || self.names.contains_key(kind) || self.chart_has_kind(kind)
    }

    fn chart_has_kind(&self, kind: &str) -> bool {
        match kind {
            secrets::CLUSTER => self.own_charts.mentions(secrets::ARGO_CD_TYPE),
            _ => self.own_charts.has_kind(kind, &self.values),
        }
    }

    pub fn count_of(&self, kind: &str) -> usize {
        self.names.get(kind).map_or(0, Vec::len)
    }

    pub fn may_make(&self, kind: &str, name: &str) -> bool {
        self.may_make_anything
            || self.chart_has_kind(kind)
            || (self.is_unseen && kind != "Secret")
            || self.names.get(kind).is_some_and(|names| self.is_renamed || may_become(names, name))
    }

    /// Whether one of its HelmReleases may read an object of this name.
    pub fn may_refer_to(&self, name: &str) -> bool {
        self.is_unseen
            || self.chart_has_kind("HelmRelease")
            || (self.has_kind("HelmRelease") && (self.is_renamed || may_become(&self.references, name)))
    }

    pub fn may_be_in(&self, namespace: &str) -> bool {
        let is_so = |own: &String| own == namespace || data::has_variable(own);
        self.may_make_anything
            || self.is_renamed
            || self.namespaces.iter().any(is_so)
            || self.values.contains(namespace)
            || self.own_charts.may_be_in(namespace)
    }

    /// Whether one of its charts is given a name, or has it.
    pub fn has_chart_value(&self, name: &str) -> bool {
        self.values.contains(name)
    }

    /// Whether one of its charts may mount a PVC: it is given the name, or the PVC is named after it.
    pub fn may_mount(&self, claim: &str) -> bool {
        let prefixes = claim.match_indices('-').map(|(end, _)| &claim[..end]);
        self.values.contains(claim)
            || self.own_charts.mentions(claim)
            || prefixes.into_iter().any(|prefix| self.values.contains(prefix))
    }

    fn add_resources(&mut self, files: &Files) {
        for (path, blob) in files {
            data::objects_among(blob.documents(path).unwrap_or_default()).for_each(|object| self.add_object(object));
        }
    }

    fn add_object(&mut self, object: &Value) {
        let (group, kind) = (object.group(), object.kind());
        self.add_name(kind, object.name());
        if secrets::is_argo_cd_cluster(object) {
            self.add_name(secrets::CLUSTER, object.name());
        }
        if kind != "Namespace" {
            self.objects.insert(ObjectKey::of(object));
        }
        self.namespaces.insert(object.namespace().to_owned());
        self.has_kustomizations |= group == "kustomize.toolkit.fluxcd.io" || kind == "ResourceSet";
        self.has_applications |= group == "argoproj.io" && kind.starts_with("Application");
        self.may_make_anything |= data::has_variable(kind) || data::has_variable(group);
        if kind == "HelmRelease" {
            self.search("", &object["spec"]);
            self.add_values(object.at("spec.values"));
            self.values
                .extend([object.name(), object.text("spec.chart.spec.chart").unwrap_or_default()].map(str::to_owned));
        }
    }

    fn add_name(&mut self, kind: &str, name: &str) {
        self.names.entry(kind.to_owned()).or_default().push(name.to_owned());
    }

    fn add_kustomization(&mut self, kustomization: &Value) {
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in kustomization.items(key) {
                self.add_name(kind, entry.text("name").unwrap_or_default());
            }
            if kustomization.kind().eq_ignore_ascii_case(key) {
                self.add_name(kind, "");
            }
        }
        self.is_renamed |= REWRITING.iter().any(|key| !kustomization.items(key).is_empty());
        self.search("", kustomization);
    }

    /// Looks through a kustomization, a patch or a HelmRelease for what sets an identity or a reference.
    fn search(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) if ["patch", "patches", "jsonOp"].contains(&key) => {
                data::documents("", text).iter().flatten().for_each(|patch| self.search("", patch));
            }
            Value::String(text) if key == "namespace" || key == "targetNamespace" => {
                self.namespaces.insert(text.clone());
            }
            Value::String(text) if key == "fieldPaths" => self.may_make_anything |= text == "kind",
            Value::Array(items) => items.iter().for_each(|item| self.search(key, item)),
            Value::Object(_) if value["op"].is_string() => self.add_operation(value),
            Value::Object(entries) => {
                self.is_renamed |= value.is_true("allowNameChange");
                self.may_make_anything |= value.is_true("allowKindChange");
                if REFERRING.contains(&key) {
                    self.references.extend(value.text("name").map(str::to_owned));
                }
                entries.iter().filter(|(key, _)| *key != "values").for_each(|(key, inner)| self.search(key, inner));
            }
            _ => {}
        }
    }

    /// One of a JSON patch.
    fn add_operation(&mut self, operation: &Value) {
        let path = operation.text("path").unwrap_or_default();
        let last = path.rsplit('/').find(|key| *key != "-" && key.parse::<usize>().is_err()).unwrap_or_default();
        let sets_reference =
            last.to_lowercase().ends_with("namespace") || REFERRING.iter().any(|key| path.contains(key));
        self.may_make_anything |= ["", "/kind", "/apiVersion"].contains(&path);
        self.is_renamed |=
            sets_reference || ["/metadata", "/metadata/name"].contains(&path) || operation["from"].is_string();
        self.search(last, &operation["value"]);
    }

    fn add_install(&mut self, install: &HelmInstall) {
        let parts = install.chart.parts();
        self.has_charts = true;
        self.releases.insert(format!("release {} of {}", install.release, install.chart.name()));
        self.namespaces.insert(install.namespace.clone());
        self.values.insert(install.release.clone());
        self.values.extend(install.overrides.iter().filter_map(|flag| flag.rsplit('=').next()).map(str::to_owned));
        self.add_values(&install.values);
        for layer in &install.defaults {
            if let Defaults::Values(values) = layer {
                self.add_values(values);
            }
        }
        for chart in parts {
            self.values.insert(chart.name().to_owned());
            if let Chart::Local { files, is_copy: false, .. } = chart {
                files
                    .iter()
                    .filter(|(path, _)| !path.ends_with(".md"))
                    .for_each(|(_, blob)| self.own_charts.add_file(blob));
                self.add_values(&files.get("values.yaml").and_then(|blob| blob.map("").ok()).unwrap_or_default());
            }
        }
    }

    fn add_values(&mut self, value: &Value) {
        let is_unit = ["Application", "ApplicationSet", "Kustomization", "HelmRelease"].contains(&value.kind());
        self.has_units_in_values |=
            is_unit || ["repoURL", "sourceRef", "gitRepository"].iter().any(|key| value.get(key).is_some());
        self.values.extend(value.entries("").map(|(key, _)| key.clone()).chain(value.as_str().map(str::to_owned)));
        self.own_charts.add_kind(value.kind());
        self.own_charts.add(value.as_str().unwrap_or_default());
        value.children().for_each(|inner| self.add_values(inner));
    }
}

/// With a prefix, a suffix or a variable.
fn may_become<'a>(written: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    written.into_iter().any(|own| name.contains(own) || data::has_variable(own))
}
