//! What a set of rules needs from Kubewarden: which requests to be sent, and which kinds to read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use statewarden::{Kind, Rule};

#[derive(Default, Serialize)]
pub struct Needs {
    /// By resource, such as `deployments/scale`. A custom one has its group too, as two groups may share a name.
    watches: BTreeMap<String, Watched>,
    /// By kind.
    reads: BTreeMap<&'static str, Read>,
    /// Kubewarden's names for the host calls behind those reads.
    capabilities: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct Watched {
    resource: String,
    api: Api,
    operations: BTreeSet<String>,
}

#[derive(Serialize)]
struct Read {
    api: Api,
    verbs: BTreeSet<&'static str>,
}

/// The names under which the API server knows a kind.
#[derive(Serialize)]
struct Api {
    kind: &'static str,
    api_version: &'static str,
    group: &'static str,
    version: &'static str,
    plural: &'static str,
}

impl Needs {
    /// Rules that do not run at admission need nothing.
    pub fn of<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let mut needs = Self::default();
        for rule in rules.into_iter().filter(|rule| rule.action.is_some()) {
            needs.add(rule);
        }
        needs
    }

    fn add(&mut self, rule: &Rule) {
        for watch in rule.watches.iter().filter(|watch| !watch.operations.is_empty()) {
            let (resource, kind) = (watch.resource(), watch.kind);
            let key = if kind.is_custom() { format!("{resource}.{}", kind.group()) } else { resource.clone() };
            let watched = self.watches.entry(key).or_insert_with(|| Watched {
                resource,
                api: kind.into(),
                operations: BTreeSet::new(),
            });
            // Any release of an operator may drop a version of its API. Besides, Kubewarden's audit gives up a whole
            // policy if a CREATE rule names a kind that the cluster lacks, and passes over a rule with a wildcard.
            if kind.is_custom() {
                watched.api.version = "*";
            }
            watched.operations.extend(watch.operations.iter().map(|operation| operation.to_string().to_uppercase()));
        }
        for &kind in rule.reads {
            self.grant(kind, &["get"]);
        }
        // Kubewarden serves a list from a watch, and the module proves its access with a get first.
        for &kind in rule.lists {
            self.grant(kind, &["get", "list", "watch"]);
            let list = if kind.is_namespaced() { "list_resources_by_namespace" } else { "list_resources_all" };
            self.capabilities.insert(list);
        }
    }

    fn grant(&mut self, kind: Kind, verbs: &[&'static str]) {
        let read = self.reads.entry(kind.name()).or_insert_with(|| Read { api: kind.into(), verbs: BTreeSet::new() });
        read.verbs.extend(verbs);
        self.capabilities.insert("get_resource");
    }
}

impl From<Kind> for Api {
    fn from(kind: Kind) -> Self {
        Self {
            kind: kind.name(),
            api_version: kind.api_version(),
            group: kind.group(),
            version: kind.version(),
            plural: kind.plural(),
        }
    }
}
