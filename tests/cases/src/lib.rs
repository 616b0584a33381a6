//! The cases in `rules/*.yaml`, one file for each rule.
//!
//! Requests run natively and through the built modules, and upgrades run through `check`. This crate holds only JSON, so
//! that it can serve both. `fixtures.yaml` explains how a case writes its objects.

mod fixtures;
mod operators;
mod records;
mod request;
mod upgrade;

use std::{fs, path::Path, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

pub use fixtures::build_all;
pub use operators::{OperatorEdit, operator_edits};
pub use records::{RecordedEdit, recorded_edits};
pub use request::Case;
pub use upgrade::UpgradeCase;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    #[serde(skip)]
    rule: String,
    policy: String,
    /// For the cases that name none.
    #[serde(default)]
    cluster: Vec<Value>,
    #[serde(default)]
    requests: Vec<request::Written>,
    #[serde(default)]
    upgrades: Vec<upgrade::Written>,
}

/// Every admission case.
pub fn all() -> Vec<Case> {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        files().iter().flat_map(|file| file.requests.iter().map(|written| written.case(file))).collect()
    });
    CASES.clone()
}

/// Every case of an upgrade from one render to another.
pub fn upgrades() -> Vec<UpgradeCase> {
    files().iter().flat_map(|file| file.upgrades.iter().map(|written| written.case(file))).collect()
}

fn files() -> &'static [RuleFile] {
    static FILES: LazyLock<Vec<RuleFile>> = LazyLock::new(|| {
        let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).expect("the rules folder");
        let mut paths: Vec<_> = folder.map(|entry| entry.expect("a file").path()).collect();
        paths.sort();
        paths.iter().map(|path| read(path)).collect()
    });
    &FILES
}

fn read(path: &Path) -> RuleFile {
    let text = fs::read_to_string(path).expect("a readable file");
    let file: RuleFile = serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    RuleFile { rule: path.file_stem().unwrap_or_default().to_string_lossy().into(), ..file }
}

/// What the text of a verdict or finding must and must not hold.
fn check_text(text: &str, says: &[String], never: &[String]) -> Result<(), String> {
    if let Some(missing) = says.iter().find(|phrase| !text.contains(*phrase)) {
        return Err(format!("does not say {missing:?}: {text}"));
    }
    never.iter().find(|phrase| text.contains(*phrase)).map_or(Ok(()), |found| Err(format!("says {found:?}: {text}")))
}
