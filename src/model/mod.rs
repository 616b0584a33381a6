//! Kubernetes objects, and what Kubernetes makes of them. Nothing here knows about rules.

mod claim;
pub(crate) mod class;
mod container;
mod data_mount;
pub(crate) mod diff;
mod disclosure;
pub(crate) mod drivers;
mod edit;
mod field;
mod image;
pub(crate) mod immutable;
mod json;
mod kind;
mod known_fields;
pub(crate) mod normal;
mod object;
mod operators;
pub(crate) mod ownership;
mod placeholders;
pub(crate) mod placement;
mod pod;
mod pod_defaults;
pub(crate) mod process;
mod quantity;
pub(crate) mod references;
pub(crate) mod series;
pub(crate) mod shape;
mod strategy;
pub(crate) mod typos;
mod version;
mod workload;

pub(crate) use claim::{BETA_CLASS_ANNOTATION, Claim, ClassName, allows_many_nodes};
pub(crate) use container::Container;
pub(crate) use data_mount::DataMount;
pub use edit::Edit;
pub use field::{Field, Segment};
pub(crate) use image::Image;
pub(crate) use json::Json;
pub use kind::Kind;
pub(crate) use kind::{Immutable, LiveRead, PodLifetime, group_of};
pub(crate) use object::PROTECTION;
pub use object::{Object, ObjectId};
pub(crate) use operators::PROMETHEUS_TEMPLATE;
pub use placeholders::{is_encrypted, is_placeholder};
pub(crate) use placement::Placement;
pub(crate) use pod::Pod;
pub(crate) use process::Process;
pub use quantity::{InvalidQuantity, Quantity};
pub(crate) use series::ClaimSeries;
pub use shape::Malformed;
pub(crate) use strategy::{RollingUpdate, Surge, UpdateStrategy};
pub use version::{InvalidVersion, KubeVersion};
pub(crate) use workload::{Mount, Workload};

/// Stands for a value that the cluster fills in, in an object predicted from its manifest.
pub(crate) const UNSEEN: &str = "<set by the cluster>";
