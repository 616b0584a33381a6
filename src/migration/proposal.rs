//! Works out what an upgrade needs done first, and what stands in the way.

use std::collections::BTreeSet;

use super::{
    DryRun, Halt, Mapping, Migration, Migrations, adoption, continuity,
    draft::{Draft, Drafts},
    expectations::Expectations,
    pairing::Pairing,
    proof::Proof,
    relocation, replacement,
    scene::Scene,
    slot::Slot,
    steps::Scalable,
    succession::Succession,
};
use crate::{
    Answer, Change, Cluster, Finding, Kind, Object, Policy, Settings, Severity, Waiver,
    context::{Context, World},
    decision,
    deployer::Reconciler,
    release::Side,
    rules::{CHECKS, claims_stranded},
};

/// Works out the changes of an upgrade against a cluster, and hands them to some work.
pub type Upgrade<'a> = dyn Fn(&dyn Cluster, &mut Work) + 'a;

/// Takes changes, and the two clusters of [`judge`](crate::judge).
pub type Work<'a> = dyn FnMut(&[Change], &dyn Cluster, &dyn Cluster) + 'a;

/// What the user has said beyond the manifests.
#[derive(Clone, Debug, Default)]
pub struct Consent {
    /// Protected claims may be moved.
    pub protected: bool,
    /// Hostnames may change under a program that keeps them in its data.
    pub new_hostnames: bool,
    /// A Flux or Argo CD that cannot be seen from here is suspended.
    pub suspended: bool,
    /// The Helm release that is about to be deployed.
    pub release: Option<String>,
    /// That release's namespace.
    pub release_namespace: Option<String>,
    /// Which workloads and claims take the place of which.
    pub mappings: Vec<Mapping>,
    /// Those of the settings that hold today.
    pub waivers: Vec<Waiver>,
}

/// What could be done for an upgrade. None of it may be begun while there are refusals or findings.
#[derive(Debug, Default)]
pub struct Proposal {
    /// It has no parts if there is nothing to do.
    pub migrations: Migrations,
    /// What stops, what stays behind, and what cannot be undone.
    pub warnings: Vec<String>,
    /// What cannot be migrated.
    pub refusals: Vec<Halt>,
    /// The errors that the deploy would have, even after the migration.
    pub findings: Vec<Finding>,
    /// The names of the hook claims that their release is to adopt.
    pub adopted: Vec<String>,
    /// Every write of the migration and of its way back, to send as a dry run first.
    pub dry_runs: Vec<DryRun>,
}

/// What an upgrade of a live cluster needs. The plan has been played on a copy of that, and so has the deploy.
///
/// `deployed` is the render that was last deployed. A workload in it that has gone may have left claims.
pub fn propose(
    upgrade: &Upgrade,
    deployed: &[Object],
    live: &dyn Cluster,
    settings: &Settings,
    consent: &Consent,
) -> Proposal {
    let gone = deployed.iter().filter(|old| has_gone(old, live));
    let gone = Vec::from_iter(gone.map(|old| Change::dropped(old.clone()).or_by(settings.deployer)));
    let mut proposal = Proposal::default();
    upgrade(live, &mut |changes, before, after| {
        decision::in_worlds(changes, before, after, settings, |changes, old_world, world| {
            world.run(&claims_stranded::RULE, |cx| {
                let has_left_data =
                    |old: &&Change| Slot::all_of(old, Side::Before, cx).iter().any(|it| it.may_hold_data(cx.quietly()));
                let changes = changes.iter().chain(gone.iter().filter(has_left_data));
                let changes = Vec::from_iter(changes.filter(|change| is_planned_for(change)));
                let draft = |namespace| (namespace, Draft::new(Scene { cluster: live, namespace }, consent));
                let mut drafts: Drafts = changes.iter().map(|change| draft(change.object().namespace())).collect();
                let pairing = Pairing::of(&changes, consent, cx.quietly());
                proposal.refusals.clone_from(&pairing.doubts);
                if proposal.refusals.is_empty() {
                    proposal.plan(&changes, &pairing, &mut drafts, [old_world, world], cx.quietly());
                }
                if proposal.refusals.is_empty() {
                    let proven = Expectations::of(&changes, &pairing, &mut drafts, cx.quietly())
                        .and_then(|expected| {
                            Proof { upgrade, live, settings, expected }.play(&mut drafts, &mut proposal)
                        })
                        .and_then(|()| proposal.finish(drafts, settings));
                    proposal.refusals.extend(proven.err());
                }
            });
        });
    });
    proposal
}

/// Whether it is a Deployment or a StatefulSet that the cluster is known not to have.
fn has_gone(object: &Object, live: &dyn Cluster) -> bool {
    Scalable::of(object).is_some_and(|it| live.get(it.kind(), object.namespace(), object.name()) == Answer::Absent)
}

