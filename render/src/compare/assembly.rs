//! Turns the rendered units into a comparison: clusters of releases, failures, and an account of each changed path.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden::Kind;

use super::{
    account::{Account, Accounts},
    blame::{Blame, Provenance, Provenances},
    cluster::Cluster,
    comparison::Comparison,
    context::Context,
    destinations::Destinations,
    discovery::Discovered,
    doubt::may_not_be_deployed,
    failure::Failure,
    graph::{BASE, ClusterGraph, Graph, HEAD, Pair, PlannedUnit, SIDES},
    grouping, helmfile,
    race::{Race, Races},
    release::{PairError, ReleaseDiff},
    suggestion,
    takeover::{self, ClusterDraft, Deployed},
};
use crate::{
    data::{self, Data},
    error::RenderError,
    prose::listed,
    units::Root,
};

/// Stands for the destination of all that is made for pull requests. No unit can name it, as URLs are put in lower case.
const PREVIEWS: &str = "Previews://";

type ByDestination = BTreeMap<String, (Vec<ReleaseDiff>, Vec<Race>)>;

struct Assembly<'a> {
    cx: &'a Context<'a>,
    comparison: Comparison,
    destinations: Destinations,
    accounts: Accounts,
    tentative: Vec<TentativeFailure>,
    deployed: Deployed,
    /// The unchanged units that could not be rendered, each with the cause.
    unavailable: Vec<(String, String)>,
    drafts: Vec<ClusterDraft>,
    has_one_home: bool,
    /// A failure suggests that discovery has taken something for deployed that is not.
    is_unsure: bool,
    /// The names of the ConfigMaps that deployed units read and that were not found, each with such a unit.
    missing_config_maps: HashMap<String, String>,
    /// The helmfiles that the setting `roots` names.
    named_helmfiles: HashSet<&'a String>,
}

struct Changed<'a> {
    graph: &'a Graph,
    pair: &'a Pair,
    provenance: Provenance,
    /// The changed paths that it reads and, if it fails, those that the units below it read.
    changes: Vec<String>,
    cluster: &'a str,
    is_deployed: bool,
}

/// A failure that counts only if one of its changed paths is examined nowhere else.
struct TentativeFailure {
    failure: Failure,
    changes: Vec<String>,
    is_harmless: bool,
}

/// `races` has those of each cluster.
pub(super) fn assemble(
    Discovered { clusters, is_partial }: &Discovered,
    races: Vec<Races>,
    cx: &Context,
) -> Result<Comparison> {
    let is_empty =
        clusters.is_empty() && cx.layouts.iter().all(|layout| layout.overlays.is_empty() && layout.charts.is_empty());
    ensure!(
        !is_empty,
        "found nothing that is deployed: no Flux or Argo CD unit, helmfile, kustomization, chart or manifest. \
        Name where each cluster begins in statewarden.yaml, as in: roots: [{{path: clusters/prod}}]"
    );
    let blame = Blame::new(cx.layouts.each_ref().map(|layout| layout.tree.clone()), &cx.changed);
    let (failures, notes, paths) = Default::default();
    let deployed = || clusters.iter().filter(|cluster| cluster.is_deployed());
    let deployed_units = || deployed().flat_map(|cluster| cluster.graph.0.values());
    let mut assembly = Assembly {
        cx,
        comparison: Comparison { clusters: Vec::new(), examined: 0, unchanged: 0, failures, notes, paths, blame },
        destinations: Destinations::of(cx),
        accounts: Accounts::default(),
        tentative: Vec::new(),
        deployed: Deployed::default(),
        unavailable: Vec::new(),
        drafts: Vec::new(),
        is_unsure: false,
        has_one_home: deployed().count() == 1,
        missing_config_maps: deployed_units().flat_map(missing_config_maps).collect(),
        named_helmfiles: deployed().flat_map(helmfile::named_by_roots).collect(),
    };
    if clusters.iter().any(|cluster| !cluster.is_deployed()) {
        deployed_units().filter_map(|pair| pair.plan(HEAD)).for_each(|plan| assembly.deployed.add(plan));
    }
    let names = grouping::names(clusters);
    for ((cluster, races), name) in clusters.iter().zip(races).zip(&names) {
        assembly.add_cluster(cluster, races, name);
    }
    assembly.suggest_roots(clusters, &names);
    assembly.conclude(if *is_partial { cx.session.repository.prefix() } else { "" })
}

