//! Files that stand beside manifests, and are easily given in their place.

use crate::yaml::Node;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookalike {
    Chart,
    Kustomization,
    Helmfile,
    Values,
}

pub(crate) const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

impl Lookalike {
    /// What a document that is no object seems to be.
    pub fn of(root: Node) -> Option<Self> {
        let has = |key| root.get(key).is_some();
        let lists = |key| root.get(key).is_some_and(Node::is_sequence);
        let api_version = root.get("apiVersion").and_then(Node::text);
        // Helm's banners and errors parse as maps too, with keys such as `Pulled` and `Error`.
        let is_setting = |(key, _): (Node, Node)| key.text().is_some_and(|key| key.starts_with(char::is_lowercase));
        match api_version {
            Some(version) if version.starts_with(KUSTOMIZE_GROUP) => Some(Self::Kustomization),
            Some("v1" | "v2") if has("name") && !has("kind") => Some(Self::Chart),
            Some(_) => None,
            None if lists("resources") || lists("bases") => Some(Self::Kustomization),
            None if lists("releases") => Some(Self::Helmfile),
            None if has("metadata") || has("spec") => None,
            None => root.entries().next().is_some_and(is_setting).then_some(Self::Values),
        }
    }

    /// What it is, and how to get manifests from it.
    pub fn describe(self) -> String {
        let (what, command) = match self {
            Self::Chart => ("a Chart.yaml", "helm template CHART"),
            Self::Kustomization => ("a kustomization", "kustomize build FOLDER"),
            Self::Helmfile => ("a helmfile", "helmfile template"),
            Self::Values => ("a chart's values.yaml", "helm template CHART -f values.yaml"),
        };
        format!("this looks like {what}, so check what `{command}` prints")
    }
}
