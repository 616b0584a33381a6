//! Builds a [`Tree`] from a parser's events, within the limits on size, nesting and aliases.
//!
//! Neither library will do alone. granit refuses some of what kubectl accepts, such as `[-f, -]`. libyaml refuses some
//! JSON, and its errors name neither a tab nor the bracket that is left open. So granit goes first.

use std::collections::BTreeMap;
use std::ops::Range;

use super::event::{Anchor, Event, Receiver, Scalar};
use super::fault::{Fault, FaultKind};
use super::node::Node;
use super::tree::{Shape, Slot, Tree};
use super::{granit, libyaml};
use crate::limits;
use crate::lines::line_around;

/// What a node weighs, besides its text, when an alias repeats it.
const NODE_BYTES: usize = 16;
/// In slots.
const LONG_SEQUENCE: usize = 512;

/// The bytes that aliases may still add to a source. Its documents share one, or many small bombs would pass.
#[derive(Clone, Copy)]
pub(crate) struct AliasBudget(usize);

impl AliasBudget {
    pub const NONE: Self = Self(0);

    pub fn for_text(text: &str) -> Self {
        Self(limits::ALIAS_BYTES + text.len())
    }
}

impl<'a> Tree<'a> {
    /// Parses `text[range]`. Positions count from the start of `text`.
    pub fn parse(text: &'a str, range: Range<usize>, budget: &mut AliasBudget) -> Result<Self, Fault> {
        let count = |separator| text[range.clone()].bytes().filter(|byte| *byte == separator).count();
        if range.len() > limits::DOCUMENT_LINES && count(b'\n').max(count(b',')) > limits::DOCUMENT_LINES {
            let cause = format!("this document is past the limit of {} lines or commas", limits::DOCUMENT_LINES);
            return Err(Fault::over_limit(range.start, cause));
        }
        let mut builder = Builder::new(text, *budget);
        match granit::parse(text, range.clone(), &mut builder) {
            Err(strict) if strict.kind == FaultKind::Syntax => {
                builder = Builder::new(text, *budget);
                libyaml::parse(text, range, &mut builder).map_err(|lenient| clearer_fault(text, strict, lenient))?;
            }
            result => result?,
        }
        *budget = builder.budget;
        Ok(builder.tree)
    }

    /// Parses all of `text`.
    pub fn parse_all(text: &'a str) -> Result<Self, Fault> {
        Self::parse(text, 0..text.len(), &mut AliasBudget::for_text(text))
    }
}

/// The strict parser may have stopped early, at something that kubectl accepts. Otherwise its message is the better.
fn clearer_fault(text: &str, strict: Fault, lenient: Fault) -> Fault {
    // Both trip over a missing bracket or quote at the same place, but granit points back to where it opens.
    let is_later = lenient.offset > line_around(text, strict.offset).end && !strict.cause.contains("unclosed");
    if is_later || lenient.kind != FaultKind::Syntax { lenient } else { strict }
}

struct Builder<'a> {
    tree: Tree<'a>,
    open: Vec<Open>,
    anchors: BTreeMap<Anchor, Extent>,
    /// The size of everything so far, with aliases expanded.
    bytes: usize,
    budget: AliasBudget,
}

/// A collection whose end is still to come.
struct Open {
    slot: usize,
    anchor: Option<Anchor>,
    bytes_before: usize,
    height: usize,
    content_end: usize,
}

/// A finished node, and its size with aliases expanded.
#[derive(Clone, Copy)]
struct Extent {
    slot: usize,
    bytes: usize,
    height: usize,
}

