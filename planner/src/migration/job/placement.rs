//! Where a copy runs. That is where the new volume will be, if its class waits for a pod.

use serde_json::json;
use statewarden::{
    Answer, Kind, Object,
    internals::{Json, normal},
};

use super::parts::appended;
use crate::migration::view::NamespaceView;

const TERMS: &str = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

/// The part of a pod's spec that puts it where the new pods may run and the old volume can be reached, and lets it pull
/// what the old and the new pods can.
pub(super) fn of([old, new]: [&Json; 2], volume: &Object, view: NamespaceView) -> Json {
    let of_both = |key| {
        let added = new[key].items().iter().filter(|entry| !old[key].items().contains(entry));
        (key, old[key].items().iter().chain(added).cloned().collect())
    };
    // It has gone if the old release has.
    let account =
        view.cluster.get(Kind::ServiceAccount, view.namespace, old["serviceAccountName"].text().unwrap_or_default());
    let pod = normal::only(
        old,
        if account == Answer::Absent { &["runtimeClassName"] } else { &["serviceAccountName", "runtimeClassName"] },
    )
    .merged(&normal::only(new, &["nodeSelector"]))
    .merged(&Json::map(["tolerations", "imagePullSecrets"].map(of_both)));
    let pod = within(&within(&pod, new.at(TERMS)), volume.at("spec.nodeAffinity.required.nodeSelectorTerms"));
    new["nodeName"].text().map_or(pod.clone(), |node| pinned(&pod, node))
}

pub(super) fn may_share_node([old, new]: [&Json; 2]) -> bool {
    ["nodeName", "nodeSelector", TERMS].iter().all(|path| new.at(path).is_empty() || new.at(path) == old.at(path))
}

/// By affinity, as a pod with a nodeName bypasses the scheduler, and so gets no volume that waits for one.
pub(in crate::migration) fn pinned(pod: &Json, node: &str) -> Json {
    within(pod, &Json::from(&json!([{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}])))
}

/// Terms are alternatives, so each of the pod's is joined with each of these.
fn within(pod: &Json, terms: &Json) -> Json {
    let joined = |own: &Json, term: &Json| {
        term.entries()
            .fold(own.clone(), |own, (list, requirements)| appended(&own, list, requirements.items().to_vec()))
    };
    match (pod.at(TERMS).items(), terms.items()) {
        (_, []) => pod.clone(),
        ([], _) => pod.with(TERMS, terms.clone()),
        (own, terms) => {
            pod.with(TERMS, own.iter().flat_map(|own| terms.iter().map(|term| joined(own, term))).collect::<Json>())
        }
    }
}
