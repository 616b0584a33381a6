//! YAML as plain data, for files that hold more than objects: kustomizations, values and the like.

use std::ops::Range;

use serde_json::Value;

use crate::lines::LineIndex;
use crate::yaml::slips::{self, Reading};
use crate::yaml::{AliasBudget, Fault, Tree, documents};
use crate::{InputError, limits};

/// One document of a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// Its data, with aliases expanded.
    pub value: Value,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

/// The documents of a YAML or JSON text that are not empty. `name` appears in the error.
pub fn parse_documents(name: &str, text: &str) -> Result<Vec<Document>, InputError> {
    if text.len() > limits::SOURCE_BYTES {
        return Err(InputError::too_large(name));
    }
    let (mut budget, mut parsed) = (AliasBudget::for_text(text), Vec::new());
    for document in documents(text) {
        let budget_before = budget;
        let values = values_in(text, document.range.clone(), &mut budget).map_err(|fault| {
            let reading = |mended: &str| match values_in(mended, 0..mended.len(), &mut { budget_before }) {
                Ok(_) => Reading::Sound,
                Err(fault) => Reading::FailsAt(fault.offset),
            };
            let fault = slips::cause_of(&fault, text, document.range.clone(), reading).unwrap_or(fault);
            InputError::new(name, fault.cause).at(LineIndex::new(text).position(text, fault.offset))
        })?;
        let filled = values.into_iter().filter(|value| !value.is_null());
        parsed.extend(filled.map(|value| Document { value, range: document.range.clone() }));
    }
    Ok(parsed)
}

fn values_in(text: &str, document: Range<usize>, budget: &mut AliasBudget) -> Result<Vec<Value>, Fault> {
    Tree::parse(text, document, budget)?.roots().map(|root| root.to_value()).collect()
}
