//! Notices inputs that fail to pair because only one of them names its namespace.

use std::collections::{BTreeSet, HashMap};

use statewarden::{Finding, Kind, ObjectId, internals::prose};

use crate::Manifests;
use crate::parsed::ParsedObject;

const ADVICE: &str = "If both are for one namespace, pass it with -n.";

/// Names that as the likely cause in the findings on objects that then look removed, and returns a note on it.
pub(crate) fn explain_namespaces(findings: &mut [Finding], new: &Manifests, deployed: &Manifests) -> Option<String> {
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

/// The same for objects that exist, where none is in the namespace that one side was only taken to be in.
pub(crate) fn explain_existing(findings: &mut [Finding], new: &Manifests, existing: &Manifests) -> Option<String> {
    let namesakes = namesakes_elsewhere(new, existing);
    let (render, mut existing) = (Namespaces::of(new), Namespaces::of(existing));
    // A whole cluster has objects in the assumed namespace too.
    if !namesakes.is_empty() {
        existing.all = namesakes;
    }
    if render.all.is_empty() || existing.all.is_empty() {
        return None;
    }
    let cause = if let Some(assumed) = render.assumed.filter(|name| !existing.all.contains(name)) {
        let named = quoted(&existing.all);
        let doubt = format!("The commands are for {assumed:?}, and the existing objects are in {named}. {ADVICE} ");
        for finding in findings.iter_mut().filter(|it| it.object.namespace == assumed && !it.fix.commands.is_empty()) {
            finding.fix.advice.insert_str(0, &doubt);
        }
        format!("they are in {named}, and it names no namespace, so it was taken to be in {assumed:?}")
    } else {
        let (assumed, named) = (existing.assumed.filter(|name| !render.all.contains(name))?, quoted(&render.all));
        format!("it is in {named}, and they name no namespace, so they were taken to be in {assumed:?}")
    };
    Some(format!("the existing objects were not compared with the render: {cause}. {ADVICE}"))
}

/// The namespaces of the existing objects that would be the render's own, had those not been taken to be in another.
fn namesakes_elsewhere<'a>(new: &Manifests, existing: &'a Manifests) -> BTreeSet<&'a str> {
    let holds_data = |entry: &&ParsedObject| entry.object.kind().is_some_and(Kind::runs_pods_or_holds_data);
    let unnamed = || new.entries().filter(holds_data).filter(|entry| !entry.names_namespace);
    if unnamed().any(|entry| existing.contains(&entry.object.id())) {
        return BTreeSet::new();
    }
    let unpaired: BTreeSet<_> = unnamed().map(id_without_namespace).collect();
    let namesakes = existing.entries().filter(|entry| unpaired.contains(&id_without_namespace(entry)));
    namesakes.map(|entry| entry.object.namespace()).collect()
}

/// Those of the objects that rules read.
struct Namespaces<'a> {
    all: BTreeSet<&'a str>,
    /// The one for objects that name none, if there are such.
    assumed: Option<&'a str>,
}

impl<'a> Namespaces<'a> {
    fn of(manifests: &'a Manifests) -> Self {
        let namespaced = || manifests.entries().filter(|entry| entry.object.kind().is_some_and(Kind::is_namespaced));
        Self {
            all: namespaced().map(|entry| entry.object.namespace()).collect(),
            assumed: namespaced().find(|entry| !entry.names_namespace).map(|entry| entry.object.namespace()),
        }
    }
}

fn quoted(namespaces: &BTreeSet<&str>) -> String {
    prose::list(namespaces.iter().map(|name| format!("{name:?}")))
}

/// The name, if a namespace can have it.
#[doc(hidden)]
pub fn parse_namespace(name: &str) -> Result<String, String> {
    if name.is_empty() {
        return Err("is empty".to_owned());
    }
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    if name.len() > 63 || !name.chars().all(is_allowed) || name.trim_matches('-') != name {
        let form = "use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end";
        return Err(format!("{name:?} cannot be a namespace's name: {form}"));
    }
    Ok(name.to_owned())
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
