//! The PVCs that go with a Kustomization, a HelmRelease, a ResourceSet, an Application or its set.

use std::collections::BTreeSet;

use super::{
    owned::{self, claims_deleted_with},
    prune_advice::{self, OR_WAIVE, keep_annotations},
};
use crate::{
    Answer, Deploy, Deployer, NoCluster, ObjectId,
    deployer::{Pruning, inventory, unit},
    model::unmodelled,
    release::{grouped, or_empty},
    rules::prelude::*,
};

/// A module is granted no more. What else a unit deletes is sent to it in turn.
const READ_AT_ADMISSION: [Kind; 2] = [Kind::Claim, Kind::StatefulSet];

/// What the deletion of some units removes, by their inventories.
#[derive(Default)]
struct Removals {
    read: Vec<Change>,
    /// Of objects that may have PVCs, and of which only the name is known.
    unread: Vec<Change>,
    /// Whether a lookup failed. That alone is no reason to deny.
    has_failed_read: bool,
    /// The units that record no inventory.
    unlisted: Vec<Object>,
    /// Flux's own Kustomization lists itself.
    followed: BTreeSet<ObjectId>,
}

pub(super) fn check(unit: &Object, change: &Change, cx: Context) {
    let rendered = cx.release().going_with(unit);
    let mut removals = Removals::default();
    if rendered.is_empty() && change.after().is_none() {
        removals.follow(change, change.requester().is_some(), cx);
    }
    let (event, undo) = match change.after() {
        Some(_) => {
            ("gets a new release name, namespace or chart, so its old release is uninstalled", "Undo that edit.")
        }
        None if change.requester().is_some() => ("is deleted", "Keep it."),
        None if cx.release().renders(unit) => {
            ("moves to another release, and is deleted by the old one", "Leave it where it is.")
        }
        None => ("is deleted or renamed", "Keep it, under its name."),
    };
    // `not-checked` says so of a manifest.
    removals.unlisted.retain(|unlisted| !change.has_manifest() || unlisted.id() != unit.id());
    report_loss(change, rendered.iter().copied().chain(&removals.read), event, undo, cx);
    removals.report_unread(change, event, cx);
}

/// For the removal of a CRD whose resources are units of this kind.
pub(super) fn check_definition(kind: Kind, change: &Change, cx: Context) {
    let mut removals = Removals::default();
    let units = cx.release().existing(kind, None);
    units.iter().for_each(|unit| removals.follow(&change.deleting(unit.clone()), false, cx));
    let event = format!("is deleted with every {kind}");
    report_loss(change, &removals.read, &event, "Keep it.", cx);
    removals.report_unread(change, &event, cx);
    let saw_cluster = change.has_manifest() && cx.has_whole_lists();
    if units.is_empty() && !saw_cluster {
        let message = format!("{} {event}, and those delete what they deployed, PVCs included", change.object());
        let advice = format!("First make sure that no {kind} is left whose data is needed.");
        report_doubt(cx.finding(change.object(), "metadata.name", message).advice(advice), change, cx);
    }
}

impl Removals {
    fn follow(&mut self, removal: &Change, is_admission: bool, cx: Context) {
        let unit = removal.object();
        if !removal.empties_unit() || !self.followed.insert(unit.id()) {
            return;
        }
        let entries = inventory::of(unit).unwrap_or_else(|| {
            self.unlisted.push(unit.clone());
            labelled_claims(unit, cx)
        });
        let deploy = Deploy::new(&NoCluster, cx.settings());
        for entry in &entries {
            let Some(kind) = entry.kind() else {
                self.add_other_kind(deploy.remove_with(removal, entry, None), unit, cx);
                continue;
            };
            if !may_have_claims(kind) {
                continue;
            }
            let is_readable = !inventory::is_elsewhere(unit) && (!is_admission || READ_AT_ADMISSION.contains(&kind));
            // Past the cache, as someone who was just denied adds the annotation and tries again.
            let answer = is_readable.then(|| cx.as_precaution().confirm(kind, entry.namespace(), entry.name()));
            let live = match answer {
                Some(Answer::Found(live)) if !live.is_terminating() => live,
                Some(Answer::Found(_) | Answer::Absent) => continue,
                Some(Answer::Unknown(_)) | None => {
                    self.has_failed_read |= is_readable;
                    self.unread.push(deploy.remove_with(removal, entry, None));
                    continue;
                }
            };
            let Some(deployed) = inventory::as_deployed(unit, &live) else { continue };
            let inner = deploy.remove_with(removal, &deployed, Some(&live));
            if unit::deployer_of(&live).is_some() {
                self.follow(&inner, is_admission, cx);
            } else if kind == Kind::Namespace
                && !cx.has_whole_lists()
                && claims_deleted_with(&live, false, cx).is_empty()
            {
                self.unread.push(inner);
            } else {
                self.read.push(inner);
            }
        }
    }

    /// A resource that no rule can read shows by its PVCs' owner references, or by the name of its kind.
    fn add_other_kind(&mut self, removal: Change, unit: &Object, cx: Context) {
        if !inventory::is_elsewhere(unit) && !claims_deleted_with(removal.object(), false, cx).is_empty() {
            self.read.push(removal);
        } else if unmodelled::mentions_database(removal.object()) {
            self.unread.push(removal);
        }
    }

