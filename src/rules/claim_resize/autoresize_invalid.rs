use super::{STORAGE_LIMIT, autoresize_limit};
use crate::{
    Quantity,
    inspect::{can_expand, class_of},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "autoresize-invalid",
    policy: Policy::ClaimResize,
    summary: "The pvc-autoresizer annotations of a PVC will never make it grow",
    explanation: "pvc-autoresizer skips a PVC whose `resize.topolvm.io/*` annotations it cannot parse, with only a \
        line in its log, and it never checks that the StorageClass can expand. Either way the first sign is a full \
        disk.",
    remedy: "Give `storage_limit` a quantity, `threshold` and `increase` a percentage up to 100% or a positive \
        quantity, and `inodes-threshold` a percentage. The StorageClass needs `allowVolumeExpansion: true` and the \
        annotation `resize.topolvm.io/enabled: \"true\"`.",
    leaves_alone: "These only get a warning: no limit, a limit that is reached, a StorageClass without that \
        annotation, and Block mode.",
    errors: &[
        ErrorText::new("pvc-autoresizer", "failed to convert threshold annotation"),
        ErrorText::new("pvc-autoresizer", "failed to convert increase annotation"),
        ErrorText::new("pvc-autoresizer", "invalid storage limit"),
        ErrorText::new("pvc-autoresizer", "volume storage limit reached"),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::Claim), Watch::on(Kind::StatefulSet, &[Operation::Create])],
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

struct Annotation {
    key: &'static str,
    parses: fn(&str) -> bool,
    expected: &'static str,
}

const AMOUNT: &str = "a percentage up to 100% or a positive quantity";
const ANNOTATIONS: [Annotation; 4] = [
    Annotation { key: STORAGE_LIMIT, parses: |text| quantity(text).is_some(), expected: "a quantity such as 100Gi" },
    Annotation { key: "resize.topolvm.io/threshold", parses: is_amount, expected: AMOUNT },
    Annotation { key: "resize.topolvm.io/increase", parses: is_amount, expected: AMOUNT },
    Annotation {
        key: "resize.topolvm.io/inodes-threshold",
        parses: is_percentage,
        expected: "a percentage up to 100%",
    },
];

pub(crate) fn check(change: &Change, cx: Context) {
    change.claims().for_each(|claim| check_claim(claim, cx));
}

fn check_claim(claim: Claim, cx: Context) {
    let value = |annotation: &Annotation| claim.annotation(annotation.key).scalar().filter(|text| !text.is_empty());
    let Some(first) = ANNOTATIONS.iter().find(|annotation| value(annotation).is_some()) else { return };
    let finding = |key: &str, cause: &str| {
        let field = claim.root().then("metadata.annotations").key(key);
        cx.finding(claim.object, field, format!("{claim} will not be autoresized: {cause}"))
            .key(format!("{} {cause}", claim.name()))
    };

    let is_unparsable = |annotation: &&Annotation| value(annotation).is_some_and(|text| !(annotation.parses)(&text));
    if let Some(bad) = ANNOTATIONS.iter().find(is_unparsable) {
        let cause = format!("{} is {}, which does not parse", bad.key, prose::value(claim.annotation(bad.key)));
        cx.report(finding(bad.key, &cause).advice(format!("Set it to {}.", bad.expected)));
    } else if Quantity::of(claim.annotation(STORAGE_LIMIT)) == Some(Quantity::ZERO) {
        // That is how the autoresizer is turned off for one claim.
        let advice = "Set a limit above its size to turn growth on.";
        cx.report(finding(STORAGE_LIMIT, "its limit is 0").advisory().advice(advice));
    } else if can_expand(claim, cx) == Some(false) {
        let advice =
            "Use a StorageClass with `allowVolumeExpansion: true`, or remove the resize.topolvm.io annotations.";
        cx.report(finding(first.key, "its StorageClass cannot expand volumes").advice(advice));
    } else if let Some((cause, advice)) = reason_not_to_grow(claim, cx) {
        cx.report(finding(first.key, cause).advisory().advice(advice));
    }
}

fn reason_not_to_grow(claim: Claim, cx: Context) -> Option<(&'static str, &'static str)> {
    let Some(limit) = autoresize_limit(claim) else {
        return Some(("it has no limit", "Set resize.topolvm.io/storage_limit."));
    };
    if claim.is_block() {
        return Some(("only filesystems are measured, and it is in Block mode", "Grow it by hand."));
    }
    if claim.size().max(claim.capacity()) >= Some(limit) {
        return Some(("it has reached its limit", "Raise resize.topolvm.io/storage_limit if it should grow further."));
    }
    let class = class_of(claim, cx.quietly())?;
    (!class.annotation("resize.topolvm.io/enabled").says_true()).then_some((
        "autoresizing is not enabled on its StorageClass",
        "Annotate the StorageClass with resize.topolvm.io/enabled=true.",
    ))
}

/// The autoresizer does not trim its annotations, as the API server trims a request.
fn quantity(text: &str) -> Option<Quantity> {
    if text.trim() == text { text.parse().ok() } else { None }
}

fn is_percentage(text: &str) -> bool {
    // A quantity without a unit is written like a float.
    let rate = text.strip_suffix('%').filter(|rate| !rate.ends_with(char::is_alphabetic)).and_then(quantity);
    rate.is_some_and(|rate| rate >= Quantity::ZERO && Some(rate) <= quantity("100"))
}

fn is_amount(text: &str) -> bool {
    is_percentage(text) || quantity(text) > Some(Quantity::ZERO)
}
