use super::{Resize, autoresize_limit};
use crate::{finding::Repair, model::immutable, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "resize-shrink",
    policy: Policy::ClaimResize,
    summary: "The storage request of a PVC is lowered, which the API server refuses",
    explanation: "A volume cannot shrink. Most often nobody meant it to: a person or an autoresizer grew the live PVC, \
        and the manifest still has the old size, so every later apply fails.\n\n\
        If pvc-autoresizer or Trident's autogrow manages the PVC, admission keeps the live size and the apply goes \
        through. Server-side apply reports a conflict before any webhook is called, unless it forces conflicts.",
    remedy: "Commit the size that the finding names. `--fix` writes it.",
    leaves_alone: "From Kubernetes 1.32, a lower request that stays above `status.capacity`: that is how a failed \
        resize is undone.",
    errors: &[
        ErrorText::new("kube-apiserver", "field can not be less than previous value"),
        ErrorText::new("kube-apiserver", "field can not be less than status.capacity"),
        ErrorText::new("kube-apiserver", "conflict with …: .spec.resources.requests.storage"),
    ],
    action: Some(Action::Mutate),
    severity: Some(Severity::Error),
    watches: &[Watch::on(Kind::Claim, &[Operation::Update])],
    steps: &[StepKind::EditManifest],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(Resize { old, new, from, to }) = Resize::of(change) else { return };
    if !immutable::refuses_shrink(old, new, cx.settings().kube_version) {
        return;
    }

    let live_size = old.json().at("spec.resources.requests.storage").to_value();
    let keep = Edit::Set(new.size_field(), live_size);
    let repair = (is_autoresized(old) || is_autoresized(new)).then(|| Repair {
        edits: vec![keep.clone()],
        announcement: format!(
            "{new} has been autoresized to {from}, so that size was kept in place of {to}. Commit {from}."
        ),
    });
    let message = format!("{new} will be refused: it cannot shrink from {from} to {to}");
    let finding = cx.finding(new.object, new.size_field(), message).label(format!("the PVC already asks for {from}"));
    let advice = format!("Set the request to {from}. For a smaller volume, copy the data to a new PVC.");
    cx.report(finding.advice(advice).edits([keep]).repair(repair).refused());
}

fn is_autoresized(claim: Claim) -> bool {
    let trident_policy = claim.annotation("trident.netapp.io/autogrowPolicy").text();
    autoresize_limit(claim).is_some() || trident_policy.is_some_and(|policy| !policy.eq_ignore_ascii_case("none"))
}
