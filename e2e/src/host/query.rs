//! The reads that a guest can ask for, and what comes of them.

use std::{collections::BTreeSet, fmt};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden::Kind;

/// The payload of `get_resource`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Get {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// The object's name.
    pub name: String,
    /// Its namespace, unless the kind is cluster-wide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Whether to bypass the real host's five-second cache. This host has none.
    pub disable_cache: bool,
    /// The paths to keep. The host applies them, not the backend.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_masks: Option<BTreeSet<String>>,
}

/// The payload of `list_resources_by_namespace` and `list_resources_all`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// The namespace to list, or none for the whole cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Passed to the API server unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<String>,
    /// Passed to the API server unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_selector: Option<String>,
    /// The paths to keep. The host applies them, not the backend.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_masks: Option<BTreeSet<String>>,
}

/// One read of the cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// Of one object.
    Get(Get),
    /// Of a kind.
    List(List),
}

impl Query {
    pub(super) fn parse(operation: &str, payload: &[u8]) -> Result<Self> {
        Ok(match operation {
            "get_resource" => Self::Get(serde_json::from_slice(payload)?),
            "list_resources_all" => Self::List(List { namespace: None, ..serde_json::from_slice(payload)? }),
            "list_resources_by_namespace" => {
                let list: List = serde_json::from_slice(payload)?;
                ensure!(list.namespace.is_some(), "missing field `namespace`");
                Self::List(list)
            }
            _ => bail!("the test host does not offer it"),
        })
    }

    /// The capability that it needs, such as `kubernetes/get_resource`.
    pub fn capability(&self) -> &'static str {
        match self {
            Self::Get(_) => "kubernetes/get_resource",
            Self::List(List { namespace: Some(_), .. }) => "kubernetes/list_resources_by_namespace",
            Self::List(_) => "kubernetes/list_resources_all",
        }
    }

    /// The `apiVersion` and `kind` that it reads.
    pub fn resource(&self) -> (&str, &str) {
        match self {
            Self::Get(Get { api_version, kind, .. }) | Self::List(List { api_version, kind, .. }) => {
                (api_version, kind)
            }
        }
    }

    /// That kind, if statewarden knows it.
    pub fn kind(&self) -> Option<Kind> {
        Kind::ALL.iter().copied().find(|kind| self.resource() == (kind.api_version(), kind.name()))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Get(Get { kind, namespace: Some(namespace), name, .. }) => write!(f, "get {kind} {namespace}/{name}"),
            Self::Get(Get { kind, name, .. }) => write!(f, "get {kind} {name}"),
            Self::List(List { kind, namespace: Some(namespace), .. }) => write!(f, "list {kind} in {namespace}"),
            Self::List(List { kind, .. }) => write!(f, "list {kind}"),
        }
    }
}

/// One read and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What the guest asked.
    pub query: Query,
    /// What it got.
    pub outcome: Outcome,
}

/// What came of a read.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// An object or a list.
    Answered(Value),
    /// An error from the cluster's side; not finding an object is one.
    Failed(String),
    /// An error before the cluster was asked: an allow-list or a full queue.
    Refused(String),
    /// The real host would retry for ever, because of this.
    Hung(String),
}
