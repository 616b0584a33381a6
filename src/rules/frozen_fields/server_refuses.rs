use std::collections::{BTreeSet, HashSet};

use super::value_unknown;
use crate::{
    finding::Evidence,
    model::typos::{self, Suggestion},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "server-refuses",
    policy: Policy::FrozenFields,
    summary: "The API server's dry run or the deployer refuses an object, for a reason that no other rule has named",
    explanation: "With [`--ask-server`](../live.md#asking-the-server), each object is sent as a dry run, the way its deployer \
        would send it. That finds what only the cluster knows: its validation, quotas, webhooks and kinds, and the \
        ownership conflicts of server-side apply where the deployer does not force them. Any of these fails a release \
        halfway. The finding quotes the server, without the values that may be secret.\n\n\
        Two refusals need no server. A label, an annotation, a selector, an argument, an environment value or a \
        ConfigMap's or Secret's value must be a string, and without quotes YAML reads `17`, `1.10`, `yes` and `on` as \
        numbers and booleans. And Argo CD fails on an object with the sync option `Force=true` if it applies that object \
        server-side.",
    remedy: "Fix the error that the API server reports. For a conflict, take the field out of the manifest if its \
        other manager is meant to set it, or deploy with `--force-conflicts` to overwrite it. Quote a number or a boolean. \
        Under Argo CD's \
        server-side apply, remove `Force=true`.",
    leaves_alone: "What fails only because its namespace, its CRD or something else that it needs comes in the same release, \
        and what the deployer skips or recreates by force. Those that could not be tried get a note. A custom kind that \
        the cluster lacks is only a warning where a chart may bring its CRD.",
    errors: &[
        ErrorText::new("kube-apiserver", "Apply failed with … conflict"),
        ErrorText::new("kube-apiserver", "exceeded quota: …, requested:"),
        ErrorText::new("kubectl, Helm", r#"no matches for kind "…" in version"#),
        ErrorText::new("kubectl, Helm", "ensure CRDs are installed first"),
        ErrorText::new("kube-apiserver", r#"admission webhook "…" denied the request"#).sometimes(),
        ErrorText::new("kube-apiserver", "Duplicate value:").sometimes(),
        ErrorText::new("kubectl, Helm", "does not contain declared merge key"),
        ErrorText::new("kubectl, Helm", "The order in patch list"),
        ErrorText::new("kubectl, Helm", "cannot unmarshal … into Go struct field … of type string"),
        ErrorText::new("kube-apiserver", "expected string, got &value.valueUnstructured"),
        ErrorText::new("Argo CD", "--force cannot be used with --server-side"),
        ErrorText::new("Flux", "dry-run failed").sometimes(),
        ErrorText::new("Argo CD", "one or more objects failed to apply").sometimes(),
    ],
    severity: Some(Severity::Error),
    watches: value_unknown::RULE.watches,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let runs = change.hook().is_none_or(|hook| hook.runs_next(cx.release().is_upgrade()));
    if !change.has_manifest() || change.after().is_none() || !runs {
        return;
    }
    check_strings(change, cx);
    check_force(change, cx);
}

fn check_strings(change: &Change, cx: Context) {
    let object = change.as_written();
    let found = unquoted(&object);
    if found.is_empty() {
        return;
    }
    // If it was deployed like that, something quotes it on the way, as kustomize does with annotations.
    let earlier: HashSet<_> = change.before().into_iter().flat_map(unquoted).map(|(field, _)| field).collect();
    for (field, what) in found {
        let message = format!("{object} will be refused: {field} must be a string, and YAML reads it as {what}");
        let advice = "Put the value in quotes. In a chart's template, add `| quote`. If kustomize builds this, check \
            its output, as it quotes some values itself.";
        let finding = cx.finding(&object, field.clone(), message).label("needs quotes").advice(advice);
        cx.report(finding.key(&field).old_if(earlier.contains(&field)));
    }
}

/// The fields that must be strings, each with what it is instead.
fn unquoted(object: &Object) -> Vec<(Field, &'static str)> {
    let found = typos::of(object).into_iter().filter_map(|typo| match typo.meant {
        Suggestion::Quotes(what) => Some((typo.field, what)),
        _ => None,
    });
    found.collect()
}

fn check_force(change: &Change, cx: Context) {
    let Some(force) = change.deployers.clash(&change.as_written(), change.updated().map(|(old, _)| old)) else {
        return;
    };
    let (object, is_sure) = (change.object(), change.deployers.known().is_some());
    let message = format!(
        "{object} will fail every sync{}: {} cannot use {} together with server-side apply",
        if is_sure { "" } else { " if Argo CD deploys it" },
        force.by,
        force.marker
    );
    let place = if force.is_live { "the manifest, and then from the live object" } else { "the manifest" };
    let finding = cx.finding(object, force.field, message).label("this fails server-side").recurring();
    cx.report(finding.advice(format!("Remove {} from {place}.", force.marker)).advisory_if(!is_sure));
}

/// Why the API server will refuse an object, or why that cannot be told.
#[expect(missing_docs, reason = "`finding` puts each into words")]
pub enum Objection {
    Refused { field: Field, reason: String },
    Unpatchable { field: Field, reason: String, advice: &'static str },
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
        Objection::Unpatchable { field, reason, advice } => {
            finding(field, format!("{object} cannot be patched: {reason}")).advice(advice)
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
