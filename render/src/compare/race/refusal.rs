//! The states that Flux cannot apply, as the API server takes no object without a namespace or with an invalid name.

use serde_json::Value;
use statewarden::Kind;

use crate::{
    compare::{
        context::Context,
        graph::{BASE, Pair, PlannedUnit},
    },
    data::{Data, UNKNOWN},
    units::{Recipe, Unit},
};

/// Whether its controller gives up before it prunes. Argo CD prunes beside a failure, and is never stopped so.
///
/// The base counts as deployed. If it has the same fault, then something that is not seen here makes up for that.
pub(super) fn stops(pair: &Pair, interim: &PlannedUnit, cx: &Context) -> bool {
    is_refused(interim, cx) && !pair.plan(BASE).is_some_and(|base| is_refused(base, cx))
}

fn is_refused(plan: &PlannedUnit, cx: &Context) -> bool {
    let has_invalid_name = || plan.objects().iter().filter(|it| is_namespaced(it)).any(|it| !is_valid(it.name()));
    match &plan.unit {
        Unit::Kustomization(it) => {
            has_invalid_name() || (it.text("spec.targetNamespace").is_none() && lacks_namespace(plan, cx))
        }
        // The failure itself may then delete everything.
        Unit::HelmRelease(it) => it.at("spec.upgrade.remediation.strategy") != "uninstall" && has_invalid_name(),
        _ => false,
    }
}

/// A render gives such an object a namespace, so it takes another to tell.
fn lacks_namespace(plan @ PlannedUnit { unit, recipe, .. }: &PlannedUnit, cx: &Context) -> bool {
    if !plan.objects().iter().any(|it| is_namespaced(it) && it.namespace() == recipe.namespace) {
        return false;
    }
    let bare = PlannedUnit::new(unit.clone(), Recipe { namespace: String::new(), ..recipe.clone() }, Vec::new());
    let rendered = cx.session.render_uncached(&[&bare]).pop().and_then(Result::ok);
    rendered.is_some_and(|objects| objects.iter().any(|it| is_namespaced(it) && it.namespace().is_empty()))
}

fn is_namespaced(object: &Value) -> bool {
    Kind::find(object.group(), object.kind()).is_some_and(Kind::is_namespaced)
}

/// As a DNS subdomain, which is the most that these kinds allow.
fn is_valid(name: &str) -> bool {
    let is_inner = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let is_label = |it: &str| !it.is_empty() && !it.starts_with('-') && !it.ends_with('-') && it.bytes().all(is_inner);
    name.is_empty() || name.contains(UNKNOWN) || name.split('.').all(is_label)
}
