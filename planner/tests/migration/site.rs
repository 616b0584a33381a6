//! A release that runs on a simulation.

use serde_json::{Value, json};
use statewarden::{Cluster, Kind, Object, Settings};
use statewarden_manifests::Upgrade;
use statewarden_planner::migration::{Choices, Controller, Migration, Proposal, Simulation, Verb, Write, propose};

use crate::support::built;

static NOTHING: Vec<Object> = Vec::new();

pub struct Site {
    pub cluster: Simulation<'static>,
    pub deployed: Vec<Object>,
    pub settings: Settings,
}

impl Site {
    pub fn new(deployed: &[Value]) -> Self {
        let mut site =
            Self { cluster: Simulation::over(&NOTHING), deployed: built(deployed), settings: Settings::default() };
        site.add(&[&[json!("class")], deployed].concat());
        site
    }

    pub fn add(&mut self, layers: &[Value]) {
        built(layers).iter().for_each(|object| self.cluster.create(object));
        self.cluster.settle(Controller::ALL);
    }

    pub fn send(&mut self, write: &Write) {
        self.cluster.send("shop", write).unwrap();
        self.cluster.settle(Controller::ALL);
    }

    pub fn patch(&mut self, kind: Kind, name: &str, body: Value) {
        self.send(&Write { verb: Verb::Patch, kind, name: name.into(), body });
    }

    pub fn delete(&mut self, kind: Kind, name: &str) {
        self.send(&Write { verb: Verb::Delete, kind, name: name.into(), body: json!({}) });
    }

    pub fn propose(&self, new: &[Value], mappings: &[&str]) -> Proposal {
        let new = built(new);
        let mut upgrade = Upgrade::new(&new);
        upgrade.deployed = &self.deployed;
        let mappings = mappings.iter().map(|mapping| mapping.parse().unwrap()).collect();
        let choices = Choices { mappings, waivers: self.settings.waivers.clone(), ..Choices::default() };
        propose(&upgrade, &self.cluster, &self.settings, &choices)
    }

    /// Each binding as `OLD>NEW`, or else all that stands in the way.
    pub fn outcome(&self, new: &[Value], mappings: &[&str]) -> String {
        let Proposal { migrations, refusals, findings, .. } = self.propose(new, mappings);
        let findings = findings.iter().map(|finding| finding.rule.id.to_owned());
        let objections: Vec<_> = refusals.iter().map(ToString::to_string).chain(findings).collect();
        let binding = |step: String| {
            let (new, old) = step.strip_prefix("Bind")?.split_once("PVC ")?.1.split_once(", in place of ")?;
            Some(format!("{old}>{new}"))
        };
        let bindings: Vec<_> = migrations.parts().iter().flat_map(Migration::steps).filter_map(binding).collect();
        if objections.is_empty() { bindings } else { objections }.join(" ")
    }

    pub fn claim(&self, name: &str) -> Value {
        self.cluster.get(Kind::Claim, "shop", name).found().unwrap().to_value()
    }
}

#[track_caller]
pub fn assert_says(said: &str, words: &[&str]) {
    assert!(words.iter().all(|words| said.contains(words)), "expected {words:?} in {said:?}");
}
