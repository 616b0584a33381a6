//! Turns the rendered units into a comparison: clusters of releases, failures, and an account of each changed path.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{
    account::{Account, Ledger},
    blame::{Blame, Trail, Trails},
    comparison::Comparison,
    context::Context,
    destinations::Destinations,
    discovery::Discovered,
    failure::Failure,
    graph::{BASE, Graph, HEAD, Pair, Plan, SIDES, Walked},
    grouping,
    handover::{self, Deployed, Draft},
    release::{Cluster, Release, Unrendered},
};
use crate::{
    data::{self, Data, ObjectKey},
    fault::Fault,
    prose::listed,
    units::Root,
};

struct Assembly<'a> {
    cx: &'a Context<'a>,
    comparison: Comparison,
    destinations: Destinations,
    ledger: Ledger,
    optional: Vec<Optional>,
    deployed: Deployed,
    /// The unchanged units that could not be rendered, each with the cause.
    unavailable: Vec<(String, String)>,
    drafts: Vec<Draft>,
    has_one_home: bool,
    /// The names of the ConfigMaps that deployed units read and that were not found, each with such a unit.
    sought: HashMap<String, String>,
}

struct Changed<'a> {
    graph: &'a Graph,
    pair: &'a Pair,
    trail: Trail,
    /// With those of the units that it cuts off, if it fails.
    changes: Vec<String>,
    cluster: &'a str,
    is_deployed: bool,
}

/// A failure that counts only if one of its changed paths is examined nowhere else.
struct Optional {
    failure: Failure,
    changes: Vec<String>,
    is_harmless: bool,
}

pub(super) fn assemble(Discovered { clusters, is_partial }: &Discovered, cx: &Context) -> Result<Comparison> {
    let is_empty =
        clusters.is_empty() && cx.surveys.iter().all(|survey| survey.overlays.is_empty() && survey.charts.is_empty());
    ensure!(!is_empty, "found nothing that is deployed: no Flux or Argo CD unit, kustomization, chart or manifest");
    let blame = Blame::new(cx.surveys.each_ref().map(|survey| survey.tree.clone()), &cx.changed);
    let (failures, notes, paths) = Default::default();
    let deployed = || clusters.iter().filter(|walked| walked.starts[0].is_deployed);
    let mut assembly = Assembly {
        cx,
        comparison: Comparison { clusters: Vec::new(), examined: 0, unchanged: 0, failures, notes, paths, blame },
        destinations: Destinations::of(cx),
        ledger: Ledger::default(),
        optional: Vec::new(),
        deployed: Deployed::default(),
        unavailable: Vec::new(),
        drafts: Vec::new(),
        has_one_home: deployed().count() == 1,
        sought: deployed().flat_map(|walked| walked.graph.0.values()).flat_map(sought_by).collect(),
    };
    if clusters.iter().any(|walked| !walked.starts[0].is_deployed) {
        let plans = deployed().flat_map(|walked| walked.graph.0.values()).filter_map(|pair| pair.plan(HEAD));
        plans.for_each(|plan| assembly.deployed.add(plan));
    }
    let names = grouping::names(clusters.iter().map(|walked| walked.starts.as_slice()));
    clusters.iter().zip(&names).for_each(|(walked, name)| assembly.add_cluster(walked, name));
    assembly.conclude(if *is_partial { cx.session.repository.prefix() } else { "" })
}

