//! The clusters generator: `applicationset/generators/cluster.go` in argoproj/argo-cd.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    element::{Element, normalized},
    generators::Generators,
};
use crate::{
    data::{self, Data},
    secrets,
    units::{recipe::Recipe, selector},
};

const IN_CLUSTER: &str = "https://kubernetes.default.svc";

impl Generators<'_> {
    pub(super) fn clusters(&self, options: &Value, recipe: &mut Recipe) -> Vec<Element> {
        let (wanted, mut known) = (&options["selector"], self.planner.find_all(secrets::CLUSTER, recipe));
        known.retain(|secret| secret.namespace().is_empty() || secret.namespace() == self.namespace);
        if known.is_empty() {
            return vec![self.unknown_cluster(wanted)];
        }
        let selected = known.iter().filter(|secret| selector::selects(wanted, secret.at("metadata.labels")));
        let mut clusters: Vec<_> = selected.map(|secret| self.cluster(secret)).collect();
        if selector::keys(wanted).next().is_none() && clusters.iter().all(|it| it.parameters["server"] != IN_CLUSTER) {
            clusters.push(self.cluster(&json!({"stringData": {"name": "in-cluster", "server": IN_CLUSTER}})));
        }
        if clusters.is_empty() {
            recipe.unknown.insert("any cluster that its selector matches: --with can supply their Secrets".to_owned());
        }
        clusters
    }

    fn cluster(&self, secret: &Value) -> Element {
        let values: BTreeMap<_, _> = data::payload(secret).map(|(key, text)| (key.as_str(), text)).collect();
        let unknown = |key: &str| format!("{}-{}", data::placeholder(key), secret.name());
        let [name, server, project] = ["name", "server", "project"]
            .map(|key| values.get(key).map_or_else(String::new, |text| text.clone().unwrap_or_else(|| unknown(key))));
        let map = |key: &str| secret.entries(key).map(|(key, value)| (key, value.clone())).collect::<Value>();
        let element = Element::of(self.shaped(&json!({
            "name": name,
            "nameNormalized": normalized(&name),
            "server": secrets::without_credentials(&server),
            "project": project,
            "metadata": {"labels": map("metadata.labels"), "annotations": map("metadata.annotations")},
        })));
        // One from `--with` has lost its annotations.
        Element { open: Vec::from_iter(self.planner.is_supplied(secret).then_some("metadata.annotations")), ..element }
    }

    /// It has the labels that it is selected by, and one placeholder for both its names.
    fn unknown_cluster(&self, selector: &Value) -> Element {
        let labels: Value = selector.entries("matchLabels").map(|(key, value)| (key, value.clone())).collect();
        let known = json!({"nameNormalized": data::placeholder("name"), "metadata": {"labels": labels}});
        Element::unknown("name server project", "metadata").merged(&Element::of(self.shaped(&known)))
    }
}
