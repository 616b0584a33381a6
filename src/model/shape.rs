//! Checks that the fields which rules read have the right types, so that a malformed object never passes as healthy.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Claim, Field, Json, Kind, Object, Quantity, Workload, is_placeholder, strategy};

/// An object or a request that Kubernetes itself could not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
#[non_exhaustive]
pub struct Malformed {
    /// The field at fault.
    pub field: Field,
    problem: String,
}

impl Malformed {
    pub(crate) fn new(field: impl Into<Field>, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }
}

#[derive(Clone, Copy)]
enum Type {
    Map,
    List,
    Text,
    Integer,
    IntegerOrPercent,
}

const COMMON: &[(&str, Type)] = &[
    ("metadata", Type::Map),
    ("metadata.name", Type::Text),
    ("metadata.namespace", Type::Text),
    ("metadata.labels", Type::Map),
    ("metadata.annotations", Type::Map),
    ("spec", Type::Map),
];

const WORKLOAD: &[(&str, Type)] = &[
    ("spec.replicas", Type::Integer),
    ("spec.selector", Type::Map),
    ("spec.template", Type::Map),
    ("spec.template.spec", Type::Map),
    ("spec.template.spec.volumes", Type::List),
];

const DEPLOYMENT: &[(&str, Type)] = &[
    ("spec.strategy", Type::Map),
    ("spec.strategy.type", Type::Text),
    ("spec.strategy.rollingUpdate", Type::Map),
    ("spec.strategy.rollingUpdate.maxSurge", Type::IntegerOrPercent),
    ("spec.strategy.rollingUpdate.maxUnavailable", Type::IntegerOrPercent),
];

const CLAIM: &[(&str, Type)] =
    &[("spec", Type::Map), ("spec.accessModes", Type::List), ("spec.storageClassName", Type::Text)];

impl Object {
    /// Reads an object, checking that the fields which rules read have the types that Kubernetes demands.
    pub fn from_value(value: &Value) -> Result<Self, Malformed> {
        Self::checked(value.into())
    }

    /// Reads an object straight from a parser, without building a [`Value`]. The outer error is the parser's.
    pub fn from_deserializer<'de, D: Deserializer<'de>>(parser: D) -> Result<Result<Self, Malformed>, D::Error> {
        Json::deserialize(parser).map(Self::checked)
    }

    /// Reads a manifest in which a variable or an encrypted value may stand for any field's.
    pub fn with_placeholders(value: &Value) -> Result<Self, Malformed> {
        Self::of_own_kind(value.into()).allowing_placeholders().if_sound()
    }

    pub(crate) fn checked(json: Json) -> Result<Self, Malformed> {
        Self::of_own_kind(json).if_sound()
    }

    fn if_sound(self) -> Result<Self, Malformed> {
        if let Some(key) = ["apiVersion", "kind"].into_iter().find(|key| self.json()[key].text().is_none()) {
            return Err(Malformed::new(key, "is missing"));
        }
        check(&self)?;
        Ok(self)
    }

    /// Whether a value of the wrong type is no fault, as it is missing or yet to be filled in.
    fn excuses(&self, value: &Json) -> bool {
        value.is_null() || (self.may_have_placeholders() && value.text().is_some_and(is_placeholder))
    }
}

pub(crate) fn check(object: &Object) -> Result<(), Malformed> {
    let Some(kind) = object.kind() else { return Ok(()) };
    let expect = |fields| expect_all(object, object.json(), Field::default, fields);
    expect(COMMON)?;
    if object.name().is_empty() {
        return Err(Malformed::new("metadata.name", "is missing"));
    }
    if Workload::of(object).is_some() {
        expect(WORKLOAD)?;
    }
    match kind {
        Kind::Deployment => expect(DEPLOYMENT)?,
        Kind::StatefulSet => expect(&[("spec.volumeClaimTemplates", Type::List)])?,
        Kind::Autoscaler => expect(&[("spec.maxReplicas", Type::Integer)])?,
        _ => {}
    }
    Claim::all_in(object).try_for_each(check_claim)
}

fn check_claim(claim: Claim) -> Result<(), Malformed> {
    expect_all(claim.object, claim.json(), || claim.root(), CLAIM)?;
    let size = claim.json().at("spec.resources.requests.storage");
    match size.scalar().unwrap_or_default().parse::<Quantity>() {
        Err(problem) if !claim.object.excuses(size) => Err(Malformed::new(claim.size_field(), format!("is {problem}"))),
        _ => Ok(()),
    }
}

fn expect_all(
    object: &Object,
    json: &Json,
    root: impl Fn() -> Field,
    fields: &[(&str, Type)],
) -> Result<(), Malformed> {
    for (path, expected) in fields {
        let value = json.at(path);
        let (fits, description) = match expected {
            Type::Map => (value.is_map(), "a map"),
            Type::List => (matches!(value, Json::List(_)), "a list"),
            Type::Text => (matches!(value, Json::Text(_)), "a string"),
            Type::Integer => (value.int().is_some(), "a whole number"),
            Type::IntegerOrPercent => {
                (value.int().or_else(|| strategy::percent(value)).is_some(), "a whole number or a percentage")
            }
        };
        if !fits && !object.excuses(value) {
            return Err(Malformed::new(root().then(path), format!("must be {description}")));
        }
    }
    Ok(())
}
