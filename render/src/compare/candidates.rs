//! Candidates for entry points: the places in one revision at which deployment may begin.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use serde_json::Value;

use super::{
    configured,
    context::Context,
    graph::{HEAD, PlannedUnit, Predecessor, SIDES},
};
use crate::{
    data::{self, Data},
    paths,
    units::{Given, Layout, Root, Unit, is_kustomization, kustomization_in},
};

#[derive(Clone)]
pub(super) struct Candidate {
    pub side: usize,
    /// A folder of manifests has a candidate for each file, as something else may read only some.
    pub unit: Unit,
    pub folder: String,
    /// If another unit reads all these, that unit deploys it.
    pub files: Vec<String>,
    pub is_deployed: bool,
    /// It stands for a cluster or an environment, even where an overlay brings it in.
    pub is_cluster: bool,
    /// What the settings say of it, if they name it.
    pub given: Option<Given>,
    pub predecessor: Option<Predecessor>,
}

impl Candidate {
    fn at(root: Root, side: usize, cx: &Context) -> Self {
        let (tree, folder) = (&cx.layouts[side].tree, root.folder().to_owned());
        let files = match &root {
            Root::Overlay(folder) => kustomization_in(tree, folder).into_iter().collect(),
            Root::Chart(folder, None) => vec![paths::child(folder, "Chart.yaml")],
            Root::Chart(_, Some(file)) | Root::File(file) => vec![file.clone()],
            Root::Folder(_, files) => files.clone(),
            Root::Helmfile(path, _) if !tree.is_folder(path) => vec![path.clone()],
            Root::FluxEntry(_) | Root::Tree(_) | Root::Helmfile(..) | Root::Configured(..) | Root::Adopted(..) => {
                cx.plan_alone(&Unit::Root(root.clone()), side).recipe.inputs.iter().cloned().collect()
            }
        };
        let is_cluster = match &root {
            Root::Overlay(folder) => cx.layouts.iter().any(|layout| layout.environments.contains(folder)),
            root => matches!(root, Root::FluxEntry(_) | Root::Helmfile(..)),
        };
        let given = if let Root::Configured(_, given) = &root { Some(given.clone()) } else { None };
        Self { side, unit: Unit::Root(root), folder, files, is_deployed: true, is_cluster, given, predecessor: None }
    }

    fn of_manifest(path: &str, side: usize, cx: &Context) -> Self {
        Self::at(Root::Folder(paths::parent(path).to_owned(), vec![path.to_owned()]), side, cx)
    }

    /// The id of the entry point that it belongs to.
    pub fn id(&self) -> String {
        if let Some(given) = &self.given {
            return given.label.clone();
        }
        let title = self.unit.title();
        if self.unit.root().is_some() { title } else { format!("{title} in {}", self.folder) }
    }

    pub fn is_manifest(&self) -> bool {
        matches!(self.unit.root(), Some(Root::Folder(..)))
    }

    /// For a values file: whether its chart is among `ids`.
    pub fn has_chart_in(&self, ids: &HashSet<String>) -> bool {
        ids.contains(&Root::Chart(self.folder.clone(), None).title())
    }

    pub fn is_in_a_base(&self) -> bool {
        self.folder.split('/').any(|name| matches!(name, "base" | "bases"))
    }

    pub fn is_for_tests(&self) -> bool {
        self.files.iter().any(|file| paths::name(paths::parent(file)) == "ci")
    }

    /// The unit among its objects that deploys its own folder, if there is one. It is what the cluster goes on with.
    fn as_self_deploying(&self, plan: &PlannedUnit, cx: &Context) -> Option<Self> {
        let is_it = |unit: &Unit| {
            matches!(unit, Unit::Kustomization(_) | Unit::Application(_))
                && folders_of(unit).any(|it| it == self.folder)
        };
        let unit = plan.objects().iter().filter_map(Unit::defined_by).find(is_it)?;
        let reads_it = self.files.iter().any(|file| cx.plan_alone(&unit, self.side).recipe.inputs.contains(file));
        reads_it.then(|| Self { unit, is_cluster: true, ..self.clone() })
    }

