use crate::{
    release::{Index, ReleaseIndex, grouped},
    rule::{ErrorText, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "service-loses-pods",
    policy: Policy::FrozenFields,
    summary: "A Service stops selecting the pods of a workload with PVCs",
    explanation: "The upgrade succeeds and every pod is ready, but the Service has no endpoints. It is an error if its \
        selector matches no pod template afterwards, whichever of the two has changed.\n\n\
        It is a warning if only the new pods match, as when the selector holds the chart's version: the Service changes \
        at once and the pods one by one, so all the running ones drop out. It is a warning too if the selector gains a \
        key that no template has, which an operator may add to its pods.",
    remedy: "Select on labels that both the old and the new pods have, and that never change. To move to a new label, add \
        it to the pods in one release and to the selector in the next.",
    leaves_alone: "Labels that Kubernetes adds to pods, a selector that matched no template before, workloads without \
        PVCs, and a Service that drops its selector. One outside the release is seen only under `--live` or `--with`.",
    errors: &[ErrorText::new("kube-apiserver", "no endpoints available for service").sometimes()],
    severity: Some(Severity::Error),
    watches: manifests![Service, Deployment, StatefulSet, DaemonSet, Rollout],
    reads: &[Kind::Service],
    lists: &[Kind::Service],
    ..Rule::DEFAULTS
};

const SELECTOR: &str = "spec.selector";

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.before().zip(change.after()) else { return };
    match Workload::of(old).zip(Workload::of(new)) {
        Some((old, new)) => check_outside_services(old, new, cx),
        None if old.at(SELECTOR) != new.at(SELECTOR) || cx.release().relabels(new.namespace()) => {
            check_service(old, new, cx);
        }
        None => {}
    }
}

fn check_service(old: &Object, service: &Object, cx: Context) {
    let (was, selector) = (old.at(SELECTOR), service.at(SELECTOR));
    if !routes_by_selector(old) || !routes_by_selector(service) {
        return;
    }
    let Some(templates) = cx.release().templates(service.namespace()) else { return };
    let Some(template) = templates.selected_before(was).next() else { return };
    let Some(workload) = template.with_data() else { return };
    let unmatched_key =
        |workload: Workload| selector.entries().find(|entry| !workload.has_pod_label(*entry)).map(|(key, _)| key);
    let finding = |key: Option<&str>, message| {
        cx.finding(service, key.map_or(SELECTOR.into(), |key| Field::at(SELECTOR).key(key)), message)
    };
    let former = workload.object;

    if templates.selected_after(selector).next().is_none() {
        if let Some((key, _)) = selector.entries().find(|(key, _)| was.get(key).is_none() && !templates.know(key)) {
            let message =
                format!("{service} will lose the pods of {former}, unless something adds the label {key:?} to them");
            let advice = "If no operator sets that label, add it to the pod template in an earlier release.";
            return cx
                .report(finding(Some(key), message).label("no pod template has this key").advice(advice).advisory());
        }
        let finding = finding(
            template.after().and_then(unmatched_key),
            format!("{service} will select no pods, so traffic to {former} stops"),
        );
        return cx.report(match template.after() {
            Some(new) => cite_labels(finding, new).advice("Make the selector and the pod template's labels agree."),
            None => finding.advice("Select the pods that take its place, or remove the Service too."),
        });
    }
    let is_rolled = template.after().is_some_and(|new| new.is_selected_by(selector));
    if is_rolled && workload.replicas() > 0 && templates.selected_before(selector).next().is_none() {
        let message = format!(
            "{service} will drop every running pod of {former} at once, and get each back only when it has been replaced"
        );
        let advice = "Keep labels that change out of the selector. Add a new label to the pods in one release, and to the \
             selector in the next.";
        cx.report(
            finding(unmatched_key(workload), message).label("the running pods lack this").advice(advice).advisory(),
        );
    }
}

/// A Service that the release does not hold has no change of its own to report on.
fn check_outside_services(old: Workload, new: Workload, cx: Context) {
    let (object, namespace) = (new.object, new.object.namespace());
    let drops_a_label = || old.pod_labels().entries().any(|entry| !new.has_pod_label(entry));
    if old.pod_labels() == new.pod_labels() || !old.has_claims() || !drops_a_label() {
        return;
    }
    let by_workload = cx.release().memo("emptied services", namespace, || emptied_services(namespace, cx.release()));
    for service in by_workload.get(&object.to_string()).into_iter().flatten() {
        let message = format!("{object} gets pod labels that {service} does not select, so traffic to it stops");
        let finding = cx.finding(object, "spec.template.metadata.labels", message).key(service.name());
        let advice = "Keep the labels that the Service selects, until its selector has been changed.";
        cx.report(finding.related(service, SELECTOR, "this will match no pods").advice(advice));
    }
}

/// The Services outside the release that will select no pods, by each workload with claims that they select so far.
fn emptied_services(namespace: &str, release: &ReleaseIndex) -> Index<String, Object> {
    let Some(templates) = release.templates(namespace) else { return Index::new() };
    let mut services = release.other_services(namespace);
    services.retain(|it| routes_by_selector(it) && templates.selected_after(it.at(SELECTOR)).next().is_none());
    grouped(services.iter().flat_map(|service| {
        let selected = templates.selected_before(service.at(SELECTOR)).map_while(|template| template.with_data());
        selected.map(|workload| (workload.object.to_string(), service.clone()))
    }))
}

fn routes_by_selector(service: &Object) -> bool {
    !service.at(SELECTOR).is_empty() && service.at("spec.type") != "ExternalName"
}

fn cite_labels(finding: Finding, workload: Workload) -> Finding {
    finding.label("matches no pod template").related(
        workload.object,
        "spec.template.metadata.labels",
        "the pods will have these",
    )
}