    fn report_unread(&self, change: &Change, event: &str, cx: Context) {
        let unread: Vec<_> = self.unread.iter().filter(|removal| removal.pruning() != Pruning::Kept).collect();
        let named = unread.iter().map(|removal| removal.object().to_string());
        let unlisted = self.unlisted.iter().map(|unit| format!("what {unit} deployed"));
        let subjects = prose::list(named.chain(unlisted));
        if subjects.is_empty() {
            return;
        }
        let message = format!("{} {event}, and so is {subjects}, whose data could not be checked", change.object());
        let keep = match unread.first() {
            Some(removal) => format!("give each of those that has data {}", how_to_keep(removal)),
            None => "deploy its PVCs with their tool's keep annotation".to_owned(),
        };
        let look = if change.has_manifest() {
            " To check them, pass them and their PVCs with --with or use --live."
        } else {
            ""
        };
        let advice = format!("First {keep}.{look}");
        let finding = cx.finding(change.object(), "metadata.name", message).advice(advice);
        if self.has_failed_read {
            return cx.report(finding.key("unread").advisory());
        }
        report_doubt(finding, change, cx);
    }
}

fn how_to_keep(removal: &Change) -> String {
    let by_chart = removal.deployers.known() == Some(Deployer::Helm);
    keep_annotations(removal)
        + if by_chart { " in the chart, as an uninstall does not read the live object" } else { "" }
}

fn may_have_claims(kind: Kind) -> bool {
    matches!(kind, Kind::Claim | Kind::Namespace | Kind::Definition) || kind.has_series() || unit::is_unit(kind)
}

/// None at admission, which may not list them.
fn labelled_claims(unit: &Object, cx: Context) -> Vec<Object> {
    if !unit.is(Kind::HelmRelease) {
        return Vec::new();
    }
    let namespace = unit.at("spec.targetNamespace").text().unwrap_or(unit.namespace());
    let by_release = cx.release().memo("PVCs by HelmRelease", namespace, || {
        let claims = cx.release().existing(Kind::Claim, Some(namespace)).into_iter();
        grouped(claims.filter_map(|claim| Some((inventory::helm_release_of(&claim)?, claim))))
    });
    or_empty(by_release.get(&[unit.namespace(), unit.name()].join("/"))).to_vec()
}

fn report_loss<'a>(
    change: &Change,
    removals: impl IntoIterator<Item = &'a Change>,
    event: &str,
    undo: &str,
    cx: Context,
) {
    let removals = removals.into_iter().filter(|removal| removal.pruning() != Pruning::Kept);
    let losses = removals.map(|it| (it, claims_deleted_with(it.object(), it.orphans_dependents(), cx)));
    let (retained, lost): (Vec<_>, Vec<_>) = losses
        .filter(|(_, claims)| !claims.is_empty())
        .partition(|(removal, _)| owned::leaves_its_volumes(removal.object(), cx));
    let is_retained = lost.is_empty();
    let losses = if is_retained { retained } else { lost };
    let Some((worst, _)) = losses.iter().find(|(removal, _)| removal.is_deletion()).or(losses.first()) else { return };

    let (object, mut seen) = (change.object(), BTreeSet::new());
    let claims: Vec<_> = losses.iter().flat_map(|(_, claims)| claims).filter(|claim| seen.insert(*claim)).collect();
    let (claims, condition) = (prose::named("PVC", &claims), prune_advice::condition(&worst.pruning()));
    let message = if is_retained {
        format!("{object} {event}, which deletes {claims}{condition}, though each volume is set to be retained")
    } else {
        format!("{object} {event}, which deletes the data in {claims}{condition}")
    };
    let owners = prose::list(losses.iter().map(|(removal, _)| removal.object()));
    let keep = format!("give {owners} {}", how_to_keep(worst));
    let is_protected = object.is_protected() || losses.iter().any(|(removal, _)| removal.object().is_protected());
    let advice = match change.requester() {
        Some(_) if is_protected => {
            format!("First {keep}. If the data is not needed, remove the label statewarden/protect.")
        }
        Some(_) => format!("To keep the data, first {keep}."),
        None => format!("{undo} Or, in a separate change, first {keep}. {OR_WAIVE}"),
    };
    let finding = cx.finding(object, "metadata.name", message).label("what it deployed is deleted too").advice(advice);
    let is_certain = worst.is_deletion()
        && (change.after().is_some() || change.is_deletion())
        && (change.has_manifest() || !losses.iter().any(|(removal, _)| has_unread_volume(removal.object(), cx)));
    cx.report(if is_certain && !is_retained { finding.protected_if(is_protected) } else { finding.advisory() });
}

/// Such a volume may be retained, so a request is not denied for it.
fn has_unread_volume(object: &Object, cx: Context) -> bool {
    let volume = Claim::of(object).and_then(Claim::volume_name);
    volume.is_some_and(|name| matches!(cx.confirm(Kind::Volume, "", name), Answer::Unknown(_)))
}

/// The label is then all that shows the deletion to lose data.
fn report_doubt(finding: Finding, change: &Change, cx: Context) {
    if change.requester().is_none() || !change.object().is_protected() {
        return cx.report(finding.key("unread").advisory());
    }
    let advice = format!("{} Then remove the label statewarden/protect.", finding.fix.advice);
    cx.report(finding.key("unread").advice(advice).protected_if(true));
}
