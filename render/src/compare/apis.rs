//! The custom APIs that each cluster is seen to have: those of the CRDs and custom resources that are deployed to it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    context::Context,
    graph::{BASE, Graph, HEAD, SIDES},
};
use crate::{build::custom_apis, data::Data, units::Apis};

pub(super) struct ClusterApis {
    /// At each side.
    by_cluster: HashMap<String, [Apis; 2]>,
    elsewhere: [Apis; 2],
}

impl ClusterApis {
    /// For finding the units, before it is known what they deploy.
    pub fn guessed(cx: &Context) -> Self {
        Self { by_cluster: HashMap::new(), elsewhere: SIDES.map(|_| cx.written_apis.clone()) }
    }

    pub fn of(graph: &Graph, cx: &Context) -> Self {
        let mut found: HashMap<_, [BTreeSet<_>; 2]> = HashMap::new();
        for pair in graph.0.values() {
            let objects = |side: usize| {
                let inputs = pair.plan(side).into_iter().flat_map(|plan| &plan.recipe.inputs);
                inputs.flat_map(move |path| cx.layouts[side].objects_in(path))
            };
            let [old, added] = found.entry(pair.cluster_below()).or_default();
            old.extend(objects(BASE).flat_map(custom_apis));
            // A new custom resource does not show since when its API has been there.
            added.extend(objects(HEAD).filter(|it| it.kind() == "CustomResourceDefinition").flat_map(custom_apis));
        }
        let at_each_side = |[old, added]: [BTreeSet<_>; 2]| {
            let old = Arc::new(old);
            [old.clone(), if added.is_subset(&old) { old } else { Arc::new(&*old | &added) }]
        };
        let by_cluster = found.into_iter().map(|(cluster, apis)| (cluster, at_each_side(apis))).collect();
        Self { by_cluster, elsewhere: Default::default() }
    }

    pub fn at(&self, cluster: &str) -> &[Apis; 2] {
        self.by_cluster.get(cluster).unwrap_or(&self.elsewhere)
    }
}
