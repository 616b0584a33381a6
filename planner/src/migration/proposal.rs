//! Works out what an upgrade needs done first, and what stands in the way.

use std::collections::BTreeSet;

use statewarden::{
    Answer, Change, Cluster, Finding, Kind, Object, Settings, Severity,
    internals::{
        Context, Evaluation, Side, Workload,
        succession::{
            ClaimUse, Halt, OperatedGrowth, Pairing, SharedClaim, Succession, ensure_old_server_is_deployed,
            is_planned_for,
        },
    },
};
use statewarden_manifests::Upgrade;

use super::{
    Choices, DryRun, Migration, Migrations, adoption,
    draft::{Draft, Drafts},
    expectations::Expectations,
    operated, outage,
    proof::Proof,
    reconciler::Reconciler,
    relocation, replacement,
    scalable::Scalable,
    shared_claim,
    view::NamespaceView,
};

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
pub fn propose(upgrade: &Upgrade, live: &dyn Cluster, settings: &Settings, choices: &Choices) -> Proposal {
    // A workload that has gone may have left claims.
    let gone = upgrade.deployed.iter().filter(|old| has_gone(old, live));
    let gone = Vec::from_iter(gone.map(|old| Change::dropped(old.clone()).or_by(settings.deployer)));
    upgrade.evaluate(live, settings, |evaluation| {
        let cx = evaluation.context();
        let has_left_data =
            |old: &&Change| ClaimUse::all_of(old, Side::Before, cx).iter().any(|it| it.may_hold_data(cx));
        let changes = evaluation.changes().iter().chain(gone.iter().filter(has_left_data));
        let changes = Vec::from_iter(changes.filter(|change| is_planned_for(change)));
        let draft = |namespace| (namespace, Draft::new(NamespaceView { cluster: live, namespace }, choices));
        let mut drafts: Drafts = changes.iter().map(|change| draft(change.object().namespace())).collect();
        let pairing = Pairing::of(&changes, &choices.mappings, &choices.waivers, cx);

        let mut proposal = Proposal { refusals: pairing.doubts.clone(), ..Proposal::default() };
        proposal.warnings.extend(absence(upgrade.deployed, live));
        if proposal.refusals.is_empty() {
            proposal.plan(&changes, &pairing, &mut drafts, evaluation);
        }
        if proposal.refusals.is_empty() {
            let proven = Expectations::of(&changes, &pairing, &mut drafts, cx).and_then(|expected| {
                proposal.dry_runs =
                    Proof { upgrade, live, settings, expected }.play(&mut drafts, &mut proposal.findings)?;
                proposal.finish(drafts, settings)
            });
            proposal.refusals.extend(proven.err());
        }
        proposal
    })
}

/// A sentence if no claim of the deployed manifests is where they say, as those may belong to another namespace.
fn absence(deployed: &[Object], live: &dyn Cluster) -> Option<String> {
    let claims_of = |object: &Object| -> Vec<String> {
        let shared = Workload::of(object).into_iter().flat_map(Workload::mounts).map(|mount| mount.claim.to_owned());
        shared.chain(object.series().iter().map(|series| series.name(0))).collect()
    };
    let mut stateful =
        deployed.iter().filter(|old| Scalable::of(old).is_some() && !claims_of(old).is_empty()).peekable();
    let first = *stateful.peek()?;
    let is_absent = |old: &Object| {
        has_gone(old, live)
            && claims_of(old).iter().all(|claim| live.get(Kind::Claim, old.namespace(), claim) == Answer::Absent)
    };
    stateful.all(is_absent).then(|| {
        format!("The cluster has neither {first} nor its PVCs. If they are in another namespace, name that with --from-namespace.")
    })
}

/// Whether it is a Deployment or a StatefulSet that the cluster is known not to have.
fn has_gone(object: &Object, live: &dyn Cluster) -> bool {
    Scalable::of(object).is_some_and(|it| live.get(it.kind(), object.namespace(), object.name()) == Answer::Absent)
}

