//! The clusters that units deploy to, each of which may be spelt by its name or by its server.

use std::collections::HashMap;

use super::{
    context::Context,
    graph::{Graph, Pair},
};
use crate::{data, secrets};

pub(super) struct Destinations {
    /// The names that Argo CD's Secrets give them, by name and by server. Empty for the one that Argo CD runs in.
    known: HashMap<String, String>,
}

impl Destinations {
    pub fn of(cx: &Context) -> Self {
        let mut known = HashMap::from([(String::new(), String::new())]);
        let objects = cx.written.iter().chain([&cx.session.supplied]).flat_map(|objects| objects.0.values());
        let mut clusters: Vec<_> = objects
            .filter(|object| secrets::is_argo_cd_cluster(object))
            .filter_map(|secret| {
                let values: HashMap<_, _> = data::payload(secret).collect();
                let text = |key: &str| values.get(&key.to_owned())?.clone();
                Some((normalized(&text("server")?), text("name")?))
            })
            .collect();
        clusters.sort();
        for (server, name) in clusters {
            let first = if server.contains("kubernetes.default.svc") { String::new() } else { name.clone() };
            let shared = known.entry(server).or_insert(first).clone();
            known.entry(name).or_insert(shared);
        }
        Self { known }
    }

    /// None if the revision lacks the unit, and empty for the cluster that the walk began in.
    pub fn of_unit(&self, graph: &Graph, pair: &Pair, side: usize) -> Option<String> {
        pair.nodes[side].as_ref()?;
        let written = graph.upwards(pair, side).find_map(|node| node.plan.unit.destination());
        let written = normalized(&written.unwrap_or_default());
        Some(self.known.get(&written).cloned().unwrap_or(written))
    }

    /// Two spellings may be one cluster, unless Secrets show otherwise.
    pub fn are_apart(&self, one: &str, other: &str) -> bool {
        one != other && self.known.contains_key(one) && self.known.contains_key(other)
    }
}

fn normalized(destination: &str) -> String {
    if !destination.contains("://") {
        return destination.to_owned();
    }
    secrets::without_credentials(destination).to_lowercase().trim_end_matches('/').trim_end_matches(":443").to_owned()
}
