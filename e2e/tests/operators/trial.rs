//! Playing one scenario.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{Reply, text};

use crate::lab::Lab;
use crate::outcome::{Evidence, Outcome};
use crate::record::{Scenario, Seen, Step, Word};
use crate::site::Site;
use crate::view::{View, uid_of};

struct Trial<'a> {
    site: Site<'a>,
    /// The manifest before the edit.
    original: Value,
    story: String,
}

/// Gives what was seen, and the objects after each stage in words. A way out that does not work is an error.
pub fn play(lab: &Lab, resource: &Value, scenario: &Scenario) -> Result<(Seen, String)> {
    let mut original = resource.clone();
    json_patch::merge(&mut original, &scenario.before.clone().into());
    let mut first = original.clone();
    scenario.created_with.iter().for_each(|patch| json_patch::merge(&mut first, patch));

    let mut trial = Trial { site: Site::new(lab, first)?, original, story: String::new() };
    let seen = trial.play(scenario);
    let last = trial.site.describe()?;
    trial.site.leave()?;
    Ok((seen.with_context(|| format!("\n{}  at the end\n{last}", trial.story))?, trial.story))
}

impl Trial<'_> {
    fn play(&mut self, scenario: &Scenario) -> Result<Seen> {
        self.site.create()?;
        let mut before = self.site.come_up()?;
        if scenario.created_with.is_some() {
            self.take_all(&[Step::Word(Word::Revert)])?;
            before = self.site.settle()?;
        }
        self.story += &format!("  before\n{before}");

        let first_pods: Vec<_> = before.running_pods().map(|pod| uid_of(pod).to_owned()).collect();
        let (seen, after) = match self.take(&scenario.edit)? {
            Some(refusal) => {
                self.story += &format!("  refused: {}\n", refusal.message());
                let reason = Some(text(&refusal.body["reason"]).to_owned());
                (Seen { outcome: Outcome::Refused, reason, revert: None, scan_finds_it: false }, before)
            }
            None => {
                let (outcomes, after) = self.observe("the edit", &before)?;
                let scan_finds_it = self.site.is_found_stalled(&after)?;
                ensure!(!scan_finds_it || outcomes.contains(&Outcome::Stalls), "scan finds a stall, and there is none");
                (Seen { outcome: outcomes[0], reason: None, revert: self.try_revert(&after)?, scan_finds_it }, after)
            }
        };
        if !scenario.way_out.is_empty() {
            self.take_all(&scenario.way_out)?;
            if scenario.keeps_pods {
                let view = self.site.settle()?;
                ensure!(view.running_pods().map(uid_of).eq(&first_pods), "the way out replaces pods");
            }
            let (outcomes, last) = self.observe("the way out", &after)?;
            ensure!(!self.site.is_found_stalled(&last)?, "scan still finds a stall");
            // Where the PVCs' size or class was the whole trouble, that has to be over too.
            let must_be_as_asked = matches!(seen.outcome, Outcome::Recreates | Outcome::Ignored);
            let is_failure = |outcome: &Outcome| match outcome {
                Outcome::Deletes => !scenario.replaces_claims,
                Outcome::Unpersisted | Outcome::Stalls => true,
                Outcome::Ignored => must_be_as_asked,
                _ => false,
            };
            ensure!(!outcomes.iter().any(is_failure), "the way out does not work: {outcomes:?}");
        }
        Ok(seen)
    }

    /// Gives the refusal, if there is one.
    fn take(&mut self, step: &Step) -> Result<Option<Reply>> {
        let patch = match step {
            Step::Patch(patch) => patch.clone().into(),
            Step::Word(Word::Revert) => self.site.patch_to(&self.original),
            Step::Word(Word::Delete) => return self.site.delete().map(|()| None),
            Step::Word(Word::Recreate) => {
                self.site.delete()?;
                self.site.settle()?;
                return self.site.create().map(|()| None);
            }
            Step::Kubectl { kubectl } => return self.site.kubectl(kubectl).map(|()| None),
        };
        Ok(Some(self.site.patch(&patch)?).filter(|reply| !reply.is_success()))
    }

    fn take_all(&mut self, steps: &[Step]) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            if index > 0 {
                self.site.settle()?;
            }
            self.take(step)?.map(Reply::success).transpose().with_context(|| format!("step {}", index + 1))?;
        }
        Ok(())
    }

    fn observe(&mut self, what: &str, before: &View) -> Result<(Vec<Outcome>, View)> {
        let unprobed = self.site.settle()?;
        let applies_edits = unprobed.resource.is_null() || self.site.applies_edits()?;
        let after = self.site.settle()?;
        let is_as_asked = self.site.is_as_asked(&after);
        let outcomes = Evidence { before, after: &after, history: &self.site.history, applies_edits, is_as_asked };
        let outcomes = outcomes.outcomes();
        self.story += &format!("  after {what}: {outcomes:?}\n{unprobed}");
        Ok((outcomes, after))
    }

    fn try_revert(&mut self, view: &View) -> Result<Option<Outcome>> {
        if view.resource.is_null() {
            return Ok(None);
        }
        let reply = self.site.dry_run(&self.site.patch_to(&self.original))?;
        if !reply.is_success() {
            self.story += &format!("  the revert is refused: {}\n", reply.message());
        }
        Ok((!reply.is_success()).then_some(Outcome::Refused))
    }
}
