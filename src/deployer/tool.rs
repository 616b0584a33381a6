//! What each tool's file must say.

use super::{annotation::Marker, force::Force, hook::Hook, name::Applier, unit::Options};
use crate::model::Object;

/// What one tool does with an object. `live` is its form in the cluster, or the deployed manifest in place of that.
pub(crate) trait Tool {
    /// Whether an object bears marks that this tool alone writes.
    fn tracks(&self, object: &Object) -> bool;

    /// The name under which it applies server-side.
    fn field_manager(&self) -> &'static str;

    /// Whether the fields of a field manager are the tool's to remove.
    fn is_own_manager(&self, manager: &str) -> bool;

    /// Whether it takes the fields of kubectl's last-applied annotation for its own.
    fn inherits_from_kubectl(&self) -> bool {
        true
    }

    fn applier(&self, _manifest: &Object, _live: Option<&Object>) -> Applier {
        Applier::Server
    }

    fn hook(&self, _object: &Object) -> Option<Hook> {
        None
    }

    /// Whether it fails on a hook that exists already, where others apply the manifest over it.
    fn only_creates_hooks(&self, _applier: Applier) -> bool {
        false
    }

    /// The place of an ordinary object among the others.
    fn wave(&self, _object: &Object) -> i64 {
        0
    }

    /// Whether it leaves the cluster as it is, whatever the manifest says.
    fn skips(&self, _manifest: &Object, _live: Option<&Object>) -> bool {
        false
    }

    fn force(&self, _manifest: &Object, _live: Option<&Object>, _options: Options) -> Option<Force> {
        None
    }

    /// Whether it deletes an object that has left the manifests.
    fn prunes(&self, deployed: &Object, live: &Object) -> bool;

    /// What stops it from pruning an object. None if it never does.
    fn keep_marker(&self) -> Option<Marker>;

    /// Whether it deletes an object along with its whole unit.
    fn uninstalls(&self, deployed: &Object, live: &Object) -> bool {
        self.prunes(deployed, live)
    }

    fn uninstall_marker(&self) -> Option<Marker> {
        self.keep_marker()
    }

    /// How a person stops it from undoing their work. None if it acts only when it is run.
    fn pause(&self) -> Option<&'static str> {
        None
    }
}
