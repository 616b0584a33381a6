//! Walks a [`Tree`].

use std::ops::Range;

use serde_json::Value;
use statewarden::{Field, Segment};

use super::scalar;
use super::tree::{Shape, Slot, Tree};

/// A scalar, collection or alias as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

/// A value as it is written in its parent: with its key in a mapping, alone in a sequence.
#[derive(Clone, Copy)]
pub(crate) struct Member<'t> {
    pub key: Option<Node<'t>>,
    pub value: Node<'t>,
}

impl Tree<'_> {
    /// The top-level nodes: one, unless `...` ends a document and another follows.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        Node::siblings(self, 0..self.slots.len())
    }
}

impl<'t> Node<'t> {
    /// The node with an [`index`](Self::index) from an earlier parse of the same text.
    pub fn at(tree: &'t Tree<'t>, index: usize) -> Self {
        Self { tree, index }
    }

    fn siblings(tree: &'t Tree<'t>, slots: Range<usize>) -> impl Iterator<Item = Self> {
        let at = move |index| (index < slots.end).then_some(Self { tree, index });
        std::iter::successors(at(slots.start), move |node| at(node.after()))
    }

    pub fn index(self) -> usize {
        self.index
    }

    fn slot(self) -> Slot {
        self.tree.slots[self.index]
    }

    fn after(self) -> usize {
        match self.slot().shape {
            Shape::Mapping { after, .. } | Shape::Sequence { after, .. } => after as usize,
            _ => self.index + 1,
        }
    }

    /// The node's bytes in the source, without its anchor or tag. A value that was left out has none.
    pub fn span(self) -> Range<usize> {
        self.slot().start as usize..self.slot().end as usize
    }

    /// False only if none of these words is written in the node. An alias may bring one in.
    pub fn may_mention(self, words: &[&str]) -> bool {
        let written = &self.tree.text[self.span()];
        written.contains('*') || words.iter().any(|word| written.contains(word))
    }

    pub fn is_mapping(self) -> bool {
        matches!(self.slot().shape, Shape::Mapping { .. })
    }

    pub fn is_sequence(self) -> bool {
        matches!(self.slot().shape, Shape::Sequence { .. })
    }

    pub fn is_alias(self) -> bool {
        matches!(self.slot().shape, Shape::Alias { .. })
    }

    /// Whether this is a collection in brackets.
    pub fn is_flow(self) -> bool {
        matches!(self.slot().shape, Shape::Mapping { is_flow: true, .. } | Shape::Sequence { is_flow: true, .. })
    }

    pub fn is_null(self) -> bool {
        self.typed_scalar() == Some(Value::Null)
    }

    /// The node that an alias stands for, or else this one.
    pub fn resolved(self) -> Self {
        match self.slot().shape {
            Shape::Alias { target } => Self::at(self.tree, target as usize),
            _ => self,
        }
    }

