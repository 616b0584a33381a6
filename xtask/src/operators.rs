//! The table of operators, with what the scenarios show of it.

use serde_json::Value;
use statewarden::internals::{Scenario, operator_sheets};
use statewarden_cases::{RecordedEdit, recorded_edits};

pub fn sheets() -> Value {
    fn scenario(recorded: &RecordedEdit) -> Scenario<'_> {
        let RecordedEdit { old, new, is_recreated, differs, .. } = recorded;
        Scenario { old, new: new.as_ref(), is_recreated: *is_recreated, differs: *differs }
    }
    operator_sheets(&Vec::from_iter(recorded_edits().iter().map(scenario)))
}
