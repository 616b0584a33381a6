//! The scenarios in `tests/operators/`, as far as they say what the model must answer.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value};

/// An edit, and what a real operator did with it.
pub struct RecordedEdit {
    /// The file and the scenario.
    pub name: String,
    /// The resource as it was stored.
    pub old: Value,
    /// As it was to be stored. None if it was deleted.
    pub new: Option<Value>,
    /// Whether it was created again after that.
    pub is_recreated: bool,
    /// The outcome that was observed or, where the scenario explains a difference, the model's.
    pub outcome: String,
    /// Whether it explains one.
    pub differs: bool,
    /// Whether the edit was refused as Invalid.
    pub is_invalid: bool,
    /// Whether its revert was refused.
    pub refuses_revert: bool,
}

#[derive(Deserialize)]
struct Record {
    resource: Value,
    scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
struct Scenario {
    name: String,
    #[serde(default)]
    before: Map<String, Value>,
    #[serde(default)]
    stored: Map<String, Value>,
    edit: Value,
    outcome: String,
    model: Option<String>,
    reason: Option<String>,
    revert: Option<String>,
}

/// Every scenario of every operator.
pub fn recorded_edits() -> Vec<RecordedEdit> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../operators")).expect("the records");
    let mut paths = Vec::from_iter(folder.map(|entry| entry.expect("a file").path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();
    paths.iter().flat_map(|path| read(path)).collect()
}

fn read(path: &Path) -> Vec<RecordedEdit> {
    let text = fs::read_to_string(path).expect("a readable file");
    let record: Record = serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let patched = |mut object: Value, patch: &Value| {
        json_patch::merge(&mut object, patch);
        object
    };
    let edit = |scenario: Scenario| {
        let old = patched(patched(record.resource.clone(), &scenario.before.into()), &scenario.stored.into());
        RecordedEdit {
            name: format!("{}/{}", path.file_stem().unwrap_or_default().display(), scenario.name),
            new: scenario.edit.is_object().then(|| patched(old.clone(), &scenario.edit)),
            is_recreated: scenario.edit == "recreate",
            differs: scenario.model.is_some(),
            outcome: scenario.model.unwrap_or(scenario.outcome),
            is_invalid: scenario.reason.is_some_and(|reason| reason == "Invalid"),
            refuses_revert: scenario.revert.is_some(),
            old,
        }
    };
    // Commands are no edit of a manifest.
    record.scenarios.into_iter().filter(|scenario| scenario.edit["kubectl"].is_null()).map(edit).collect()
}
