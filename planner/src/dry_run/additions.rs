//! What a deployer adds to a manifest before it sends it.

use statewarden::{
    Object,
    internals::{Json, helm, is_tracking_mark, ownership::LAST_APPLIED},
};

/// With the label and annotations that Helm puts on all but hooks.
pub(super) fn with_helms_marks(manifest: &Object) -> Object {
    let release = helm::release_after(manifest, manifest).unwrap_or_default();
    manifest.with_json(manifest.json().merged(&helm::OWNERSHIP.marks(release, manifest.namespace())))
}

/// With the tracking marks of the live object that no manifest gave it, and that its deployer will write again.
pub(super) fn with_live_marks(manifest: &Object, written: &[&Object], live: &Object) -> Object {
    let marks = ["labels", "annotations"].into_iter().filter_map(|map| {
        let is_written = |key: &str| written.iter().any(|form| form.at("metadata")[map].get(key).is_some());
        let marks = live.at("metadata")[map].entries().filter(|(key, _)| is_tracking_mark(key) && !is_written(key));
        let marks = Json::map(marks.map(|(key, value)| (key, value.clone())));
        (!marks.is_empty()).then_some((map, marks))
    });
    with_metadata(manifest, Json::map(marks))
}

/// With the copy of itself that a client-side `kubectl apply` keeps, which can outgrow the limit on annotations.
pub(super) fn with_last_applied(manifest: &Object) -> Object {
    let others = manifest.at("metadata.annotations").entries().filter(|(key, _)| *key != LAST_APPLIED);
    let others = Json::map(others.map(|(key, value)| (key, value.clone())));
    let copy = manifest.json().with("metadata.annotations", others).to_value().to_string();
    let as_go_writes_it = copy.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026") + "\n";
    let annotations = Json::map([(LAST_APPLIED, as_go_writes_it.as_str().into())]);
    with_metadata(manifest, Json::map([("annotations", annotations)]))
}

fn with_metadata(manifest: &Object, metadata: Json) -> Object {
    manifest.with_json(manifest.json().merged(&Json::map([("metadata", metadata)])))
}
