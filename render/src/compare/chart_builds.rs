//! When Flux builds a HelmRelease's chart anew, and when it upgrades the release.

use super::graph::{BASE, HEAD, Pair, PlannedUnit};
use crate::{
    data::Data,
    units::{Chart, HelmInstall, Unit},
};

/// Whether a HelmRelease goes on with the chart that it has, though it would now be built as in `rebuilt`.
///
/// source-controller builds a chart again for a new version, or with `reconcileStrategy: Revision` for every commit.
pub(super) fn keeps_old_chart(pair: &Pair, old: &PlannedUnit, rebuilt: &PlannedUnit) -> bool {
    let Unit::HelmRelease(definition) = &old.unit else { return false };
    let referenced = old.recipe.references.iter().find(|object| object.kind() == "HelmChart");
    let spec = referenced.map_or(definition.at("spec.chart.spec"), |chart| &chart["spec"]);
    let version = |plan: &PlannedUnit| {
        let Chart::Local { name, files, .. } = &plan.recipe.installs().next()?.chart else { return None };
        Some((name.clone(), files.get("Chart.yaml")?.map("Chart.yaml").ok()?.scalar("version")))
    };
    spec["reconcileStrategy"] != "Revision"
        && !has_new_chart_spec(pair)
        && version(old).is_some_and(|old| Some(old) == version(rebuilt))
}

pub(super) fn has_new_chart_spec(pair: &Pair) -> bool {
    let chart = |side| Some(pair.plan(side)?.unit.definition()?.at("spec.chart.spec"));
    chart(HEAD).is_some() && chart(BASE) != chart(HEAD)
}

/// Whether a HelmRelease gets new values or a new chart. Either runs its hooks, even if it renders as before.
pub(super) fn is_upgraded(pair: &Pair) -> bool {
    let Some([old, new]) = installs(pair) else { return false };
    let has_new_chart = old.chart != new.chart && !has_unbuilt_edit(pair);
    has_new_chart || *old != HelmInstall { chart: old.chart.clone(), ..new.clone() }
}

/// Whether a HelmRelease's chart is edited in a way that Flux does not take up.
pub(super) fn has_unbuilt_edit(pair: &Pair) -> bool {
    let (Some([old, new]), Some(base), Some(head)) = (installs(pair), pair.plan(BASE), pair.plan(HEAD)) else {
        return false;
    };
    matches!(new.chart, Chart::Local { is_copy: false, .. })
        && old.chart != new.chart
        && keeps_old_chart(pair, base, head)
}

fn installs(pair: &Pair) -> Option<[&HelmInstall; 2]> {
    let [old, new] = [pair.plan(BASE)?, pair.plan(HEAD)?];
    let Unit::HelmRelease(_) = old.unit else { return None };
    Some([old.recipe.installs().next()?, new.recipe.installs().next()?])
}