impl Assembly<'_> {
    fn add_cluster(&mut self, ClusterGraph { entry_points, graph }: &ClusterGraph, mut races: Races, name: &str) {
        self.comparison.notes.append(&mut races.notes);
        let is_deployed = entry_points[0].is_deployed;
        let (mut ordered, mut cut_off) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (key, pair) in &graph.0 {
            match graph.cut_off_by(pair) {
                Some(failed) => cut_off.entry(failed).or_default().push(pair),
                None => ordered.push((key, pair)),
            }
        }
        ordered.sort_by_key(|(_, pair)| pair.nodes.iter().flatten().next().map(|node| node.depth));
        let (second_renders, provenances) = (self.render_again(&ordered), Provenances::of(graph, self.cx));

        let mut destinations = ByDestination::new();
        let predecessors: HashMap<_, _> =
            entry_points.iter().filter_map(|it| Some((&it.id, it.predecessor?))).collect();
        for (key, pair) in ordered {
            let again = second_renders.get(key.as_str()).map(|objects| &**objects);
            let release = if let Some(why) = predecessors.get(&pair.latest().entry_point) {
                self.accounts.record(provenances.changes(key), Account::JudgedAlone);
                ReleaseDiff::of(pair, None, false).ok().map(|(mut release, _)| {
                    release.predecessor = Some(*why);
                    release
                })
            } else if pair.is_changed() {
                let below = cut_off.get(key.as_str()).into_iter().flatten().flat_map(|pair| pair.plans());
                let changes =
                    provenances.changes(key).chain(below.flat_map(|plan| self.cx.changes_in(plan))).cloned().collect();
                let provenance = provenances.provenance(key);
                self.changed(Changed { graph, pair, provenance, changes, cluster: name, is_deployed }, again)
            } else {
                self.accounts.record(provenances.changes(key), Account::Noted);
                self.unchanged(graph, pair, is_deployed)
            };
            if let Some(mut release) = release {
                let previews = release.take_previews(pair);
                previews.into_iter().for_each(|it| destinations.entry(PREVIEWS.to_owned()).or_default().0.push(it));
                let destination = match pair.latest().is_preview {
                    true => PREVIEWS.to_owned(),
                    false => self.destination_of(&mut release, graph, pair),
                };
                let (releases, own_races) = destinations.entry(destination).or_default();
                releases.push(release);
                own_races.extend(races.by_unit.remove(key));
            }
        }
        let is_spare = !is_deployed && graph.0.iter().all(|(key, pair)| self.is_spare(pair, provenances.changes(key)));
        self.add_destinations(destinations, name, is_deployed, is_spare);
    }

    /// Whether it is a file of values that the change reaches only through a chart which deployed units were judged with.
    fn is_spare<'p>(&self, pair: &Pair, changes: impl Iterator<Item = &'p String>) -> bool {
        matches!(pair.latest().plan.unit.root(), Some(Root::Chart(_, Some(_))))
            && self.accounts.lowest_of(&Vec::from_iter(changes.cloned())) == Some(Account::Judged)
    }

    fn suggest_roots(&mut self, clusters: &[ClusterGraph], names: &[String]) {
        let is_judged_alone = |cluster: &ClusterGraph| {
            let is_stateful = |it: &Value| Kind::find(it.group(), it.kind()).is_some_and(Kind::runs_pods_or_holds_data);
            let is_edited = |pair: &Pair| pair.is_changed() && pair.objects(HEAD).iter().any(is_stateful);
            !cluster.is_deployed() && cluster.graph.0.values().any(is_edited)
        };
        let lacks_variable = self.comparison.failures.iter().any(|it| it.error.message.contains("holds a variable"));
        let is_behind_a_plugin =
            |pair: &Pair| pair.is_changed() && helmfile::behind_a_plugin(pair, self.cx).next().is_some();
        let has_plugin = clusters.iter().any(|cluster| cluster.graph.0.values().any(is_behind_a_plugin));
        let reasons = [
            (has_plugin, "a helmfile that a plugin of Argo CD runs can be checked as a root"),
            (lacks_variable, "a root's `variables` can supply those that are not in the repository"),
            (self.is_unsure, "a chart's defaults or a helmfile's environment may not be deployed at all"),
            (clusters.iter().any(is_judged_alone), "if what was checked on its own is deployed, it can be a root"),
        ];
        let is_discovered = self.cx.session.options.roots.is_empty();
        let Some((_, lead)) = reasons.into_iter().find(|(holds, _)| *holds && is_discovered) else { return };
        let meant = clusters.iter().zip(names).filter(|(it, _)| it.is_deployed() || is_judged_alone(it));
        self.comparison.notes.push(suggestion::note(lead, &suggestion::roots(meant, self.cx)));
    }

    /// The release of an unchanged unit, if it was rendered for the rules to see its objects.
    fn unchanged(&mut self, graph: &Graph, pair: &Pair, is_deployed: bool) -> Option<ReleaseDiff> {
        self.comparison.unchanged += if is_deployed { count_of_unchanged(pair) } else { 0 };
        if !pair.is_rendered() && !pair.has_failed() {
            return None;
        }
        let plan = &pair.latest().plan;
        match ReleaseDiff::of(pair, None, is_deployed) {
            Ok((release, _)) => return Some(release),
            // The rules miss nothing if it is not deployed, or is known to be unrenderable and defines no other unit.
            Err(_) if !is_deployed || (plan.recipe.error.is_some() && !plan.summary().may_define_units()) => {}
            Err(PairError { error, .. }) => self.unavailable.push((plan.unit.title(), graph.cause_of(pair, &error))),
        }
        None
    }

    fn changed(&mut self, unit: Changed, again: Option<&[Value]>) -> Option<ReleaseDiff> {
        let Changed { graph, pair, is_deployed, .. } = unit;
        let release = if !is_deployed && let Some(reason) = self.ambiguous_config_map(pair) {
            Err(PairError { error: RenderError::limitation(reason), is_only_at_base: false })
        } else {
            ReleaseDiff::of(pair, again, is_deployed)
        };
        let failed = match release {
            Ok((mut release, notes)) => {
                self.comparison.examined += 1;
                let secrets = LazyCell::new(|| graph.secrets_of(pair));
                self.comparison.notes.extend(release.note_on_older_definition(graph, pair));
                self.comparison.notes.extend(notes.iter().map(|note| secrets.of_message(note)));
                self.comparison.notes.extend(helmfile::notes_on_moves(pair));
                match (helmfile::is_unaffected(pair), is_deployed) {
                    (true, _) => self.accounts.record_no_effect(&unit.changes),
                    (false, true) => self.accounts.record(&unit.changes, Account::Judged),
                    (false, false) => self.accounts.record(&unit.changes, Account::JudgedAlone),
                }
                release.provenance = unit.provenance;
                return Some(release);
            }
            Err(failed) => failed,
        };
        let root = pair.latest().plan.unit.root();
        // What only comes or goes has no data to lose, and a misconfigured unit deploys nothing.
        let is_harmless = pair.plans().count() == 1
            || (root.is_none() && failed.error.is_misconfiguration && !failed.is_only_at_base);
        let is_unsure = may_not_be_deployed(graph, pair, &failed.error, self.cx);
        let mut failure = Failure::of_unit(graph, pair, &unit.provenance, failed, unit.cluster, &self.comparison.blame);
        if pair.latest().is_preview {
            self.accounts.explain(&unit.changes);
            self.comparison.notes.push(failure.error.message + ". It is a preview of a pull request");
            return None;
        }
        self.is_unsure |= is_deployed && is_unsure && !graph.is_guessed(pair);
        // A root that names the helmfile stands in for the plugin.
        let helmfiles = Vec::from_iter(helmfile::behind_a_plugin(pair, self.cx));
        let may_be_covered = !helmfiles.is_empty() && helmfiles.iter().all(|it| self.named_helmfiles.contains(it));
        if is_deployed && !is_unsure && !may_be_covered {
            self.accounts.record(&unit.changes, Account::NotExamined);
            self.comparison.failures.push(failure);
            return None;
        }
        if !is_deployed {
            failure.error.message += ". Nothing was found to deploy it, so if nothing does, list it under `exclude`";
        }
        let is_harmless = is_harmless && !is_deployed;
        self.tentative.push(TentativeFailure { failure, changes: unit.changes, is_harmless });
        None
    }

    /// A second render of each chart in which a Secret or a pod's variables differ, which may be by chance.
    fn render_again<'g>(&self, pairs: &[(&'g String, &'g Pair)]) -> HashMap<&'g str, Arc<[Value]>> {
        let differs = |pair: &Pair, counts: fn(&Value) -> bool| {
            let old = data::by_key(pair.objects(BASE));
            data::by_key(pair.objects(HEAD)).iter().any(|(key, new)| counts(new) && old.get(key) != Some(new))
        };
        let may_be_random = |object: &Value| object.kind() == "Secret" || object.at("spec.template").is_object();
        let is_upgrade = |pair: &Pair| pair.is_changed() && pair.plans().count() == 2 && !pair.has_failed();
        let has_chart = |pair: &Pair| pair.latest().plan.recipe.has_chart();
        let chosen = pairs.iter().filter(|(_, it)| is_upgrade(it) && has_chart(it) && differs(it, may_be_random));
        let plan = |pair: &Pair| match differs(pair, |object| object.kind() == "Job") {
            true => Arc::new(pair.latest().plan.at_next_revision()),
            false => pair.latest().plan.clone(),
        };
        let (keys, plans): (Vec<_>, Vec<_>) = chosen.map(|(key, pair)| (key.as_str(), plan(pair))).unzip();
        let plans = Vec::from_iter(plans.iter().map(Arc::as_ref));
        let renders = keys.into_iter().zip(self.cx.session.render_uncached(&plans));
        renders.filter_map(|(key, rendered)| Some((key, rendered.ok()?))).collect()
    }

    /// Returns the cluster that a release deploys to, and notes a move to another.
    fn destination_of(&mut self, release: &mut ReleaseDiff, graph: &Graph, pair: &Pair) -> String {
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
                "both are assumed to be the same cluster. If they are not, it starts without its data"
            };
            self.comparison.notes.push(format!("{} moves from {old} to {new}: {outcome}", release.title));
        }
        to.or(from).unwrap_or_default()
    }

    fn add_destinations(&mut self, mut destinations: ByDestination, name: &str, is_deployed: bool, is_spare: bool) {
        let is_spread = destinations.keys().any(|destination| !destination.is_empty());
        destinations.values_mut().for_each(|(releases, _)| self.comparison.notes.extend(takeover::within(releases)));
        let home = destinations.get("").into_iter().flat_map(|(releases, _)| releases);
        let home: Vec<_> = if is_spread { home.map(ReleaseDiff::only_units).collect() } else { Vec::new() };
        destinations.retain(|_, (own, _)| own.iter().any(|it| it.is_changed));
        for (destination, (own, races)) in destinations {
            let is_preview = destination == PREVIEWS;
            let releases =
                if destination.is_empty() || is_preview { own } else { home.iter().cloned().chain(own).collect() };
            // Each cluster has its own names for others.
            let name = match destination.as_str() {
                "" => name.to_owned(),
                // A helmfile's environment is often named after its context.
                _ if name.rsplit_once(':').is_some_and(|(_, environment)| environment == destination) => {
                    name.to_owned()
                }
                PREVIEWS => format!("{name}:previews"),
                _ if is_deployed && self.has_one_home => destination,
                _ => format!("{name}:{destination}"),
            };
            self.drafts.push(ClusterDraft { name, is_deployed, is_preview, is_spare, releases, races });
        }
    }

    /// A ConfigMap that nothing deploys may be the one that a unit gets from its cluster.
    fn ambiguous_config_map(&self, pair: &Pair) -> Option<String> {
        let is_missing =
            |object: &&Value| object.kind() == "ConfigMap" && self.missing_config_maps.contains_key(object.name());
        let [old, new] = SIDES.map(|side| pair.objects(side).iter().filter(is_missing).collect::<Vec<_>>());
        if new.is_empty() {
            return None;
        }
        let name = old.iter().find(|object| !new.contains(object))?.name();
        let reader = &self.missing_config_maps[name];
        Some(format!("{reader} reads a ConfigMap named {name}, which may or may not be this one"))
    }

    fn conclude(mut self, scope: &str) -> Result<Comparison> {
        let mut skipped = Vec::new();
        let tentative = std::mem::take(&mut self.tentative);
        let accounts: Vec<_> = tentative.iter().map(|it| self.accounts.lowest_of(&it.changes)).collect();
        for (TentativeFailure { failure, changes, is_harmless }, account) in tentative.into_iter().zip(accounts) {
            match account {
                Some(Account::Counted | Account::Noted) if is_harmless => {
                    self.accounts.explain(&changes);
                    skipped.push(failure);
                }
                Some(Account::Counted | Account::Noted) => {
                    self.accounts.record(&changes, Account::NotExamined);
                    self.comparison.failures.push(failure);
                }
                // The unit that deploys it has said why.
                Some(Account::NotExamined) => {}
                Some(Account::Judged | Account::JudgedAlone) | None => skipped.push(failure),
            }
        }
        let (mut comparison, accounts) = (self.comparison, self.accounts.finalize(scope, self.cx));
        comparison.failures.extend(accounts.failures);
        takeover::between(&mut self.drafts, &self.deployed);
        comparison.clusters = self.drafts.into_iter().map(Cluster::new).collect();
        comparison.paths = accounts.paths;
        comparison.notes.extend(accounts.notes);
        comparison.notes.extend(Failure::as_notes(&skipped));
        if let [(first, cause), ..] = self.unavailable.as_slice() {
            let titles: BTreeSet<_> = self.unavailable.iter().map(|(title, _)| title).collect();
            let titles = listed(&Vec::from_iter(titles));
            let note = format!("the rules did not see these unchanged units, which could not be rendered: {titles}");
            comparison.notes.push(format!("{note}. For {first}, {cause}"));
        }
        let mut seen = HashSet::new();
        comparison.notes.retain(|note| seen.insert(note.clone()));
        self.cx.session.repository.ensure_no_missing_blobs()?;
        Ok(comparison)
    }
}

/// A unit that was not built stands for the HelmReleases in it too, and a file only for its units.
fn count_of_unchanged(pair: &Pair) -> usize {
    let plan = &pair.latest().plan;
    let unbuilt = if pair.is_rendered() { 0 } else { plan.summary().count_of("HelmRelease") };
    unbuilt + usize::from(!matches!(plan.unit.root(), Some(Root::File(_))))
}

fn missing_config_maps(pair: &Pair) -> impl Iterator<Item = (String, String)> {
    let PlannedUnit { unit, recipe, .. } = &*pair.latest().plan;
    let is_found =
        |name: &str| recipe.references.iter().any(|object| (object.kind(), object.name()) == ("ConfigMap", name));
    let missing = recipe.missing.iter().filter(move |(kind, name)| kind == "ConfigMap" && !is_found(name));
    missing.map(|(_, name)| (name.clone(), unit.title()))
}
