use crate::{deployer::Pruning, rule::manifests, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "not-checked",
    policy: Policy::ClaimProtection,
    summary: "A HelmRelease, Kustomization, Application or ApplicationSet changes, and what it renders was not examined",
    explanation: "These objects only say what to render. One line in them can bring a new database version or delete a \
        PVC, and `check` sees none of that.",
    remedy: "Run [`statewarden repo`](../repo.md), which renders them at both revisions.",
    leaves_alone: "Those that are new or unchanged.",
    severity: Some(Severity::Warning),
    watches: manifests![Kustomization, HelmRelease, Application, ApplicationSet],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    if !change.has_manifest() {
        return;
    }
    let Some(old) = change.before() else { return };
    let event = match change.after() {
        Some(new) if new.at("spec") != old.at("spec") => "changes",
        None if change.pruning() != Pruning::Kept => "is removed",
        _ => return,
    };
    let message = format!("{old} {event}, and what it deploys was not examined");
    let advice = "Run `statewarden repo --base main` in its repository, with your base branch in place of main.";
    cx.report(cx.finding(change.object(), "metadata.name", message).advisory().advice(advice));
}
