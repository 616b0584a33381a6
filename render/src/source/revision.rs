//! What the name of a revision says about it.

use std::sync::LazyLock;

use regex::Regex;
use semver::{Version, VersionReq};

use crate::actions::pattern;

static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+\.[0-9]+\.[0-9]+"));

pub(crate) fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && may_be_commit(revision)
}

/// An abbreviated one too.
pub(crate) fn may_be_commit(revision: &str) -> bool {
    revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether it has all three numbers of a version in it, as `db-1.2.3` has.
pub(crate) fn has_version(text: &str) -> bool {
    VERSION.is_match(text)
}

/// The newest tag in a range of versions.
pub(crate) fn newest_in<'a>(range: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let ranges: Vec<_> = range.split("||").map(version_range).collect::<Option<_>>()?;
    let versions = tags.filter_map(|tag| Some((Version::parse(tag.trim_start_matches('v')).ok()?, tag)));
    versions.filter(|(version, _)| ranges.iter().any(|range| range.matches(version))).max().map(|(_, tag)| tag)
}

/// Flux and Argo CD put spaces between the bounds, and allow a `v`.
fn version_range(text: &str) -> Option<VersionReq> {
    // A bare `v2.0` is more likely a tag that has not been fetched.
    if !text.contains(['<', '>', '~', '^', '*', 'x', 'X']) {
        return None;
    }
    let words = text.split([' ', ',']).filter(|word| !word.is_empty()).map(|word| word.replacen('v', "", 1));
    let mut bounds: Vec<String> = Vec::new();
    for word in words {
        match bounds.last_mut() {
            Some(sign) if sign.chars().all(|letter| "<>=~^".contains(letter)) => *sign += &word,
            _ => bounds.push(word),
        }
    }
    VersionReq::parse(&bounds.join(",")).ok()
}
