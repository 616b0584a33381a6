//! An upgrade, read and ready to be judged.

use statewarden::{Applier, Cluster, Finding, Object, Settings, Severity};
use statewarden_manifests::{Caveats, InputError, Upgrade, caveats, check, locate};
use statewarden_planner::dry_run::ServerCheck;
use statewarden_planner::migration::{Choices, Proposal, propose};

use crate::input::Input;
use crate::output::Report;

/// An upgrade to judge, wherever its parts came from.
pub struct Job<'a> {
    pub new: Input,
    pub deployed: Input,
    pub existing: Input,
    pub second_render: Input,
    pub live: Option<&'a dyn Cluster>,
    pub applier: Applier,
    /// Helm's `--take-ownership`.
    pub takes_ownership: bool,
    pub settings: Settings,
}

impl Job<'_> {
    /// Judges the upgrade, with the server if it is to be asked, and finds the line of each finding.
    pub fn report(&self, server_check: Option<ServerCheck>) -> Report {
        let findings = self.findings();
        self.report_of(match server_check {
            Some(server_check) => {
                self.with_upgrade(|upgrade| server_check.add_to(findings, &[*upgrade], |_| true, &self.settings))
            }
            None => findings,
        })
    }

    pub fn report_of(&self, mut findings: Vec<Finding>) -> Report {
        let manifests = self.inputs().map(|input| &input.manifests);
        let [new, deployed, existing] = manifests;
        let Caveats { warnings, notes } = caveats(&mut findings, new, deployed, existing);
        Report {
            findings: locate(findings, &manifests),
            notes: self.inputs().into_iter().flat_map(Input::skipped_templates).chain(notes).collect(),
            warnings,
            errors: self.errors(),
            objects: self.new.manifests.objects().len(),
            skipped_files: self.inputs().iter().map(|input| input.skipped).sum(),
            ..Report::default()
        }
        .waiving(self.new.manifests.objects(), &self.settings)
    }

    /// Whether a value has changed that a second render would show to be an edit, or to be drawn at random.
    pub fn wants_second_render(&self) -> bool {
        self.findings()
            .iter()
            .any(|finding| finding.rule.id == "init-value-changed" && finding.severity > Severity::Note)
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.with_upgrade(|upgrade| check(upgrade, &self.settings))
    }

    pub fn proposal(&self, live: &dyn Cluster, choices: &Choices) -> Proposal {
        self.with_upgrade(|upgrade| propose(upgrade, live, &self.settings, choices))
    }

    fn with_upgrade<T>(&self, work: impl FnOnce(&Upgrade) -> T) -> T {
        // An object in a document that could not be read would look removed, and be reported as lost data.
        let is_comparable = |object: &&Object| self.new.errors.is_empty() || self.new.manifests.contains(&object.id());
        let deployed: Vec<_> = self.deployed.manifests.objects().iter().filter(is_comparable).cloned().collect();
        let mut upgrade = Upgrade::new(self.new.manifests.objects());
        upgrade.deployed = &deployed;
        upgrade.existing = self.existing.manifests.objects();
        upgrade.second_render = self.second_render.manifests.objects();
        upgrade.live = self.live;
        upgrade.applier = self.applier;
        upgrade.takes_ownership = self.takes_ownership;
        work(&upgrade)
    }

    pub fn errors(&self) -> Vec<InputError> {
        self.inputs().iter().flat_map(|input| &input.errors).cloned().collect()
    }

    fn inputs(&self) -> [&Input; 3] {
        [&self.new, &self.deployed, &self.existing]
    }
}
