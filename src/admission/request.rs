use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::{
    Change, Field, Kind, Malformed, Object, Operation, Rule,
    change::{Origin, Requester, States},
    model::{Json, group_of, shape},
};

/// An admission request. It deserializes from JSON only.
#[derive(Clone, Debug)]
pub struct Request {
    uid: String,
    pub(super) operation: Operation,
    pub(super) target: Target,
    /// The object's own, which rules see filled in from the request.
    namespace: Option<Json>,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    Object(Change),
    /// The change holds a Scale under its parent's kind and name.
    Scale(Change),
    /// A kind, subresource or operation that no rule judges.
    Other,
}

impl Request {
    /// Reads an AdmissionReview, or the bare request inside one.
    pub fn from_value(value: &Value) -> Result<Self, Malformed> {
        Self::read(&value.into())
    }

    /// The uid that the response must repeat.
    pub fn uid(&self) -> &str {
        &self.uid
    }

    /// A mutated object, with nothing in it that was only filled in.
    pub(super) fn as_sent(&self, object: &Object) -> Value {
        object.json().replaced(Field::at("metadata.namespace").segments(), self.namespace.clone()).to_value()
    }

    pub(super) fn calls(&self, rule: &Rule) -> bool {
        match &self.target {
            Target::Object(change) => rule.is_called_by(self.operation, change.object(), None),
            Target::Scale(change) => {
                rule.is_called_by(self.operation, change.object(), Some(scale_replicas(change.object())))
            }
            Target::Other => false,
        }
    }

    fn read(json: &Json) -> Result<Self, Malformed> {
        let request = json.get("request").unwrap_or(json);
        let uid = request["uid"].text().unwrap_or_default().to_owned();
        let operation = match request["operation"].text() {
            Some("CREATE") => Operation::Create,
            Some("UPDATE") => Operation::Update,
            Some("DELETE") => Operation::Delete,
            Some("CONNECT") => {
                return Ok(Self { uid, operation: Operation::Update, target: Target::Other, namespace: None });
            }
            _ => return Err(Malformed::new("operation", "must be CREATE, UPDATE, DELETE or CONNECT")),
        };
        let target = match request["subResource"].text() {
            None => kind_of(request)?.map(|kind| change(request, kind, operation)).transpose()?.map(Target::Object),
            Some("scale") => {
                scaled_kind(request).map(|kind| change(request, kind, operation)).transpose()?.map(Target::Scale)
            }
            Some(_) => None,
        };
        let namespace = request.at("object.metadata").get("namespace").cloned();
        Ok(Self { uid, operation, target: target.unwrap_or(Target::Other), namespace })
    }
}

impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Json::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// A Scale leaves out `replicas` for 0, where a workload's default is 1.
pub(super) fn scale_replicas(scale: &Object) -> i64 {
    scale.at("spec.replicas").int().unwrap_or(0)
}

fn kind_of(request: &Json) -> Result<Option<Kind>, Malformed> {
    if let Some(name) = request["kind"]["kind"].text() {
        return Ok(Kind::find(request["kind"]["group"].text().unwrap_or_default(), name));
    }
    let object = if request["object"].is_null() { &request["oldObject"] } else { &request["object"] };
    let name = object["kind"].text().ok_or_else(|| Malformed::new("kind", "is missing"))?;
    Ok(Kind::find(group_of(object["apiVersion"].text().unwrap_or_default()), name))
}

fn scaled_kind(request: &Json) -> Option<Kind> {
    let resource = &request["resource"];
    Kind::ALL.iter().copied().find(|kind| resource["resource"] == kind.plural() && resource["group"] == kind.group())
}

fn change(request: &Json, kind: Kind, operation: Operation) -> Result<Change, Malformed> {
    let object = |key: &str| {
        if !request[key].is_map() {
            return Err(Malformed::new(key, "must be an object"));
        }
        let object = Object::of_kind(kind, request[key].clone());
        shape::check(&object)?;
        Ok(object.in_namespace(request["namespace"].text().unwrap_or_default()))
    };
    let states = match operation {
        Operation::Create => States::Create(object("object")?),
        Operation::Update => States::Update { old: object("oldObject")?, new: object("object")? },
        Operation::Delete => States::Delete(object("oldObject")?),
    };
    let options = &request["options"];
    let requester = Requester {
        user: request.at("userInfo.username").text().unwrap_or_default().to_owned(),
        field_manager: options["fieldManager"].text().unwrap_or_default().to_owned(),
        orphans_dependents: options["propagationPolicy"] == "Orphan" || options["orphanDependents"].is_true(),
    };
    // The audit scanner replays each stored object as a CREATE by nobody.
    let is_audit = requester.user.is_empty() && matches!(&states, States::Create(object) if object.is_stored());
    Ok(Change::new(states, if is_audit { Origin::Stored } else { Origin::Request(requester) }))
}
