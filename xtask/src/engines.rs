//! The table of engines, with the histories that the tests run on the real programs.

use std::fs;

use anyhow::Result;
use serde_json::Value;

const HISTORIES: &str = "e2e/tests/engines/histories.txt";

/// The library's sheets. Each engine gains `histories`: those that end on one of its versions.
pub fn sheets() -> Result<Value> {
    let text = fs::read_to_string(crate::repository().join(HISTORIES))?;
    let histories: Vec<Vec<_>> = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split(' ').collect())
        .collect();
    let mut sheets = statewarden::internals::engine_sheets();
    for engine in sheets["engines"].as_array_mut().into_iter().flatten() {
        let names = engine["names"].as_array().cloned().unwrap_or_default();
        let is_its_own = |release: &str| release.split_once(':').is_some_and(|(name, _)| names.contains(&name.into()));
        let own = histories.iter().filter(|words| matches!(words.as_slice(), [.., last, _] if is_its_own(last)));
        engine["histories"] = own.map(Vec::as_slice).collect();
    }
    Ok(sheets)
}
