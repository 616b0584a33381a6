//! Turns a request into a verdict.

use std::fmt::Display;

use serde_json::Value;

use super::{
    lookups::Lookups,
    request::{Request, Target, scale_replicas},
    wording,
};
use crate::{
    Action, Answer, Change, Cluster, Finding, Policy, Rule, Settings,
    change::States,
    context::World,
    decision::{self, Outcome, is_clean_up, is_exempt},
    missed_lookup::{self, MissedLookup},
    release::ReleaseIndex,
    settings::OnUnknown,
};

/// `kubectl apply --force` and Flux answer 409 and 422 by deleting the object.
const DENIAL_CODE: u16 = 400;

/// The answer to an admission request.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the request may go on.
    pub allowed: bool,
    /// Why it is denied, and what to do.
    pub message: Option<String>,
    /// The HTTP status of a denial.
    pub code: Option<u16>,
    /// Lines of at most 256 characters. They repeat any denial, whose message monitor mode drops.
    pub warnings: Vec<String>,
    /// The whole object, if it was changed.
    pub mutated: Option<Value>,
}

impl Verdict {
    const ALLOWED: Self = Self { allowed: true, message: None, code: None, warnings: Vec::new(), mutated: None };

    /// The answer to a request that could not be read: a warning, unless the settings deny what is unknown.
    pub fn unreadable(problem: impl Display, settings: &Settings) -> Self {
        let warning = wording::unreadable(problem);
        Self::new((settings.on_unknown == OnUnknown::Deny).then(|| warning.clone()), vec![warning], None)
    }

    fn new(denial: Option<String>, warnings: Vec<String>, mutated: Option<Value>) -> Self {
        Self {
            allowed: denial.is_none(),
            code: denial.is_some().then_some(DENIAL_CODE),
            message: denial,
            warnings,
            mutated,
        }
    }
}

/// Judges an admission request by the rules of one policy.
pub fn admit(request: &Request, policy: Policy, cluster: &dyn Cluster, settings: &Settings) -> Verdict {
    let (Target::Object(sent) | Target::Scale(sent)) = &request.target else { return Verdict::ALLOWED };
    let rules: Vec<_> =
        policy.rules().filter(|rule| settings.action(rule) != Action::Off && request.calls(rule)).collect();
    if rules.is_empty() || is_exempt(sent, settings) || is_clean_up(sent) {
        return Verdict::ALLOWED;
    }

    let cluster = Lookups::new(cluster);
    let world = World { cluster: &cluster, release: &ReleaseIndex::empty(&cluster), settings };
    let (mut decided, mut mutated) = match &request.target {
        Target::Scale(scale) => (decide_scale(scale, &rules, world), None),
        _ => {
            let mut change = sent.clone().or_by(settings.deployer);
            let decided = decision::on_request(&mut change, &|rule| rules.contains(&rule), world);
            (decided, change.after().filter(|new| Some(*new) != sent.after()).map(|new| request.as_sent(new)))
        }
    };

    decided.sort_by_key(|(_, outcome)| *outcome);
    let denial = wording::denial(&decided);
    if denial.is_some() {
        decided.retain(|(_, outcome)| *outcome != Outcome::Repair);
        mutated = None;
    }
    // Only a prediction of the API server's refusal rests on its version.
    let predicts_refusal = decided.iter().any(|(finding, _)| finding.is_refused());
    let caveat = if predicts_refusal { settings.kube_version.caveat() } else { None };
    let warnings = wording::warnings(&decided, sent.object().unknown_waivers().take(1).chain(caveat));
    Verdict::new(denial, warnings, mutated)
}

/// A Scale holds only a number, so the rules judge its parent with that number put in.
fn decide_scale(scale: &Change, rules: &[&'static Rule], world: World) -> Vec<(Finding, Outcome)> {
    let Some((old, new)) = scale.updated() else { return Vec::new() };
    let Some(kind) = new.kind() else { return Vec::new() };
    match world.cluster.get_fresh(kind, new.namespace(), new.name()) {
        Answer::Found(parent) => {
            let scaled = |scale| parent.with_json(parent.json().with("spec.replicas", scale_replicas(scale)));
            let states = States::Update { old: scaled(old), new: scaled(new) };
            let mut change = Change::new(states, scale.origin.clone()).or_by(world.settings.deployer);
            decision::on_request(&mut change, &|rule| rules.contains(&rule), world)
        }
        answer => {
            let cause = if let Answer::Unknown(cause) = answer { Some(cause) } else { None };
            let missed = MissedLookup { kind, subject: format!("{kind} {:?}", new.name()), cause };
            let is_old = scale_replicas(old) == 0 || scale_replicas(new) <= scale_replicas(old);
            let unchecked = rules.iter().flat_map(|rule| missed_lookup::findings(rule, scale, vec![missed.clone()]));
            let decided = unchecked.map(|finding| finding.old_if(is_old));
            decided.map(|finding| (finding.clone(), decision::outcome(&finding, scale, world.settings))).collect()
        }
    }
}
