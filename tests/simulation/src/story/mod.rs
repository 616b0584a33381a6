//! A user who migrates, deploys, and follows what the runs say.

mod ending;
mod interference;
mod run;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use statewarden::{Kind, Object, Settings};
use statewarden_manifests::Upgrade;
use statewarden_planner::migration::{Choices, Proposal, Verb, Write, propose};

use self::run::{Outcome, Task};
use crate::marks::Marks;
use crate::scenario::{App, CLASSES, NAMESPACES, Scenario, claim};
use crate::world::{Moment, World};

/// How a story that broke no promise has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// It said why not, and changed nothing.
    Refused,
    /// The deploy needed no help.
    NothingToMigrate,
    /// The new workloads run on their data.
    Finished,
    /// The old ones do.
    TakenBack,
}

/// A user gives up after so many runs, rolls the release back, and aborts.
const PATIENCE: usize = 8;

struct Story<'a> {
    scenario: Scenario,
    renders: [Vec<Object>; 2],
    world: World<'a>,
    marks: Marks,
    random: Rng,
    /// Each namespace's plan and count of steps, as its journal has them.
    journals: BTreeMap<String, (String, usize)>,
    interference: interference::Schedule,
    /// The fewest replicas that each program may end with, until a deploy that nobody asked for sets its own.
    counts: BTreeMap<usize, i64>,
    log: Vec<String>,
}

/// Fails with the story so far if a promise is broken. With a trace, the controllers settle after each write.
pub fn tell(seed: u64, trace: Option<&mut Vec<Moment>>) -> Result<Ending> {
    let mut random = Rng::with_seed(seed);
    let scenario = Scenario::random(&mut random);
    let class = |name| {
        json!({
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
            "provisioner": "disk.csi.example.com", "allowVolumeExpansion": name == CLASSES[0],
        })
    };
    let namespace = |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let classes = objects(&[CLASSES.map(class), NAMESPACES.map(namespace)].concat())?;
    let mut story = Story {
        renders: [objects(&scenario.render(&scenario.old))?, objects(&scenario.render(&scenario.new))?],
        world: World::new(&classes, trace.map(|trace| &mut *trace), random.fork()),
        interference: interference::Schedule::random(&mut random),
        marks: Marks::default(),
        journals: BTreeMap::new(),
        counts: BTreeMap::new(),
        log: Vec::new(),
        scenario,
        random,
    };
    let ending =
        story.install().and_then(|()| story.migrate()).and_then(|ending| story.ensure_backup_is_untouched(ending));
    ending.with_context(|| format!("seed {seed}: {:?}\n{}", story.scenario, story.log.join("\n")))
}

