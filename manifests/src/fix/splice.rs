//! Works out the smallest change of text that brings an object one step nearer to an edit.

use std::ops::Range;

use serde_json::{Value, json};
use statewarden::Segment;

use super::refusal::Refusal;
use super::style::{Style, indent_at};
use crate::lines::line_around;
use crate::yaml::{Member, Node};

/// Text to put in place of a range.
pub(super) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }
}

/// One object's text and its tree.
pub(super) struct Editor<'t> {
    pub text: &'t str,
    pub object: Node<'t>,
    pub style: Style,
}

impl<'t> Editor<'t> {
    /// The next step towards `value` at `path`, or `None` when it is there.
    pub fn set(&self, path: &[Segment], value: &Value) -> Result<Option<Splice>, Refusal> {
        let members = self.object.descend(path);
        let rest = &path[members.len()..];
        let node = members.last().map_or(self.object, |member| member.value);
        if members.last().is_some_and(|member| member.is_merged()) || node.is_alias() {
            return Err(Refusal::Shared);
        }
        match (rest, value) {
            ([], _) if node.to_value().is_ok_and(|present| present == *value) => Ok(None),
            ([], Value::Object(wanted)) if node.is_mapping() => self.align(path, node, wanted),
            ([Segment::Key(key), deeper @ ..], _) if node.is_mapping() => {
                self.insert(node, key, &nested(deeper, value)?).map(Some)
            }
            _ if rest.is_empty() || node.is_null() => {
                let (parent, member) = self.last_of(&members).ok_or(Refusal::Layout)?;
                self.replace(parent, member, &nested(rest, value)?).map(Some)
            }
            _ => Err(Refusal::Layout),
        }
    }

    /// The next step towards having nothing at `path`, or `None` when nothing is there.
    pub fn remove(&self, path: &[Segment]) -> Result<Option<Splice>, Refusal> {
        let members = self.object.descend(path);
        let Some((mapping, member)) = self.last_of(&members) else { return Ok(None) };
        let is_present = members.len() == path.len();
        if member.is_merged() || (member.value.is_alias() && !is_present) {
            return Err(Refusal::Shared);
        }
        if !is_present {
            return Ok(None);
        }
        let key = member.key.ok_or(Refusal::Layout)?;
        Ok(Some(self.remove_entry(mapping, key, member.span())))
    }