impl<'a> Receiver<'a> for Builder<'a> {
    fn add(&mut self, event: Event<'a>, span: Range<usize>) -> Result<(), Fault> {
        match event {
            Event::Scalar(scalar) => self.scalar(scalar, span),
            Event::MappingStart { is_flow, anchor } => self.open(Shape::Mapping { after: 0, is_flow }, anchor, span),
            Event::SequenceStart { is_flow, anchor } => self.open(Shape::Sequence { after: 0, is_flow }, anchor, span),
            Event::CollectionEnd => {
                self.close(span.end);
                Ok(())
            }
            Event::Alias(anchor) => self.alias(anchor, span),
        }
    }
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, budget: AliasBudget) -> Self {
        let tree = Tree { text, slots: Vec::new(), decoded: Vec::new(), items: BTreeMap::new() };
        Self { tree, open: Vec::new(), anchors: BTreeMap::new(), bytes: 0, budget }
    }

    fn scalar(&mut self, scalar: Scalar<'a>, mut span: Range<usize>) -> Result<(), Fault> {
        let Scalar { value, is_string, is_block, anchor } = scalar;
        let source = self.tree.text.get(span.clone()).unwrap_or_default();
        if is_block {
            span.end = span.start + source.trim_ascii_end().len();
        }
        let bytes = NODE_BYTES + value.len();
        let shape = if !is_string && source == value {
            Shape::Plain
        } else {
            self.tree.decoded.push(value);
            Shape::Decoded { index: self.tree.decoded.len() as u32 - 1, is_string }
        };
        let slot = self.push(shape, span, bytes)?;
        self.finish(Extent { slot, bytes, height: 0 }, anchor);
        Ok(())
    }

    fn alias(&mut self, anchor: Anchor, span: Range<usize>) -> Result<(), Fault> {
        let Some(&target) = self.anchors.get(&anchor) else {
            return Err(Fault::new(span.start, "this alias is inside the anchor that it refers to"));
        };
        if self.open.len() + target.height > limits::NESTING {
            return Err(Fault::too_deep(span.start));
        }
        self.budget.0 = self.budget.0.checked_sub(target.bytes).ok_or_else(|| {
            let cause = format!("aliases expand past the limit of {} MiB", limits::ALIAS_BYTES >> 20);
            Fault { offset: span.start, cause, kind: FaultKind::OverBudget }
        })?;
        let slot = self.push(Shape::Alias { target: target.slot as u32 }, span, target.bytes)?;
        self.finish(Extent { slot, ..target }, None);
        Ok(())
    }

    fn open(&mut self, shape: Shape, anchor: Option<Anchor>, span: Range<usize>) -> Result<(), Fault> {
        if self.open.len() == limits::NESTING {
            return Err(Fault::too_deep(span.start));
        }
        let (bytes_before, content_end) = (self.bytes, span.end);
        let slot = self.push(shape, span, NODE_BYTES)?;
        self.open.push(Open { slot, anchor, bytes_before, height: 1, content_end });
        Ok(())
    }

    fn close(&mut self, bracket_end: usize) {
        let Some(open) = self.open.pop() else { return };
        let count = self.tree.slots.len() as u32;
        let slot = &mut self.tree.slots[open.slot];
        if let Shape::Mapping { after, is_flow } | Shape::Sequence { after, is_flow } = &mut slot.shape {
            *after = count;
            // The parser ends a block where the next one starts, past comments that are not its own.
            slot.end = if *is_flow { bracket_end.max(open.content_end) } else { open.content_end } as u32;
        }
        let node = Node::at(&self.tree, open.slot);
        if node.is_sequence() && count as usize - open.slot > LONG_SEQUENCE {
            let items = node.children().map(Node::index).collect();
            self.tree.items.insert(open.slot, items);
        }
        self.finish(
            Extent { slot: open.slot, bytes: self.bytes - open.bytes_before, height: open.height },
            open.anchor,
        );
    }

    fn push(&mut self, shape: Shape, span: Range<usize>, bytes: usize) -> Result<usize, Fault> {
        let slot = self.tree.slots.len();
        if slot == limits::DOCUMENT_NODES {
            let cause = format!("this document is past the limit of {} keys and values", limits::DOCUMENT_NODES);
            return Err(Fault::over_limit(span.start, cause));
        }
        self.bytes += bytes;
        self.tree.slots.push(Slot { start: span.start as u32, end: span.end as u32, shape });
        Ok(slot)
    }

    fn finish(&mut self, node: Extent, anchor: Option<Anchor>) {
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, node);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.height = parent.height.max(node.height + 1);
            parent.content_end = parent.content_end.max(self.tree.slots[node.slot].end as usize);
        }
    }
}
