//! What a ResourceQuota counts of a claim: `pkg/quota/v1/evaluator/core/persistent_volume_claims.go` in Kubernetes.

use super::{Claim, ClassName, Object, Quantity};

/// The names under which a quota may limit a claim, each with what the claim counts for.
pub fn usage(claim: Claim, default_class: impl FnOnce() -> Option<Object>) -> Vec<(String, Quantity)> {
    let class = match claim.class_name() {
        ClassName::Named(name) => Some(name.to_owned()),
        ClassName::Default => default_class().map(|class| class.name().to_owned()),
        ClassName::None => None,
    };
    let (one, size) = (Quantity::bytes(1), claim.size().unwrap_or_default());
    let scopes = [String::new()].into_iter().chain(class.map(|class| format!("{class}.storageclass.storage.k8s.io/")));
    let scoped = scopes.flat_map(|scope| {
        [(format!("{scope}persistentvolumeclaims"), one), (format!("{scope}requests.storage"), size)]
    });
    scoped.chain([("count/persistentvolumeclaims".to_owned(), one)]).collect()
}

/// Whether it counts every object, and has no scope that picks some.
pub fn counts_all(quota: &Object) -> bool {
    quota.at("spec.scopes").is_empty() && quota.at("spec.scopeSelector").is_empty()
}