    pub fn undeployed(self) -> Self {
        Self { is_deployed: false, ..self }
    }
}

/// The units that deploy their own files, as `flux bootstrap` and an app of apps do, and where else Flux begins.
pub(super) fn declared(cx: &Context) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (side, layout) in cx.layouts.iter().enumerate() {
        for (file, unit) in units_in(layout) {
            let Some(folder) = folders_of(&unit).find(|folder| paths::below(file, folder).is_some()) else {
                continue;
            };
            // A path of `./` usually means the root of another repository.
            let is_plausible = !folder.is_empty() || paths::name(file) == "gotk-sync.yaml";
            if is_plausible && cx.plan_alone(&unit, side).recipe.inputs.contains(file) {
                candidates.push(Candidate {
                    side,
                    unit,
                    folder,
                    files: vec![file.to_owned()],
                    is_deployed: true,
                    is_cluster: true,
                    given: None,
                    predecessor: None,
                });
            }
        }
    }
    candidates.extend(patched(&candidates, cx));
    let folders = cx.layouts.each_ref().map(flux_folders);
    for side in SIDES {
        let own = if folders[side].is_empty() { &folders[1 - side] } else { &folders[side] };
        let is_new = |folder: &&String| {
            !candidates.iter().any(|it| it.side == side && paths::below(folder, &it.folder).is_some())
        };
        let new: Vec<_> = own.iter().filter(is_new).filter(|folder| cx.layouts[side].tree.is_folder(folder)).collect();
        candidates.extend(new.into_iter().map(|folder| Candidate::at(Root::FluxEntry(folder.clone()), side, cx)));
    }
    candidates
}

/// The Kustomizations that deploy themselves by a path which a patch or a file elsewhere gives them.
fn patched(others: &[Candidate], cx: &Context) -> Vec<Candidate> {
    let mut overlays = BTreeMap::new();
    for (side, layout) in cx.layouts.iter().enumerate() {
        for (file, object) in layout.objects().filter(|(_, object)| object.kind() == "Kustomization") {
            let Some(folder) = object.text("spec.path").and_then(|path| paths::from_root(path).ok()) else { continue };
            let is_known = others.iter().any(|other| other.side == side && other.folder == folder);
            if !is_known && layout.overlays.contains(&folder) {
                let overlay = Candidate::at(Root::Overlay(folder.clone()), side, cx);
                if cx.plan_alone(&overlay.unit, side).recipe.inputs.contains(file) {
                    overlays.insert((side, folder), overlay);
                }
            }
        }
    }
    self_deploying(&Vec::from_iter(overlays.into_values()), cx).into_iter().flatten().collect()
}

fn self_deploying(candidates: &[Candidate], cx: &Context) -> Vec<Option<Candidate>> {
    let plan = |it: &Candidate| {
        cx.plan_alone(&it.unit, it.side).summary().has_units().then(|| cx.plan_in_full(&it.unit, it.side))
    };
    let plans: Vec<_> = candidates.iter().map(plan).collect();
    cx.session.render(plans.iter().flatten());
    candidates.iter().zip(&plans).map(|(candidate, plan)| candidate.as_self_deploying(plan.as_ref()?, cx)).collect()
}

/// Those of the setting `roots`.
pub(super) fn configured(cx: &Context) -> Result<Vec<Candidate>> {
    let (mut all, options, trees) = (Vec::new(), &cx.session.options, cx.layouts.each_ref().map(|it| &*it.tree));
    let at_base = configured::for_base(&options.roots, options.earlier_roots.as_deref().unwrap_or_default(), trees);
    for (side, settings) in [&at_base, &options.roots].into_iter().enumerate() {
        let roots = configured::roots(settings, &cx.layouts[side], trees[HEAD])?;
        all.extend(roots.into_iter().map(|root| Candidate::at(root, side, cx)));
    }
    Ok(self_deploying(&all, cx).into_iter().zip(all).map(|(unit, root)| unit.unwrap_or(root)).collect())
}

