//! What a Flux HelmRelease adds to Helm. Paths are in fluxcd/helm-controller.

use super::helm::{self, OWNERSHIP};
use crate::model::{Kind, Object};

/// `internal/release/name.go` keeps this much of a longer name than Helm allows, and adds a hash.
const LONGEST_NAME: usize = 53;
const KEPT_OF_LONG_NAME: usize = 40;

/// Once its retries are used up, it waits for another change.
pub(super) const RETRY: &str =
    "merge the change or, if its upgrade has failed already, run `flux reconcile helmrelease` with --force";

/// The labels with its namespace and its name: `internal/postrender/common_renderer.go`.
pub(super) const ORIGIN: [&str; 2] = ["helm.toolkit.fluxcd.io/namespace", "helm.toolkit.fluxcd.io/name"];

pub(super) fn has_deployed(live: &Object) -> bool {
    live.label(ORIGIN[1]).text().is_some()
}

/// Whether it creates a missing object again from the release that is deployed.
pub(crate) fn corrects_drift(unit: &Object) -> bool {
    unit.at("spec.driftDetection.mode") == "enabled"
}

/// `internal/action/upgrade.go`. None if it goes on as the release was begun.
pub(super) fn upgrades_server_side(unit: &Object) -> Option<bool> {
    match unit.at("spec.upgrade.serverSideApply").text() {
        _ if runs_helm_3(unit) => Some(false),
        Some("enabled") => Some(true),
        Some("disabled") => Some(false),
        _ => None,
    }
}

/// `internal/action/uninstall.go`
pub(crate) fn orphans(unit: &Object) -> bool {
    unit.at("spec.uninstall.deletionPropagation") == "orphan"
}

/// Whether it answers a failed upgrade with an uninstall: `internal/reconcile/atomic_release.go`.
pub(crate) fn uninstalls_on_failure(unit: &Object) -> bool {
    let (upgrade, remediation) = (unit.at("spec.upgrade"), unit.at("spec.upgrade.remediation"));
    let remediates = remediation["retries"].int().is_some_and(|retries| retries != 0)
        || remediation["remediateLastFailure"].is_true();
    unit.is(Kind::HelmRelease)
        && remediation["strategy"] == "uninstall"
        && remediates
        && upgrade.at("strategy.name") != "RetryOnFailure"
}

/// Whether an upgrade fails if this object's pods or volume do not come up.
pub(crate) fn waits_for(unit: &Object, object: &Object) -> bool {
    let acts_later = object.is(Kind::CronJob) || object.is(Kind::Autoscaler);
    !acts_later && !unit.at("spec.upgrade.disableWait").is_true()
}

/// From Helm 4.3, `pkg/action/uninstall.go` leaves an object that is marked as another release's.
pub(super) fn may_spare(unit: &Object, live: &Object) -> bool {
    let Some((name, namespace)) = live.annotation(OWNERSHIP.release_key).text().zip(helm::namespace_of(live)) else {
        return false;
    };
    let target = unit.at("spec.targetNamespace").text();
    let own = match (unit.at("spec.releaseName").text(), target) {
        (Some(own), _) => own.to_owned(),
        (None, Some(target)) => format!("{target}-{}", unit.name()),
        (None, None) => unit.name().to_owned(),
    };
    let is_own_name = match own.len() > LONGEST_NAME {
        true => name.get(..KEPT_OF_LONG_NAME) == own.get(..KEPT_OF_LONG_NAME),
        false => name == own,
    };
    let is_own = is_own_name && namespace == target.unwrap_or(unit.namespace());
    !is_own && !runs_helm_3(unit)
}

/// The controllers that are built on Helm 4 serve neither `v2beta1` nor `v2beta2`.
fn runs_helm_3(unit: &Object) -> bool {
    unit.api_version().contains("/v2beta")
}