impl Story<'_> {
    fn install(&mut self) -> Result<()> {
        let Self { scenario, world, marks, .. } = self;
        world.suspend_flux(true)?;
        world.deploy(&self.renders[0]);
        for app in scenario.old.iter().filter(|app| scenario.scaled_down == Some(app.id)) {
            world.scale(app, app.replicas + 1);
            world.settle();
            marks.observe(world)?;
        }
        for app in &scenario.old {
            world.scale(app, app.replicas);
            self.counts.insert(app.id, app.replicas);
        }
        for (namespace, name) in scenario.backup.iter().chain(&scenario.leftover) {
            world.send(
                namespace,
                &Write { verb: Verb::Create, kind: Kind::Claim, name: name.clone(), body: claim(namespace, name) },
            );
        }
        world.settle();
        marks.ensure_at_home(&scenario.old, world)?;
        marks.confirm(|_| true);
        Ok(())
    }

    fn migrate(&mut self) -> Result<Ending> {
        let mut proposal = self.proposal(&[])?;
        if proposal.refusals.iter().any(|refusal| refusal.to_string().contains("--map")) {
            proposal = self.proposal(&self.scenario.mappings())?;
        }
        if !proposal.refusals.is_empty() || !proposal.findings.is_empty() {
            let findings: Vec<_> = proposal.findings.iter().map(|finding| &finding.message).collect();
            ensure!(self.scenario.may_be_refused, "a good change was refused: {:?} {findings:?}", proposal.refusals);
            return Ok(Ending::Refused);
        }
        self.log.extend(proposal.warnings.iter().cloned());
        if !proposal.migrations.parts().is_empty() {
            return self.follow(Task::Begin(proposal.migrations));
        }
        // What the manifests ask for in so many words is no loss.
        let said = proposal.warnings.concat();
        for app in &self.scenario.old {
            self.marks.forget(|(id, ordinal)| {
                id == app.id && said.contains(&format!("/{}, and its data", app.claim(ordinal)))
            });
        }
        self.finish(Ending::NothingToMigrate)
    }

    fn proposal(&self, mappings: &[String]) -> Result<Proposal> {
        let mut upgrade = Upgrade::new(&self.renders[1]);
        upgrade.deployed = &self.renders[0];
        let mappings = mappings.iter().map(|mapping| mapping.parse()).collect::<Result<_, _>>()?;
        Ok(propose(&upgrade, &self.world.cluster, &Settings::default(), &Choices { mappings, ..Choices::default() }))
    }

    fn follow(&mut self, mut task: Task) -> Result<Ending> {
        for _ in 0..PATIENCE {
            task = match self.run(task)? {
                Outcome::Ended(ending) => return self.finish(ending),
                Outcome::AtDeploy => self.deploy_as_asked()?,
                Outcome::Broken => self.either_way(),
                Outcome::Halted(why) => {
                    let has_reason = self.interference.has_changed_cluster() || why.contains("the deploy has happened");
                    ensure!(has_reason, "a run halted for no reason: {why}");
                    self.world.suspend_flux(true)?;
                    self.either_way()
                }
            };
        }
        self.give_up()
    }

    /// With no more interference, there has to be a way out.
    fn give_up(&mut self) -> Result<Ending> {
        self.interference.end();
        self.world.suspend_flux(true)?;
        let mut outcome = self.run(Task::Abort)?;
        if let Outcome::Halted(why) = &outcome {
            let is_too_late = why.contains("Do not roll back");
            if !is_too_late {
                self.roll_back()?;
            }
            self.world.settle();
            outcome = self.run(if is_too_late { Task::Resume } else { Task::Abort })?;
        }
        match outcome {
            Outcome::Ended(ending) => self.finish(ending),
            outcome => bail!("there is no way out: {outcome:?}"),
        }
    }

    fn either_way(&mut self) -> Task {
        if self.random.u8(..3) == 0 { Task::Abort } else { Task::Resume }
    }

    fn deploy_as_asked(&mut self) -> Result<Task> {
        if self.random.u8(..8) == 0 && !self.interference.is_deployed {
            return Ok(Task::Abort);
        }
        self.deploy_new()?;
        if self.random.u8(..8) == 0 {
            self.world.settle();
            self.marks.observe(&self.world)?;
            self.interference.disturb();
            return Ok(Task::Abort);
        }
        if self.random.u8(..4) > 0 || self.interference.has_reclaimed {
            return Ok(Task::Resume);
        }
        if self.random.bool() {
            self.world.settle();
        }
        self.roll_back()?;
        if self.random.u8(..4) == 0 {
            self.scale();
            self.world.settle();
        }
        Ok(self.either_way())
    }

    /// Deploys what the last run has left to deploy, and looks at the result.
    fn finish(&mut self, ending: Ending) -> Result<Ending> {
        self.world.settle();
        self.marks.observe(&self.world)?;
        let is_back = ending == Ending::TakenBack;
        if is_back && !self.log.iter().any(|line| line.contains("is not started")) {
            self.scenario.old.iter().try_for_each(|app| self.ensure_count(app))?;
        }
        self.marks.forget_late();
        // The migration is over, and a user who has scaled past the manifest deploys its count and its policy of Delete.
        for new in self.scenario.new.iter().filter(|new| !is_back && new.deletes_when_scaled && !new.omits_replicas) {
            if self.interference.has_scaled && self.world.replicas(new) > Some(new.replicas) {
                self.marks.forget(|(id, ordinal)| id == new.id && ordinal >= new.replicas);
            }
        }
        let render = &self.renders[usize::from(!is_back)];
        let is_deployed = self.world.deploy(render);
        ensure!(is_deployed || self.interference.has_changed_cluster(), "the deploy was refused");
        self.world.settle();
        let apps = if is_back { &self.scenario.old } else { &self.scenario.new };
        // Whoever has put an object of their own in the way has the server's word on it.
        self.marks.ensure_at_home(if is_deployed { apps } else { &[] }, &self.world)?;
        if !self.interference.has_changed_cluster() {
            self.ensure_policies_are_back()?;
            self.ensure_nothing_is_left_over()?;
            apps.iter().try_for_each(|app| self.ensure_claim_is_as_wanted(app))?;
        }
        let keeps_count =
            |new: &&App| ending == Ending::Finished && new.omits_replicas && self.scenario.is_migrated_alike(new);
        apps.iter().filter(keeps_count).try_for_each(|app| self.ensure_count(app)).map(|()| ending)
    }
}

fn objects(values: &[Value]) -> Result<Vec<Object>> {
    Ok(values.iter().map(Object::from_value).collect::<Result<_, _>>()?)
}
