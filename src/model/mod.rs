//! Kubernetes objects, and what Kubernetes makes of them. Nothing here knows about rules.

mod claim;
mod claim_owners;
pub mod class;
mod container;
mod data_mount;
pub(crate) mod diff;
mod disclosure;
pub(crate) mod drivers;
mod edit;
mod field;
mod field_type;
mod image;
pub mod immutable;
mod json;
mod kind;
mod known_fields;
pub mod normal;
mod object;
#[cfg(feature = "schema")]
pub mod operator_manual;
pub(crate) mod operators;
pub mod ownership;
mod placeholders;
pub mod placement;
mod pod;
mod pod_defaults;
pub(crate) mod process;
pub(crate) mod program_version;
mod quantity;
pub mod quota;
pub(crate) mod references;
pub(crate) mod requests;
pub mod series;
pub(crate) mod shape;
mod strategy;
pub(crate) mod typos;
pub(crate) mod unmodelled;
mod version;
mod workload;

pub use claim::BETA_CLASS_ANNOTATION;
pub use claim::{Claim, ClassName};
pub(crate) use claim::{allows_many_nodes, is_one_writer};
pub(crate) use container::Container;
pub(crate) use data_mount::DataMount;
pub use edit::Edit;
pub use field::{Field, Segment};
pub(crate) use image::Image;
pub use json::Json;
pub use kind::Kind;
pub(crate) use kind::{Immutable, LiveRead, PodLifetime, group_of};
pub use object::{Object, ObjectId, PROTECTION};
pub use placeholders::{is_encrypted, is_placeholder};
pub(crate) use placement::Placement;
pub use pod::Pod;
pub(crate) use process::Process;
pub(crate) use program_version::Version;
pub use quantity::{InvalidQuantity, Quantity};
pub use series::ClaimSeries;
pub use shape::Malformed;
pub(crate) use strategy::{ROLLOUT_PAUSED, RollingUpdate, Surge, UpdateStrategy};
pub use version::{InvalidVersion, KubeVersion};
pub use workload::{Mount, Workload};

/// Stands for a value that the cluster fills in, in an object predicted from its manifest.
pub(crate) const UNSEEN: &str = "<set by the cluster>";
