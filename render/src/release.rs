//! A cluster's rendered units, as the upgrades that rules judge.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use statewarden::{Deployer, Object};
use statewarden_manifests::{Upgrade, misspelling};

use crate::{
    blame::Trail,
    comparison::{Comparison, Context},
    data::Data,
    objects,
    units::{Root, Unit, identity, title_of},
    walk::{Node, Pair, Units},
};

/// What is deployed together.
pub struct Cluster {
    /// Its folder or its name in Argo CD. Empty if nothing names it.
    pub name: String,
    /// The changed ones, and those that were rendered to judge them. Each comes before those that it held.
    pub releases: Vec<Release>,
}

/// One unit at both revisions.
#[derive(Clone, Default)]
pub struct Release {
    before: Vec<Object>,
    after: Vec<Object>,
    second_render: Vec<Object>,
    unit: Option<Object>,
    deployer: Option<Deployer>,
    reinstalls: bool,
    pub(crate) is_changed: bool,
    pub(crate) trail: Trail,
}

impl Release {
    /// The upgrade from the base to the head.
    pub fn upgrade(&self) -> Upgrade<'_> {
        let mut upgrade = self.standstill();
        (upgrade.new, upgrade.second_render, upgrade.reinstalls) = (&self.after, &self.second_render, self.reinstalls);
        upgrade
    }

    /// Deploying the base again, which shows the findings that the change is not to blame for.
    pub fn standstill(&self) -> Upgrade<'_> {
        let mut upgrade = Upgrade::new(&self.before);
        (upgrade.deployed, upgrade.unit, upgrade.deployer) = (&self.before, self.unit.as_ref(), self.deployer);
        upgrade
    }

    /// With only the units among its objects, for the cluster that those deploy to.
    fn only_units(&self) -> Self {
        let is_unit = |object: &&Object| Unit::defined_by(&object.to_value()).is_some();
        let [before, after] =
            [&self.before, &self.after].map(|objects| objects.iter().filter(is_unit).cloned().collect());
        Self { before, after, ..self.clone() }
    }
}

/// Adds one cluster's units to a comparison: their counts, failures and notes, and a [`Cluster`] for each destination.
pub(crate) fn assemble(name: &str, units: &Units, comparison: &mut Comparison, cx: &Context) {
    let mut ordered: Vec<_> = units.iter().filter(|(_, pair)| !pair.is_cut_off(units)).collect();
    ordered.sort_by_key(|(_, pair)| pair.nodes().next().map(|node| node.depth));
    let second_renders = cx.render_again(&ordered);

    let mut destinations: BTreeMap<String, Vec<Release>> = BTreeMap::new();
    let mut plain = Release::default();
    for (title, pair) in ordered {
        let trail = Trail::of(pair, units);
        let release = match release(title, pair, second_renders.get(title.as_str()), comparison) {
            Ok(Some(release)) => Release { trail, ..release },
            Ok(None) => continue,
            Err(cause) => {
                comparison.fail(title, pair, &cause, &trail);
                continue;
            }
        };
        if let Some(omitted) = changed_omission(pair) {
            comparison.fail(title, pair, &format!("{omitted} changes, and is not fetched"), &release.trail);
        } else {
            comparison.count(pair);
        }
        // A file may move from one folder to another, which deploys nothing anew.
        if matches!(pair.nodes().next().map(|node| &*node.unit), Some(Unit::Root(Root::Overlay(_) | Root::Folder(..))))
        {
            plain.absorb(release);
            continue;
        }
        let [from, to] = [0, 1].map(|side| destination(pair, side, units));
        // What leaves a cluster stays there unchanged, and starts afresh in the other.
        let release = if from.is_some() && to.is_some() && from != to {
            Release { before: Vec::new(), ..release }
        } else {
            release
        };
        destinations.entry(to.or(from).unwrap_or_default().to_owned()).or_default().push(release);
    }
    destinations.entry(String::new()).or_default().insert(0, plain);

    let home: Vec<_> =
        if destinations.len() > 1 { destinations[""].iter().map(Release::only_units).collect() } else { Vec::new() };
    for (destination, own) in destinations.into_iter().filter(|(_, own)| own.iter().any(|release| release.is_changed)) {
        comparison.clusters.push(match destination.is_empty() {
            true => Cluster { name: name.to_owned(), releases: own },
            false => Cluster { name: destination, releases: home.iter().cloned().chain(own).collect() },
        });
    }
}

impl Release {
    fn absorb(&mut self, other: Self) {
        self.before.extend(other.before);
        self.after.extend(other.after);
        self.second_render.extend(other.second_render);
        self.is_changed |= other.is_changed;
        self.trail.absorb(other.trail);
    }
}

