use std::collections::BTreeSet;

use crate::{finding::Evidence, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "server-refuses",
    policy: Policy::FrozenFields,
    summary: "The API server's dry run refuses an object, for a reason that no other rule has named",
    explanation: "With [`--ask-server`](../live.md#asking-the-server), each object is sent as a dry run, the way its deployer \
        would send it. That finds what only the cluster knows: its validation, quotas, webhooks and kinds, and the \
        ownership conflicts of server-side apply where the deployer does not force them. Any of these fails a release \
        halfway. The finding quotes the server, without the values that may be secret.",
    remedy: "Mend what the server names. For a conflict, take the field out of the manifest if its other manager is meant \
        to set it, or deploy with `--force-conflicts` to take it back.",
    leaves_alone: "What fails only because its namespace, its CRD or something else that it needs comes in the same release, \
        and what the deployer skips or recreates by force. Those that could not be tried get a note. A custom kind that \
        the cluster lacks is only a warning where a chart may bring its CRD.",
    severity: Some(Severity::Error),
    ..Rule::DEFAULTS
};

/// Why an object will not be taken, or why that cannot be told.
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
                .advice("Mend what the server names, and check again.")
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
