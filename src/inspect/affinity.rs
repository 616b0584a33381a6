use std::collections::BTreeSet;

use crate::{
    Kind,
    context::Context,
    model::{Json, Life, Workload, placement::selects},
};

/// Whether a workload's pods must run beside others, which are not known to be on more than one node.
pub(super) fn follows_one_node(workload: Workload, cx: Context) -> bool {
    let namespace = workload.object.namespace();
    workload.placement().followed_pods().any(|selector| !is_spread(selector, namespace, cx))
}

fn is_spread(selector: &Json, namespace: &str, cx: Context) -> bool {
    let has_many_pods = |other: Workload| other.life() == Life::OnEveryNode || other.replicas() > 1;
    let will_spread = |other: Workload| {
        selects(selector, other.pod_labels()) && has_many_pods(other) && !other.placement().is_pinned()
    };
    cx.release().workloads(namespace).any(will_spread) || {
        let pods = cx.as_precaution().list(Kind::Pod, Some(namespace)).unwrap_or_default();
        let followed = pods
            .iter()
            .filter(|pod| selects(selector, pod.at("metadata.labels")) && !pod.is_terminating() && !pod.has_finished());
        followed.filter_map(|pod| pod.at("spec.nodeName").text()).collect::<BTreeSet<_>>().len() > 1
    }
}