/// Each environment of each helmfile.
pub(super) fn helmfiles(cx: &Context) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (side, layout) in cx.layouts.iter().enumerate() {
        for (path, environments) in &layout.helmfiles {
            let roots = environments.iter().map(|environment| Root::Helmfile(path.clone(), environment.clone()));
            candidates.extend(roots.map(|root| Candidate::at(root, side, cx)));
        }
    }
    candidates
}

/// Where flux-operator is told to begin, and each `clusters/NAME` with Kustomizations that no kustomization brings in.
fn flux_folders(layout: &Layout) -> BTreeSet<String> {
    let instances = layout.objects().filter_map(|(_, object)| match object.kind() {
        "FluxInstance" => object.text("spec.sync.path"),
        "HelmRelease" => object.text("spec.values.instance.sync.path"),
        _ => None,
    });
    let values =
        layout.tree.paths().filter(|path| paths::name(path) == "values.yaml" && layout.chart_of(path).is_none());
    let values: Vec<_> = values.filter_map(|path| layout.tree.file(path).ok()?.map(path).ok()).collect();
    let instances = instances.chain(values.iter().filter_map(|values| values.text("instance.sync.path")));
    // For each folder, the folders in it that define each unit.
    let mut clusters: BTreeMap<&str, BTreeMap<String, BTreeSet<&str>>> = BTreeMap::new();
    for (file, unit) in units_in(layout).filter(|(_, unit)| matches!(unit, Unit::Kustomization(_))) {
        let Some(folder) = paths::ancestors(file).find(|folder| paths::name(paths::parent(folder)) == "clusters")
        else {
            continue;
        };
        let inner = paths::ancestors(file).find(|inner| paths::parent(inner) == folder);
        clusters.entry(folder).or_default().entry(unit.title()).or_default().extend(inner);
    }
    // No cluster defines a unit twice, so a folder that does holds several.
    let folders = clusters.into_iter().flat_map(|(folder, units)| match units.values().any(|inner| inner.len() > 1) {
        true if !layout.overlays.contains(folder) => units.into_values().flatten().collect(),
        _ => vec![folder],
    });
    let folders = folders.filter(|folder| !layout.included.contains(*folder)).map(str::to_owned);
    instances.filter_map(|path| paths::from_root(path).ok()).chain(folders).collect()
}

/// Each overlay and each file of units that no kustomization brings in.
pub(super) fn top_most(cx: &Context) -> Vec<Candidate> {
    // A file that the change breaks or fixes is of the kind that it is in the other revision.
    let of_units: BTreeSet<_> = cx.layouts.iter().flat_map(units_in).map(|(file, _)| file).collect();
    let mut candidates = Vec::new();
    for (side, layout) in cx.layouts.iter().enumerate() {
        let overlays =
            layout.overlays.difference(&layout.components).filter(|folder| !layout.included.contains(*folder));
        let files = of_units.iter().copied().filter(|file| layout.tree.has(file) && !layout.included.contains(*file));
        let roots = overlays.cloned().map(Root::Overlay).chain(files.map(|file| Root::File(file.to_owned())));
        candidates.extend(roots.map(|root| Candidate::at(root, side, cx)));
    }
    candidates
}

pub(super) fn charts(cx: &Context) -> impl Iterator<Item = Candidate> {
    SIDES.into_iter().flat_map(move |side| {
        let charts = cx.layouts[side].charts.difference(&cx.layouts[side].libraries);
        charts.map(move |folder| Candidate::at(Root::Chart(folder.clone(), None), side, cx))
    })
}

