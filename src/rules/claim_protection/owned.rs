//! The PVCs that are deleted with an object.

use crate::{
    ObjectId,
    inspect::{operator, retains_series, retention_of},
    model::{group_of, operators::Storage},
    release::{grouped, or_empty},
    rules::prelude::*,
};

/// Those that can be seen, as `namespace/name`. A name that ends in `*` stands for those that an operator generates.
pub(super) fn claims_deleted_with(object: &Object, orphans: bool, cx: Context) -> Vec<String> {
    let mut claims = match object.kind() {
        Some(Kind::Claim) => vec![path(object, object.name())],
        Some(Kind::Namespace) => in_namespace(object.name(), cx),
        Some(Kind::Definition) => of_resources(object, cx),
        _ => of_owner(object, orphans, cx),
    };
    let mut seen = std::collections::BTreeSet::new();
    claims.retain(|claim| seen.insert(claim.clone()));
    claims
}

/// Whether each PVC that goes with an object is known to have a volume that outlives it.
pub(super) fn leaves_its_volumes(object: &Object, cx: Context) -> bool {
    let existing = |kind| cx.release().existing(kind, Some(object.name()));
    match object.kind() {
        Some(Kind::Claim) => retention_of(object, cx).is_some(),
        Some(Kind::Namespace) => {
            let holders = Kind::ALL.iter().copied().filter(|kind| *kind == Kind::Claim || kind.has_series());
            holders.flat_map(existing).all(|holder| leaves_its_volumes(&holder, cx))
        }
        kind => kind.is_some_and(Kind::has_series) && retains_series(object, cx),
    }
}

/// The kind of a CRD's resources, if rules know it.
pub(super) fn kind_defined_by(object: &Object) -> Option<Kind> {
    let [group, kind] = names_in(object);
    if object.is(Kind::Definition) { Kind::find(group, kind) } else { None }
}

fn in_namespace(namespace: &str, cx: Context) -> Vec<String> {
    let existing = |kind| cx.release().existing(kind, Some(namespace));
    let claims: Vec<_> = existing(Kind::Claim).iter().map(|claim| path(claim, claim.name())).collect();
    if !claims.is_empty() {
        return claims;
    }
    let owners = Kind::ALL.iter().copied().filter(|kind| kind.has_series()).flat_map(existing);
    owners.flat_map(|owner| owner.series().into_iter().map(move |series| path(&owner, &series.first()))).collect()
}

fn of_resources(definition: &Object, cx: Context) -> Vec<String> {
    if let Some(known) = kind_defined_by(definition).filter(|known| known.has_series()) {
        return cx.release().existing(known, None).iter().flat_map(|owner| of_owner(owner, false, cx)).collect();
    }
    let [group, kind] = names_in(definition);
    owned_by(&format!("{kind}.{group}"), type_of, None, cx)
}

fn names_in(definition: &Object) -> [&str; 2] {
    ["spec.group", "spec.names.kind"].map(|field| definition.at(field).text().unwrap_or_default())
}

fn of_owner(owner: &Object, orphans: bool, cx: Context) -> Vec<String> {
    let identity = |owner: &Json| format!("{}/{}", type_of(owner), owner["name"].text().unwrap_or_default());
    let may_own = !orphans && (owner.is_custom() || owner.series().iter().any(|series| series.goes_with_owner));
    let ObjectId { kind, group, name, .. } = owner.id();
    let seen = if may_own {
        owned_by(&format!("{kind}.{group}/{name}"), identity, Some(owner.namespace()), cx)
    } else {
        Vec::new()
    };
    if !seen.is_empty() {
        return seen;
    }
    let mut series = owner.series();
    if let Some(operator) = owner.operator() {
        let topology = operator.topology_of(owner.json());
        series = topology.storage().filter(|it| !is_disowned(it, owner, cx)).map(|it| it.series.clone()).collect();
    }
    series
        .iter()
        .filter(|series| series.is_lost_with_owner(orphans))
        .map(|series| path(owner, &series.first()))
        .collect()
}

/// Whether claims that would go by their owner references are seen to have none, as under another release of the operator.
fn is_disowned(storage: &Storage, owner: &Object, cx: Context) -> bool {
    if !storage.series.goes_with_owner || storage.series.is_deleted_by_operator {
        return false;
    }
    let claims = operator::listed_claims_of(storage, owner, cx);
    !claims.is_empty()
        && claims.iter().all(|claim| claim.is_stored() && claim.at("metadata.ownerReferences").is_empty())
}

fn type_of(reference: &Json) -> String {
    let [version, kind] = ["apiVersion", "kind"].map(|key| reference[key].text().unwrap_or_default());
    format!("{kind}.{}", group_of(version))
}

/// `key_of` words an owner reference as `owner` is worded, in one way for a namespace and in another for all.
fn owned_by(owner: &str, key_of: fn(&Json) -> String, namespace: Option<&str>, cx: Context) -> Vec<String> {
    let by_owner = cx.release().memo("owned PVCs", namespace.unwrap_or("*"), || {
        grouped(cx.release().existing(Kind::Claim, namespace).iter().flat_map(|claim| {
            claim.at("metadata.ownerReferences").items().iter().map(|owner| (key_of(owner), path(claim, claim.name())))
        }))
    });
    or_empty(by_owner.get(owner)).to_vec()
}

fn path(in_namespace_of: &Object, claim: &str) -> String {
    format!("{}/{claim}", in_namespace_of.namespace())
}
