use crate::{inspect::can_expand, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-undersized",
    policy: Policy::ClaimResize,
    summary: "A StatefulSet's claim is smaller than its template",
    explanation: "A template applies only to claims that have yet to be made. When a set is deleted and created again with a \
        larger one, by hand, by force or by an operator, its claims keep their old size. The manifest then promises space \
        that the pods do not have. Only [`scan`](../live.md#scan) reports this.",
    remedy: "Grow the claim with the printed command. If its class cannot expand, set `allowVolumeExpansion` on that first, \
        or move the data.",
    leaves_alone: "Claims that are larger, or whose volume is large enough, or that have been asked to grow.",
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

    let message = format!("{} is smaller than the {wanted} in its template", claim.with_size());
    let finding = cx.finding(object, claim.size_field(), message).related(
        set,
        template.size_field(),
        format!("asks for {wanted}"),
    );
    cx.report(match can_expand(claim, cx.quietly()) {
        Some(false) => finding.advice("Its class cannot expand. Set allowVolumeExpansion there if the driver can, or copy the data to a larger claim."),
        _ => finding.advice("Grow it, which keeps its data:").plan(FixStep::on(object, FixAction::GrowClaim(wanted))),
    });
}
