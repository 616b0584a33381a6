use super::{Field, Json, Kind, Object, Quantity, UNSEEN};

/// Predates `storageClassName`, and still outranks it.
pub(crate) const BETA_CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// A PersistentVolumeClaim, or one of a StatefulSet's claim templates.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The claim itself, or the StatefulSet.
    pub object: &'a Object,
    json: &'a Json,
    template_position: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClassName<'a> {
    Named(&'a str),
    /// The claim takes whichever class is the cluster's default.
    Default,
    /// The claim binds only to a volume made by hand.
    None,
}

impl<'a> Claim<'a> {
    pub fn of(object: &'a Object) -> Option<Self> {
        object.is(Kind::Claim).then(|| Self { object, json: object.json(), template_position: None })
    }

    pub fn templates_in(object: &'a Object) -> impl Iterator<Item = Self> + Clone {
        let templates = if object.is(Kind::StatefulSet) { object.at("spec.volumeClaimTemplates").items() } else { &[] };
        templates.iter().enumerate().map(move |(position, json)| Self {
            object,
            json,
            template_position: Some(position),
        })
    }

    /// The claim that this object is, or the templates that it holds.
    pub fn all_in(object: &'a Object) -> impl Iterator<Item = Self> {
        Self::of(object).into_iter().chain(Self::templates_in(object))
    }

    pub fn json(self) -> &'a Json {
        self.json
    }

    pub fn name(self) -> &'a str {
        self.json.at("metadata.name").text().unwrap_or(self.object.name())
    }

    /// Where this claim is in its object.
    pub fn root(self) -> Field {
        self.template_position
            .map_or_else(Field::default, |position| Field::at("spec.volumeClaimTemplates").index(position))
    }

    pub fn size_field(self) -> Field {
        self.root().then("spec.resources.requests.storage")
    }

    pub fn annotation(self, key: &str) -> &'a Json {
        &self.json["metadata"]["annotations"][key]
    }

    pub fn size(self) -> Option<Quantity> {
        Quantity::of(self.json.at("spec.resources.requests.storage"))
    }

    pub fn capacity(self) -> Option<Quantity> {
        Quantity::of(self.json.at("status.capacity.storage"))
    }

    /// What it holds or, until it is bound, asks for.
    pub fn extent(self) -> Option<Quantity> {
        self.capacity().or(self.size())
    }

    /// Such as `PersistentVolumeClaim shop/data (10Gi)`.
    pub fn with_size(self) -> String {
        self.extent().map_or_else(|| self.to_string(), |size| format!("{self} ({size})"))
    }

    pub fn is_bound(self) -> bool {
        self.json.at("status.phase") == "Bound"
    }

    /// The server refuses to grow a claim that is not bound.
    pub fn can_be_resized(self) -> bool {
        !matches!(self.json.at("status.phase").text(), Some("Pending" | "Lost")) && !self.object.is_terminating()
    }

    pub fn is_block(self) -> bool {
        self.json.at("spec.volumeMode") == "Block"
    }

    pub fn volume_name(self) -> Option<&'a str> {
        self.json.at("spec.volumeName").text().filter(|name| *name != UNSEEN)
    }

    /// Whether a provisioner has yet to make its volume, and so will read its size and modes.
    pub fn awaits_provisioning(self) -> bool {
        self.volume_name().is_none() && self.json.at("spec.selector").is_empty() && self.class_name() != ClassName::None
    }

    pub fn asks_for(self, mode: &str) -> bool {
        self.json.at("spec.accessModes").contains(mode)
    }

    /// Whether only one node at a time can use it. A bound claim has its volume's modes, which may be wider.
    pub fn is_single_node(self) -> bool {
        let granted = self.json.at("status.accessModes");
        let modes = if granted.is_empty() { self.json.at("spec.accessModes") } else { granted };
        !modes.is_empty() && !allows_many_nodes(modes)
    }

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

    pub fn condition(self, name: &str) -> Option<&'a Json> {
        let conditions = self.json.at("status.conditions").items();
        conditions.iter().find(|condition| condition["type"] == name && condition["status"] == "True")
    }

    /// The provisioner that the cluster recorded on the claim.
    pub fn provisioner(self) -> Option<&'a str> {
        let keys = ["volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner"];
        keys.into_iter().find_map(|key| self.annotation(key).text())
    }
}

impl std::fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.template_position {
            Some(_) => write!(f, "Claim template {:?} of {}", self.name(), self.object),
            None => self.object.fmt(f),
        }
    }
}

pub(crate) fn allows_many_nodes(access_modes: &Json) -> bool {
    access_modes.contains("ReadWriteMany") || access_modes.contains("ReadOnlyMany")
}
