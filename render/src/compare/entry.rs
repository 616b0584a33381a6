//! The places in one revision at which deployment may begin.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::{
    context::Context,
    graph::{Precedent, SIDES},
};
use crate::{
    data::{self, Data},
    paths,
    units::{Root, Survey, Unit, is_kustomization, kustomization_in},
};

#[derive(Clone)]
pub(super) struct Entry {
    pub side: usize,
    /// A folder of manifests has an entry for each file, as something else may read only some.
    pub unit: Unit,
    pub folder: String,
    /// If another unit reads all these, that unit deploys it.
    pub files: Vec<String>,
    pub is_deployed: bool,
    /// It stands for a cluster or an environment, even where an overlay brings it in.
    pub is_cluster: bool,
    pub precedent: Option<Precedent>,
}

impl Entry {
    fn at(root: Root, side: usize, cx: &Context) -> Self {
        let (tree, folder) = (&cx.surveys[side].tree, root.folder().to_owned());
        let files = match &root {
            Root::Overlay(folder) => kustomization_in(tree, folder).into_iter().collect(),
            Root::Chart(folder, None) => vec![paths::child(folder, "Chart.yaml")],
            Root::Chart(_, Some(file)) | Root::File(file) => vec![file.clone()],
            Root::Folder(_, files) => files.clone(),
            Root::FluxEntry(_) | Root::Adopted(..) => {
                cx.plan_alone(&Unit::Root(root.clone()), side).recipe.inputs.iter().cloned().collect()
            }
        };
        let is_cluster = match &root {
            Root::Overlay(folder) => cx.surveys.iter().any(|survey| survey.environments.contains(folder)),
            root => matches!(root, Root::FluxEntry(_)),
        };
        Self { side, unit: Unit::Root(root), folder, files, is_deployed: true, is_cluster, precedent: None }
    }

    fn of_manifest(path: &str, side: usize, cx: &Context) -> Self {
        Self::at(Root::Folder(paths::parent(path).to_owned(), vec![path.to_owned()]), side, cx)
    }

    /// That of the start which it is a part of.
    pub fn id(&self) -> String {
        let title = self.unit.title();
        if self.unit.root().is_some() { title } else { format!("{title} in {}", self.folder) }
    }

    pub fn is_manifest(&self) -> bool {
        matches!(self.unit.root(), Some(Root::Folder(..)))
    }

    /// For a file of values: whether its chart is among some ids.
    pub fn is_of(&self, ids: &HashSet<String>) -> bool {
        ids.contains(&Root::Chart(self.folder.clone(), None).title())
    }

    pub fn is_in_a_base(&self) -> bool {
        self.folder.split('/').any(|name| matches!(name, "base" | "bases"))
    }

    pub fn is_for_tests(&self) -> bool {
        self.files.iter().any(|file| paths::name(paths::parent(file)) == "ci")
    }

    pub fn undeployed(self) -> Self {
        Self { is_deployed: false, ..self }
    }
}

/// The units that deploy their own files, as `flux bootstrap` and an app of apps do, and where else Flux begins.
pub(super) fn declared(cx: &Context) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (side, survey) in cx.surveys.iter().enumerate() {
        for (file, unit) in units_in(survey) {
            let Some(folder) = folders_of(&unit).find(|folder| paths::below(file, folder).is_some()) else { continue };
            // A path of `./` usually means the root of another repository.
            let is_plausible = !folder.is_empty() || paths::name(file) == "gotk-sync.yaml";
            if is_plausible && cx.plan_alone(&unit, side).recipe.inputs.contains(file) {
                entries.push(Entry {
                    side,
                    unit,
                    folder,
                    files: vec![file.to_owned()],
                    is_deployed: true,
                    is_cluster: true,
                    precedent: None,
                });
            }
        }
    }
    let folders = cx.surveys.each_ref().map(flux_folders);
    for side in SIDES {
        let own = if folders[side].is_empty() { &folders[1 - side] } else { &folders[side] };
        let is_new = |folder: &&String| {
            !entries.iter().any(|entry| entry.side == side && paths::below(folder, &entry.folder).is_some())
        };
        let new: Vec<_> = own.iter().filter(is_new).filter(|folder| cx.surveys[side].tree.is_folder(folder)).collect();
        entries.extend(new.into_iter().map(|folder| Entry::at(Root::FluxEntry(folder.clone()), side, cx)));
    }
    entries
}

