//! The lines that a change edits.

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use statewarden_manifests::Location;

/// The keys whose lines are shown. Any other, in a chart's values or among variables, may have a password.
const SHOWN: &str = "version tag newTag targetRevision semver digest image repository chart releaseName namespace \
    targetNamespace storageNamespace name kind nameOverride fullnameOverride namePrefix nameSuffix enabled size storage \
    storageClass storageClassName accessMode existingClaim claimName mountPath subPath replicas replicaCount prune force";

/// A line that was added, changed or removed.
pub(super) struct Edit {
    pub place: Location,
    pub key: String,
    pub value: String,
    /// The kind and name of the document that it is in.
    pub within: (String, String),
    pub is_removal: bool,
}

/// A removed line is placed where the file now goes on, or where it was if the file is gone.
pub(super) fn edits(path: &str, old: &str, new: &str) -> Vec<Edit> {
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.lines());
    let [old, new]: [Vec<_>; 2] = [old, new].map(|text| text.lines().collect());
    let (old_documents, new_documents) = (documents(&old), documents(&new));
    let place = |lines: &[&str], documents: &[(String, String)], number: usize, is_shown: bool| {
        let line = lines.get(number).copied().unwrap_or_default();
        let is_secret = documents.get(number).is_some_and(|(kind, _)| kind == "Secret");
        let column = line.chars().take_while(|letter| letter.is_whitespace()).count() + 1;
        Location::of_line(path.to_owned(), number + 1, column, if is_shown && !is_secret { shown(line) } else { None })
    };
    let mut edits = Vec::new();
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let [removed, added] = [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize);
        let mut add = |line: &str, within: &(String, String), place, is_removal| {
            let (key, value) = key_and_value(line);
            if !(key.is_empty() && value.trim_matches('-').is_empty()) {
                edits.push(Edit { place, key, value, within: within.clone(), is_removal });
            }
        };
        added.clone().for_each(|number| {
            add(new[number], &new_documents[number], place(&new, &new_documents, number, true), false)
        });
        for (offset, number) in removed.enumerate() {
            let now = (added.start + offset)
                .min(added.end.saturating_sub(usize::from(!added.is_empty())))
                .min(new.len().saturating_sub(1));
            let place = if new.is_empty() {
                place(&old, &old_documents, number, true)
            } else {
                place(&new, &new_documents, now, !added.is_empty())
            };
            add(old[number], &old_documents[number], place, true);
        }
    }
    edits
}

/// For each line, the kind and name of its document. They are read by indentation, as a template is no YAML yet.
fn documents(lines: &[&str]) -> Vec<(String, String)> {
    let identify = |document: &[&str]| {
        let kind = document.iter().find(|line| line.starts_with("kind:"));
        let mut metadata = document.iter().skip_while(|line| !line.starts_with("metadata:"));
        let name =
            metadata.find_map(|line| line.split_once("name:").filter(|(before, _)| before.ends_with([' ', '{'])));
        let name = name.map(|(_, rest)| key_and_value(rest.split([',', '}']).next().unwrap_or_default()).1);
        vec![(kind.map(|line| key_and_value(line).1).unwrap_or_default(), name.unwrap_or_default()); document.len()]
    };
    lines.split_inclusive(|line| line.starts_with("---")).flat_map(identify).collect()
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default().trim_end() }
}

/// The key is empty for an item of a list. An anchor is no part of the value.
pub(super) fn key_and_value(line: &str) -> (String, String) {
    let item = without_comment(line).trim_start().trim_start_matches("- ");
    let (key, value) = item
        .split_once(": ")
        .or(item.strip_suffix(':').map(|key| (key, "")))
        .or(item.split_once('='))
        .unwrap_or(("", item));
    let value = value.trim().strip_prefix('&').and_then(|rest| rest.split_once(' ')).map_or(value, |(_, value)| value);
    let bare = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
    (bare(key), bare(value))
}

fn shown(line: &str) -> Option<String> {
    let (key, value) = key_and_value(line);
    let is_one_word = value.len() < 200 && !value.contains([' ', '{', '[', ',']) && !value.contains("://");
    (SHOWN.split(' ').any(|listed| listed == key) && is_one_word).then(|| without_comment(line).to_owned())
}
