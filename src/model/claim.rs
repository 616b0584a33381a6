use super::{Field, Json, Kind, Object, Quantity, UNSEEN, operators::Storage};

/// Predates `storageClassName`, and still outranks it.
pub const BETA_CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// A PersistentVolumeClaim, one of a StatefulSet's claim templates, or the storage of an operator's resource.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// The claim itself, or what declares it.
    pub object: &'a Object,
    json: &'a Json,
    declaration: Declaration<'a>,
}

#[derive(Clone, Copy)]
enum Declaration<'a> {
    Whole,
    Template { position: usize },
    Storage(&'a Storage),
}

/// The StorageClass that a claim asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClassName<'a> {
    /// By its field, or by the annotation that came before that.
    Named(&'a str),
    /// The claim takes whichever class is the cluster's default.
    Default,
    /// The claim binds only to a volume made by hand.
    None,
}

impl<'a> Claim<'a> {
    /// None for another kind.
    pub fn of(object: &'a Object) -> Option<Self> {
        object.is(Kind::Claim).then(|| Self { object, json: object.json(), declaration: Declaration::Whole })
    }

    /// A StatefulSet's `volumeClaimTemplates`.
    pub fn templates_in(object: &'a Object) -> impl Iterator<Item = Self> + Clone {
        let templates = if object.is(Kind::StatefulSet) { object.at("spec.volumeClaimTemplates").items() } else { &[] };
        templates.iter().enumerate().map(move |(position, json)| Self {
            object,
            json,
            declaration: Declaration::Template { position },
        })
    }

    pub(crate) fn of_storage(resource: &'a Object, storage: &'a Storage) -> Self {
        Self { object: resource, json: &storage.claim, declaration: Declaration::Storage(storage) }
    }

    /// The claim that this object is, or the templates that it holds.
    pub(crate) fn all_in(object: &'a Object) -> impl Iterator<Item = Self> {
        Self::of(object).into_iter().chain(Self::templates_in(object))
    }

    /// The claim, or the template alone.
    pub fn json(self) -> &'a Json {
        self.json
    }

    pub(crate) fn name(self) -> &'a str {
        self.json.at("metadata.name").text().unwrap_or(self.object.name())
    }

    /// Where this claim is in its object.
    pub(crate) fn root(self) -> Field {
        match self.declaration {
            Declaration::Whole => Field::default(),
            Declaration::Template { position } => Field::at("spec.volumeClaimTemplates").index(position),
            Declaration::Storage(storage) => storage.series.field.clone(),
        }
    }

    pub(crate) fn size_field(self) -> Field {
        match self.declaration {
            Declaration::Storage(storage) => storage.size.field.clone(),
            _ => self.root().then("spec.resources.requests.storage"),
        }
    }

    pub(crate) fn annotation(self, key: &str) -> &'a Json {
        &self.json["metadata"]["annotations"][key]
    }

    /// What it requests.
    pub fn size(self) -> Option<Quantity> {
        Quantity::of(self.json.at("spec.resources.requests.storage"))
    }

    /// What its volume has.
    pub fn capacity(self) -> Option<Quantity> {
        Quantity::of(self.json.at("status.capacity.storage"))
    }

    /// What it holds or, until it is bound, asks for.
    pub(crate) fn extent(self) -> Option<Quantity> {
        self.capacity().or(self.size())
    }

    /// Such as `PersistentVolumeClaim shop/data (10Gi)`.
    pub(crate) fn with_size(self) -> String {
        self.extent().map_or_else(|| self.to_string(), |size| format!("{self} ({size})"))
    }

    /// As its status says.
    pub fn is_bound(self) -> bool {
        self.json.at("status.phase") == "Bound"
    }

    /// The server refuses to grow a claim that is not bound.
    pub(crate) fn can_be_resized(self) -> bool {
        !matches!(self.json.at("status.phase").text(), Some("Pending" | "Lost")) && !self.object.is_terminating()
    }

    pub(crate) fn is_block(self) -> bool {
        self.json.at("spec.volumeMode") == "Block"
    }

    /// None until it is bound, or where that is only predicted.
    pub fn volume_name(self) -> Option<&'a str> {
        self.json.at("spec.volumeName").text().filter(|name| *name != UNSEEN)
    }

    /// Whether a provisioner has yet to make its volume, and so will read its size and modes.
    pub(crate) fn awaits_provisioning(self) -> bool {
        self.volume_name().is_none() && self.json.at("spec.selector").is_empty() && self.class_name() != ClassName::None
    }

    pub(crate) fn asks_for(self, mode: &str) -> bool {
        self.json.at("spec.accessModes").contains(mode)
    }

    /// Whether only one node at a time can use it. A bound claim has its volume's modes, which may be wider.
    pub(crate) fn is_single_node(self) -> bool {
        let granted = self.json.at("status.accessModes");
        let modes = if granted.is_empty() { self.json.at("spec.accessModes") } else { granted };
        !modes.is_empty() && !allows_many_nodes(modes)
    }

    /// The class that it has or will be given.
    pub fn class_name(self) -> ClassName<'a> {
        let annotation = self.annotation(BETA_CLASS_ANNOTATION);
        match if annotation.is_null() { self.json.at("spec.storageClassName") } else { annotation } {
            Json::Text(name) if name == UNSEEN => ClassName::Default,
            Json::Text(name) if !name.is_empty() => ClassName::Named(name),
            Json::Null if self.volume_name().is_none() || !self.is_bound() => ClassName::Default,
            _ => ClassName::None,
        }
    }

    /// The driver's words. Only some errors mark a resize as infeasible, and the others set just the condition.
    pub fn resize_failure(self) -> Option<&'a str> {
        let error = ["ControllerResizeError", "NodeResizeError"].into_iter().find_map(|name| self.condition(name));
        let status = self.json.at("status.allocatedResourceStatuses.storage").text();
        let infeasible = status.filter(|status| status.ends_with("Infeasible") || status.ends_with("Failed"));
        error.and_then(|error| error["message"].text().or(error["type"].text())).or(infeasible)
    }

    /// The condition of this type, if it is true.
    pub fn condition(self, name: &str) -> Option<&'a Json> {
        let conditions = self.json.at("status.conditions").items();
        conditions.iter().find(|condition| condition["type"] == name && condition["status"] == "True")
    }

    /// The provisioner that the cluster recorded on the claim.
    pub(crate) fn provisioner(self) -> Option<&'a str> {
        let keys = ["volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner"];
        keys.into_iter().find_map(|key| self.annotation(key).text())
    }
}

impl std::fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.declaration {
            Declaration::Whole => self.object.fmt(f),
            Declaration::Template { .. } => write!(f, "Volume claim template {:?} of {}", self.name(), self.object),
            Declaration::Storage(storage) => write!(f, "PVC {} of {}", storage.series.first(), self.object),
        }
    }
}

pub(crate) fn allows_many_nodes(access_modes: &Json) -> bool {
    access_modes.contains("ReadWriteMany") || access_modes.contains("ReadOnlyMany")
}

/// Whether they are ReadWriteOnce or ReadWriteOncePod alone.
pub(crate) fn is_one_writer(access_modes: &Json) -> bool {
    matches!(access_modes.items(), [only] if only == "ReadWriteOnce" || only == "ReadWriteOncePod")
}
