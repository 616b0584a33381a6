//! An edit to a manifest, as YAML to paste.

use crate::{Field, ObjectId};

/// Sets each field to a value that is written as YAML, under a comment that names the object and says `when`.
///
/// It starts at the manifest's root, so each line is indented as it is there. Fields with one parent must be adjacent.
pub(crate) fn to_paste(object: &ObjectId, when: &str, settings: &[(Field, &str)]) -> String {
    let name = object.to_string().replace(|letter: char| letter.is_control() || letter.is_whitespace(), " ");
    let mut yaml = format!("# Merge into {name}{}{when}\n", if when.is_empty() { "" } else { ", " });
    let mut previous = Vec::new();
    for (field, value) in settings {
        let keys = field.keys();
        let shared = keys.iter().zip(&previous).take_while(|(key, other)| key == other).count();
        for (depth, key) in keys.iter().enumerate().skip(shared) {
            let rest = if depth + 1 == keys.len() { format!(" {value}") } else { String::new() };
            yaml += &format!("{}{key}:{rest}\n", "  ".repeat(depth));
        }
        previous = keys;
    }
    yaml
}
