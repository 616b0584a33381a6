//! Rules that stop Kubernetes changes which would hang a stateful workload, fail its upgrade halfway or lose its data.
//!
//! The crate is pure: it reads no files, network or clock. [`admit`] answers one admission request, exactly as the
//! Kubewarden modules do, and [`judge`] lists the findings for all the [`Change`]s of an upgrade. Both see other objects
//! only through a [`Cluster`].
//!
//! ```
//! use serde_json::json;
//! use statewarden::{Object, Policy, Request, Settings, admit};
//!
//! let cluster = vec![Object::from_value(&json!({
//!     "apiVersion": "v1", "kind": "PersistentVolumeClaim",
//!     "metadata": {"namespace": "shop", "name": "data"},
//!     "spec": {"accessModes": ["ReadWriteOnce"]},
//! }))?];
//! let request = Request::from_value(&json!({
//!     "operation": "CREATE",
//!     "object": {
//!         "apiVersion": "apps/v1", "kind": "Deployment",
//!         "metadata": {"namespace": "shop", "name": "web"},
//!         "spec": {"template": {"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}}},
//!     },
//! }))?;
//!
//! let verdict = admit(&request, Policy::All, &cluster, &Settings::default());
//!
//! assert!(verdict.allowed);
//! assert_eq!(verdict.mutated.unwrap()["spec"]["strategy"]["type"], "Recreate");
//! assert!(verdict.warnings[0].starts_with("[rwo-rollout-deadlock]"));
//! # Ok::<(), statewarden::Malformed>(())
//! ```

mod admission;
mod apply;
mod change;
mod cluster;
mod context;
mod decision;
mod deployer;
mod engines;
mod finding;
mod inspect;
pub mod internals;
mod judge;
mod missed_lookup;
mod model;
mod plan;
mod policy;
mod prose;
mod release;
mod replacement;
mod rule;
mod rules;
mod settings;
mod severity;
mod succession;

pub use admission::{Request, Verdict, admit};
pub use apply::Deploy;
pub use change::{Change, Operation};
pub use cluster::{Answer, Cluster, NoCluster, Unknown};
pub use deployer::{Applier, Deployer, UnknownDeployer};
pub use finding::{Finding, Fix, Related};
pub use judge::{judge, scan};
pub use model::{
    Edit, Field, InvalidQuantity, InvalidVersion, Kind, KubeVersion, Malformed, Object, ObjectId, Quantity, Segment,
};
pub use plan::StepKind;
pub use policy::{Policy, UnknownPolicy};
pub use rule::{Action, ErrorText, Rule, Watch};
pub use rules::UnknownRule;
pub use settings::{Root, Settings, SettingsError, Waiver};
pub use severity::Severity;
