//! The claims that go when an object does.

use crate::rules::prelude::*;

/// Each with its namespace, as far as they can be seen. One that ends in `*` stands for those that an operator names.
pub(super) fn claims_going_with(object: &Object, cx: Context) -> Vec<String> {
    let mut claims = match object.kind() {
        Some(Kind::Claim) => vec![path(object, object.name())],
        Some(Kind::Namespace) => in_namespace(object.name(), cx),
        Some(Kind::Definition) => of_resources(object, cx),
        _ => of_owner(object, cx),
    };
    let mut seen = std::collections::BTreeSet::new();
    claims.retain(|claim| seen.insert(claim.clone()));
    claims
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
    let [group, kind] = ["spec.group", "spec.names.kind"].map(|field| definition.at(field).text().unwrap_or_default());
    if let Some(known) = Kind::find(group, kind).filter(|known| known.has_series()) {
        return cx.release().existing(known, None).iter().flat_map(|owner| of_owner(owner, cx)).collect();
    }
    let is_its_resource = |owner: &Json| {
        owner["kind"] == kind
            && owner["apiVersion"]
                .text()
                .and_then(|version| version.split_once('/'))
                .is_some_and(|(own, _)| own == group)
    };
    owned_by(is_its_resource, None, cx)
}

fn of_owner(owner: &Object, cx: Context) -> Vec<String> {
    let series: Vec<_> = owner.series().into_iter().filter(|series| series.goes_with_owner).collect();
    if series.is_empty() {
        return Vec::new();
    }
    let is_it = |reference: &Json| reference["name"] == owner.name() && reference["kind"] == owner.id().kind.as_str();
    let seen = owned_by(is_it, Some(owner.namespace()), cx);
    if seen.is_empty() { series.iter().map(|series| path(owner, &series.first())).collect() } else { seen }
}

fn owned_by(is_owner: impl Fn(&Json) -> bool, namespace: Option<&str>, cx: Context) -> Vec<String> {
    let claims = cx.release().existing(Kind::Claim, namespace);
    let owned = claims.iter().filter(|claim| claim.at("metadata.ownerReferences").items().iter().any(&is_owner));
    owned.map(|claim| path(claim, claim.name())).collect()
}

fn path(neighbour: &Object, claim: &str) -> String {
    format!("{}/{claim}", neighbour.namespace())
}
