use std::ops::Range;

use crate::{
    KubeVersion,
    model::operators::PROMETHEUS_TEMPLATE,
    rule::{ErrorText, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "claim-template-type-meta",
    policy: Policy::RecreateLoop,
    summary: "On Kubernetes 1.17 before 1.17.5, `apiVersion` or `kind` in a volume claim template makes every update fail",
    explanation: "Those servers drop the two fields when they store a StatefulSet, and then see them as an edit of the \
        volume claim template in each update. prometheus-operator answers the refusal by deleting and recreating the \
        StatefulSet, for ever. The rule runs only with such a `--kube-version`; Kubewarden does not run on those \
        servers.",
    remedy: "Remove both fields from the template, which `--fix` does, or upgrade the cluster.",
    leaves_alone: "Every other version: charts add the fields on purpose, to keep Argo CD from showing a difference.",
    errors: &[ErrorText::STATEFULSET_FORBIDDEN.sometimes()],
    severity: Some(Severity::Error),
    watches: manifests![StatefulSet, Prometheus, PrometheusAgent, Alertmanager, ThanosRuler],
    steps: &[StepKind::EditManifest],
    fails: Fails::Deploy,
    ..Rule::DEFAULTS
};

const AFFECTED: Range<KubeVersion> = KubeVersion::v1(17, 0)..KubeVersion::v1(17, 5);

pub(crate) fn check(change: &Change, cx: Context) {
    let version = cx.settings().kube_version;
    let Some(object) = change.after() else { return };
    if !AFFECTED.contains(&version) {
        return;
    }
    let templates = Claim::templates_in(object).map(|template| (template.json(), template.root()));
    let fields: Vec<_> = templates
        .chain([(object.at(PROMETHEUS_TEMPLATE), Field::at(PROMETHEUS_TEMPLATE))])
        .flat_map(|(template, root)| ["apiVersion", "kind"].map(|key| template[key].text().map(|_| root.key(key))))
        .flatten()
        .collect();
    let Some(first) = fields.first().cloned() else { return };

    let consequence = if object.is(Kind::StatefulSet) {
        "every update of it will be refused"
    } else {
        "its operator will recreate its pods for ever"
    };
    let message =
        format!("{object} has apiVersion or kind in a volume claim template, so on Kubernetes {version} {consequence}");
    let finding = cx.finding(object, first, message).label("this server drops it, and then sees an edit");
    let finding = finding.advice("Remove both fields from the template, or upgrade the cluster to 1.17.5.");
    cx.report(finding.edits(fields.into_iter().map(Edit::Remove)).set_off_if(true));
}
