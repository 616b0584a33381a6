//! Tells the Kubernetes objects in a document from lists of them and from other YAML.

use statewarden::{
    Field, Kind, Object,
    internals::{is_encrypted, is_odd_space, is_placeholder},
};

use crate::lookalike::KUSTOMIZE_GROUP;
use crate::yaml::{Fault, Node, Tree};

/// A node that stands where an object may: at the top of a document, or in a list.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'t> {
    pub node: Node<'t>,
    /// The `apiVersion` and `kind` that a typed list gives its items, since the API server leaves them out.
    implied: Option<(&'t str, &'t str)>,
}

/// The candidates of a document in order, and whether any list held them.
pub(crate) fn candidates<'t>(tree: &'t Tree) -> (Vec<Candidate<'t>>, bool) {
    let mut found = Vec::new();
    let mut has_list = false;
    for node in tree.roots() {
        has_list |= list_kind(node).is_some();
        collect(Candidate { node, implied: None }, &mut found);
    }
    (found, has_list)
}

fn collect<'t>(candidate: Candidate<'t>, found: &mut Vec<Candidate<'t>>) {
    let node = candidate.node;
    let (items, implied) = match list_kind(node) {
        Some("") => (node.get("items"), None),
        Some(kind) => (node.get("items"), text_of(node, "apiVersion").zip(Some(kind))),
        None if node.is_sequence() && node.children().any(|item| item.get("kind").is_some()) => (Some(node), None),
        None if node.is_null() => return,
        None => return found.push(candidate),
    };
    for item in items.into_iter().flat_map(Node::children) {
        collect(Candidate { node: item.resolved(), implied }, found);
    }
}

/// The kind of a list's items, which is empty for a plain `List`.
fn list_kind(node: Node<'_>) -> Option<&str> {
    let item_kind = text_of(node, "kind")?.strip_suffix("List")?;
    let has_items = node.get("items").is_some_and(|items| items.is_sequence() || items.is_null());
    has_items.then_some(item_kind)
}

fn text_of<'t>(node: Node<'t>, key: &str) -> Option<&'t str> {
    node.get(key).filter(|value| !value.is_null())?.text().filter(|text| !text.is_empty())
}

pub(crate) enum Content {
    Object(Object),
    /// An object whose type is encrypted or a variable, or whose name is encrypted.
    Unidentified,
    /// A values file, a kustomization, Helm's `Pulled:` banner.
    Other,
}

impl Candidate<'_> {
    pub fn content(self) -> Result<Content, Fault> {
        let node = self.node;
        let api_version = text_of(node, "apiVersion").or(self.implied.map(|(api_version, _)| api_version));
        let kind = text_of(node, "kind").or(self.implied.map(|(_, kind)| kind));
        let name = node.get("metadata").and_then(|meta| meta.get("name").or_else(|| meta.get("generateName")));
        let has_name = name.is_some();
        let missing = |key| Err(Fault::new(node.span().start, format!("this object has no {key}")));
        let (api_version, kind) = match (api_version, kind) {
            (Some(api_version), _) if group_of(api_version) == KUSTOMIZE_GROUP => return Ok(Content::Other),
            (Some(api_version), Some(kind)) if has_name || is_judged(api_version, kind) => (api_version, kind),
            (Some(_), None) if has_name => return missing("kind"),
            (None, Some(_)) if has_name => return missing("apiVersion"),
            // Converted only to find what is wrong with it: `{{ .Values.x }}` parses, but is no JSON.
            _ => return node.to_value().map(|_| Content::Other),
        };
        if is_placeholder(api_version) || is_placeholder(kind) || name.and_then(Node::text).is_some_and(is_encrypted) {
            return Ok(Content::Unidentified);
        }
        // With either, the object would pass unchecked as somebody's custom resource.
        if api_version.contains("{{") || api_version.contains(is_odd_space) {
            return Err(fault_in(node, &"apiVersion".into(), "this cannot be an apiVersion".to_owned()));
        }
        if let Some(problem) = misspelling(api_version, kind) {
            return Err(fault_in(node, &"kind".into(), problem));
        }
        let mut value = node.to_value()?;
        if self.implied.is_some() && value.is_object() {
            (value["apiVersion"], value["kind"]) = (api_version.into(), kind.into());
        }
        let object = if node.may_mention(&["$", "ENC["]) {
            Object::with_placeholders(&value)
        } else {
            Object::from_value(&value)
        };
        object.map(Content::Object).map_err(|malformed| fault_in(node, &malformed.field, malformed.to_string()))
    }
}

fn fault_in(object: Node, field: &Field, cause: String) -> Fault {
    let written = object.descend(field.segments()).pop().and_then(|member| member.value.text());
    let offset = object.offset_of(field);
    if written.is_some_and(|text| text.contains("{{")) { Fault::template(offset) } else { Fault::new(offset, cause) }
}

/// Whether rules read this kind, so that one without a name is a mistake and not some tool's configuration.
fn is_judged(api_version: &str, kind: &str) -> bool {
    let group = group_of(api_version);
    Kind::ALL.iter().any(|known| known.name() == kind && (known.group() == group || group == "extensions"))
}

/// Catches a type that no server has, which would otherwise pass unchecked as somebody's custom resource.
pub fn misspelling(api_version: &str, kind: &str) -> Option<String> {
    // A line that is indented too far joins the kind above it, and may hold anything.
    if kind.contains(char::is_whitespace) {
        return Some("a kind is one word, of ASCII letters and digits".to_owned());
    }
    if !kind.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') {
        return Some(format!("{kind:?} cannot be a kind, which has only ASCII letters and digits"));
    }
    let meant = Kind::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(kind))?;
    let is_known_group = Kind::ALL.iter().any(|known| known.group() == group_of(api_version));
    (is_known_group && !is_judged(api_version, kind))
        .then(|| format!("{api_version} has no kind {kind}; did you mean {} in {}?", meant.name(), meant.api_version()))
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
