//! What happens between two writes of a migration.

use anyhow::Result;
use fastrand::Rng;
use statewarden::Kind;
use statewarden_planner::migration::Write;

use super::Story;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    /// The write is not carried out, and the run ends.
    Refusal,
    /// It is, and the run never hears of it.
    Kill,
    Scale,
    Deploy,
    Rollback,
    Prune,
    ResumedDeployer,
}

const EVENTS: [Event; 9] = {
    use Event::*;
    [Refusal, Kill, Kill, Scale, Scale, Deploy, Rollback, Prune, ResumedDeployer]
};

#[derive(Default)]
pub struct Schedule {
    /// Each with how many writes go by before it, the next one last.
    events: Vec<(usize, Event)>,
    /// Whether the first run is killed between writing one journal and the next.
    pub cuts_journals_short: bool,
    is_disturbed: bool,
    pub has_scaled: bool,
    /// From a migration's first write that retains no volume, to its first that lets one go, any deploy has to be safe.
    has_retained: bool,
    pub has_reclaimed: bool,
    pub has_handed_over: bool,
    pub is_deployed: bool,
    pub is_going_back: bool,
}

impl Schedule {
    pub fn random(random: &mut Rng) -> Self {
        let events = (0..random.usize(..4))
            .map(|_| (random.usize(..14) * random.usize(1..=2), EVENTS[random.usize(..EVENTS.len())]));
        Self { events: events.collect(), cuts_journals_short: random.u8(..20) == 0, ..Self::default() }
    }

    /// Whether anything but a kill or a refusal has happened, so that a run may have a reason to halt.
    pub fn has_changed_cluster(&self) -> bool {
        self.is_disturbed
    }

    pub fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    pub fn end(&mut self) {
        self.events.clear();
    }

    fn next(&mut self) -> Option<Event> {
        let (writes, _) = self.events.last_mut()?;
        match writes.checked_sub(1) {
            Some(left) => *writes = left,
            None => return self.events.pop().map(|(_, event)| event),
        }
        None
    }
}

impl Story<'_> {
    /// Sends a migration's write, after whatever comes between its read and that. Returns whether the run goes on.
    pub(super) fn write(&mut self, namespace: &str, write: &Write) -> Result<bool> {
        let policy = &write.body["spec"]["persistentVolumeReclaimPolicy"];
        self.interference.has_retained |= policy.is_null();
        self.interference.has_reclaimed |= policy == "Delete";
        if self.interference.has_scaled {
            self.marks.observe(&self.world)?;
        }
        let event = self.interference.next();
        match event {
            Some(Event::Refusal) => return Ok(false),
            Some(Event::Kill) | None => {}
            Some(event) => self.interfere(event)?,
        }
        if write.kind == Kind::Job {
            self.follow_job(namespace, write)?;
        }
        let is_taken = self.world.send(namespace, write);
        self.log.push(format!("{write}{}", if is_taken { "" } else { ", in conflict" }));
        Ok(event != Some(Event::Kill))
    }

    /// A copy begins when its Job is created, and is whole if that is complete when it is deleted.
    fn follow_job(&mut self, namespace: &str, write: &Write) -> Result<()> {
        let job = self.world.find(Kind::Job, namespace, &write.name).unwrap_or_else(|| write.body.clone());
        let volume = |position: usize| {
            let claim =
                job["spec"]["template"]["spec"]["volumes"][position]["persistentVolumeClaim"]["claimName"].as_str()?;
            Some(self.world.find(Kind::Claim, namespace, claim)?["spec"]["volumeName"].as_str()?.to_owned())
        };
        let Some((original, copy)) = volume(0).zip(volume(1)).filter(|_| write.name.contains("-copy-")) else {
            return Ok(());
        };
        self.marks.note_copy(original, copy, job["status"]["conditions"][0]["type"] == "Complete")?;
        self.marks.observe(&self.world)
    }

    fn interfere(&mut self, event: Event) -> Result<()> {
        let is_covered = self.interference.has_retained && !self.interference.has_reclaimed;
        if event != Event::Scale && !is_covered {
            return Ok(());
        }
        self.interference.disturb();
        self.log.push(format!("-- {event:?}"));
        self.marks.observe(&self.world)?;
        match event {
            Event::Scale => self.scale(),
            Event::Deploy => {
                self.counts.clear();
                self.deploy_new()?;
            }
            Event::Rollback => self.roll_back()?,
            Event::Prune => {
                self.marks.forget_late();
                self.counts.clear();
                self.world.prune(&self.renders[1]);
            }
            Event::ResumedDeployer => {
                self.world.suspend_flux(false)?;
                if self.interference.is_deployed { self.deploy_new()? } else { self.roll_back()? }
            }
            Event::Refusal | Event::Kill => {}
        }
        if self.random.bool() {
            self.world.settle();
        }
        self.marks.observe(&self.world)
    }

    /// Never so that a policy would delete a claim for it, now or at the deploy.
    pub(super) fn scale(&mut self) {
        let app = &self.scenario.old[self.random.usize(..self.scenario.old.len())];
        let deletes =
            app.deletes_when_scaled || self.scenario.successor(app).is_some_and(|new| new.deletes_when_scaled);
        if deletes && self.scenario.successor(app).is_some_and(|new| new.replicas == 0) {
            return;
        }
        let least = if deletes { self.world.replicas(app).unwrap_or(0).max(app.replicas) } else { 1 };
        let replicas = if app.is_set { self.random.i64(least..=least.max(4)) } else { 1 };
        // The count of a set that is being deleted starts no pod.
        let live = self.world.find(app.api_kind(), app.namespace, &app.name);
        if self.world.scale(app, replicas) && live.is_some_and(|live| live["metadata"]["deletionTimestamp"].is_null()) {
            self.interference.has_scaled = true;
            self.log.push(format!("-- {} to {replicas}", app.name));
            let least = self.counts.get_mut(&app.id);
            let is_late = self.interference.has_handed_over;
            least.into_iter().for_each(|least| *least = if is_late { replicas.min(*least) } else { replicas });
        }
    }

    pub(super) fn deploy_new(&mut self) -> Result<()> {
        self.marks.observe(&self.world)?;
        self.marks.forget_late();
        self.counts.retain(|id, _| self.scenario.new.iter().any(|new| new.id == *id && new.omits_replicas));
        self.interference.is_deployed = true;
        // Whoever deploys in the middle of a way back has asked for the old data already.
        self.marks.may_go_back |= self.interference.is_going_back;
        let is_taken = self.world.deploy(&self.renders[1]);
        self.log.push(format!("-- deploy: {is_taken}"));
        Ok(())
    }

    /// A set with another claim template refuses the old manifest, so its user deletes it first.
    pub(super) fn roll_back(&mut self) -> Result<()> {
        self.marks.observe(&self.world)?;
        self.marks.forget_late();
        self.counts.clear();
        self.interference.disturb();
        self.interference.is_deployed = false;
        for app in self.scenario.old.iter().filter(|app| app.is_set) {
            let set = self.world.find(Kind::StatefulSet, app.namespace, &app.name);
            let templates = set.as_ref().and_then(|set| set["spec"]["volumeClaimTemplates"].as_array());
            if templates.is_some_and(|all| all.iter().any(|template| template["metadata"]["name"] != app.volume)) {
                self.world.delete(Kind::StatefulSet, app.namespace, &app.name);
            }
        }
        for manifest in &self.renders[0] {
            self.world.apply(manifest);
        }
        self.world.prune(&self.renders[0]);
        self.log.push("-- rollback".into());
        Ok(())
    }
}
