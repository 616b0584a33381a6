use std::{fmt, time::SystemTime};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Edit, Immutable, Json, Kind, kind::group_of};

/// The label that asks for data to be guarded.
pub const PROTECTION: &str = "statewarden/protect";

/// A Kubernetes object of any kind. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Object {
    kind: Option<Kind>,
    json: Json,
    /// Whether it was read from text that a variable or an encrypted value may be in.
    may_have_placeholders: bool,
}

/// What identifies an object across API versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ObjectId {
    /// The API group, empty for the core one.
    pub group: String,
    /// The name of the kind.
    pub kind: String,
    /// Empty for a cluster-wide object.
    pub namespace: String,
    /// The name, or else the prefix from which one is generated.
    pub name: String,
}

impl Object {
    /// Reads an API server's answer to a get.
    pub fn from_get(kind: Kind, json: &[u8]) -> Result<Self, serde_json::Error> {
        let json: Json = serde_json::from_slice(json)?;
        if !json["metadata"].is_map() {
            return Err(serde::de::Error::missing_field("metadata"));
        }
        Ok(Self::of_kind(kind, json))
    }

    /// Reads an API server's answer to a list, whose items do not say what kind they are.
    pub fn from_list(kind: Kind, json: &[u8]) -> Result<Vec<Self>, serde_json::Error> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Json>,
        }
        let List { items } = serde_json::from_slice(json)?;
        Ok(items.into_iter().map(|item| Self::of_kind(kind, item)).collect())
    }

    /// Of whichever kind it says that it is.
    pub(crate) fn of_own_kind(json: Json) -> Self {
        let group = group_of(json["apiVersion"].text().unwrap_or_default());
        Self { kind: Kind::find(group, json["kind"].text().unwrap_or_default()), json, may_have_placeholders: false }
    }

    /// Takes JSON for an object of this kind, unchecked.
    pub fn of_kind(kind: Kind, json: Json) -> Self {
        Self { kind: Some(kind), json, may_have_placeholders: false }
    }

    pub(super) fn allowing_placeholders(self) -> Self {
        Self { may_have_placeholders: true, ..self }
    }

    pub(super) fn may_have_placeholders(&self) -> bool {
        self.may_have_placeholders
    }

    /// Puts the object in `namespace`, unless it names its own or is of a cluster-wide [`Kind`].
    #[must_use]
    pub fn in_namespace(self, namespace: &str) -> Self {
        if !self.namespace().is_empty() || self.kind.is_some_and(|kind| !kind.is_namespaced()) {
            return self;
        }
        self.with_json(self.json.with("metadata.namespace", namespace))
    }

    /// The kind, if it is one that rules know.
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The name, or else the prefix from which one is generated.
    pub fn name(&self) -> &str {
        let metadata = &self.json["metadata"];
        metadata["name"].text().or(metadata["generateName"].text()).unwrap_or_default()
    }

    /// The namespace, or "" if there is none.
    pub fn namespace(&self) -> &str {
        // Charts often give a namespace to cluster-wide objects too, which the server ignores.
        if self.kind.is_some_and(|kind| !kind.is_namespaced()) {
            return "";
        }
        self.json["metadata"]["namespace"].text().unwrap_or_default()
    }

    /// Its identity.
    pub fn id(&self) -> ObjectId {
        let (group, kind) = match self.kind {
            Some(kind) => (kind.group(), kind.name()),
            None => (group_of(self.api_version()), self.json["kind"].text().unwrap_or_default()),
        };
        ObjectId {
            group: group.into(),
            kind: kind.into(),
            namespace: self.namespace().into(),
            name: self.name().into(),
        }
    }

    /// The whole object as JSON.
    pub fn to_value(&self) -> Value {
        self.json.to_value()
    }

    /// The whole object.
    pub fn json(&self) -> &Json {
        &self.json
    }

    /// The value at a dotted path, or null.
    pub fn at(&self, path: &str) -> &Json {
        self.json.at(path)
    }

    /// Whether it is of this kind.
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    /// Whether it is a custom resource, of any kind.
    pub(crate) fn is_custom(&self) -> bool {
        let group = group_of(self.api_version());
        self.kind.map_or_else(|| group.contains('.') && !group.ends_with(".k8s.io"), Kind::is_custom)
    }

    pub(crate) fn immutable(&self) -> Immutable {
        self.kind.map_or(Immutable::Nothing, |kind| kind.traits().immutable)
    }

    pub(crate) fn api_version(&self) -> &str {
        self.json["apiVersion"].text().unwrap_or_default()
    }

    /// A label's value, or null.
    pub fn label(&self, key: &str) -> &Json {
        &self.json["metadata"]["labels"][key]
    }

    /// An annotation's value, or null.
    pub fn annotation(&self, key: &str) -> &Json {
        &self.json["metadata"]["annotations"][key]
    }

    /// The words of a comma-separated annotation.
    pub(crate) fn annotation_list(&self, key: &str) -> impl Iterator<Item = &str> + Clone + use<'_> {
        let text = self.annotation(key).text().unwrap_or_default();
        text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
    }

    /// None for a manifest.
    pub fn uid(&self) -> Option<&str> {
        self.at("metadata.uid").text()
    }

    /// Whether this came from an API server, rather than from a manifest.
    pub fn is_stored(&self) -> bool {
        self.uid().is_some() || !self.at("metadata.resourceVersion").is_empty()
    }

    /// None unless it is stored.
    pub fn created(&self) -> Option<SystemTime> {
        self.at("metadata.creationTimestamp").time()
    }

    /// The entry of this type among its status's conditions.
    pub fn condition(&self, name: &str) -> &Json {
        self.at("status.conditions").items().iter().find(|condition| condition["type"] == name).unwrap_or(&Json::Null)
    }

    /// Whether a pod has run to its end.
    pub fn has_finished(&self) -> bool {
        matches!(self.at("status.phase").text(), Some("Succeeded" | "Failed"))
    }

    /// Whether a StatefulSet deletes the claims of the replicas that it no longer runs.
    pub fn deletes_claims_when_scaled(&self) -> bool {
        self.at("spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete"
    }

    /// The namespace and name of the claim that a volume has, had or waits for.
    pub fn claim_reference(&self) -> Option<(&str, &str)> {
        self.at("spec.claimRef.namespace").text().zip(self.at("spec.claimRef.name").text())
    }

    /// Whether a volume keeps its data when its claim goes, as one that is made by hand does by default.
    pub fn is_retained(&self) -> bool {
        self.at("spec.persistentVolumeReclaimPolicy").text().unwrap_or("Retain") == "Retain"
    }

    /// Whether it has a `deletionTimestamp`.
    pub fn is_terminating(&self) -> bool {
        self.at("metadata.deletionTimestamp").text().is_some()
    }

    /// Whether a label asks for its data to be guarded. A StatefulSet's claims take their labels from its templates.
    pub fn is_protected(&self) -> bool {
        let mut marked = self.at("spec.volumeClaimTemplates").items().iter().chain([&self.json]);
        marked.any(|json| json.at("metadata.labels")[PROTECTION].says_true())
    }

    /// The owner reference of the controller that manages this object.
    pub fn controller(&self) -> Option<&Json> {
        self.at("metadata.ownerReferences").items().iter().find(|owner| owner["controller"].is_true())
    }

    /// Whether a Secret or ConfigMap comes with what it holds. A cluster is asked for their metadata alone.
    pub(crate) fn shows_payload(&self) -> bool {
        self.at("data").is_map() || self.at("stringData").is_map()
    }

    /// An object of the same kind with other contents.
    pub fn with_json(&self, json: Json) -> Self {
        Self { json, ..*self }
    }

    pub(crate) fn edited(&self, edits: &[Edit]) -> Self {
        self.with_json(edits.iter().fold(self.json.clone(), |json, edit| match edit {
            Edit::Set(field, value) => json.replaced(field.segments(), Some(value.into())),
            Edit::Remove(field) => json.replaced(field.segments(), None),
        }))
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.json == other.json
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.id().fmt(f)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(f, "{} {}", self.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}
