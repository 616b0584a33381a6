//! Plays a plan, and then the deploy with its prune, on a copy of the cluster, and judges what comes of it.

use statewarden::{Change, Cluster, Deployer, Finding, Policy, Settings, Severity, internals::Pruning};
use statewarden_manifests::Upgrade;

use super::{
    Controller, DryRun, Halt, Migrations, Next, Simulation, Wait, draft::Drafts, dry_runs::DryRuns,
    expectations::Expectations, quota::QuotaUsage, scalable::Scalable, steps::Phase,
};

pub(super) struct Proof<'a> {
    pub upgrade: &'a Upgrade<'a>,
    pub live: &'a dyn Cluster,
    pub settings: &'a Settings,
    pub expected: Expectations,
}

impl Proof<'_> {
    /// Adds to the drafts what the deploy shows to be needed, and to `findings` its errors. Returns the dry runs.
    pub fn play(&self, drafts: &mut Drafts, findings: &mut Vec<Finding>) -> Result<Vec<DryRun>, Halt> {
        let mut migrations: Migrations = drafts.values().map(|draft| draft.migration()).collect();
        let touched =
            drafts.values().flat_map(|draft| &draft.touched).filter(|it| Scalable::of(it).is_some() && it.is_stored());
        let workloads: Vec<_> = self.expected.stored_workloads().into_iter().chain(touched.cloned()).collect();
        let mut copy = Simulation::copying(self.live, &self.expected.claims, &workloads);
        let start = QuotaUsage::of(&copy);
        let mut player = Player { dry_runs: DryRuns::new(self.live), peak: start.clone() };

        player.play(&mut migrations, &mut copy)?;
        let peak = player.peak.clone();
        player.play(&mut migrations.reversed(&copy)?.migrations, &mut copy.clone())?;

        let changes = self.judge(&copy, findings);
        soften_inherited(findings, drafts);
        // What the server would refuse is among the findings.
        let deploy = |copy: &mut Simulation, is_due: fn(&Change) -> bool| {
            changes.iter().filter(|change| is_due(change)).for_each(|change| drop(copy.apply(change)));
            copy.settle(Controller::ALL);
        };
        deploy(&mut copy, |change| change.after().is_some());
        let peak = peak.or_higher(QuotaUsage::of(&copy));
        // Pods may wait for a claim that an operator makes, which no copy shows.
        player.take_steps(&mut migrations, &mut copy.clone(), Controller::ALL)?;
        deploy(&mut copy, may_be_pruned);
        self.expected.compare(&copy, &changes, &migrations, drafts)?;

        for draft in drafts.values_mut().filter(|draft| draft.steps().next().is_some()) {
            peak.ensure_fits(&start, draft)?;
            player.dry_runs.add_unplayed(draft)?;
        }
        Ok(player.dry_runs.into_vec())
    }

    /// Lets every rule judge the deploy against the copy, and returns its changes.
    fn judge(&self, copy: &Simulation, findings: &mut Vec<Finding>) -> Vec<Change> {
        let followed: Vec<_> = findings.iter().map(|finding| (finding.rule, finding.object.clone())).collect();
        let is_new = |finding: &Finding| !followed.contains(&(finding.rule, finding.object.clone()));
        self.upgrade.evaluate(copy, self.settings, |evaluation| {
            for change in evaluation.changes() {
                let mut errors = evaluation.findings(change);
                errors.retain(|it| {
                    it.severity == Severity::Error && is_new(it) && !self.expected.given_up.excuses(it, change)
                });
                findings.extend(errors);
            }
            evaluation.changes().to_vec()
        })
    }
}

/// A new name does not make a problem new. One that waits for a later rollout is a warning, as under the old name.
fn soften_inherited(findings: &mut Vec<Finding>, drafts: &mut Drafts) {
    findings.retain(|finding| {
        let Some(draft) = drafts.get_mut(finding.object.namespace.as_str()) else { return true };
        let is_grave = finding.rule.loses_data || finding.is_refused() || finding.rule.policy == Policy::DataContinuity;
        let is_softened =
            !is_grave && !finding.is_set_off() && draft.inherited.contains(&(finding.object.clone(), finding.rule.id));
        if is_softened {
            draft.warn(format!("{}. {}", finding.message, finding.fix.advice));
        }
        !is_softened
    });
}

/// Takes steps on a copy, and keeps what they would ask of the real cluster.
struct Player<'a> {
    dry_runs: DryRuns<'a>,
    peak: QuotaUsage,
}

impl Player<'_> {
    fn play(&mut self, migrations: &mut Migrations, copy: &mut Simulation) -> Result<(), Halt> {
        let Some(Wait { what, .. }) = self.take_steps(migrations, copy, Controller::BEFORE_DEPLOY)? else {
            return Ok(());
        };
        Err(Halt(format!("The migration would wait for ever for {what}.")))
    }

    /// As far as the deploy, or to the end. Returns what it is left waiting for, if it gets stuck.
    fn take_steps(
        &mut self,
        migrations: &mut Migrations,
        copy: &mut Simulation,
        controllers: &[Controller],
    ) -> Result<Option<Wait>, Halt> {
        // What a step waits for may have come since its turn.
        let mut has_written = false;
        loop {
            match migrations.next(copy)? {
                (_, Next::Deploy | Next::End) => return Ok(None),
                (_, Next::Done(_)) => {}
                (part, Next::Write(write)) => {
                    let namespace = migrations.parts()[part].namespace();
                    copy.send(namespace, &write)?;
                    self.dry_runs.add(namespace, write);
                    has_written = true;
                }
                (_, Next::Wait(wait)) => {
                    if migrations.phase() == Some(Phase::Fill) {
                        self.peak = QuotaUsage::of(copy).or_higher(self.peak.clone());
                    }
                    let controllers =
                        if migrations.phase() == Some(Phase::Restart) { Controller::ALL } else { controllers };
                    if !copy.settle(controllers) && !std::mem::take(&mut has_written) {
                        return Ok(Some(wait));
                    }
                }
            }
        }
    }
}

/// Even kubectl prunes, when it is asked to.
fn may_be_pruned(change: &Change) -> bool {
    change.after().is_none()
        && (change.pruning() != Pruning::Kept || change.deployers().known() == Some(Deployer::Kubectl))
}
