//! Finds where deployment begins, with no configuration.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    data::Data,
    paths,
    survey::Survey,
    units::{Root, Unit},
};

/// A unit that nothing in the repository deploys, at the base and at the head.
#[derive(Clone)]
pub(crate) struct Start {
    pub units: [Option<Unit>; 2],
    pub folder: String,
}

impl Start {
    fn at(root: Root) -> Self {
        Self { folder: root.folder().to_owned(), units: [Some(Unit::Root(root.clone())), Some(Unit::Root(root))] }
    }

    pub fn root(&self) -> Option<&Root> {
        if let Some(Unit::Root(root)) = &self.units[0] { Some(root) } else { None }
    }

    /// Whether it stands for a whole cluster, or release, and so shares objects with no other.
    pub fn stands_alone(&self) -> bool {
        !matches!(self.root(), Some(Root::Overlay(_) | Root::Folder(..)))
    }
}

/// In a repository of Flux or Argo CD, what leads to their units. In any other, every top-most overlay, chart and folder.
///
/// One of these may still turn out to be deployed by another.
pub(crate) fn starts(surveys: &[Survey; 2], defines_units: impl Fn(&Root) -> bool) -> Vec<Start> {
    let deployed: BTreeSet<_> =
        surveys.iter().flat_map(Survey::units).flat_map(|(file, unit)| folders_of(&unit, file)).collect();
    let mut starts = self_managed(surveys, &deployed);
    let instances = surveys.iter().flat_map(Survey::objects).filter_map(|(_, object)| sync_path(object));
    let mut entries: BTreeSet<_> = instances.chain(cluster_folders(surveys)).collect();
    entries.retain(|entry| starts.iter().all(|start| paths::below(entry, &start.folder).is_none()));
    starts.extend(entries.into_iter().map(|folder| Start::at(Root::FluxEntry(folder))));

    let has_flux = starts
        .iter()
        .any(|start| !matches!(start.units, [Some(Unit::Application(_)), _] | [_, Some(Unit::Application(_))]));
    let is_taken = |root: &Root| {
        let mut folders = deployed.iter().chain(starts.iter().map(|start| &start.folder));
        folders.any(|folder| paths::below(root.folder(), folder).is_some() && !(folder.is_empty() && starts.is_empty()))
    };
    let candidates = plain_roots(surveys);
    let (leading, plain): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|root| !is_taken(root) && defines_units(root));
    let chosen = match (starts.is_empty() && leading.is_empty(), has_flux) {
        (true, _) => plain,
        // What a cluster's entry does not lead to is switched off or archived.
        (false, true) => leading.into_iter().filter(|root| !holds_flux(root, surveys)).collect(),
        (false, false) => leading,
    };
    starts.into_iter().chain(chosen.into_iter().map(Start::at)).collect()
}

/// The folders that a unit names. The root counts only for Flux's own, as it is mostly another repository's.
fn folders_of(unit: &Unit, file: &str) -> Vec<String> {
    let spec = unit.definition().map_or(&Value::Null, |definition| &definition["spec"]);
    let named = spec.items("sources").iter().chain([spec, &spec["source"]]).filter_map(|source| source.text("path"));
    let is_bootstrap = paths::name(file) == "gotk-sync.yaml";
    named.filter_map(|path| paths::from_root(path).ok()).filter(|folder| !folder.is_empty() || is_bootstrap).collect()
}

/// The units that deploy the folder which they are in, as `flux bootstrap` and an app of apps do.
fn self_managed(surveys: &[Survey; 2], deployed: &BTreeSet<String>) -> Vec<Start> {
    let mut found: BTreeMap<String, [Option<Unit>; 2]> = BTreeMap::new();
    for (side, survey) in surveys.iter().enumerate() {
        for (file, unit) in survey.units() {
            let holders: Vec<_> = paths::ancestors(file).filter(|folder| deployed.contains(*folder)).collect();
            let outermost =
                holders.last().filter(|outermost| folders_of(&unit, file).iter().any(|own| own == *outermost));
            if let Some(folder) = outermost {
                found.entry(folder.to_string()).or_default()[side].get_or_insert(unit);
            }
        }
    }
    let starts = found.into_iter().map(|(folder, units)| Start { units, folder });
    let (mut starts, mut halves): (Vec<_>, Vec<_>) = starts.partition(|start| start.units.iter().all(Option::is_some));
    // One that goes and one that comes are a cluster whose folder is renamed.
    halves.sort_by_key(|half| half.units[0].is_none());
    match halves.as_slice() {
        [Start { units: [old @ Some(_), _], .. }, Start { units: [_, new @ Some(_)], folder }] => {
            starts.push(Start { units: [old.clone(), new.clone()], folder: folder.clone() });
        }
        _ => starts.extend(halves),
    }
    starts
}

/// Where flux-operator is told to begin, directly or through its chart.
fn sync_path(object: &Value) -> Option<String> {
    let path = match object.kind() {
        "FluxInstance" => object.text("spec.sync.path"),
        "HelmRelease" => object.text("spec.values.instance.sync.path"),
        _ => None,
    };
    paths::from_root(path?).ok()
}

/// Each `clusters/NAME` with Kustomizations in it that no kustomization brings in.
fn cluster_folders(surveys: &[Survey; 2]) -> impl Iterator<Item = String> {
    let files = surveys.iter().flat_map(Survey::units).filter(|(_, unit)| matches!(unit, Unit::Kustomization(_)));
    let folders = files
        .filter_map(|(file, _)| paths::ancestors(file).find(|folder| paths::name(paths::parent(folder)) == "clusters"));
    folders.filter(|folder| !surveys.iter().any(|survey| survey.included.contains(*folder))).map(str::to_owned)
}

fn holds_flux(root: &Root, surveys: &[Survey; 2]) -> bool {
    let (flux, argo): (Vec<_>, Vec<_>) =
        surveys.iter().flat_map(Survey::units).partition(|(_, unit)| matches!(unit, Unit::Kustomization(_)));
    argo.is_empty() || flux.iter().any(|(file, _)| paths::below(file, root.folder()).is_some())
}

fn plain_roots(surveys: &[Survey; 2]) -> Vec<Root> {
    let is_included = |path: &str| surveys.iter().any(|survey| survey.included.contains(path));
    let is_in_overlay =
        |path: &str| paths::ancestors(path).any(|folder| surveys.iter().any(|survey| survey.overlays.contains(folder)));
    let mut folders: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (path, objects) in surveys.iter().flat_map(|survey| &survey.manifests) {
        // Beside a kustomization lie its patches, but also the Application that deploys it.
        let is_unit = || {
            objects.iter().any(|object| {
                object.group() == "argoproj.io"
                    && Unit::defined_by(object).is_some()
                    && object["spec"].get("project").or(object["spec"].get("generators")).is_some()
            })
        };
        if !is_included(path) && (!is_in_overlay(path) || is_unit()) {
            folders.entry(paths::parent(path)).or_default().insert(path.clone());
        }
    }
    let overlays = surveys
        .iter()
        .flat_map(|survey| &survey.overlays)
        .filter(|folder| !is_included(folder))
        .cloned()
        .map(Root::Overlay);
    let charts = surveys.iter().flat_map(|survey| &survey.charts).cloned().map(Root::Chart);
    let folders =
        folders.into_iter().map(|(folder, files)| Root::Folder(folder.to_owned(), files.into_iter().collect()));
    overlays.chain(charts).chain(folders).collect::<BTreeSet<_>>().into_iter().collect()
}
