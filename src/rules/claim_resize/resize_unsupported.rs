use super::Resize;
use crate::{
    Answer,
    inspect::{can_expand, shipped_class_of},
    model::ClassName,
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "resize-unsupported",
    policy: Policy::ClaimResize,
    summary: "A PVC grows, but it is unbound or its StorageClass does not allow expansion",
    explanation: "The API server refuses the growth halfway through the release. It lets a PVC grow only once it is \
        bound, and only if its StorageClass has `allowVolumeExpansion: true`.\n\n\
        If the StorageClass is outside the input, the name of one that comes with a distribution and cannot expand gets \
        a warning: `local-path`, `microk8s-hostpath`, `hostpath`, `openebs-hostpath` and `gp2`.",
    remedy: "Wait until the PVC is bound. If the driver supports expansion, turn it on in the StorageClass with the \
        printed command. Otherwise keep the size, and copy the data to a new, larger PVC.",
    leaves_alone: "Another spelling of the same size.",
    errors: &[
        ErrorText::new("kube-apiserver", "only dynamically provisioned pvc can be resized"),
        ErrorText::new("kube-apiserver", "the storageclass that provisions the pvc must support resize"),
        ErrorText::PVC_IMMUTABLE.sometimes(),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: &[Watch::on(Kind::Claim, &[Operation::Update])],
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    steps: &[StepKind::AllowExpansion],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(Resize { old, new, from, to }) = Resize::growth(change) else { return };
    let finding = |cause: &str| {
        let message = format!("{new} will be refused, as it cannot grow from {from} to {to}: {cause}");
        cx.finding(new.object, new.size_field(), message).label(format!("was {from}")).refused()
    };
    let keep_or_copy = format!("Keep {from}, or copy the data to a new, larger PVC.");
    cx.report(match old.class_name() {
        _ if !old.is_bound() => {
            finding("it is not bound yet").advice(format!("Keep {from} until it is bound, and grow it then."))
        }
        class if class != new.class_name() && class != ClassName::Default => {
            finding("its StorageClass changes in the same update").advice("Keep its storageClassName as it is.")
        }
        ClassName::Named(class) if cx.quietly().get(Kind::StorageClass, "", class) == Answer::Absent => {
            finding(&format!("its StorageClass {class:?} does not exist")).advice(keep_or_copy)
        }
        ClassName::Named(class) if let Some(shipped) = shipped_class_of(old, cx) => {
            let message = format!(
                "{new} grows from {from} to {to}, which will be refused if StorageClass {class:?} is the one that \
                 comes with {}: that lacks allowVolumeExpansion",
                shipped.distribution
            );
            let remedy = if shipped.is_local {
                format!("Keep {from}: such a volume is a folder, and is not held to its size.")
            } else {
                "First set allowVolumeExpansion: true in the StorageClass.".to_owned()
            };
            let finding = cx.finding(new.object, new.size_field(), message).label(format!("was {from}"));
            finding.advice(format!("{remedy} To be sure, pass the StorageClass with --with or use --live.")).advisory()
        }
        _ if can_expand(old, cx) != Some(false) => return,
        ClassName::Named(class) => finding(&format!("its StorageClass {class:?} lacks allowVolumeExpansion"))
            .advice(format!("{keep_or_copy} If the driver can expand volumes, allow that first:"))
            .plan([FixStep::new(Kind::StorageClass, "", class, FixAction::AllowExpansion)]),
        ClassName::Default | ClassName::None => {
            finding("it has no StorageClass that can expand it").advice(keep_or_copy)
        }
    });
}