/// Where flux-operator is told to begin, and each `clusters/NAME` with Kustomizations that no kustomization brings in.
fn flux_folders(survey: &Survey) -> BTreeSet<String> {
    let instances = survey.objects().filter_map(|(_, object)| match object.kind() {
        "FluxInstance" => object.text("spec.sync.path"),
        "HelmRelease" => object.text("spec.values.instance.sync.path"),
        _ => None,
    });
    let values =
        survey.tree.paths().filter(|path| paths::name(path) == "values.yaml" && survey.chart_of(path).is_none());
    let values: Vec<_> = values.filter_map(|path| survey.tree.file(path).ok()?.map(path).ok()).collect();
    let instances = instances.chain(values.iter().filter_map(|values| values.text("instance.sync.path")));
    // For each folder, the folders in it that define each unit.
    let mut clusters: BTreeMap<&str, BTreeMap<String, BTreeSet<&str>>> = BTreeMap::new();
    for (file, unit) in units_in(survey).filter(|(_, unit)| matches!(unit, Unit::Kustomization(_))) {
        let Some(folder) = paths::ancestors(file).find(|folder| paths::name(paths::parent(folder)) == "clusters")
        else {
            continue;
        };
        let inner = paths::ancestors(file).find(|inner| paths::parent(inner) == folder);
        clusters.entry(folder).or_default().entry(unit.title()).or_default().extend(inner);
    }
    // No cluster defines a unit twice, so a folder that does holds several.
    let folders = clusters.into_iter().flat_map(|(folder, units)| match units.values().any(|inner| inner.len() > 1) {
        true if !survey.overlays.contains(folder) => units.into_values().flatten().collect(),
        _ => vec![folder],
    });
    let folders = folders.filter(|folder| !survey.included.contains(*folder)).map(str::to_owned);
    instances.filter_map(|path| paths::from_root(path).ok()).chain(folders).collect()
}

/// Each overlay and each file of units that no kustomization brings in.
pub(super) fn top_most(cx: &Context) -> Vec<Entry> {
    // A file that the change breaks or mends is of the kind that it is in the other revision.
    let of_units: BTreeSet<_> = cx.surveys.iter().flat_map(units_in).map(|(file, _)| file).collect();
    let mut entries = Vec::new();
    for (side, survey) in cx.surveys.iter().enumerate() {
        let overlays =
            survey.overlays.difference(&survey.components).filter(|folder| !survey.included.contains(*folder));
        let files = of_units.iter().copied().filter(|file| survey.tree.has(file) && !survey.included.contains(*file));
        let roots = overlays.cloned().map(Root::Overlay).chain(files.map(|file| Root::File(file.to_owned())));
        entries.extend(roots.map(|root| Entry::at(root, side, cx)));
    }
    entries
}

pub(super) fn charts(cx: &Context) -> impl Iterator<Item = Entry> {
    SIDES.into_iter().flat_map(move |side| {
        let charts = cx.surveys[side].charts.difference(&cx.surveys[side].libraries);
        charts.map(move |folder| Entry::at(Root::Chart(folder.clone(), None), side, cx))
    })
}

/// A chart with each file of values in its folder. Deleting such a file deletes no release.
pub(super) fn values(cx: &Context) -> impl Iterator<Item = Entry> {
    let files: BTreeSet<_> = cx.surveys.iter().flat_map(|survey| &survey.values).collect();
    let files = files.into_iter().filter(|(file, _)| !is_deleted_values(file, cx));
    files.flat_map(|values| SIDES.map(|side| (values, side))).filter_map(|((file, chart), side)| {
        let is_there = cx.surveys[side].tree.has(file) && cx.surveys[side].charts.contains(chart);
        is_there.then(|| Entry::at(Root::Chart(chart.clone(), Some(file.clone())), side, cx))
    })
}

