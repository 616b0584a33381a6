//! A real Kubernetes control plane on loopback, with a simulated kubelet and CSI driver.
//!
//! ```no_run
//! use statewarden_e2e::control_plane::{ControlPlane, Helm};
//!
//! # fn main() -> anyhow::Result<()> {
//! let namespace = ControlPlane::shared()?.namespace("example")?;
//! namespace.helm(Helm::V4, &["install", "web", "charts/web"])?.success()?;
//! namespace.kubectl(&["rollout", "status", "deployment/web"])?.success()?;
//! # Ok(())
//! # }
//! ```

mod api;
mod disks;
mod kubewarden;
mod namespace;
mod pki;
mod plane;
mod servers;
mod simulator;
mod tools;
mod webhook;

pub use api::{Api, Reply, Resource, is_terminating, items, name_of, text};
pub use kubewarden::Kubewarden;
pub use namespace::Namespace;
pub use plane::{Account, ControlPlane};
pub use simulator::{
    DISK_CLASS, DRIVER, FIXED_CLASS, FIXED_DISK_CLASS, GROWABLE_CLASS, LOCAL_DISK_CLASS, Mirror, RESIZE_ERROR, add_node,
};
pub use tools::{Helm, bin_directory, path_with};
pub use webhook::Webhook;

pub use crate::process::{Outcome, run};
pub use crate::wait::{wait_for, wait_until};