/// A chart with each file of values in its folder. Deleting such a file deletes no release.
pub(super) fn values(cx: &Context) -> impl Iterator<Item = Candidate> {
    let files: BTreeSet<_> = cx.layouts.iter().flat_map(|layout| &layout.values).collect();
    let files = files.into_iter().filter(|(file, _)| !is_deleted_values(file, cx));
    files.flat_map(|values| SIDES.map(|side| (values, side))).filter_map(|((file, chart), side)| {
        let is_there = cx.layouts[side].tree.has(file) && cx.layouts[side].charts.contains(chart);
        is_there.then(|| Candidate::at(Root::Chart(chart.clone(), Some(file.clone())), side, cx))
    })
}

/// Whether the change deletes a values file that it cannot have renamed.
fn is_deleted_values(path: &str, cx: &Context) -> bool {
    let [base, head] = &cx.layouts;
    let has_new_ones = |chart: &String| head.values.iter().any(|(file, own)| own == chart && !base.tree.has(file));
    !head.tree.has(path) && base.values.get(path).is_some_and(|chart| !has_new_ones(chart) || path.contains("/ci/"))
}

/// The manifests in no kustomization's folder. One that the change breaks stays one, so that it does not look removed.
pub(super) fn loose_manifests(cx: &Context) -> impl Iterator<Item = Candidate> {
    let files: BTreeSet<_> = cx.layouts.iter().flat_map(|layout| layout.manifests.keys()).collect();
    files.into_iter().flat_map(|file| SIDES.map(|side| (file, side))).filter_map(|(file, side)| {
        let layout = &cx.layouts[side];
        let is_loose = layout.tree.has(file) && layout.overlay_of(file).is_none() && layout.chart_of(file).is_none();
        is_loose.then(|| Candidate::of_manifest(file, side, cx))
    })
}

/// The nearest thing that can be rendered for a path that nothing reads. None in a Component or a library chart.
pub(super) fn around(path: &str, side: usize, cx: &Context) -> Option<Candidate> {
    let (layout, folder) = (&cx.layouts[side], paths::parent(path));
    let is_manifest = |path: &str| cx.layouts.iter().any(|layout| layout.manifests.contains_key(path));
    let root = match layout.chart_of(path) {
        _ if !layout.tree.has(path) || cannot_stand_alone(path, cx) => return None,
        _ if is_manifest(path) => return Some(Candidate::of_manifest(path, side, cx)),
        Some(chart) => Root::Chart(chart.to_owned(), None),
        None if layout.values.contains_key(path) => return None,
        None if is_kustomization(path) => Root::Overlay(folder.to_owned()),
        // What is left is a link to a folder.
        None if kustomization_in(&layout.tree, path).is_some() => Root::Overlay(path.to_owned()),
        None if layout.tree.is_file(&paths::child(path, "Chart.yaml")) => Root::Chart(path.to_owned(), None),
        None => {
            let files = layout.tree.files_below(path).unwrap_or_default().into_iter();
            Root::Folder(
                path.to_owned(),
                files.filter(|file| layout.tree.resolve(file).is_ok_and(|real| is_manifest(&real))).collect(),
            )
        }
    };
    Some(Candidate::at(root, side, cx))
}

pub(super) fn cannot_stand_alone(path: &str, cx: &Context) -> bool {
    let is_library_or_component = |layout: &Layout| match layout.chart_of(path) {
        Some(chart) => layout.libraries.contains(chart),
        None => layout.overlay_of(path).is_some_and(|overlay| layout.components.contains(overlay)),
    };
    cx.layouts.iter().filter(|layout| layout.tree.has(path)).all(is_library_or_component) || is_deleted_values(path, cx)
}

/// The folders that some unit names.
pub(super) fn named_folders(cx: &Context) -> BTreeSet<String> {
    let units: Vec<_> = cx.layouts.iter().flat_map(units_in).collect();
    units.iter().flat_map(|(_, unit)| folders_of(unit)).filter(|folder| !folder.is_empty()).collect()
}

/// The Kustomizations, Applications and ApplicationSets, each with its file. Patches of them are left out.
fn units_in(layout: &Layout) -> impl Iterator<Item = (&str, Unit)> {
    let is_whole = |spec: &Value| ["sourceRef", "destination", "generators"].iter().any(|key| spec.get(key).is_some());
    layout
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
