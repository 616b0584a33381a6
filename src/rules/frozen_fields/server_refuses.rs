use std::collections::BTreeSet;

use crate::{finding::Evidence, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "server-refuses",
    policy: Policy::FrozenFields,
    summary: "The API server's dry run refuses an object, for a reason that no other rule has named",
    explanation: "With [`--ask-server`](../live.md#asking-the-server), each object is sent as a dry run, the way its deployer \
        would send it. That finds what only the cluster knows: its validation, quotas, webhooks and kinds, and the \
        ownership conflicts of server-side apply where the deployer does not force them. Any of these fails a release \
        halfway. The finding quotes the server, without the values that may be secret.",
    remedy: "Fix the error that the API server reports. For a conflict, take the field out of the manifest if its \
        other manager is meant to set it, or deploy with `--force-conflicts` to overwrite it.",
    leaves_alone: "What fails only because its namespace, its CRD or something else that it needs comes in the same release, \
        and what the deployer skips or recreates by force. Those that could not be tried get a note. A custom kind that \
        the cluster lacks is only a warning where a chart may bring its CRD.",
    errors: &[
        ErrorText::new("kube-apiserver", "Apply failed with … conflict"),
        ErrorText::new("kube-apiserver", "exceeded quota: …, requested:"),
        ErrorText::new("kubectl, Helm", r#"no matches for kind "…" in version"#),
        ErrorText::new("kubectl, Helm", "ensure CRDs are installed first"),
        ErrorText::new("kube-apiserver", r#"admission webhook "…" denied the request"#).sometimes(),
        ErrorText::new("Flux", "dry-run failed").sometimes(),
        ErrorText::new("Argo CD", "one or more objects failed to apply").sometimes(),
    ],
    severity: Some(Severity::Error),
    ..Rule::DEFAULTS
};

/// Why the API server will refuse an object, or why that cannot be told.
#[expect(missing_docs, reason = "`finding` puts each into words")]
pub enum Objection {
    Refused { field: Field, reason: String },
    NotServed { is_sure: bool },
    Conflicts { field: Field, fields: Vec<String>, managers: BTreeSet<String>, is_sure: bool },
    Untried { reason: String, advice: &'static str },
}

pub(crate) fn finding(object: &Object, objection: Objection) -> Finding {
    let finding = |field, message| Finding::new(&RULE, object, field, message);
    match objection {
        Objection::Refused { field, reason } => {
            finding(field, format!("{object} will be refused by the API server: {reason}"))
                .advice("Fix the error that the API server reports, and check again.")
        }
        Objection::NotServed { is_sure } => {
            let message =
                format!("{object} will be refused, as the cluster does not have that kind in {}", object.api_version());
            let advice = "Use a version that `kubectl api-resources` lists, or install its CRD first. A chart's crds/ may do that.";
            finding("apiVersion".into(), message).advice(advice).advisory_if(!is_sure)
        }
        Objection::Conflicts { field, fields, managers, is_sure } => {
            let condition = if is_sure { "" } else { " unless conflicts are forced" };
            let message = format!(
                "{object} will be refused{condition}: server-side apply finds a conflict with {} over {}",
                prose::list(managers),
                prose::list(fields)
            );
            let advice = "If the live value is right, put it in the manifest or leave the field out. To overwrite it, deploy \
                          with --force-conflicts, and give that flag here too.";
            finding(field, message).label("another manager has changed this").advice(advice).advisory_if(!is_sure)
        }
        Objection::Untried { reason, advice } => {
            let message = format!("{object} could not be checked by a dry run, as {reason}");
            finding("metadata.name".into(), message).advice(advice).with_evidence(Evidence::Unchecked)
        }
    }
}
