//! Notices two renders that fail to pair because only one of them names its namespace.

use std::collections::HashMap;

use statewarden::{Finding, ObjectId};

use crate::Manifests;
use crate::parsed::ParsedObject;

const ADVICE: &str = "If both are for one namespace, pass it with -n.";

/// Names that as the likely cause in the findings on objects that then look removed, and returns a note on it.
#[doc(hidden)]
pub fn explain_namespaces(findings: &mut [Finding], new: &Manifests, deployed: &Manifests) -> Option<String> {
    let mut removed = deployed.entries().filter(|old| !new.contains(&old.object.id())).peekable();
    removed.peek()?;
    let added = new.entries().filter(|entry| !deployed.contains(&entry.object.id()));
    let added: HashMap<_, _> =
        added.map(|entry| ((id_without_namespace(entry), entry.names_namespace), entry)).collect();
    let unpaired: Vec<_> = removed
        .filter_map(|old| {
            Some((old.object.id(), cause(old, added.get(&(id_without_namespace(old), !old.names_namespace))?)))
        })
        .collect();

    let causes: HashMap<_, _> = unpaired.iter().map(|(id, cause)| (id, cause)).collect();
    for finding in findings {
        if let Some(cause) = causes.get(&finding.object) {
            finding.message += &format!("; but the likely cause is that {cause}");
            finding.fix.advice = format!("{ADVICE} If not: {}", finding.fix.advice);
        }
    }
    let (first, cause) = unpaired.first()?;
    let others = if unpaired.len() > 1 { format!(" and {} more were", unpaired.len() - 1) } else { " was".to_owned() };
    Some(format!("{first}{others} not compared with the new render, as {cause}. {ADVICE}"))
}

fn id_without_namespace(entry: &ParsedObject) -> ObjectId {
    let mut id = entry.object.id();
    id.namespace.clear();
    id
}

fn cause(old: &ParsedObject, new: &ParsedObject) -> String {
    let (side, named) = if old.names_namespace { ("deployed", old) } else { ("new", new) };
    format!("only the {side} render names a namespace, {:?}", named.object.namespace())
}