/// Not if it may have been renamed.
fn is_deleted_values(path: &str, cx: &Context) -> bool {
    let [base, head] = &cx.surveys;
    let has_new_ones = |chart: &String| head.values.iter().any(|(file, own)| own == chart && !base.tree.has(file));
    !head.tree.has(path) && base.values.get(path).is_some_and(|chart| !has_new_ones(chart) || path.contains("/ci/"))
}

/// The manifests in no kustomization's folder. One that the change spoils stays one, so that it does not look removed.
pub(super) fn loose_manifests(cx: &Context) -> impl Iterator<Item = Entry> {
    let files: BTreeSet<_> = cx.surveys.iter().flat_map(|survey| survey.manifests.keys()).collect();
    files.into_iter().flat_map(|file| SIDES.map(|side| (file, side))).filter_map(|(file, side)| {
        let survey = &cx.surveys[side];
        let is_loose = survey.tree.has(file) && survey.overlay_of(file).is_none() && survey.chart_of(file).is_none();
        is_loose.then(|| Entry::of_manifest(file, side, cx))
    })
}

/// The nearest thing that can be rendered for a path that nothing reads. None in a Component or a library chart.
pub(super) fn around(path: &str, side: usize, cx: &Context) -> Option<Entry> {
    let (survey, folder) = (&cx.surveys[side], paths::parent(path));
    let is_manifest = |path: &str| cx.surveys.iter().any(|survey| survey.manifests.contains_key(path));
    let root = match survey.chart_of(path) {
        _ if !survey.tree.has(path) || cannot_stand_alone(path, cx) => return None,
        _ if is_manifest(path) => return Some(Entry::of_manifest(path, side, cx)),
        Some(chart) => Root::Chart(chart.to_owned(), None),
        None if survey.values.contains_key(path) => return None,
        None if is_kustomization(path) => Root::Overlay(folder.to_owned()),
        // What is left is a link to a folder.
        None if kustomization_in(&survey.tree, path).is_some() => Root::Overlay(path.to_owned()),
        None if survey.tree.is_file(&paths::child(path, "Chart.yaml")) => Root::Chart(path.to_owned(), None),
        None => {
            let files = survey.tree.files_below(path).unwrap_or_default().into_iter();
            Root::Folder(
                path.to_owned(),
                files.filter(|file| survey.tree.resolve(file).is_ok_and(|real| is_manifest(&real))).collect(),
            )
        }
    };
    Some(Entry::at(root, side, cx))
}

pub(super) fn cannot_stand_alone(path: &str, cx: &Context) -> bool {
    let is_so = |survey: &Survey| match survey.chart_of(path) {
        Some(chart) => survey.libraries.contains(chart),
        None => survey.overlay_of(path).is_some_and(|overlay| survey.components.contains(overlay)),
    };
    cx.surveys.iter().filter(|survey| survey.tree.has(path)).all(is_so) || is_deleted_values(path, cx)
}

/// The folders that some unit names.
pub(super) fn named_folders(cx: &Context) -> BTreeSet<String> {
    let units: Vec<_> = cx.surveys.iter().flat_map(units_in).collect();
    units.iter().flat_map(|(_, unit)| folders_of(unit)).filter(|folder| !folder.is_empty()).collect()
}

/// The Kustomizations, Applications and ApplicationSets, each with its file. A patch of one is none.
fn units_in(survey: &Survey) -> impl Iterator<Item = (&str, Unit)> {
    let is_whole = |spec: &Value| ["sourceRef", "destination", "generators"].iter().any(|key| spec.get(key).is_some());
    survey
        .objects()
        .filter(move |(_, object)| is_whole(&object["spec"]))
        .filter_map(|(file, object)| Some((file, Unit::defined_by(object)?)))
}

fn folders_of(unit: &Unit) -> impl Iterator<Item = String> {
    let spec = unit.definition().map_or(&Value::Null, |definition| &definition["spec"]);
    // A Flux Kustomization has its path in the spec itself.
    let named = data::argo_cd_sources(spec).chain([spec]).filter_map(|source| source.text("path"));
    named.filter_map(|path| paths::from_root(path).ok())
}
