//! What a PUT of the whole manifest leaves of a live object.

use crate::Object;

/// The client copies the resource version, and the server keeps the others whatever the request says.
const KEPT: [&str; 7] = [
    "metadata.uid",
    "metadata.resourceVersion",
    "metadata.generation",
    "metadata.creationTimestamp",
    "metadata.deletionTimestamp",
    "metadata.managedFields",
    "status",
];

pub(super) fn apply(live: &Object, manifest: &Object) -> Object {
    let kept = KEPT.iter().filter(|path| !live.at(path).is_null());
    manifest
        .with_json(kept.fold(manifest.json().without("status"), |json, path| json.with(path, live.at(path).clone())))
}
