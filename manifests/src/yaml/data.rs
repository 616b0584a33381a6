//! Turns a [`Node`] into the JSON value that Kubernetes makes of it.

use serde_json::{Map, Value};

use super::fault::Fault;
use super::node::Node;
use crate::limits;

impl Node<'_> {
    /// With aliases and merge keys expanded. Of duplicate keys, the later wins.
    pub fn to_value(self) -> Result<Value, Fault> {
        Converter { nodes: 0 }.convert(self)
    }
}

struct Converter {
    nodes: usize,
}

impl Converter {
    fn convert(&mut self, written: Node) -> Result<Value, Fault> {
        let node = written.resolved();
        if node.is_mapping() {
            let (mut entries, mut map) = (Vec::new(), Map::new());
            flatten(node, &mut entries)?;
            for (key, value) in entries {
                map.insert(key_text(key)?, self.child(value, 2)?);
            }
            Ok(map.into())
        } else if node.is_sequence() {
            node.children().map(|item| self.child(item, 1)).collect()
        } else {
            Ok(node.typed_scalar().unwrap_or_else(|| node.text().unwrap_or_default().into()))
        }
    }

    /// Converts a value that counts as so many `nodes` against the limit.
    fn child(&mut self, value: Node, nodes: usize) -> Result<Value, Fault> {
        self.nodes += nodes;
        if self.nodes > limits::OBJECT_NODES {
            let cause = format!("this object is past the limit of {} keys and values", limits::OBJECT_NODES);
            return Err(Fault::over_limit(value.span().start, cause));
        }
        self.convert(value)
    }
}

/// Lists a mapping's entries, weakest first. In Kubernetes a merge key overrides the entries before it, against the
/// YAML specification.
fn flatten<'t>(mapping: Node<'t>, entries: &mut Vec<(Node<'t>, Node<'t>)>) -> Result<(), Fault> {
    for (key, value) in mapping.entries() {
        if !key.is_merge_key() {
            entries.push((key, value));
            continue;
        }
        for merged in value.merged().into_iter().rev() {
            if !merged.is_mapping() {
                return Err(Fault::new(key.span().start, "`<<` takes a mapping or a list of mappings"));
            }
            flatten(merged, entries)?;
        }
    }
    Ok(())
}

fn key_text(key: Node<'_>) -> Result<String, Fault> {
    match (key.typed_scalar(), key.text()) {
        (Some(value), _) => Ok(value.to_string()),
        (None, Some(text)) => Ok(text.into()),
        (None, None) => Err(Fault::new(key.span().start, "a key must be a string, not a mapping or a list")),
    }
}