/// None for a unit that was not rendered, as the change does not reach it.
fn release(
    title: &str,
    pair: &Pair,
    again: Option<&Vec<Value>>,
    comparison: &mut Comparison,
) -> Result<Option<Release>, String> {
    if let Some(cause) = pair.failure() {
        let cause =
            &pair.nodes().fold(cause.clone(), |cause, node| node.recipe.redacted(&cause, node.unit.definition()));
        let at_base = pair.0[1].as_ref().is_some_and(|node| matches!(node.rendered, Some(Ok(_))));
        return Err(if at_base { only_at_base(cause) } else { cause.clone() });
    }
    let Some(node) = pair.nodes().next_back().filter(|node| node.rendered.is_some()) else {
        comparison.count(pair);
        return Ok(None);
    };
    let [old, new] = pair.0.each_ref().map(|node| node.as_ref().map_or(&[][..], Node::objects));
    let is_argo = matches!(*node.unit, Unit::Application(_));
    let (new, random) = match again.filter(|_| !is_argo) {
        Some(again) => objects::without_random_values(new, again, old),
        None => (new.to_vec(), Vec::new()),
    };
    let misspelt =
        |object| misspelling(Value::text(object, "apiVersion")?, Value::kind(object)).filter(|_| !old.contains(object));
    if let Some(problem) = new.iter().find_map(misspelt) {
        return Err(problem);
    }
    if pair.is_changed() {
        comparison.notes.extend(notes(title, pair, &random));
    }
    let reinstalls = match &pair.0 {
        [Some(old), Some(new)] => reinstalls(old, new),
        _ => false,
    };
    Ok(Some(Release {
        before: readable(old, &new).map_err(|cause| only_at_base(&cause))?,
        after: readable(&new, old)?,
        second_render: again
            .filter(|_| is_argo)
            .into_iter()
            .flatten()
            .filter_map(|object| objects::readable(object).ok())
            .collect(),
        unit: node.unit.definition().and_then(|definition| Object::from_value(definition).ok()),
        deployer: match &*node.unit {
            Unit::Root(Root::Chart(_)) => Some(Deployer::Helm),
            Unit::Root(Root::FluxEntry(_)) => Some(Deployer::Flux),
            _ => None,
        },
        reinstalls,
        is_changed: pair.is_changed(),
        trail: Trail::default(),
    }))
}

fn only_at_base(cause: &str) -> String {
    format!("at the base, {cause}. As this change mends that, give --base the last commit that was deployed")
}

/// Each once, the last counting. One that cannot be read is an error, unless the other revision has it just the same.
fn readable(rendered: &[Value], other: &[Value]) -> Result<Vec<Object>, String> {
    let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
    for value in rendered.iter().rev() {
        match objects::readable(value) {
            Ok(object) => all.extend(seen.insert(object.id()).then_some(object)),
            Err(_) if other.contains(value) => {}
            Err(malformed) => return Err(format!("in {}, {malformed}", title_of(value))),
        }
    }
    all.reverse();
    Ok(all)
}

fn reinstalls(old: &Node, new: &Node) -> bool {
    let (Unit::HelmRelease(was), Unit::HelmRelease(now)) = (&*old.unit, &*new.unit) else { return false };
    let ([release @ .., old_chart], [new_release @ .., new_chart]) =
        (identity(was, &old.recipe), identity(now, &new.recipe));
    release != new_release
        || (old_chart != new_chart && now["spec"]["upgrade"]["chartNameChangeStrategy"] != "InPlaceUpdate")
}

fn notes(title: &str, pair: &Pair, random_secrets: &[String]) -> Vec<String> {
    let listed = |items: Vec<&str>| Some(items.join(", ")).filter(|list| !list.is_empty());
    let recipe = pair.nodes().next_back().map(|node| &node.recipe);
    let unknown = listed(
        recipe.iter().flat_map(|recipe| recipe.unknown.iter().chain(&recipe.omitted)).map(String::as_str).collect(),
    );
    let random = listed(random_secrets.iter().map(String::as_str).collect());
    let has_variables =
        pair.0[1].iter().flat_map(Node::objects).any(|object| object.to_string().contains(crate::UNKNOWN));
    let stand_ins = match &pair.0 {
        [Some(old), Some(new)] if !old.recipe.stand_ins.is_empty() => {
            new.recipe.stand_ins.difference(&old.recipe.stand_ins).map(String::as_str).collect()
        }
        _ => Vec::new(),
    };
    [
        unknown.map(|unknown| format!("{title} was rendered without {unknown}")),
        has_variables.then(|| format!("{title} has variables that are encrypted or not in the repository: --with can supply their ConfigMap or Secret")),
        random.map(|random| format!("{title} draws values of {random} at random here, where `lookup` finds nothing: they were taken as unchanged")),
        listed(stand_ins).map(|charts| format!("{title} moves to {charts}, but one local copy stands for both versions: put {{version}} in its path")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn changed_omission(pair: &Pair) -> Option<String> {
    let [old, new] =
        pair.0.each_ref().map(|node| node.as_ref().map(|node| node.recipe.omitted.clone()).unwrap_or_default());
    new.difference(&old).chain(old.difference(&new)).next().cloned()
}

/// None if the revision lacks the unit, and empty for the cluster that the walk began in.
fn destination<'a>(pair: &'a Pair, side: usize, units: &'a Units) -> Option<&'a str> {
    let mut upwards =
        std::iter::successors(Some(pair.0[side].as_ref()?), |node| units.get(node.parent.as_ref()?)?.0[side].as_ref());
    Some(upwards.find_map(|node| node.unit.destination()).unwrap_or_default())
}
