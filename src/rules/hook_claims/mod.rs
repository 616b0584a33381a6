//! Claims that hooks delete.

pub(super) mod claim_terminating;
pub(super) mod hook_claim_in_use;
pub(super) mod hook_claim_recreated;
pub(super) mod hook_needs_release_claim;

use super::prelude::*;
use crate::model::Hook;

/// Advises to make a hook claim an ordinary one. Helm takes over an existing object only if it is marked as the release's.
fn advise_ordinary_claim(finding: Finding, claim: &Object, hook: Hook) -> Finding {
    let step = |deed| Step::new(Kind::Claim, claim.namespace(), claim.name(), deed);
    let unhook = step(Deed::Unhook { annotations: hook.annotation_keys().into() });
    let advice = "Make it an ordinary claim by removing its hook annotations from the manifest.";
    if !hook.is_helm() {
        return finding.advice(format!("{advice} To keep the existing claim, remove them there too:")).plan([unhook]);
    }

    let names = [
        claim.annotation("meta.helm.sh/release-name"),
        claim.label("app.kubernetes.io/instance"),
        claim.label("release"),
    ];
    let release = names.into_iter().find_map(Json::text).map(str::to_owned);
    let hint = if release.is_some() { "" } else { ", with its name in RELEASE," };
    let advice = format!("{advice} To keep the existing claim, hand it to the release{hint} before you upgrade:");
    finding.advice(advice).plan([unhook, step(Deed::HandOver { release })])
}