impl Proposal {
    fn plan(&mut self, changes: &[&Change], pairing: &Pairing, drafts: &mut Drafts, evaluation: Evaluation) {
        let cx = evaluation.context();
        for change in changes {
            let Some((hook, draft)) = adoption::former_hook(change).zip(drafts.get_mut(change.object().namespace()))
            else {
                continue;
            };
            self.adopted.push(change.object().name().to_owned());
            self.refusals.extend(adoption::plan(change, &hook, draft).err());
        }
        for succession in Succession::all(changes, pairing, cx) {
            match (plan_succession(&succession, drafts, cx), drafts.get_mut(succession.new.object.namespace())) {
                (Err(refusal), _) => self.refusals.push(refusal),
                (Ok(()), Some(draft)) if succession.moves_data() => self.follow_data(&succession, draft, evaluation),
                (Ok(()), _) => {}
            }
        }
        self.refusals.extend(changes.iter().filter_map(|change| ensure_old_server_is_deployed(change, cx).err()));
        for shared in SharedClaim::all(changes, pairing, cx) {
            let Some(draft) = drafts.get_mut(shared.claim.namespace()) else { continue };
            self.refusals.extend(shared_claim::plan(&shared, changes, draft).err());
        }
        for change in changes {
            let Some((growth, draft)) = OperatedGrowth::of(change, cx).zip(drafts.get_mut(change.object().namespace()))
            else {
                continue;
            };
            self.refusals.extend(growth.and_then(|growth| operated::plan(growth, draft)).err());
        }
        if self.refusals.is_empty() {
            self.refusals.extend(drafts.values().filter_map(|draft| outage::ensure_sole_users(draft).err()));
        }
    }

    /// No other command can follow the data to its new name, so the lesser findings are shown too.
    fn follow_data(&mut self, succession: &Succession, draft: &mut Draft, evaluation: Evaluation) {
        let had = succession.old_findings(evaluation);
        draft.inherited.extend(had.into_iter().map(|finding| (succession.new.object.id(), finding.rule.id)));

        for finding in succession.data_findings(evaluation) {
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
                let has_unseen_reconciler = draft.choices.suspended && reconcilers.is_empty();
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

fn plan_succession(succession: &Succession, drafts: &mut Drafts, cx: Context) -> Result<(), Halt> {
    let old = succession.old.object;
    let Some(draft) = drafts.get_mut(old.namespace()) else { return Ok(()) };
    if !(old.is_stored() || has_gone(old, draft.view.cluster)) || old.is_terminating() {
        return Err(Halt(format!("{old} could not be read from the cluster, or is being deleted.")));
    }
    draft.touched.push(old.clone());
    succession.ensure_possible()?;
    if !draft.choices.new_hostnames {
        succession.ensure_hostnames_may_change(cx)?;
    }
    for template in succession.added_templates() {
        draft.warn(format!("{template} gets empty PVCs, which hide whatever the pods have in that folder today."));
    }
    if succession.is_outage() {
        relocation::plan(succession, drafts, cx)
    } else {
        replacement::plan(succession, draft, cx)
    }
}

fn paused_reconcilers(draft: &Draft, settings: &Settings) -> Result<Vec<Reconciler>, Halt> {
    let cluster = draft.view.cluster;
    let found: BTreeSet<_> = draft.touched.iter().flat_map(|object| Reconciler::all_of(object, cluster)).collect();
    let unseen = " If it is suspended where this cannot see, pass --suspended.";
    for reconciler in &found {
        match reconciler.is_paused(cluster) {
            Some(false) => return Err(Halt(reconciler.objection())),
            None if !draft.choices.suspended => {
                return Err(Halt(format!("{reconciler} cannot be read.{unseen} {}", reconciler.objection())));
            }
            _ => {}
        }
    }
    match settings.deployer.and_then(|deployer| Some((deployer, deployer.pause()?))) {
        Some((deployer, pause)) if found.is_empty() && !draft.touched.is_empty() && !draft.choices.suspended => {
            Err(Halt(format!(
                "{deployer} would undo this, and no mark shows which of its objects deploys it: {pause}, and pass --suspended."
            )))
        }
        _ => Ok(found.into_iter().collect()),
    }
}
