//! What really runs for a resource, which is not what it asks for if its operator has held an edit back.

use std::rc::Rc;

use crate::{
    Answer, Kind, Object, Unknown,
    context::Context,
    model::{
        Claim, ClaimSeries, Json,
        operators::{EditKind, Group, ResourceEdit, Side, Storage, Topology},
    },
    release::grouped,
};

/// The claims of a volume that can be seen, or none if a lookup fails. Admission may not list claims, so it asks for one.
pub(crate) fn claims_of(storage: &Storage, resource: &Object, cx: Context) -> Option<Vec<Object>> {
    let listed = listed_claims_of(storage, resource, cx);
    let example = storage.example.clone().or_else(|| storage.series.names().next());
    let Some(name) = example.filter(|_| listed.is_empty()) else { return Some(listed) };
    match cx.as_precaution().get(Kind::Claim, resource.namespace(), &name) {
        Answer::Found(claim) => Some(vec![claim]),
        Answer::Absent | Answer::Unknown(Unknown::OutsideInput) => Some(Vec::new()),
        Answer::Unknown(_) => None,
    }
}

/// None at admission.
pub(crate) fn listed_claims_of(storage: &Storage, resource: &Object, cx: Context) -> Vec<Object> {
    claims_in_use(&storage.series, resource.namespace(), cx)
}

/// The same for any series.
pub(crate) fn claims_in_use(series: &ClaimSeries, namespace: &str, cx: Context) -> Vec<Object> {
    let by_name = cx.release().memo("PVCs by name", namespace, || {
        let claims = cx.release().remaining(Kind::Claim, Some(namespace));
        grouped(claims.iter().map(|claim| (claim.name().to_owned(), claim.clone())))
    });
    let near = by_name.range(series.stem.clone()..).take_while(|(name, _)| name.starts_with(&series.stem));
    let is_in_use = |name: &str| series.has_replica_on(name) || (series.ordinals.is_none() && series.could_name(name));
    near.filter(|(name, _)| is_in_use(name)).flat_map(|(_, claims)| claims).cloned().collect()
}

pub(super) fn set_of(group: &Group, resource: &Object, cx: Context) -> Option<Object> {
    cx.quietly().get(Kind::StatefulSet, resource.namespace(), group.set.as_ref()?).found()
}

/// The declared state, with the replicas, sizes and classes that can be seen to run in place of its own.
pub(super) fn side(declared: &Side, resource: &Object, cx: Context) -> Side {
    let groups = declared.topology.groups.iter().map(|declared| group(declared, resource, cx)).collect();
    Side::new(declared.json.clone(), Rc::new(Topology { groups, ..Topology::clone(&declared.topology) }))
}

fn group(declared: &Group, resource: &Object, cx: Context) -> Group {
    let Some(set) = set_of(declared, resource, cx) else {
        // A claim may have been grown beyond what is declared, which is no shrink.
        let as_claimed = |storage: &Storage| match smallest_claim(storage, resource, cx) {
            Some(claim) if Claim::of(&claim).and_then(Claim::size) < storage.quantity() => {
                storage.clone().found_with(size_in(claim.json()), storage.class.json.clone())
            }
            _ => storage.clone(),
        };
        return Group { storage: declared.storage.iter().map(as_claimed).collect(), ..declared.clone() };
    };
    let as_templated = |storage: &Storage| {
        let template = template_of(storage, &set)?;
        Some(storage.clone().found_with(size_in(template), template.at("spec.storageClassName").clone()))
    };
    let storage = match (set.series().into_iter().next(), declared.storage.is_empty()) {
        (Some(series), true) => vec![Storage::undeclared(series, declared)],
        _ => declared.storage.iter().filter_map(as_templated).collect(),
    };
    // An operator stops a set for reasons of its own.
    let replicas = Some(set.at("spec.replicas")).filter(|count| count.int() > Some(0)).unwrap_or(&declared.replicas);
    Group { storage, ..declared.clone().scaled_to(replicas.clone()) }
}

/// Whether an edit only goes back to what runs.
pub(super) fn is_restored_by(edit: &ResourceEdit, resource: &Object, cx: Context) -> bool {
    use EditKind::*;
    let Some(group) = edit.new.group() else { return false };
    let set = || set_of(group, resource, cx);
    let claim = || {
        let storage = edit.new.storage()?;
        let template = set().and_then(|set| template_of(storage, &set).cloned());
        let template = template.map(|template| Object::of_kind(Kind::Claim, template));
        Some((template.or_else(|| smallest_claim(storage, resource, cx))?, storage))
    };
    match edit.kind {
        Growth | Shrinking => {
            claim().is_some_and(|(claim, new)| Claim::of(&claim).and_then(Claim::size) == new.quantity())
        }
        OtherClass => claim().is_some_and(|(claim, new)| *claim.at("spec.storageClassName") == new.class.json),
        ScaleUp | ScaleDown => set().is_some_and(|set| set.at("spec.replicas").int() == edit.new.replicas()),
        MadeEphemeral => set().is_some_and(|set| set.series().is_empty()),
        MadePersistent | StorageAdded | StorageRenamed => {
            set().zip(edit.new.storage()).is_some_and(|(set, storage)| template_of(storage, &set).is_some())
        }
        StorageRemoved => {
            set().zip(edit.old.storage()).is_some_and(|(set, storage)| template_of(storage, &set).is_none())
        }
        _ => false,
    }
}

fn template_of<'a>(storage: &Storage, set: &'a Object) -> Option<&'a Json> {
    let mut templates = Claim::templates_in(set).zip(set.series());
    templates.find(|(_, series)| series.pattern() == storage.series.pattern()).map(|(template, _)| template.json())
}

fn smallest_claim(storage: &Storage, resource: &Object, cx: Context) -> Option<Object> {
    claims_of(storage, resource, cx.quietly())?.into_iter().min_by_key(|claim| Claim::of(claim).and_then(Claim::size))
}

fn size_in(claim: &Json) -> Json {
    claim.at("spec.resources.requests.storage").clone()
}
