//! StorageClasses.

use std::cmp::Reverse;

use super::Object;

const DEFAULT_MARKS: [&str; 2] =
    ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

/// Of several defaults the server takes the newest, and then the first by name.
pub fn default_in(classes: &[Object]) -> Option<Object> {
    let defaults = classes.iter().filter(|class| DEFAULT_MARKS.iter().any(|key| class.annotation(key).says_true()));
    defaults.min_by_key(|class| (Reverse(class.at("metadata.creationTimestamp").text()), class.name())).cloned()
}

/// A class that comes with a distribution, and so is in nobody's manifests. None of these allows expansion.
pub(crate) struct Shipped {
    name: &'static str,
    pub distribution: &'static str,
    /// Whether each of its volumes is a folder on one node.
    pub is_local: bool,
}

static SHIPPED: [Shipped; 5] = [
    Shipped { name: "local-path", distribution: "k3s", is_local: true },
    Shipped { name: "microk8s-hostpath", distribution: "MicroK8s", is_local: true },
    Shipped { name: "hostpath", distribution: "Docker Desktop", is_local: true },
    Shipped { name: "openebs-hostpath", distribution: "OpenEBS", is_local: true },
    Shipped { name: "gp2", distribution: "EKS", is_local: false },
];

pub(crate) fn shipped(name: &str) -> Option<&'static Shipped> {
    SHIPPED.iter().find(|class| class.name == name)
}
