//! What a YAML parser reports, whichever it is.

use std::borrow::Cow;
use std::ops::Range;

use super::fault::Fault;

/// Tells the anchors of a document apart. One that is defined again may keep its number.
pub(super) type Anchor = usize;

pub(super) enum Event<'a> {
    Scalar(Scalar<'a>),
    MappingStart { is_flow: bool, anchor: Option<Anchor> },
    SequenceStart { is_flow: bool, anchor: Option<Anchor> },
    CollectionEnd,
    Alias(Anchor),
}

pub(super) struct Scalar<'a> {
    pub value: Cow<'a, str>,
    /// Whether quotes or a tag rule out a number, a boolean or null.
    pub is_string: bool,
    /// Whether it follows `|` or `>`.
    pub is_block: bool,
    pub anchor: Option<Anchor>,
}

/// Takes each event of a document, with its bytes in the text.
pub(super) trait Receiver<'a> {
    fn add(&mut self, event: Event<'a>, span: Range<usize>) -> Result<(), Fault>;
}

/// Whether a tag of YAML's own, such as `int` for `!!int`, makes something other than a string.
pub(super) fn is_typed(core_tag: &str) -> bool {
    matches!(core_tag, "int" | "float" | "bool" | "null")
}