    /// A scalar's text, without quotes and escapes.
    pub fn text(self) -> Option<&'t str> {
        match self.slot().shape {
            Shape::Plain => self.tree.text.get(self.span()),
            Shape::Decoded { index, .. } => Some(&self.tree.decoded[index as usize]),
            Shape::Alias { .. } => self.resolved().text(),
            Shape::Mapping { .. } | Shape::Sequence { .. } => None,
        }
    }

    /// A scalar's value, unless it is a string.
    pub(super) fn typed_scalar(self) -> Option<Value> {
        match self.resolved().slot().shape {
            Shape::Plain | Shape::Decoded { is_string: false, .. } => scalar::resolve(self.text()?),
            _ => None,
        }
    }

    /// The items of a sequence, or the keys and values of a mapping in turn.
    pub fn children(self) -> impl Iterator<Item = Self> {
        Self::siblings(self.tree, self.index + 1..self.after())
    }

    /// The items of a sequence that are written, in whole or in part, within `range`.
    pub fn items_in(self, range: &Range<usize>) -> impl Iterator<Item = Self> {
        let is_before = |item: Self| item.span().end <= range.start;
        let first = self.tree.items.get(&self.index).map_or(self.index + 1, |items| {
            let passed = items.partition_point(|item| is_before(Self::at(self.tree, *item)));
            items.get(passed).copied().unwrap_or(self.after())
        });
        let from_first = Self::siblings(self.tree, first..self.after()).skip_while(move |item| is_before(*item));
        from_first.take_while(|item| item.span().start < range.end)
    }

    /// The last scalar in this node that starts before `offset`.
    pub fn last_scalar_before(self, offset: usize) -> Option<Self> {
        let count = self.tree.slots[self.index..self.after()].partition_point(|slot| (slot.start as usize) < offset);
        (self.index..self.index + count).map(|index| Self::at(self.tree, index)).rfind(|node| node.text().is_some())
    }

    /// Every scalar written in this node, in source order.
    pub fn scalars(self) -> impl Iterator<Item = Self> {
        (self.index..self.after()).map(move |index| Self::at(self.tree, index)).filter(|node| node.text().is_some())
    }

    /// The keys and values of a mapping as written, with duplicates and merge keys. Other nodes have none.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let end = if self.is_mapping() { self.after() } else { self.index };
        let mut children = Self::siblings(self.tree, self.index + 1..end);
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    pub fn is_merge_key(self) -> bool {
        matches!(self.slot().shape, Shape::Plain) && self.text() == Some("<<")
    }

    /// The mappings that this value of a merge key brings in, the strongest first.
    pub(super) fn merged(self) -> Vec<Self> {
        if self.is_sequence() { self.children().map(Self::resolved).collect() } else { vec![self.resolved()] }
    }

    /// Where `segment` is written in this collection: the last entry to set a key, which may be a merge key.
    pub fn member(self, segment: &Segment) -> Option<Member<'t>> {
        match segment {
            Segment::Key(name) => self.entry(name).map(|(key, value)| Member { key: Some(key), value }),
            Segment::Index(index) if self.is_sequence() => {
                let value = match self.tree.items.get(&self.index) {
                    Some(items) => Self::at(self.tree, *items.get(*index)?),
                    None => self.children().nth(*index)?,
                };
                Some(Member { key: None, value })
            }
            Segment::Index(_) => None,
        }
    }

    fn entry(self, name: &str) -> Option<(Self, Self)> {
        let sets_name = |(key, value): &(Self, Self)| match key.is_merge_key() {
            true => value.merged().iter().any(|mapping| mapping.entry(name).is_some()),
            false => key.text() == Some(name),
        };
        self.entries().filter(sets_name).last()
    }

    /// The value of a key, through aliases and merge keys.
    pub fn get(self, name: &str) -> Option<Self> {
        let (key, value) = self.resolved().entry(name)?;
        if key.is_merge_key() {
            return value.merged().iter().find_map(|mapping| mapping.get(name));
        }
        Some(value.resolved())
    }

    /// Where `field` starts, or else its nearest ancestor that is written.
    pub fn offset_of(self, field: &Field) -> usize {
        self.descend(field.segments()).last().map_or(self.span(), |member| member.span()).start
    }

    /// Follows `path` as far as it is written in place, so not through aliases or merge keys.
    pub fn descend(self, path: &[Segment]) -> Vec<Member<'t>> {
        let mut members: Vec<Member> = Vec::new();
        for segment in path {
            let parent = members.last().map_or(self, |member| member.value);
            let Some(member) = parent.member(segment) else { break };
            members.push(member);
            if member.is_merged() {
                break;
            }
        }
        members
    }
}

impl Member<'_> {
    pub fn is_merged(self) -> bool {
        self.key.is_some_and(Node::is_merge_key)
    }

    /// From the key to the end of the value.
    pub fn span(self) -> Range<usize> {
        let first = self.key.unwrap_or(self.value).span();
        first.start..first.end.max(self.value.span().end)
    }
}