pub(super) fn is_planned_for(change: &Change) -> bool {
    change.object().kind().is_some_and(Kind::runs_pods_or_holds_data)
        && !change.is_skipped()
        && change.goes_with.is_none()
}

impl Proposal {
    fn plan(&mut self, changes: &[&Change], pairing: &Pairing, drafts: &mut Drafts, worlds: [World; 2], cx: Context) {
        for change in changes {
            let Some((hook, draft)) = adoption::former_hook(change).zip(drafts.get_mut(change.object().namespace()))
            else {
                continue;
            };
            self.adopted.push(change.object().name().to_owned());
            self.refusals.extend(adoption::plan(change, &hook, draft).err());
        }
        for succession in Succession::all(changes, pairing, cx) {
            let Some(draft) = drafts.get_mut(succession.old.object.namespace()) else { continue };
            match plan_succession(&succession, draft, cx) {
                Err(refusal) => self.refusals.push(refusal),
                Ok(()) if succession.moves_data() => self.follow_data(&succession, draft, worlds),
                Ok(()) => {}
            }
        }
        if self.refusals.is_empty() {
            self.refusals.extend(drafts.values().filter_map(|draft| relocation::ensure_sole_users(draft).err()));
        }
    }

    /// No other command can follow the data to its new name, so the lesser findings are shown too.
    fn follow_data(&mut self, succession: &Succession, draft: &mut Draft, [before, after]: [World; 2]) {
        let standing = succession.departure.standing(succession.old.object.clone());
        let had = decision::on_prediction(standing, CHECKS, before, before);
        draft.inherited.extend(had.into_iter().map(|finding| (succession.new.object.id(), finding.rule.id)));

        let findings = decision::on_prediction(continuity::as_if_in_place(succession), CHECKS, before, after);
        for finding in findings.into_iter().filter(|finding| finding.rule.policy == Policy::DataContinuity) {
            match finding.severity {
                Severity::Error => self.findings.push(finding),
                _ => draft.warn(format!("{}. {}", finding.message, finding.fix.advice)),
            }
        }
    }

    fn finish(&mut self, drafts: Drafts, settings: &Settings) -> Result<(), Halt> {
        let mut parts = Vec::new();
        for draft in drafts.into_values() {
            let migration = draft.migration();
            if !migration.steps.is_empty() {
                let reconcilers = paused_reconcilers(&draft, settings)?;
                let has_unseen_reconciler = draft.consent.suspended && reconcilers.is_empty();
                parts.push(Migration { reconcilers, has_unseen_reconciler, ..migration });
            }
            self.warnings.extend(draft.warnings);
        }
        let mut seen = BTreeSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
        let namespaces: Vec<_> = parts.iter().map(|part| part.namespace.clone()).collect();
        self.migrations = parts.into_iter().map(|part| Migration { namespaces: namespaces.clone(), ..part }).collect();
        Ok(())
    }
}

fn plan_succession(succession: &Succession, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let old = succession.old.object;
    if !(old.is_stored() || has_gone(old, draft.scene.cluster)) || old.is_terminating() {
        return Err(Halt(format!("{old} could not be read from the cluster, or is being deleted.")));
    }
    draft.touched.push(old.clone());
    succession.ensure_possible(cx)?;
    continuity::ensure_hostnames_may_change(succession, draft.consent, cx)?;
    if succession.is_outage() {
        relocation::plan(succession, draft, cx)
    } else {
        replacement::plan(succession, draft, cx)
    }
}

fn paused_reconcilers(draft: &Draft, settings: &Settings) -> Result<Vec<Reconciler>, Halt> {
    let cluster = draft.scene.cluster;
    let found: BTreeSet<_> = draft.touched.iter().flat_map(|object| Reconciler::all_of(object, cluster)).collect();
    let unseen = " If it is suspended where this cannot see, pass --suspended.";
    for reconciler in &found {
        match reconciler.is_paused(cluster) {
            Some(false) => return Err(Halt(reconciler.objection())),
            None if !draft.consent.suspended => {
                return Err(Halt(format!("{reconciler} cannot be read.{unseen} {}", reconciler.objection())));
            }
            _ => {}
        }
    }
    match settings.deployer.and_then(|deployer| Some((deployer, deployer.tool().pause()?))) {
        Some((deployer, pause)) if found.is_empty() && !draft.touched.is_empty() && !draft.consent.suspended => {
            Err(Halt(format!(
                "{deployer} would undo this, and no mark shows which of its objects deploys it: {pause}, and pass --suspended."
            )))
        }
        _ => Ok(found.into_iter().collect()),
    }
}
