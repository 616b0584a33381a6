use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{Kind, Object, internals::Json};

/// A workload that a count of replicas stops and starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Scalable {
    Deployment(String),
    StatefulSet(String),
}

impl Scalable {
    pub fn of(object: &Object) -> Option<Self> {
        let name = object.name().to_owned();
        match object.kind()? {
            Kind::Deployment => Some(Self::Deployment(name)),
            Kind::StatefulSet => Some(Self::StatefulSet(name)),
            _ => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Deployment(_) => Kind::Deployment,
            Self::StatefulSet(_) => Kind::StatefulSet,
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Deployment(name) | Self::StatefulSet(name)) = self;
        name
    }
}

impl fmt::Display for Scalable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.name())
    }
}

/// A container, by which a workload's manifest can be told from its next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Running {
    container: String,
    pub image: String,
}

impl Running {
    pub fn of(container: &Json) -> Self {
        let [container, image] = ["name", "image"].map(|key| container[key].text().unwrap_or_default().to_owned());
        Self { container, image }
    }

    pub fn is_in(&self, workload: &Object) -> bool {
        workload.at("spec.template.spec.containers").items().iter().any(|container| Self::of(container) == *self)
    }
}
