use crate::{model::ClassName, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-class-null",
    policy: Policy::ClaimResize,
    summary: "A PVC has `storageClassName: null`, which later applies try to clear",
    explanation: "A template that prints the key with no value renders a null. The PVC is created and gets the default \
        StorageClass, and then every later apply tries to clear that class and is refused.",
    remedy: "Leave the key out to get the default class. A PVC that was already applied with the null needs its live \
        class written out instead, which `--fix` does under `--live`: dropping the key would clear the class too.",
    leaves_alone: "Volume claim templates, where a null does no harm, and `\"\"`, which asks for no class.",
    errors: &[ErrorText::PVC_IMMUTABLE.sometimes()],
    severity: Some(Severity::Warning),
    watches: &[Watch::manifests(Kind::Claim)],
    steps: &[StepKind::EditManifest],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(claim) = change.after() else { return };
    if change.authored()["spec"].get("storageClassName") != Some(&Json::Null) {
        return;
    }
    let message =
        format!("{claim} will get the default StorageClass, and later applies will be refused for trying to clear it");
    let finding = cx.finding(claim, "spec.storageClassName", message).label("null clears the field on every apply");
    let advice =
        "Leave the key out or, if the PVC was already applied like this, set it to the StorageClass that the PVC has.";
    cx.report(finding.advice(advice).edits(edit(change)));
}

/// Taking the key out of a manifest that has been applied asks the server to clear the class too.
fn edit(change: &Change) -> Option<Edit> {
    let field = Field::at("spec.storageClassName");
    match change.before().and_then(Claim::of) {
        None => Some(Edit::Remove(field)),
        Some(live) => match live.class_name() {
            ClassName::Named(class) if live.object.is_stored() => Some(Edit::Set(field, class.into())),
            _ => None,
        },
    }
}
