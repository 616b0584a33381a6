use super::{SIZES, sized_volumes};
use crate::{Quantity, finding::Evidence, inspect::class_of, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-size-typo",
    policy: Policy::ClaimResize,
    summary: "A PVC asks for less than a megabyte, which is almost always a wrong or missing unit",
    explanation: "`100m` is a tenth of a byte, and `10` is ten bytes. The API server accepts both, and the driver then \
        fails or makes its smallest volume. In a StatefulSet's volume claim template the size is immutable, so the \
        typo cannot be corrected afterwards.",
    remedy: "Write the unit: `100Mi`, `10Gi`.",
    leaves_alone: "Decimal sizes such as `1.5Gi` and `0.1Gi`, and PVCs that bind to an existing volume, as with a \
        StorageClass that has no provisioner, for which the size is only a minimum.",
    errors: &[
        ErrorText::new("kube-apiserver", r#"fractional byte value "…" is invalid, must be an integer"#).sometimes()
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: SIZES,
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

const SMALLEST_PLAUSIBLE: Quantity = Quantity::bytes(1_000_000);

pub(crate) fn check(change: &Change, cx: Context) {
    change.claims().for_each(|claim| check_claim(claim, cx));
    for storage in sized_volumes(change, cx).iter().filter_map(|edit| edit.new.storage()) {
        check_claim(Claim::of_storage(change.object(), storage), cx);
    }
}

fn check_claim(claim: Claim, cx: Context) {
    let Some(size) = claim.size() else { return };
    if size >= SMALLEST_PLAUSIBLE || !claim.awaits_provisioning() {
        return;
    }
    let class = class_of(claim, cx.quietly());
    if class.as_ref().is_some_and(|class| class.at("provisioner") == "kubernetes.io/no-provisioner") {
        return;
    }
    // Nobody means a fraction of a byte, whatever the class.
    let evidence = if class.is_some() || size < Quantity::bytes(1) { Evidence::Shown } else { Evidence::Likely };
    let written = claim.json().at("spec.resources.requests.storage").scalar().unwrap_or_default();
    let amount = if size < Quantity::bytes(1) { "less than a byte" } else { "less than a megabyte" };
    let advice = match written.strip_suffix('m') {
        Some(number) => format!("Write {number}Mi: a lower-case m means thousandths."),
        None if written.ends_with(|c: char| c.is_ascii_digit()) => format!("Add a unit, as in {written}Gi."),
        None => "Use a larger unit, such as Mi or Gi.".to_owned(),
    };
    let finding =
        cx.finding(claim.object, claim.size_field(), format!("{claim} asks for {written}, which is {amount}"));
    cx.report(finding.label("wrong or missing unit").advice(advice).key(claim.name()).with_evidence(evidence));
}
