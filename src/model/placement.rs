//! Selectors, and the nodes that pods may run on.

use super::Json;

const HOSTNAME: &str = "kubernetes.io/hostname";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// What a pod template says about the nodes that its pods may run on.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    pub(super) pod_spec: &'a Json,
    pub(super) labels: &'a Json,
}

impl<'a> Placement<'a> {
    /// The one node that the pods must run on.
    pub fn host(self) -> Option<&'a str> {
        let by_affinity = || only_host(&self.pod_spec["affinity"]["nodeAffinity"][REQUIRED]);
        self.pod_spec["nodeName"].text().or(self.pod_spec["nodeSelector"][HOSTNAME].text()).or_else(by_affinity)
    }

    /// Whether all these pods stay together on one node.
    pub fn is_pinned(self) -> bool {
        self.host().is_some() || self.followed_pods().any(|selector| selects(selector, self.labels))
    }

    /// The selectors of the pods whose node these must share.
    pub fn followed_pods(self) -> impl Iterator<Item = &'a Json> {
        let terms = self.pod_spec["affinity"]["podAffinity"][REQUIRED].items().iter();
        terms.filter(|term| term["topologyKey"] == HOSTNAME).map(|term| &term["labelSelector"])
    }
}

/// The one node that a node selector admits. Its terms are alternatives, so all must name the same node.
pub(crate) fn only_host(selector: &Json) -> Option<&str> {
    let mut hosts = selector["nodeSelectorTerms"].items().iter().map(host_of_term);
    let first = hosts.next()??;
    hosts.all(|host| host == Some(first)).then_some(first)
}

fn host_of_term(term: &Json) -> Option<&str> {
    let mut requirements = term["matchExpressions"].items().iter().chain(term["matchFields"].items());
    requirements.find_map(|requirement| {
        let names_node = requirement["key"].text().is_some_and(is_node_key);
        match requirement["values"].items() {
            [host] if names_node && requirement["operator"] == "In" => host.text(),
            _ => None,
        }
    })
}

/// Drivers of local volumes have keys of their own, such as `topology.hostpath.csi/node` and `openebs.io/nodename`.
fn is_node_key(key: &str) -> bool {
    key == HOSTNAME || key == "metadata.name" || key.ends_with("/node") || key.ends_with("/nodename")
}

/// Whether a label selector matches these labels. A missing selector matches nothing.
pub fn selects(selector: &Json, labels: &Json) -> bool {
    let meets = |expression: &Json| {
        let value = labels.get(expression["key"].text().unwrap_or_default());
        let listed = value.is_some_and(|value| expression["values"].items().contains(value));
        match expression["operator"].text() {
            Some("In") => listed,
            Some("NotIn") => !listed,
            Some("Exists") => value.is_some(),
            Some("DoesNotExist") => value.is_none(),
            _ => false,
        }
    };
    selector.is_map()
        && selector["matchLabels"].entries().all(|(key, value)| labels.get(key) == Some(value))
        && selector["matchExpressions"].items().iter().all(meets)
}

/// Some labels that whatever a selector matches must have.
pub(crate) fn required_labels(selector: &Json) -> impl Iterator<Item = (&str, &Json)> {
    let by_expression = selector["matchExpressions"].items().iter().filter_map(|term| match term["values"].items() {
        [value] if term["operator"] == "In" => Some((term["key"].text()?, value)),
        _ => None,
    });
    selector["matchLabels"].entries().chain(by_expression)
}
