//! Claims that hooks delete.

pub(super) mod claim_terminating;
pub(super) mod hook_claim_in_use;
pub(super) mod hook_claim_recreated;
pub(super) mod hook_left_over;
pub(super) mod hook_needs_release_claim;

use super::prelude::*;
use crate::{
    Deployer,
    deployer::{Hook, helm},
};

fn advise_ordinary_claim(finding: Finding, change: &Change, hook: &Hook) -> Finding {
    let advice = "Make it an ordinary PVC by removing its hook annotations from the manifest.";
    keep_existing_claim(finding, change, hook, advice)
}

/// Adds the steps that keep a PVC which stops being a hook. Helm takes one over only if it is marked as the release's.
fn keep_existing_claim(finding: Finding, change: &Change, hook: &Hook, advice: &str) -> Finding {
    let claim = change.object();
    let step = |action| FixStep::new(Kind::Claim, claim.namespace(), claim.name(), action);
    // Until every revision that may be deployed has lost the hook, one of them can still delete the claim.
    let volume = Claim::of(change.before().unwrap_or(claim)).and_then(Claim::volume_name);
    let mut steps: Vec<_> = volume.map(FixStep::retain_volume).into_iter().collect();
    steps.push(step(FixAction::Unhook { annotations: hook.annotations.clone() }));

    if hook.runner != Deployer::Helm {
        return finding
            .advice(format!("{advice} To keep the existing PVC, remove them from the live object too:"))
            .plan(steps);
    }
    let release = helm::release_of(claim).map(str::to_owned);
    let hint = if release.is_some() { "" } else { ", with the release's name in RELEASE," };
    steps.push(step(FixAction::HandOver { release }));
    let advice = format!("{advice} To keep the existing PVC, hand it to the release{hint} before you upgrade:");
    finding.advice(advice).plan(steps)
}
