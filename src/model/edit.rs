use serde_json::Value;

use super::Field;

/// One change to an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets a field, whose parents may be missing or null.
    Set(Field, Value),
    /// Removes a field.
    Remove(Field),
}
