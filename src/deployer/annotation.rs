//! Reads and names the annotations through which tools are steered.

use crate::model::{Field, Json};

/// An annotation and its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marker {
    pub key: &'static str,
    pub value: &'static str,
    /// The field manager to write it as, where the tool removes what kubectl's own has written.
    pub manager: Option<&'static str>,
}

/// The trimmed items of a comma-separated annotation.
pub(super) fn items(annotation: &Json) -> impl Iterator<Item = &str> + Clone {
    annotation.text().unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty())
}

pub(super) fn number(annotation: &Json) -> Option<i64> {
    annotation.scalar()?.parse().ok()
}

pub(super) fn annotation_field(key: &str) -> Field {
    Field::at("metadata.annotations").key(key)
}
