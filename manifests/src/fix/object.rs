//! Edits the text of one object, and proves that the result means what the edits say.

use std::ops::Range;

use serde_json::{Map, Value};
use statewarden::{Edit, Segment};

use super::refusal::Refusal;
use super::splice::{Editor, comments, nested};
use super::style::{Style, indent_of};
use crate::Source;
use crate::yaml::{Node, Tree};

/// More splices than any edit needs. Only duplicate keys, which are removed one by one, could come near.
const MAX_SPLICES: usize = 100;

/// An object cut out of its file, indented so that it parses alone.
#[derive(Clone)]
pub(super) struct ObjectText {
    padded: String,
    padding: usize,
    line_end: &'static str,
}

impl ObjectText {
    pub fn new(source: &Source, range: Range<usize>, is_flow: bool) -> Self {
        let (line, source) = (source.line(range.start), source.text());
        let padding = match is_flow {
            true => indent_of(&source[line.clone()]).to_owned(),
            false => " ".repeat(source[line.start..range.start].trim_start_matches('\u{feff}').len()),
        };
        let line_end = ["\r\n", "\r"].into_iter().find(|end| source[line.end..].starts_with(end)).unwrap_or("\n");
        // Without a line end, a block scalar on the last line would lose its own.
        Self { padded: format!("{padding}{}{line_end}", &source[range]), padding: padding.len(), line_end }
    }

    pub fn into_string(self) -> String {
        let text = self.padded.get(self.padding..).unwrap_or_default();
        text.strip_suffix(self.line_end).unwrap_or(text).to_owned()
    }

    pub fn edited(&self, edits: &[Edit]) -> Result<Self, Refusal> {
        // The object parsed in its file, so if it fails alone, it uses an anchor from outside.
        let (mut expected, comments) = self.meaning().map_err(|_| Refusal::Shared)?;
        let mut edited = self.clone();
        for edit in edits {
            edited.make(edit)?;
            apply(edit, &mut expected)?;
        }
        match edited.meaning()? {
            (value, _) if value != expected => Err(Refusal::Shared),
            (_, kept) if kept != comments => Err(Refusal::Layout),
            _ => Ok(edited),
        }
    }

    fn make(&mut self, edit: &Edit) -> Result<(), Refusal> {
        for _ in 0..MAX_SPLICES {
            let splice = self.with_object(|object| {
                let editor =
                    Editor { text: &self.padded, object, style: Style::of(&self.padded, object, self.line_end) };
                match edit {
                    Edit::Set(field, value) => editor.set(field.segments(), value),
                    Edit::Remove(field) => editor.remove(field.segments()),
                }
            })?;
            let Some(splice) = splice else { return Ok(()) };
            self.padded.get(splice.range.clone()).ok_or(Refusal::Layout)?;
            self.padded.replace_range(splice.range, &splice.text);
        }
        Err(Refusal::Layout)
    }

    /// The object's value, and how many comments it has.
    fn meaning(&self) -> Result<(Value, usize), Refusal> {
        self.with_object(|object| {
            Ok((object.to_value().map_err(|_| Refusal::Layout)?, comments(&self.padded, object).len()))
        })
    }

    fn with_object<T>(&self, read: impl FnOnce(Node) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let tree = Tree::parse_all(&self.padded).map_err(|_| Refusal::Layout)?;
        read(tree.roots().next().ok_or(Refusal::Layout)?)
    }
}

/// What an edit means, on a value.
pub(super) fn apply(edit: &Edit, object: &mut Value) -> Result<(), Refusal> {
    match edit {
        Edit::Set(field, value) => set(object, field.segments(), value),
        Edit::Remove(field) => {
            if let [parents @ .., Segment::Key(key)] = field.segments()
                && let Some(Value::Object(parent)) = parents.iter().try_fold(object, child)
            {
                parent.remove(key.as_str());
            }
            Ok(())
        }
    }
}

fn set(target: &mut Value, path: &[Segment], value: &Value) -> Result<(), Refusal> {
    match (path, target) {
        ([Segment::Key(key), rest @ ..], Value::Object(map)) => set(entry(map, key), rest, value),
        ([Segment::Index(index), rest @ ..], Value::Array(items)) => {
            set(items.get_mut(*index).ok_or(Refusal::Layout)?, rest, value)
        }
        (_, target) => nested(path, value).map(|nested| *target = nested),
    }
}

fn entry<'v>(map: &'v mut Map<String, Value>, key: &str) -> &'v mut Value {
    map.entry(key).or_insert(Value::Null)
}

fn child<'v>(parent: &'v mut Value, segment: &Segment) -> Option<&'v mut Value> {
    match segment {
        Segment::Key(key) => parent.get_mut(key.as_str()),
        Segment::Index(index) => parent.get_mut(*index),
    }
}
