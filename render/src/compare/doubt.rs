//! Tells what discovery may have taken for deployed, though nobody runs it.

use super::{
    context::Context,
    graph::{Graph, Pair, SIDES},
};
use crate::{error::RenderError, units::Root};

/// Whether a unit's failure is a sign that nobody runs it: a chart's or a helmfile's defaults and what they lead to, an
/// environment that lacks its files, or what was only guessed.
pub(super) fn may_not_be_deployed(graph: &Graph, pair: &Pair, error: &RenderError, cx: &Context) -> bool {
    let never_rendered = pair.plans().all(|plan| plan.error().is_some());
    let mut tops = SIDES.into_iter().filter_map(|side| graph.upwards(pair, side).last()?.plan.unit.root());
    let is_default = |root: &Root| match root {
        Root::Helmfile(path, _) => root.environment().is_none() && cx.has_several_environments(path),
        _ => matches!(root, Root::Chart(_, None)),
    };
    match pair.latest().plan.unit.root() {
        Some(Root::Chart(..)) => true,
        Some(root @ Root::Helmfile(..)) => {
            never_rendered && (is_default(root) || error.message.contains("environment values file matching"))
        }
        _ => (graph.is_guessed(pair) || tops.any(is_default)) && never_rendered && error.is_misconfiguration,
    }
}

/// Whether a cluster has such a failure, and not for want of a network.
pub(super) fn is_in_doubt(graph: &Graph, cx: &Context) -> bool {
    graph.0.values().filter(|pair| !graph.is_guessed(pair)).any(|pair| {
        let plan = &pair.latest().plan;
        let is_own_fault = |error: &&RenderError| error.is_misconfiguration || plan.unit.is_helmfile();
        plan.error().filter(is_own_fault).is_some_and(|error| may_not_be_deployed(graph, pair, error, cx))
    })
}
