use crate::{
    Kind, Object,
    context::Context,
    model::{
        Json, PodLifetime, Workload,
        placement::{required_labels, selects},
    },
    release::ByLabel,
};

/// Whether a workload's pods must run beside others, which are not known to be on more than one node.
pub(super) fn follows_one_node(workload: Workload, cx: Context) -> bool {
    let namespace = workload.object.namespace();
    let is_spread = |selector| will_spread(selector, namespace, cx) || are_spread(selector, namespace, cx);
    !workload.placement().followed_pods().all(is_spread)
}

/// Whether the release has a workload with such pods that may land on several nodes.
fn will_spread(selector: &Json, namespace: &str, cx: Context) -> bool {
    let spreading = cx.release().memo("spreading workloads", namespace, || {
        let spreads = |it: &Workload| {
            (it.lifetime() == PodLifetime::OnEveryNode || it.replicas() > 1) && !it.placement().is_pinned()
        };
        let labels: Vec<_> =
            cx.release().workloads(namespace).filter(spreads).map(|it| it.pod_labels().clone()).collect();
        (ByLabel::new(labels.iter().enumerate()), labels)
    });
    let (by_label, labels) = &*spreading;
    by_label.candidates(required_labels(selector)).iter().any(|position| selects(selector, &labels[*position]))
}

/// Whether such pods run on several nodes now.
fn are_spread(selector: &Json, namespace: &str, cx: Context) -> bool {
    let Some(pods) = cx.as_precaution().list(Kind::Pod, Some(namespace)) else { return false };
    *cx.release().memo("spread pods", &format!("{namespace} {}", selector.to_value()), || {
        let by_label = cx.release().memo("pods", namespace, || ByLabel::new(pods.iter().map(labels_of).enumerate()));
        let candidates =
            by_label.candidates(required_labels(selector)).iter().filter_map(|position| pods.get(*position));
        let followed =
            candidates.filter(|pod| selects(selector, labels_of(pod)) && !pod.is_terminating() && !pod.has_finished());
        let mut nodes = followed.filter_map(|pod| pod.at("spec.nodeName").text());
        nodes.next().is_some_and(|first| nodes.any(|node| node != first))
    })
}

fn labels_of(pod: &Object) -> &Json {
    pod.at("metadata.labels")
}
