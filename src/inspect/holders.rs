use crate::{
    Kind, Object,
    context::Context,
    model::{Mount, Workload},
    release::{grouped, or_empty},
};

/// The pods that keep a claim from being deleted, by name.
pub(crate) fn holders_of(claim: &Object, cx: Context) -> Vec<Object> {
    let pods = cx.list(Kind::Pod, Some(claim.namespace())).unwrap_or_default();
    let by_claim = cx.release().memo("holders", claim.namespace(), || {
        grouped(pods.iter().flat_map(|pod| held_by(pod).map(|mount| (mount.claim.to_owned(), pod.clone()))))
    });
    let by_name = grouped(or_empty(by_claim.get(claim.name())).iter().map(|pod| (pod.name().to_owned(), pod.clone())));
    by_name.values().flatten().cloned().collect()
}

pub(crate) fn holds(pod: &Object, claim: &Object) -> bool {
    held_by(pod).any(|mount| mount.claim == claim.name())
}

/// A scheduled pod holds the claim's finalizer even after it has finished. A terminating one soon releases it.
fn held_by(pod: &Object) -> impl Iterator<Item = Mount<'_>> {
    let is_holder = pod.at("spec.nodeName").text().is_some() && !pod.is_terminating();
    let holder = if is_holder { Workload::of(pod) } else { None };
    holder.into_iter().flat_map(Workload::mounts)
}

/// Advice in place of any that stops a workload's pods, if they are all that keeps a claim that is being deleted.
pub(crate) fn warning_against_stopping(workload: &Object, cx: Context) -> Option<String> {
    let is_terminating_claim = |mount: &Mount| {
        let claim = cx.quietly().get(Kind::Claim, workload.namespace(), mount.claim).found();
        claim.is_some_and(|claim| claim.is_terminating())
    };
    let claim = Workload::of(workload)?.mounts().find(is_terminating_claim)?.claim;
    Some(format!(
        "Do not stop {workload} yet: PVC {claim:?} is being deleted, and stays only while a pod uses it. Retain its \
         volume first, as `statewarden scan` shows."
    ))
}
