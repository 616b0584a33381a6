use crate::{inspect::can_expand, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-undersized",
    policy: Policy::ClaimResize,
    summary: "A StatefulSet's PVC is smaller than its volume claim template",
    explanation: "A volume claim template applies only to new PVCs. When a StatefulSet is deleted and created again \
        with a larger template, by hand, by force or by an operator, its PVCs keep their old size. The manifest then \
        promises space that the pods do not have.",
    remedy: "Grow the PVC with the printed command. If its StorageClass cannot expand volumes, set \
        `allowVolumeExpansion` there first, or move the data.",
    leaves_alone: "PVCs that are larger, or whose volume is large enough, or that have been asked to grow.",
    severity: Some(Severity::Warning),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::StatefulSet, Kind::StorageClass],
    lists: &[Kind::StatefulSet, Kind::StorageClass],
    steps: &[StepKind::GrowClaim],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let object = change.object();
    let Some(claim) = Claim::of(object).filter(|claim| claim.is_bound() && !object.is_terminating()) else { return };
    let Some(set) = cx.release().set_of(object) else { return };
    let Some((template, _)) = Claim::templates_in(set).zip(set.series()).find(|(_, series)| series.holds(object))
    else {
        return;
    };
    let Some(wanted) = template.size().filter(|wanted| Some(*wanted) > claim.size().max(claim.capacity())) else {
        return;
    };

    let message = format!("{} is smaller than the {wanted} in its volume claim template", claim.with_size());
    let finding = cx.finding(object, claim.size_field(), message).related(
        set,
        template.size_field(),
        format!("asks for {wanted}"),
    );
    cx.report(match can_expand(claim, cx.quietly()) {
        Some(false) => finding.advice(
            "Its StorageClass does not allow expansion. Set allowVolumeExpansion there if the driver supports it, or \
             copy the data to a larger PVC.",
        ),
        _ => finding.advice("Grow it, which keeps its data:").plan(FixStep::on(object, FixAction::GrowClaim(wanted))),
    });
}
