//! Decides which units a change can reach, or needs to see, from their files and without rendering them.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use statewarden::Kind;

use crate::{
    comparison::Context,
    data::Data,
    recipe::Recipe,
    units::title_of,
    walk::{Node, Pair, Units},
};

#[derive(Default)]
pub(crate) struct Reach {
    /// The names of the sources, Secrets, ConfigMaps and claims that change, and the kinds whose CRD goes.
    words: BTreeSet<String>,
    /// The objects that the changed units refer to, by kind and name.
    needed: BTreeSet<(String, String)>,
    deleted_namespaces: BTreeSet<String>,
    /// A chart in the repository has changed, which any HelmRelease may use.
    has_changed_chart: bool,
    /// An operator's CRD goes, and any chart may make its resources.
    is_everything: bool,
}

impl Reach {
    pub fn of(units: &Units, rendered: &[HashMap<String, Value>; 2], cx: &Context) -> Self {
        let mut reach = Self { has_changed_chart: cx.has_changed_chart, ..Self::default() };
        for [old, new] in [rendered, &cx.written] {
            let changed = old.iter().filter(|(title, object)| new.get(*title) != Some(object));
            reach.words.extend(
                changed
                    .chain(new.iter().filter(|(title, _)| !old.contains_key(*title)))
                    .map(|(_, object)| object.name().to_owned()),
            );
        }
        reach.words.remove("");
        for pair in units.values().filter(|pair| pair.is_changed() && pair.failure().is_none()) {
            pair.nodes().flat_map(Node::objects).for_each(|object| reach.add_needs_of(object));
            let kept: BTreeSet<_> = pair.0[1].iter().flat_map(Node::objects).map(title_of).collect();
            let gone = pair.0[0].iter().flat_map(Node::objects).filter(|object| !kept.contains(&title_of(object)));
            gone.for_each(|object| reach.add_removal_of(object));
        }
        reach
    }

    fn add_needs_of(&mut self, object: &Value) {
        let volumes = object.items("spec.template.spec.volumes").iter();
        let claims: Vec<_> = volumes.filter_map(|volume| volume.text("persistentVolumeClaim.claimName")).collect();
        if !claims.is_empty()
            || object.kind() == Kind::Claim.name()
            || !object.items("spec.volumeClaimTemplates").is_empty()
        {
            self.needed.insert((Kind::StorageClass.name().to_owned(), String::new()));
        }
        self.needed.extend(claims.into_iter().map(|name| (Kind::Claim.name().to_owned(), name.to_owned())));
    }

    fn add_removal_of(&mut self, object: &Value) {
        if object.kind() == Kind::Namespace.name() {
            self.deleted_namespaces.insert(object.name().to_owned());
        } else if let Some(kind) = object.text("spec.names.kind").filter(|_| object.kind() == Kind::Definition.name()) {
            self.words.insert(format!("kind: {kind}"));
            self.is_everything |=
                Kind::ALL.iter().any(|known| known.name() == kind && Some(known.group()) == object.text("spec.group"));
        }
    }

    /// The titles to render next. Charts come last, as what they refer to may be in any other unit.
    pub fn wanted<'a>(&self, units: &'a Units) -> Vec<&'a str> {
        let is_pending =
            |(_, pair): &(&String, &Pair)| pair.nodes().any(|node| node.rendered.is_none()) && !pair.is_cut_off(units);
        let is_reached = |(_, pair): &(&String, &Pair)| {
            pair.is_changed() || pair.nodes().any(|node| node.rendered.is_some() || self.touches(&node.recipe))
        };
        let (reached, others): (Vec<_>, Vec<_>) = units.iter().filter(is_pending).partition(is_reached);

        let missing: BTreeSet<_> =
            reached.iter().flat_map(|(_, pair)| pair.nodes()).flat_map(|node| &node.recipe.missing).collect();
        let provides =
            |pair: &Pair| pair.nodes().any(|node| missing.iter().any(|(kind, name)| node.recipe.may_hold(kind, name)));
        let providers = others.into_iter().filter(|(_, pair)| provides(pair));
        let (charts, builds): (Vec<_>, Vec<_>) = reached
            .into_iter()
            .chain(providers)
            .partition(|(_, pair)| pair.nodes().all(|node| node.recipe.is_chart() && !node.recipe.may_lead_on()));
        if builds.is_empty() { charts } else { builds }.into_iter().map(|(title, _)| title.as_str()).collect()
    }

    /// Whether a recipe that is the same in both revisions must be rendered all the same.
    fn touches(&self, recipe: &Recipe) -> bool {
        let has_releases = || !recipe.is_chart() && recipe.count_of("HelmRelease") > 0;
        // A variable may spell any name.
        let may_name_any = || !self.words.is_empty() && recipe.mentions(&["HelmRelease", "name: ${"]);
        // One with a fault has not listed all its files, and costs nothing to try.
        self.is_everything
            || recipe.fault.is_some()
            || recipe.may_lead_on()
            || self.words.iter().any(|word| recipe.knows_of(word))
            || self.deleted_namespaces.iter().any(|name| recipe.namespace == *name || recipe.knows_of(name))
            || self.needed.iter().any(|(kind, name)| recipe.may_hold(kind, name))
            || ((self.has_changed_chart || may_name_any()) && has_releases())
    }
}
