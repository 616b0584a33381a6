//! Notices a manifest that gives one of its main keys twice, as two do that have no `---` between them.

use std::{cell::LazyCell, collections::BTreeSet};

use crate::InputError;
use crate::lines::LineIndex;
use crate::yaml::{AliasBudget, Fault, Node, Tree, documents};

const TYPE: [&str; 2] = ["apiVersion", "kind"];
const CONTENT: [&str; 5] = ["metadata", "spec", "data", "stringData", "items"];

/// The warnings for a text that is read as plain data. One in Helm's output names the template.
#[doc(hidden)]
pub fn overwritten_manifests(name: &str, text: &str) -> Vec<InputError> {
    let (mut budget, lines, mut warnings) =
        (AliasBudget::for_text(text), LazyCell::new(|| LineIndex::new(text)), Vec::new());
    for document in documents(text).into_iter().filter(|document| may_repeat(&text[document.range.clone()])) {
        let Ok(tree) = Tree::parse(text, document.range, &mut budget) else { continue };
        warnings.extend(in_document(text, &tree).into_iter().map(|fault| match document.template.clone() {
            Some(template) => InputError::new(&text[template], fault.cause),
            None => InputError::new(name, fault.cause).at(lines.position(text, fault.offset)),
        }));
    }
    warnings
}

/// Spares nearly every document a second parse.
fn may_repeat(document: &str) -> bool {
    let keys = document.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let mut seen = BTreeSet::new();
    keys.filter(|key| TYPE.contains(key) || CONTENT.contains(key)).any(|key| !seen.insert(key))
}

/// The warnings for a document's manifests, and for the items of its `List`.
pub(crate) fn in_document(text: &str, tree: &Tree) -> Vec<Fault> {
    let items = tree.roots().filter_map(|root| root.get("items")).filter(|items| items.is_sequence());
    let manifests = tree.roots().chain(items.flat_map(Node::children)).filter(|node| node.get("apiVersion").is_some());
    manifests.filter_map(|manifest| in_manifest(text, manifest)).collect()
}

/// A warning at the first key that `manifest` repeats, unless each repeat only says the same again.
fn in_manifest(text: &str, manifest: Node) -> Option<Fault> {
    let (mut seen, mut first_repeat) = (Vec::<(&str, Node)>::new(), None);
    let (mut repeats_type, mut overwrites) = (false, false);
    for (key, value) in manifest.entries() {
        let Some(name) = key.text().filter(|name| TYPE.contains(name) || CONTENT.contains(name)) else { continue };
        let Some((_, earlier)) = seen.iter().find(|(other, _)| *other == name) else {
            seen.push((name, value));
            continue;
        };
        first_repeat.get_or_insert((name, key));
        repeats_type |= TYPE.contains(&name);
        overwrites |= !earlier.is_null() && text[earlier.span()] != text[value.span()];
    }
    let (name, key) = first_repeat?;
    let cause = if repeats_type {
        "a second manifest starts with no `---` before it, so kubectl and Helm drop the first, which was not checked"
            .to_owned()
    } else {
        format!("{name} is given again, so kubectl and Helm drop the first, which was not checked: merge the two")
    };
    overwrites.then(|| Fault::new(key.span().start, cause))
}
