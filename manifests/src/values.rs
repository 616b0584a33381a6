//! YAML as plain data, for files that hold more than objects: kustomizations, values and the like.

use std::ops::Range;

use serde_json::Value;

use crate::lines::LineIndex;
use crate::yaml::{AliasBudget, Tree, documents};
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
        let values = Tree::parse(text, document.range.clone(), &mut budget)
            .and_then(|tree| tree.roots().map(|root| root.to_value()).collect::<Result<Vec<_>, _>>())
            .map_err(|fault| {
                InputError::new(name, fault.cause).at(LineIndex::new(text).position(text, fault.offset))
            })?;
        let filled = values.into_iter().filter(|value| !value.is_null());
        parsed.extend(filled.map(|value| Document { value, range: document.range.clone() }));
    }
    Ok(parsed)
}
