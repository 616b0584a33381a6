//! The part of `owner-deletes-claims` for a HelmRelease that answers a failed upgrade with an uninstall.

use std::{collections::BTreeSet, rc::Rc};

use super::owned::claims_deleted_with;
use crate::{Deployer, deployer::helm_release, rules::prelude::*};

const STRATEGY: &str = "spec.upgrade.remediation.strategy";
const ADVICE: &str = "set upgrade.remediation.strategy to rollback, or give what holds the data the annotation \
    helm.sh/resource-policy: keep in the chart.";

/// Any upgrade may fail, for reasons that no manifest shows.
pub(super) fn warn(unit: &Object, cx: Context) {
    let claims = claims_at_stake(unit, false, cx);
    if !claims.is_empty() {
        let message =
            format!("{unit} is uninstalled if an upgrade fails, which deletes the data in {}", named(&claims));
        let finding = cx.finding(unit, STRATEGY, message).label("the default is rollback").key("remediation");
        cx.report(finding.advice(format!("To keep the data, {ADVICE}")).advisory());
    }
}

/// Reports the loss that follows from another rule's `findings` for a change.
pub(crate) fn follow(findings: &[Finding], change: &Change, cx: Context) {
    let Some(unit) = change.unit.as_ref().filter(|unit| helm_release::uninstalls_on_failure(unit)) else { return };
    let Some(failure) = findings.iter().find(|finding| fails_upgrade(finding, change, unit)) else { return };
    let claims = claims_at_stake(unit, true, cx);
    if claims.is_empty() || cx.is_waived_on(unit) || cx.is_waived_on(change.object()) {
        return;
    }
    let (object, cause) = (change.object(), failure.rule.id);
    let message = format!(
        "{object} will fail the upgrade, and {unit} is then uninstalled, which deletes the data in {}",
        named(&claims)
    );
    let finding = cx.finding(object, failure.field.clone(), message).label(format!("see {cause}"));
    let advice = format!("First, in a separate change, {ADVICE} Then fix what {cause} reports.");
    let finding = finding.related(unit, STRATEGY, "this answers a failure with an uninstall").advice(advice);
    cx.report(finding.recurring_if(failure.recurs()));
}

fn fails_upgrade(finding: &Finding, change: &Change, unit: &Object) -> bool {
    if finding.severity < Severity::Error || finding.facts.is_dormant() {
        return false;
    }
    finding.is_refused()
        || match finding.facts.fails {
            Fails::Nothing => false,
            Fails::Deploy => true,
            Fails::Readiness => helm_release::waits_for(unit, change.object()),
        }
}

/// Helm uninstalls the revision that has failed, and so goes by the new manifests. Either form of an object may be live.
fn claims_at_stake(unit: &Object, only_existing: bool, cx: Context) -> Rc<Vec<String>> {
    cx.release().memo("PVCs of a failed upgrade", &format!("{unit} {only_existing}"), || {
        let mut claims = BTreeSet::new();
        for change in cx.release().uninstalled_on_failure_of(unit) {
            let written = change.as_written();
            let is_uninstalled = Deployer::Helm.tool().uninstalls(&written, &written, change.deployers.options);
            if is_uninstalled && (change.before().is_some() || !only_existing) {
                let forms = change.before().into_iter().chain(change.after());
                claims.extend(forms.flat_map(|form| claims_deleted_with(form, helm_release::orphans(unit), cx)));
            }
        }
        Vec::from_iter(claims)
    })
}

fn named(claims: &[String]) -> String {
    prose::named("PVC", claims)
}
