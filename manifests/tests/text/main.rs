//! Manifests as text: reading them, finding a field's line, and editing them.

mod fixing;
mod limits;
mod locating;
mod reading;
mod settings;
mod slips;

use serde_json::Value;
use statewarden::{Field, Finding, Object, Segment, Settings};
use statewarden_manifests::{Manifests, Source, Upgrade, check};

const HEAD: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n";

fn source(text: &str) -> Source {
    Source::parse("in.yaml", text, "shop")
}

#[track_caller]
fn manifests(text: &str) -> Manifests {
    let source = source(text);
    assert_eq!(source.errors(), []);
    source.into()
}

#[track_caller]
fn values(text: &str) -> Vec<Value> {
    manifests(text).objects().iter().map(Object::to_value).collect()
}

fn errors(text: &str) -> Vec<String> {
    source(text).errors().iter().map(ToString::to_string).collect()
}

/// A field from a path such as `spec.volumes.0.name`.
fn field(path: &str) -> Field {
    path.split('.').map(|step| step.parse().map_or_else(|_| Segment::Key(step.into()), Segment::Index)).collect()
}

/// A real finding, pointed at any field of any object.
fn finding_at(object: &Object, path: &str) -> Finding {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, \
                 spec: {resources: {requests: {storage: 1m}}}}";
    let mut finding = check(&Upgrade::new(manifests(claim).objects()), &Settings::default()).remove(0);
    finding.object = object.id();
    finding.field = field(path);
    finding
}
