//! One end of a binding.

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Json, series},
};

use crate::migration::{field_managers::FieldManagers, steps::as_manifest};

/// A claim, as it is to be created if it does not exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct End {
    pub claim: Json,
    pub owners: FieldManagers,
    /// The access modes that the volume has under this claim. Null where they stay as they are.
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub modes: Json,
}

impl End {
    pub fn of(live: &Object) -> Self {
        // A new claim that says it has been bound would be taken for Lost.
        let annotations =
            live.at("metadata.annotations").entries().filter(|(key, _)| !key.starts_with("pv.kubernetes.io/"));
        let annotations = Json::map(annotations.map(|(key, value)| (key, value.clone())));
        let claim = as_manifest(live).with("metadata.annotations", annotations);
        Self { claim, owners: FieldManagers::of(live), modes: Json::Null }
    }

    pub fn new(claim: &Object) -> Self {
        Self { claim: as_manifest(claim), ..Self::default() }
    }

    /// One in another namespace, whose own journal looks after it. No claim here can have a name with a slash.
    pub fn foreign(namespace: &str, name: &str) -> Self {
        Self { claim: Json::Null.with("metadata.name", format!("{namespace}/{name}").as_str()), ..Self::default() }
    }

    pub fn is_foreign(&self) -> bool {
        self.name().contains('/')
    }

    pub fn object(&self) -> Object {
        Object::of_kind(Kind::Claim, self.claim.clone())
    }

    pub fn name(&self) -> &str {
        series::name_of(&self.claim)
    }
}
