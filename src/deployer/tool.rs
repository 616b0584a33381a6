//! What each tool's file must say.

use super::{annotation::Marker, force::Force, hook::Hook, name::Applier, options::Options, put::Put};
use crate::model::Object;

pub(super) const APPLY_AGAIN: &str = "apply again";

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

    fn applier(&self, _manifest: &Object, _live: Option<&Object>, _options: Options) -> Applier {
        Applier::Server
    }

    /// What would have it replace an existing object with the manifest.
    fn put(&self, _manifest: &Object, _live: &Object, _options: Options) -> Option<Put> {
        None
    }

    /// The option of a manifest that it refuses to apply with, before it asks the server.
    fn clash(&self, _manifest: &Object, _live: Option<&Object>, _options: Options) -> Option<Force> {
        None
    }

    /// Whether it fails on an existing object that is about to join its release.
    fn refuses_to_adopt(&self, _live: &Object, _options: Options) -> bool {
        false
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
    fn prunes(&self, deployed: &Object, live: &Object, options: Options) -> bool;

    /// Whether an object that becomes this hook is applied over before it can be pruned, and so stays.
    fn saves_from_pruning(&self, _hook: &Hook) -> bool {
        false
    }

    /// What stops it from pruning an object, and from deleting it with its unit. None if it never does.
    fn keep_marker(&self) -> Option<Marker>;

    /// Whether it deletes an object along with its whole unit.
    fn uninstalls(&self, deployed: &Object, live: &Object, options: Options) -> bool {
        self.prunes(deployed, live, options)
    }

    /// How a person has it deploy the change once the cluster is ready for that, as the end of a clause.
    fn retry(&self) -> &'static str {
        APPLY_AGAIN
    }

    /// How a person stops it from undoing their work. None if it acts only when it is run.
    fn pause(&self) -> Option<&'static str> {
        None
    }
}
