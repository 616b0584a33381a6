use crate::{
    Answer,
    inspect::class_of,
    model::{ClassName, drivers},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "claim-unprovisionable",
    policy: Policy::ClaimResize,
    summary: "A PVC will stay Pending, as its StorageClass cannot provision it",
    explanation: "A block device cannot hold a filesystem that several nodes write to, so drivers such as EBS refuse \
        ReadWriteMany. The PVC is accepted anyway and stays Pending, and its access modes are immutable. A \
        StorageClass that does not exist is only a warning, since it may be created later.",
    remedy: "Ask for ReadWriteOnce, or use a StorageClass backed by a file service such as NFS, EFS or CephFS.",
    leaves_alone: "Drivers that the rule does not know, `volumeMode: Block`, and PVCs that bind to an existing volume. \
        Only the CLI sees that a volume's `claimRef` reserves it, so at admission the PVC needs `volumeName`.",
    errors: &[
        ErrorText::new("the EBS CSI driver", "Volume capabilities not supported").event("ProvisioningFailed"),
        ErrorText::new("kube-controller-manager", r#"storageclass.storage.k8s.io "…" not found"#)
            .event("ProvisioningFailed"),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: &[Watch::on(Kind::Claim, &[Operation::Create]), Watch::on(Kind::StatefulSet, &[Operation::Create])],
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    change.claims().for_each(|claim| check_claim(claim, cx));
}

fn check_claim(claim: Claim, cx: Context) {
    if !claim.awaits_provisioning() {
        return;
    }
    let is_reserved = || cx.release().has_volume_for(claim.object.namespace(), claim.name());
    if let ClassName::Named(name) = claim.class_name()
        && cx.as_precaution().get(Kind::StorageClass, "", name) == Answer::Absent
        && !is_reserved()
    {
        let message = format!(
            "{claim} will stay Pending unless a PersistentVolume is created for it: StorageClass {name:?} does not \
                 exist"
        );
        let finding = cx.finding(claim.object, claim.root().then("spec.storageClassName"), message).key(claim.name());
        cx.report(
            finding.advisory().advice("Create that StorageClass, or name one that `kubectl get storageclass` lists."),
        );
        return;
    }

    let Some(class) = block_class(claim, cx) else { return };
    if is_reserved() {
        return;
    }
    let driver = class.at("provisioner").text().unwrap_or_default();
    let message = format!(
        "{claim} will stay Pending: it asks for ReadWriteMany, but StorageClass {:?} makes block devices ({driver})",
        class.name()
    );
    let finding = cx
        .finding(claim.object, claim.root().then("spec.accessModes"), message)
        .label("ReadWriteMany needs a shared filesystem")
        .related(&class, "provisioner", "but this driver makes block devices")
        .advice(
            "Ask for ReadWriteOnce, or use a StorageClass backed by a file service. To bind it to an existing \
             PersistentVolume, set volumeName.",
        );
    cx.report(finding.key(claim.name()));
}

/// The class of a claim that asks it for a shared filesystem, if it makes only block devices.
pub(super) fn block_class(claim: Claim, cx: Context) -> Option<Object> {
    if !claim.awaits_provisioning() || !claim.asks_for("ReadWriteMany") || claim.is_block() {
        return None;
    }
    class_of(claim, cx).filter(|class| drivers::makes_block_devices(class.json()))
}
