//! Each failure as it happens without the policies, and what happens in its place with them.

mod engine_step;
mod frozen_statefulset;
mod hook_claim;
mod multi_attach;
mod no_harm;
pub mod observe;
mod operators;
mod recreate_loop;
pub mod release;
mod resize;
mod rollouts;
mod units;

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use statewarden_e2e::control_plane::{ControlPlane, Kubewarden, Namespace};

/// How the project's chart is installed for a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policies {
    Off,
    /// The default: every rule in one module.
    Bundled,
    /// The single modules, each a webhook of its own.
    Split,
    /// Bundled, under a service account that may read nothing.
    WithoutRbac,
}

impl Policies {
    /// A new namespace that these policies guard.
    fn namespace(self, prefix: &str) -> Result<Namespace<'static>> {
        let namespace = ControlPlane::shared()?.namespace(prefix)?;
        self.guard(&namespace)?;
        Ok(namespace)
    }

    pub fn guard(self, namespace: &Namespace) -> Result<()> {
        static INSTALLED: [OnceLock<Result<Kubewarden>>; 3] = [const { OnceLock::new() }; 3];
        let (slot, release, account, values): (_, _, _, &[&str]) = match self {
            Self::Off => return Ok(()),
            Self::Bundled => (&INSTALLED[0], "statewarden", "policy-server", &[]),
            Self::Split => (&INSTALLED[1], "split", "policy-server", &["split=true"]),
            Self::WithoutRbac => (&INSTALLED[2], "no-rbac", "unbound", &["rbac.create=false"]),
        };
        let installed = slot.get_or_init(|| Kubewarden::install(namespace.plane(), release, account, values));
        installed.as_ref().map_err(|error| anyhow!("cannot install {self:?}: {error:#}"))?.guard(namespace)
    }
}
