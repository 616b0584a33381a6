//! The clusters and units of one revision, and what each reads.

use serde::Serialize;

use super::{
    context::Context,
    destinations::Destinations,
    discovery::Discovered,
    doubt,
    graph::{Graph, HEAD, Pair},
    grouping, suggestion,
};
use crate::{data::title_of, secrets::without_credentials};

/// What a revision deploys.
#[derive(Serialize)]
pub struct Listing {
    /// Those that are only judged on their own come last.
    pub clusters: Vec<ListedCluster>,
    /// The entries of the setting `roots` that say the same. Empty if the settings have some.
    pub roots: Vec<String>,
}

/// A cluster that was found.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedCluster {
    /// As in reports.
    pub name: String,
    /// False if it is only judged on its own, as nothing was found to deploy it.
    pub is_deployed: bool,
    /// It does not render in a way which suggests that nobody runs it.
    pub is_in_doubt: bool,
    /// Each comes before those that it defines.
    pub units: Vec<ListedUnit>,
}

/// A unit that was found.
#[derive(Serialize)]
pub struct ListedUnit {
    /// As in reports.
    pub unit: String,
    /// The unit that defines it.
    pub parent: Option<String>,
    /// Another cluster that it deploys to.
    pub destination: Option<String>,
    /// The paths that it reads.
    pub files: Vec<String>,
    /// The sources, ConfigMaps and Secrets that it reads.
    pub objects: Vec<String>,
    /// The charts that are downloaded for it.
    pub charts: Vec<String>,
    /// The revisions of other repositories and the remote files that are fetched for it.
    pub sources: Vec<String>,
    /// Why it cannot be rendered, if that is known.
    pub fault: Option<String>,
}

pub(super) fn list(Discovered { clusters, .. }: &Discovered, cx: &Context) -> Listing {
    let destinations = Destinations::of(cx);
    let names = grouping::names(clusters);
    let discovered =
        clusters.iter().zip(&names).filter(|(it, _)| it.is_deployed() && cx.session.options.roots.is_empty());
    let roots = suggestion::roots(discovered, cx);
    let listed = clusters.iter().zip(names).map(|(cluster, name)| {
        let mut pairs: Vec<_> = cluster.graph.0.values().collect();
        pairs.sort_by_key(|pair| pair.latest().depth);
        let units = pairs.into_iter().map(|pair| unit(&cluster.graph, pair, &destinations, cx)).collect();
        ListedCluster {
            name,
            is_deployed: cluster.is_deployed(),
            is_in_doubt: doubt::is_in_doubt(&cluster.graph, cx),
            units,
        }
    });
    Listing { clusters: listed.collect(), roots }
}

fn unit(graph: &Graph, pair: &Pair, destinations: &Destinations, cx: &Context) -> ListedUnit {
    let plan = &pair.latest().plan;
    let charts =
        plan.recipe.downloads().map(|it| format!("{}/{} {}", without_credentials(&it.url), it.name, it.version));
    ListedUnit {
        unit: plan.unit.title(),
        parent: graph.upwards(pair, HEAD).nth(1).map(|node| node.plan.unit.title()),
        destination: destinations.of_unit(graph, pair, HEAD).filter(|name| !name.is_empty()),
        files: plan.recipe.inputs.iter().filter(|path| cx.layouts[HEAD].tree.has(path)).cloned().collect(),
        objects: plan.recipe.references.iter().map(title_of).collect(),
        charts: charts.collect(),
        sources: plan.recipe.remotes.iter().cloned().collect(),
        fault: plan.error().map(|error| graph.cause_of(pair, error)),
    }
}