impl Assembly<'_> {
    fn add_cluster(&mut self, Walked { starts, graph }: &Walked, name: &str) {
        let is_deployed = starts[0].is_deployed;
        let (mut ordered, mut cut_off) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (key, pair) in &graph.0 {
            match graph.cut_off_by(pair) {
                Some(failed) => cut_off.entry(failed).or_default().push(pair),
                None => ordered.push((key, pair)),
            }
        }
        ordered.sort_by_key(|(_, pair)| pair.nodes.iter().flatten().next().map(|node| node.depth));
        let (second_renders, trails) = (self.render_again(&ordered), Trails::of(graph, self.cx));

        let mut destinations: BTreeMap<String, Vec<Release>> = BTreeMap::new();
        let precedents: HashMap<_, _> = starts.iter().filter_map(|start| Some((&start.id, start.precedent?))).collect();
        for (key, pair) in ordered {
            let again = second_renders.get(key.as_str()).map(|objects| &**objects);
            let release = if let Some(why) = precedents.get(&pair.latest().start) {
                self.ledger.enter(trails.changes(key), Account::JudgedAlone);
                Release::of(pair, None, false).ok().map(|(mut release, _)| {
                    release.precedent = Some(*why);
                    release
                })
            } else if pair.is_changed() {
                let below = cut_off.get(key.as_str()).into_iter().flatten().flat_map(|pair| pair.plans());
                let changes =
                    trails.changes(key).chain(below.flat_map(|plan| self.cx.changes_in(plan))).cloned().collect();
                let unit = Changed { graph, pair, trail: trails.trail(key), changes, cluster: name, is_deployed };
                self.changed(unit, again)
            } else {
                self.ledger.enter(trails.changes(key), Account::Noted);
                self.unchanged(graph, pair, is_deployed)
            };
            if let Some(release) = release {
                let (destination, release) = self.sent(release, graph, pair);
                destinations.entry(destination).or_default().push(release);
            }
        }
        self.add_destinations(destinations, name, is_deployed);
    }

    /// One that was rendered to judge the others.
    fn unchanged(&mut self, graph: &Graph, pair: &Pair, is_deployed: bool) -> Option<Release> {
        self.comparison.unchanged += if is_deployed { count_of_unchanged(pair) } else { 0 };
        if !pair.is_rendered() && !pair.has_failed() {
            return None;
        }
        let plan = &pair.latest().plan;
        match Release::of(pair, None, is_deployed) {
            Ok((release, _)) => return Some(release),
            // One that was never to be rendered, and that hides no other, takes nothing from the verdict.
            Err(_) if !is_deployed || (plan.recipe.fault.is_some() && !plan.contents().may_lead_on()) => {}
            Err(Unrendered { fault, .. }) => self.unavailable.push((plan.unit.title(), graph.cause_of(pair, &fault))),
        }
        None
    }

    fn changed(&mut self, unit: Changed, again: Option<&[Value]>) -> Option<Release> {
        let Changed { graph, pair, is_deployed, .. } = unit;
        let release = if !is_deployed && let Some(reason) = self.ambiguous_config_map(pair) {
            Err(Unrendered { fault: Fault::limitation(reason), is_only_at_base: false })
        } else {
            Release::of(pair, again, is_deployed)
        };
        let unrendered = match release {
            Ok((mut release, notes)) => {
                self.comparison.examined += 1;
                let secrets = LazyCell::new(|| graph.secrets_of(pair));
                self.comparison.notes.extend(notes.iter().map(|note| secrets.of_message(note)));
                self.ledger.enter(&unit.changes, if is_deployed { Account::Judged } else { Account::JudgedAlone });
                release.trail = unit.trail;
                return Some(release);
            }
            Err(unrendered) => unrendered,
        };
        let root = pair.latest().plan.unit.root();
        // What only comes or goes has no data to lose, and a unit with a mistake in it deploys nothing.
        let is_harmless =
            pair.plans().count() == 1 || (root.is_none() && unrendered.fault.is_mistake && !unrendered.is_only_at_base);
        let mut failure = Failure::of_unit(graph, pair, &unit.trail, unrendered, unit.cluster, &self.comparison.blame);
        if is_deployed && !matches!(root, Some(Root::Chart(..))) {
            self.ledger.enter(&unit.changes, Account::NotExamined);
            self.comparison.failures.push(failure);
            return None;
        }
        if !is_deployed {
            failure.error.message += ". Nothing was found to deploy it, so if nothing does, list it under `exclude`";
        }
        self.optional.push(Optional { failure, changes: unit.changes, is_harmless: is_harmless && !is_deployed });
        None
    }

    /// A second render of each chart in which a Secret or a pod's variables differ, which may be by chance.
    fn render_again<'g>(&self, pairs: &[(&'g String, &'g Pair)]) -> HashMap<&'g str, std::sync::Arc<[Value]>> {
        let differs = |pair: &Pair| {
            let old = data::by_key(pair.objects(BASE));
            let may_be_random = |object: &&Value| object.kind() == "Secret" || object.at("spec.template").is_object();
            pair.objects(HEAD)
                .iter()
                .filter(may_be_random)
                .any(|object| old.get(&ObjectKey::of(object)) != Some(&object))
        };
        let is_upgrade = |pair: &Pair| pair.is_changed() && pair.plans().count() == 2 && !pair.has_failed();
        let has_chart = |pair: &Pair| pair.latest().plan.recipe.installs().next().is_some();
        let chosen = pairs.iter().filter(|(_, pair)| is_upgrade(pair) && has_chart(pair) && differs(pair));
        let (keys, plans): (Vec<_>, Vec<_>) = chosen.map(|(key, pair)| (key.as_str(), &*pair.latest().plan)).unzip();
        let renders = keys.into_iter().zip(self.cx.session.render_afresh(&plans));
        renders.filter_map(|(key, rendered)| Some((key, rendered.ok()?))).collect()
    }

    /// With the cluster that it goes to.
    fn sent(&mut self, mut release: Release, graph: &Graph, pair: &Pair) -> (String, Release) {
        let [from, to] = SIDES.map(|side| self.destinations.of_unit(graph, pair, side));
        let was_by_hand = pair.plan(BASE).is_some_and(|plan| plan.unit.root().is_some());
        if let (Some(from), Some(to)) = (&from, &to)
            && from != to
            && !was_by_hand
        {
            let [old, new] = [from, to].map(|name| if name.is_empty() { "in-cluster" } else { name });
            let outcome = if self.destinations.are_apart(from, to) {
                release.before.clear();
                "it starts there without its data"
            } else {
                "they were taken to be one cluster. If they are two, it starts without its data"
            };
            self.comparison.notes.push(format!("{} moves from {old} to {new}: {outcome}", release.title));
        }
        (to.or(from).unwrap_or_default(), release)
    }

    fn add_destinations(&mut self, mut destinations: BTreeMap<String, Vec<Release>>, name: &str, is_deployed: bool) {
        let is_spread = destinations.keys().any(|destination| !destination.is_empty());
        destinations.values_mut().for_each(|releases| self.comparison.notes.extend(handover::within(releases)));
        let home = destinations.get("").into_iter().flatten();
        let home: Vec<_> = if is_spread { home.map(Release::only_units).collect() } else { Vec::new() };
        for (destination, own) in destinations.into_iter().filter(|(_, own)| own.iter().any(|it| it.is_changed)) {
            let releases = if destination.is_empty() { own } else { home.iter().cloned().chain(own).collect() };
            // Each cluster has its own names for others.
            let name = match destination.as_str() {
                "" => name.to_owned(),
                _ if is_deployed && self.has_one_home => destination,
                _ => format!("{name}:{destination}"),
            };
            self.drafts.push(Draft { name, is_deployed, releases });
        }
    }

    /// A ConfigMap that nothing deploys may be the one that a unit gets from its cluster.
    fn ambiguous_config_map(&self, pair: &Pair) -> Option<String> {
        let is_sought = |object: &&Value| object.kind() == "ConfigMap" && self.sought.contains_key(object.name());
        let [old, new] = SIDES.map(|side| pair.objects(side).iter().filter(is_sought).collect::<Vec<_>>());
        if new.is_empty() {
            return None;
        }
        let name = old.iter().find(|object| !new.contains(object))?.name();
        Some(format!("{} reads a ConfigMap named {name}, which may or may not be this one", self.sought[name]))
    }

    fn conclude(mut self, scope: &str) -> Result<Comparison> {
        let mut skipped = Vec::new();
        let optional = std::mem::take(&mut self.optional);
        let accounts: Vec<_> = optional.iter().map(|it| self.ledger.least_of(&it.changes)).collect();
        for (Optional { failure, changes, is_harmless }, account) in optional.into_iter().zip(accounts) {
            match account {
                Some(Account::Counted | Account::Noted) if is_harmless => {
                    self.ledger.explain(&changes);
                    skipped.push(failure.error.message);
                }
                Some(Account::Counted | Account::Noted) => {
                    self.ledger.enter(&changes, Account::NotExamined);
                    self.comparison.failures.push(failure);
                }
                // The unit that deploys it has said why.
                Some(Account::NotExamined) => {}
                Some(Account::Judged | Account::JudgedAlone) | None => skipped.push(failure.error.message),
            }
        }
        let (mut comparison, balance) = (self.comparison, self.ledger.balance(scope, self.cx));
        comparison.failures.extend(balance.failures);
        handover::between(&mut self.drafts, &self.deployed);
        comparison.clusters =
            self.drafts.into_iter().map(|it| Cluster::new(it.name, it.is_deployed, it.releases)).collect();
        comparison.paths = balance.paths;
        comparison.notes.extend(balance.notes);
        comparison.notes.extend(skipped);
        if let [(first, cause), ..] = self.unavailable.as_slice() {
            let titles: BTreeSet<_> = self.unavailable.iter().map(|(title, _)| title).collect();
            let titles = listed(&Vec::from_iter(titles));
            let note = format!("the rules did not see these unchanged units, which could not be rendered: {titles}");
            comparison.notes.push(format!("{note}. For {first}, {cause}"));
        }
        let mut seen = HashSet::new();
        comparison.notes.retain(|note| seen.insert(note.clone()));
        self.cx.session.repository.ensure_whole()?;
        Ok(comparison)
    }
}

/// A unit that was not built stands for the HelmReleases in it too, and a file only for its units.
fn count_of_unchanged(pair: &Pair) -> usize {
    let plan = &pair.latest().plan;
    let unbuilt = if pair.is_rendered() { 0 } else { plan.contents().count_of("HelmRelease") };
    unbuilt + usize::from(!matches!(plan.unit.root(), Some(Root::File(_))))
}

fn sought_by(pair: &Pair) -> impl Iterator<Item = (String, String)> {
    let Plan { unit, recipe, .. } = &*pair.latest().plan;
    let is_found =
        |name: &str| recipe.references.iter().any(|object| (object.kind(), object.name()) == ("ConfigMap", name));
    let sought = recipe.missing.iter().filter(move |(kind, name)| kind == "ConfigMap" && !is_found(name));
    sought.map(|(_, name)| (name.clone(), unit.title()))
}
