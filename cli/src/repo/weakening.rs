//! What a change does to the check that judges it, in sentences for whoever reviews it.

use std::collections::BTreeSet;

use serde_json::Value;
use statewarden::{Object, Settings};
use statewarden_manifests::parse_documents;
use statewarden_render::Comparison;

const IGNORE: &str = "/metadata/annotations/statewarden~1ignore";
const PROTECT: &str = "/metadata/labels/statewarden~1protect";
const DATA_VERSION: [&str; 2] = [
    "/metadata/annotations/statewarden~1data-version",
    "/spec/template/metadata/annotations/statewarden~1data-version",
];

/// `texts` and `settings` are the base's and the head's, which may be in different files.
pub fn settings_edited(file: &str, texts: [&str; 2], [old, new]: [&Settings; 2]) -> Vec<String> {
    let added = new.waivers.iter().filter(|waiver| !old.waivers.contains(waiver));
    let mut changes: Vec<_> =
        added.map(|waiver| format!("This change adds a waiver of {waiver}: {}", waiver.reason)).collect();

    let excluded = new.exclude.iter().filter(|pattern| !old.exclude.contains(pattern));
    changes.extend(excluded.map(|pattern| format!("This change excludes {pattern}")));
    let dropped = old.exclude.iter().filter(|pattern| pattern.starts_with('!') && !new.exclude.contains(pattern));
    changes.extend(dropped.map(|pattern| format!("This change removes {pattern} from exclude")));
    // The last pattern that fits a path decides.
    let shared = |own: &Settings, other: &Settings| {
        own.exclude.iter().filter(|it| other.exclude.contains(it)).cloned().collect::<Vec<_>>()
    };
    if shared(old, new) != shared(new, old) {
        changes.push("This change reorders exclude".to_owned());
    }

    let [old, new] = texts.map(|text| {
        parse_documents("", text).ok().and_then(|mut all| all.pop()).map(|it| it.value).unwrap_or_default()
    });
    let keys: BTreeSet<_> = [&old, &new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
    for key in keys.into_iter().filter(|key| old[key] != new[key] && *key != "waivers" && *key != "exclude") {
        changes.push(match new[key].is_null() {
            true => format!("This change removes {key} from the settings"),
            false => format!("This change edits {key} in {file}"),
        });
    }
    changes
}

/// The annotations and labels by which the change lets its own objects pass.
pub fn marks_added(comparison: &Comparison) -> BTreeSet<String> {
    let mut changes = BTreeSet::new();
    for cluster in &comparison.clusters {
        let changed = cluster.releases.iter().filter(|release| release.is_changed);
        for new in changed.flat_map(|release| release.upgrade().new) {
            let old = cluster.find(&new.id()).and_then(|(_, [old, _])| old.as_ref());
            if old != Some(new) {
                changes.extend(marks_on(new, [old.map(Object::to_value).unwrap_or_default(), new.to_value()]));
            }
        }
    }
    changes
}

fn marks_on(object: &Object, versions: [Value; 2]) -> Vec<String> {
    let texts = |pointer: &str| {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        versions.each_ref().map(|version| version.pointer(pointer).map(text).unwrap_or_default())
    };
    let ignored = texts(IGNORE);
    let [old, new] =
        ignored.each_ref().map(|list| list.split(|c: char| c == ',' || c.is_whitespace()).collect::<BTreeSet<_>>());
    let rules = new.difference(&old).filter(|rule| !rule.is_empty());
    let mut changes: Vec<_> =
        rules.map(|rule| format!("This change adds {rule} to statewarden/ignore on {object}")).collect();
    for [_, new] in DATA_VERSION.map(texts).into_iter().filter(|[old, new]| old != new && !new.is_empty()) {
        changes.push(format!("This change declares the data of {object} ready for version {new}"));
    }
    let protected = |version: &Value| {
        let templates = version.pointer("/spec/volumeClaimTemplates").and_then(Value::as_array).into_iter().flatten();
        templates
            .chain([version])
            .any(|part| part.pointer(PROTECT).is_some_and(|label| label == "true" || label == true))
    };
    if protected(&versions[0]) && !protected(&versions[1]) {
        changes.push(format!("This change removes statewarden/protect from {object}"));
    }
    changes
}
