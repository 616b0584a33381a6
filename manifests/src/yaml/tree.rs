//! One parsed document as a flat list of spans, which costs 16 bytes a node and copies almost no text.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// The nodes of a document in source order, each collection followed by its contents.
///
/// Parsing enforces the limits on nesting and aliases, so code that walks a tree may recurse freely.
pub(crate) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) slots: Vec<Slot>,
    /// The scalars whose value is not their source text.
    pub(super) decoded: Vec<Cow<'a, str>>,
    /// The slots of the items of each long sequence, which thousands of findings may point into.
    pub(super) items: BTreeMap<usize, Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub start: u32,
    pub end: u32,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Unquoted, untagged and on one line: the common case.
    Plain,
    /// `is_string` where quotes or a tag rule out a number, a boolean or null.
    Decoded {
        index: u32,
        is_string: bool,
    },
    /// `after` is the first slot past the contents.
    Mapping {
        after: u32,
        is_flow: bool,
    },
    Sequence {
        after: u32,
        is_flow: bool,
    },
    Alias {
        target: u32,
    },
}
