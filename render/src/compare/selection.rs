//! Decides which units to render: those whose inputs differ, and those that are needed to find or to judge these.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;
use statewarden::Kind;

use super::{
    context::Context,
    graph::{BASE, Graph, HEAD, Pair, PlannedUnit, SIDES},
};
use crate::{
    data::{self, Data},
    secrets,
    units::{INPUT_PROVIDER, ObjectIndex},
};

/// The kinds that say where a unit's source is. These are few, and any unit may need one to show what it reads.
const SOURCE_KINDS: [&str; 5] = ["GitRepository", "HelmChart", "ArtifactGenerator", INPUT_PROVIDER, secrets::CLUSTER];
const STORAGE_KINDS: [Kind; 3] = [Kind::StorageClass, Kind::CsiDriver, Kind::Volume];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// To find every unit that reads the repository.
    Units,
    /// To find every unit, with no chart downloaded for it.
    List,
    /// To see the objects that differ.
    Difference,
    /// To judge the change.
    Change,
    All,
}

pub(super) struct Selection<'a> {
    graph: &'a Graph,
    goal: Goal,
    /// The repository has a chart, and so a HelmRelease may read its files.
    has_charts: bool,
    /// The names of the sources, Secrets and ConfigMaps that change.
    references: BTreeSet<&'a str>,
    /// The namespaces in which something that rules read changes.
    namespaces: BTreeSet<&'a str>,
    /// The namespaces that are removed, or in which a PersistentVolumeClaim or its users change.
    pvc_namespaces: BTreeSet<&'a str>,
    /// The names by which a chart may be told of an object that changes.
    names: BTreeSet<&'a str>,
    /// The PVCs that changed workloads mount, each after its namespace.
    mounted: BTreeSet<(&'a str, &'a str)>,
    /// The StorageClasses that decide a verdict, and that a chart may make.
    classes: BTreeSet<&'a str>,
    needs_storage: bool,
    selects_all: bool,
}

