//! StorageClasses.

use std::cmp::Reverse;

use super::Object;

const DEFAULT_MARKS: [&str; 2] =
    ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

/// Of several defaults the server takes the newest, and then the first by name.
pub fn default_in(classes: &[Object]) -> Option<Object> {
    let defaults = classes.iter().filter(|class| DEFAULT_MARKS.iter().any(|key| class.annotation(key).says_true()));
    defaults.min_by_key(|class| (Reverse(class.at("metadata.creationTimestamp").text()), class.name())).cloned()
}