    /// The last member of a descent, and the collection that holds it.
    fn last_of(&self, members: &[Member<'t>]) -> Option<(Node<'t>, Member<'t>)> {
        let (last, ancestors) = members.split_last()?;
        Some((ancestors.last().map_or(self.object, |parent| parent.value), *last))
    }

    /// Changes a mapping key by key, so that the keys which stay keep their place and comments.
    fn align(
        &self,
        path: &[Segment],
        mapping: Node,
        wanted: &serde_json::Map<String, Value>,
    ) -> Result<Option<Splice>, Refusal> {
        let below = |key: &str| [path, &[Segment::Key(key.into())]].concat();
        for (key, value) in wanted {
            if let Some(splice) = self.set(&below(key), value)? {
                return Ok(Some(splice));
            }
        }
        let unwanted = mapping.entries().find(|(key, _)| key.text().is_none_or(|key| !wanted.contains_key(key)));
        match unwanted {
            Some((key, _)) if key.is_merge_key() => Err(Refusal::Shared),
            Some((key, _)) => self.remove(&below(key.text().ok_or(Refusal::Layout)?)),
            None => Ok(None),
        }
    }

    fn insert(&self, mapping: Node, key: &str, value: &Value) -> Result<Splice, Refusal> {
        let members = || mapping.entries().map(|(key, value)| Member { key: Some(key), value }.span());
        if mapping.is_flow() {
            return Ok(self.insert_in_flow(mapping, members().last(), key, value));
        }
        // Beside the short entries, such as `replicas`, rather than far below a pod template.
        let short = members().filter(|span| span.end <= self.line(span.start).end).last();
        let neighbour = short.or(members().next()).ok_or(Refusal::Layout)?;
        let entry = self.style.block_entry(key, value, &self.column_of(mapping));
        Ok(Splice::insert(self.line(neighbour.end).end, entry))
    }

    fn insert_in_flow(&self, mapping: Node, last: Option<Range<usize>>, key: &str, value: &Value) -> Splice {
        let indent = last.as_ref().and_then(|last| self.own_indent(last.start));
        let entry = format!("{}: {}", self.style.key(key), self.style.flow(value, indent));
        match (last, indent) {
            (None, _) => Splice::insert(mapping.span().start + 1, entry),
            (Some(last), None) => Splice::insert(last.end, format!(", {entry}")),
            (Some(last), Some(indent)) => Splice::insert(last.end, format!(",{}{indent}{entry}", self.style.line_end)),
        }
    }

    fn replace(&self, parent: Node, member: Member, value: &Value) -> Result<Splice, Refusal> {
        let old = member.value.span();
        let is_scalar_for_scalar = member.value.text().is_some() && !value.is_object() && !old.is_empty();
        let Some(key) = member.key else {
            return Ok(Splice { text: self.quoted_like(&old, value), range: old });
        };
        let key_line = self.line(key.span().start);
        if is_scalar_for_scalar && old.end <= key_line.end {
            return Ok(Splice { text: self.quoted_like(&old, value), range: old });
        }
        let start = self.after_colon(key)?;
        let end = old.end.max(start);
        if parent.is_flow() {
            let text = format!(" {}", self.style.flow(value, self.own_indent(key.span().start)));
            return Ok(Splice { range: start..end, text });
        }
        // A comment after the old value stays on the key's line.
        let comment = &self.text[end..self.line(end).end];
        let block = self.style.block(value, &self.column_of(parent));
        let text = if block.starts_with(' ') { format!("{block}{comment}") } else { format!("{comment}{block}") };
        Ok(Splice { range: start..end + comment.len(), text })
    }

    fn quoted_like(&self, old: &Range<usize>, value: &Value) -> String {
        match (value, self.text[old.clone()].chars().next()) {
            (Value::String(_), Some('"')) => value.to_string(),
            (Value::String(text), Some('\'')) => format!("'{}'", text.replace('\'', "''")),
            _ => self.style.inline(value),
        }
    }

    fn remove_entry(&self, mapping: Node, key: Node, entry: Range<usize>) -> Splice {
        let previous = mapping.children().take_while(|child| child.index() < key.index()).last();
        let next = mapping.children().filter(|child| child.index() > key.index()).nth(1);
        let cut = |range| Splice { range, text: String::new() };
        match (previous, next) {
            (None, None) if mapping.is_flow() => Splice { range: mapping.span(), text: "{}".into() },
            (Some(previous), None) if mapping.is_flow() => cut(previous.span().end..entry.end),
            (_, Some(next)) if mapping.is_flow() || self.own_indent(entry.start).is_none() => {
                cut(entry.start..next.span().start)
            }
            _ => self.remove_lines(mapping, entry, previous.or(next).is_none()),
        }
    }

    /// Takes a block entry's lines out, and leaves the comments that were on them.
    fn remove_lines(&self, mapping: Node, entry: Range<usize>, is_only_entry: bool) -> Splice {
        let end = self.line(entry.end).end;
        let new_line = format!("{}{}", self.style.line_end, self.column_of(mapping));
        let comments = comments(self.text, self.object).into_iter().filter(|at| (entry.start..end).contains(&at.start));
        let kept: String = comments.map(|comment| format!("{new_line}{}", &self.text[comment])).collect();
        if is_only_entry {
            return Splice { range: entry.start..end, text: format!("{{}}{kept}") };
        }
        let line_start = self.line(entry.start).start;
        Splice { range: line_start.saturating_sub(self.style.line_end.len())..end, text: kept }
    }

    fn after_colon(&self, key: Node) -> Result<usize, Refusal> {
        let rest = self.text[key.span().end..].trim_ascii_start().strip_prefix(':').ok_or(Refusal::Layout)?;
        Ok(self.text.len() - rest.len())
    }

    fn line(&self, offset: usize) -> Range<usize> {
        line_around(self.text, offset)
    }

    /// Spaces up to the column of a block mapping's keys.
    fn column_of(&self, mapping: Node) -> String {
        let start = mapping.span().start;
        " ".repeat(start - self.line(start).start)
    }

    /// The indentation of the token at `offset`, if it starts its line.
    fn own_indent(&self, offset: usize) -> Option<&str> {
        Some(indent_at(self.text, offset)).filter(|indent| self.line(offset).start + indent.len() == offset)
    }
}

/// `value` inside a mapping for each key of `path`.
pub(super) fn nested(path: &[Segment], value: &Value) -> Result<Value, Refusal> {
    path.iter().rev().try_fold(value.clone(), |inner, segment| match segment {
        Segment::Key(key) => Ok(json!({ key.as_str(): inner })),
        Segment::Index(_) => Err(Refusal::Layout),
    })
}

/// The comments in `text`: each `#` outside the scalars of `object`.
pub(super) fn comments(text: &str, object: Node) -> Vec<Range<usize>> {
    let scalars: Vec<_> = object.scalars().map(Node::span).collect();
    let is_in_scalar = |at: usize| {
        let next = scalars.partition_point(|scalar| scalar.end <= at);
        scalars.get(next).is_some_and(|scalar| scalar.contains(&at))
    };
    let mut comments: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices('#') {
        let is_in_comment = comments.last().is_some_and(|comment| comment.contains(&at));
        if !is_in_comment && !is_in_scalar(at) {
            comments.push(at..line_around(text, at).end);
        }
    }
    comments
}