impl<'a> Selection<'a> {
    /// `rendered` has what units may refer to, for each side by cluster.
    pub fn of(graph: &'a Graph, rendered: &'a [HashMap<String, ObjectIndex>; 2], goal: Goal, cx: &'a Context) -> Self {
        let mut selection = Self {
            graph,
            goal,
            has_charts: cx.layouts.iter().any(|layout| layout.has_charts),
            references: BTreeSet::new(),
            namespaces: BTreeSet::new(),
            pvc_namespaces: BTreeSet::new(),
            names: BTreeSet::new(),
            mounted: BTreeSet::new(),
            classes: BTreeSet::new(),
            needs_storage: false,
            selects_all: goal == Goal::All,
        };
        if !matches!(goal, Goal::Difference | Goal::Change) {
            return selection;
        }
        let clusters = rendered[BASE].iter().filter_map(|(cluster, old)| Some([old, rendered[HEAD].get(cluster)?]));
        clusters.for_each(|[old, new]| selection.references.extend(old.differing(new).map(Data::name)));
        for path in &cx.changed {
            let [old, new] = cx
                .layouts
                .each_ref()
                .map(|layout| layout.objects_in(path).filter(|it| ObjectIndex::takes(it)).collect::<HashSet<_>>());
            selection.references.extend(old.symmetric_difference(&new).copied().map(Data::name));
        }
        // A HelmRelease may read a source by way of a HelmChart.
        let charts = rendered.iter().flat_map(HashMap::values).flat_map(|objects| objects.0.values());
        let reads_changed_source =
            |chart: &&Value| chart.text("spec.sourceRef.name").is_some_and(|name| selection.references.contains(name));
        let helm_charts: Vec<_> = charts.map(|chart| &**chart).filter(reads_changed_source).map(Data::name).collect();
        selection.references.extend(helm_charts);
        if goal == Goal::Difference {
            return selection;
        }

        let claims =
            graph.0.values().flat_map(|pair| pair.objects(HEAD)).filter(|object| kind_of(object) == Some(Kind::Claim));
        let claims: HashMap<_, _> = claims.map(|claim| ((claim.namespace(), claim.name()), claim)).collect();
        for pair in graph.0.values().filter(|pair| pair.is_changed() && pair.is_rendered() && !pair.has_failed()) {
            let [old, new] = SIDES.map(|side| data::by_key(pair.objects(side)));
            for key in old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)) {
                selection.add_change([old.get(key).copied(), new.get(key).copied()], &claims);
            }
        }
        let classes =
            graph.0.values().flat_map(|pair| pair.objects(HEAD)).filter(|it| kind_of(it) == Some(Kind::StorageClass));
        for class in classes {
            selection.classes.remove(class.name());
        }
        selection
    }

    /// `claims` are the PVCs that have been rendered.
    fn add_change(&mut self, versions: [Option<&'a Value>; 2], claims: &HashMap<(&str, &str), &'a Value>) {
        let Some(object) = versions[HEAD].or(versions[BASE]) else { return };
        let Some(kind) = kind_of(object) else { return };
        let (namespace, is_removed) = (object.namespace(), versions[HEAD].is_none());
        match kind {
            Kind::Kustomization | Kind::HelmRelease | Kind::Application | Kind::ApplicationSet | Kind::ResourceSet => {
                return;
            }
            Kind::Namespace if is_removed => return self.pvc_namespaces.extend([object.name()]),
            Kind::Namespace => return,
            Kind::Definition => {
                let defined = Kind::ALL.iter().any(|known| {
                    object.at("spec.names.kind") == known.name() && object.at("spec.group") == known.group()
                });
                return self.selects_all |= is_removed && defined;
            }
            _ if STORAGE_KINDS.contains(&kind) => return self.selects_all = true,
            _ => {}
        }
        self.namespaces.insert(namespace);
        // Workloads are left out, as other charts' values often have their names as host names.
        if matches!(kind, Kind::Secret | Kind::ConfigMap | Kind::Service) {
            self.names.insert(object.name());
        }
        self.names.extend(object.text("spec.scaleTargetRef.name"));

        let [old_mounts, mounts] = versions.map(|version| version.map(mounted_claims).unwrap_or_default());
        let [old_templates, templates] =
            versions.map(|version| version.map_or(&[][..], |it| it.items("spec.volumeClaimTemplates")));
        let lacks_claim = mounts.iter().any(|name| !claims.contains_key(&(namespace, name)));
        if matches!(kind, Kind::Claim | Kind::Quota)
            || old_mounts != mounts
            || old_templates != templates
            || lacks_claim
        {
            self.pvc_namespaces.insert(namespace);
        }
        self.mounted.extend(mounts.iter().map(|name| (namespace, *name)));
        self.needs_storage |= kind == Kind::Claim || kind.is_custom() || !mounts.is_empty() || !templates.is_empty();
        // A StorageClass decides whether a PVC can grow, whether two pods can share it, and whether its data outlives it.
        let is_one_at_a_time =
            object.at("spec.strategy.type") == "Recreate" && object.at("spec.replicas").as_u64() <= Some(1);
        let concerned: Vec<_> = match kind {
            Kind::Claim => vec![object],
            _ if old_templates != templates => old_templates.iter().chain(templates).collect(),
            _ if mounts.is_empty() || is_one_at_a_time => Vec::new(),
            _ => mounts.iter().filter_map(|name| claims.get(&(namespace, name)).copied()).collect(),
        };
        self.classes.extend(concerned.into_iter().filter_map(|claim| claim.text("spec.storageClassName")));
    }

    /// The units to render next. Charts come last, as what they refer to may be in any other unit.
    pub fn wanted(&self) -> Vec<&'a Pair> {
        let graph = self.graph;
        let pending = graph.0.values().filter(|pair| !pair.is_rendered() && graph.cut_off_by(pair).is_none());
        let (reached, others): (Vec<_>, Vec<_>) = pending.partition(|pair| self.reaches(pair));
        // A unit that has failed may do so for want of one of these.
        let failed = graph.0.values().filter(|pair| pair.has_failed());
        let missing: BTreeSet<_> =
            reached.iter().copied().chain(failed).flat_map(Pair::plans).flat_map(|plan| &plan.recipe.missing).collect();
        let provides = |pair: &&Pair| {
            pair.plans().any(|plan| missing.iter().any(|(kind, name)| plan.summary().may_make(kind, name)))
        };
        let (charts, builds): (Vec<_>, Vec<_>) = (reached.iter().copied().chain(others.into_iter().filter(provides)))
            .partition(|pair| pair.plans().all(|plan| plan.recipe.is_chart() && !plan.summary().may_define_units()));
        if builds.is_empty() { charts } else { builds }
    }

    fn reaches(&self, pair: &Pair) -> bool {
        let is_begun = pair.plans().any(|plan| plan.rendered.get().is_some() || plan.recipe.error.is_some());
        self.selects_all
            || is_begun
            || (matches!(self.goal, Goal::Difference | Goal::Change) && pair.is_changed())
            || pair.plans().any(|plan| self.may_lead_to_units(plan) || self.is_neighbour(plan))
    }

    fn may_lead_to_units(&self, plan: &PlannedUnit) -> bool {
        let summary = plan.summary();
        summary.may_define_units()
            || SOURCE_KINDS.iter().any(|kind| summary.has_kind(kind))
            || ((self.has_charts || self.goal == Goal::List) && summary.has_kind("HelmRelease"))
            || self.references.iter().any(|name| summary.may_refer_to(name))
    }

    /// Whether rules may read its objects while they judge the change.
    fn is_neighbour(&self, plan: &PlannedUnit) -> bool {
        let summary = plan.summary();
        let is_in = |namespaces: &BTreeSet<&str>| namespaces.iter().any(|namespace| summary.may_be_in(namespace));
        let has_any =
            |kinds: &[Kind]| kinds.iter().any(|kind| *kind != Kind::HelmRelease && summary.has_kind(kind.name()));
        let is_given = |names: &BTreeSet<&str>| names.iter().any(|name| summary.has_chart_value(name));
        let is_charts_neighbour = || {
            let shares_claim =
                self.mounted.iter().any(|(namespace, name)| summary.may_be_in(namespace) && summary.may_mount(name));
            shares_claim
                || is_in(&self.pvc_namespaces)
                || is_given(&self.classes)
                || (self.needs_storage && summary.has_chart_value(Kind::Volume.name()))
                || (is_in(&self.namespaces) && is_given(&self.names))
        };
        (self.needs_storage && has_any(&STORAGE_KINDS))
            || (has_any(Kind::ALL) && (is_in(&self.namespaces) || is_in(&self.pvc_namespaces)))
            || ((summary.has_charts || summary.has_kind("HelmRelease")) && is_charts_neighbour())
    }
}

fn kind_of(object: &Value) -> Option<Kind> {
    Kind::find(object.group(), object.kind())
}

fn mounted_claims(workload: &Value) -> BTreeSet<&str> {
    let specs = ["spec.template.spec.volumes", "spec.jobTemplate.spec.template.spec.volumes", "spec.volumes"];
    let volumes = specs.into_iter().flat_map(|path| workload.items(path));
    volumes.filter_map(|volume| volume.text("persistentVolumeClaim.claimName")).collect()
}
