use super::{Resize, SIZES, sized_volumes};
use crate::{
    Quantity,
    inspect::class_of,
    model::{ClassName, drivers, operators::EditKind},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "resize-limit",
    policy: Policy::ClaimResize,
    summary: "A PVC asks for more than its StorageClass or driver allows, or grows implausibly in one step",
    explanation: "A mistyped size such as `10Pi` is accepted, and then either fails in the backend or is billed. A volume \
        that has grown cannot shrink again, so admission is the only place to stop it. The limits are \
        `resize.classes.<name>.maxSize`, else the driver's known maximum, and `resize.maxGrowthFactor` times the old size.",
    remedy: "Correct the size. If it is intended, raise the limit in the settings or waive the rule.",
    leaves_alone: "Lowering a request, and PVCs on drivers without a known maximum.",
    errors: &[ErrorText::RESIZE_FAILED.sometimes()],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: SIZES,
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    change.claims().for_each(|claim| check_claim(claim, Resize::of(change), cx));
    for edit in sized_volumes(change, cx) {
        let [old, new] = [&edit.old, &edit.new].map(|side| Some(Claim::of_storage(change.object(), side.storage()?)));
        let Some(new) = new else { continue };
        let old = old.filter(|_| matches!(edit.kind, EditKind::Growth | EditKind::Shrinking));
        check_claim(new, old.and_then(|old| Resize::between(old, new)), cx);
    }
}

fn check_claim(claim: Claim, resize: Option<Resize>, cx: Context) {
    let Some(size) = claim.size() else { return };
    if resize.is_some_and(|resize| resize.to <= resize.from) {
        return;
    }
    match (maximum(claim, size, cx), resize) {
        (Some((limit, source)), _) if size > limit => cx.report(too_large(claim, size, limit, &source, cx)),
        (_, Some(resize)) => check_growth_factor(resize, cx),
        (_, None) => {}
    }
}

fn too_large(claim: Claim, size: Quantity, limit: Quantity, source: &str, cx: Context) -> Finding {
    let message = format!("{claim} asks for {size}, more than the {limit} that {source} allows");
    let finding = cx.finding(claim.object, claim.size_field(), message);
    let advice = format!("Ask for at most {limit}, or set a higher resize.classes.<name>.maxSize.");
    finding.advice(advice).key(claim.name()).magnitude(size.magnitude())
}

/// The limit and whose it is. The class is read only for a size that some limit could be below.
fn maximum(claim: Claim, size: Quantity, cx: Context) -> Option<(Quantity, String)> {
    let limits = &cx.settings().resize.classes;
    let limit_of = |class: &str| limits.iter().find(|(name, _)| name == class).map(|(_, limit)| limit);
    let configured = |class: &str| Some((limit_of(class)?.max_size, format!("StorageClass {class:?}")));
    let mut lowest = drivers::smallest_max_size();
    match claim.class_name() {
        ClassName::Named(class) if limit_of(class).is_some() => return configured(class),
        ClassName::Default => lowest = limits.iter().map(|(_, limit)| limit.max_size).chain(lowest).min(),
        _ => {}
    }
    if lowest.is_none_or(|lowest| size <= lowest) {
        return None;
    }

    let class = class_of(claim, cx)?;
    let driver = class.at("provisioner").text()?;
    configured(class.name()).or_else(|| Some((drivers::find(driver)?.max_size?, format!("driver {driver}"))))
}

fn check_growth_factor(Resize { old, new, from, to }: Resize, cx: Context) {
    let factor = cx.settings().resize.max_growth_factor;
    // A volume may have been made much larger than its claim asked.
    let limit = old.capacity().map_or(from, |capacity| capacity.max(from)).times(factor);
    if to <= limit {
        return;
    }
    let message =
        format!("{new} would grow from {from} to {to}, over {factor} times its size, and can never shrink again");
    let finding = cx.finding(new.object, new.size_field(), message).label(format!("was {from}"));
    let advice = format!("Check the unit. If the size is intended, grow it in steps, to at most {limit} at first.");
    cx.report(finding.advice(advice));
}
