use super::is_version_label;
use crate::{rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "frozen-field-versioned",
    policy: Policy::FrozenFields,
    summary: "A version label is in a selector or volume claim template, which is immutable, so the next release will fail",
    explanation: "Selectors and volume claim templates are immutable. A chart that puts its full label set there \
        installs without error, and then every upgrade that bumps `helm.sh/chart`, `chart` or \
        `app.kubernetes.io/version` is refused. The first install is the only cheap moment to notice, so it is an \
        error then and a warning afterwards.",
    remedy: "Before the first install, keep version labels out of these fields. Afterwards, removing the label is itself \
        refused: pin it to its deployed value, or recreate the object once.",
    leaves_alone: "Canary labels such as `version: v1`, and a `chart` label that holds only a name.",
    errors: &[ErrorText::STATEFULSET_FORBIDDEN.sometimes(), ErrorText::FIELD_IMMUTABLE.sometimes()],
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::StatefulSet), Watch::writes(Kind::Deployment), Watch::writes(Kind::DaemonSet)],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(object) = change.after() else { return };
    let versions_in = |labels: &Json, field: &dyn Fn() -> Field| {
        let versions = labels.entries().filter(|(key, value)| is_version_label(key, value));
        versions.map(|(key, _)| field().key(key)).collect::<Vec<_>>()
    };
    let mut fields = versions_in(object.at("spec.selector.matchLabels"), &|| Field::at("spec.selector.matchLabels"));
    for template in Claim::templates_in(object) {
        for path in ["metadata.labels", "metadata.annotations"] {
            fields.extend(versions_in(template.json().at(path), &|| template.root().then(path)));
        }
    }
    let Some(first) = fields.first().cloned() else { return };

    let message = format!(
        "{object} will fail to upgrade when its version changes, as {} cannot be changed",
        prose::list(&fields)
    );
    let finding = cx.finding(object, first, message).label("changes with each release");
    let keep_out = "Keep version labels out of selectors and volume claim templates; the pod template may have them.";
    cx.report(if change.is_stored() || change.updated().is_some() {
        finding.advisory().advice("Pin the label to its deployed value. To remove it, you have to recreate the object.")
    } else if change.deployers.force(object, None).is_some() {
        finding
            .advisory()
            .advice(format!("A forced recreation gets past that, with an outage at each release. {keep_out}"))
    } else {
        finding.advice(keep_out)
    });
}
