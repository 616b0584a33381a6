//! `kubectl apply`, without `--prune` or `--force`. See `pkg/cmd/apply/` in kubernetes/kubectl.

use super::{annotation::Marker, name::Applier, options::Options, tool::Tool};
use crate::model::{Object, ownership};

pub(super) struct Kubectl;

impl Tool for Kubectl {
    /// Argo CD writes the last-applied annotation too.
    fn tracks(&self, _: &Object) -> bool {
        false
    }

    fn field_manager(&self) -> &'static str {
        "kubectl"
    }

    fn is_own_manager(&self, manager: &str) -> bool {
        matches!(manager, "kubectl" | "kubectl-client-side-apply")
    }

    fn applier(&self, _: &Object, live: Option<&Object>, _: Options) -> Applier {
        let was_server_side = |live| ownership::is_applied_by(live, |manager| self.is_own_manager(manager));
        if live.is_some_and(was_server_side) { Applier::Server } else { Applier::Client }
    }

    fn prunes(&self, _: &Object, _: &Object, _: Options) -> bool {
        false
    }

    fn keep_marker(&self) -> Option<Marker> {
        None
    }
}
