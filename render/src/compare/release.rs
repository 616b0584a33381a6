//! A rendered unit, as the upgrade that rules judge.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;
use statewarden::{Deployer, Object};
use statewarden_manifests::{Upgrade, misspelling};

use super::{
    blame::Provenance,
    chart_builds,
    graph::{BASE, HEAD, Pair, Predecessor, SIDES},
    objects,
};
use crate::{
    data::{self, Data, ObjectKey, UNKNOWN, title_of},
    error::RenderError,
    prose::listed,
    units::{Root, Unit, helmfile_release},
};

/// The groups and kinds of other tools' units.
const UNSUPPORTED_UNITS: [(&str, &str); 3] =
    [("helm.cattle.io", "HelmChart"), ("helm.cattle.io", "HelmChartConfig"), ("fleet.cattle.io", "GitRepo")];

/// One unit at both revisions.
#[derive(Clone, Default)]
pub struct ReleaseDiff {
    /// In words for a message.
    pub title: String,
    /// Whether its inputs differ.
    pub is_changed: bool,
    /// Whether its deployer runs it anew, even if it renders as before.
    pub is_upgraded: bool,
    pub(super) before: Vec<Object>,
    pub(super) after: Vec<Object>,
    second_render: Vec<Object>,
    pub(super) unit: Option<Object>,
    deployer: Option<Deployer>,
    pub(super) reinstalls: bool,
    pub(super) origin: Origin,
    /// An overlay or a folder that the base does not have.
    pub(super) is_new_root: bool,
    pub(super) predecessor: Option<Predecessor>,
    pub(super) provenance: Provenance,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    Flux,
    ArgoCd,
    Chart,
    Overlay,
    #[default]
    Manifests,
}

impl Origin {
    fn of(unit: &Unit) -> Self {
        match unit {
            Unit::Kustomization(_) | Unit::HelmRelease(_) | Unit::ResourceSet(_) => Self::Flux,
            Unit::Application(_) | Unit::ApplicationSet(_) => Self::ArgoCd,
            Unit::HelmfileRelease(_) => Self::Chart,
            Unit::Root(root) => match (root.deployer(), root.bare()) {
                (Some(Deployer::Flux), _) => Self::Flux,
                (Some(Deployer::ArgoCd), _) => Self::ArgoCd,
                (_, Root::Chart(..)) => Self::Chart,
                (_, Root::Overlay(_)) => Self::Overlay,
                _ => Self::Manifests,
            },
        }
    }
}

/// Why a unit cannot be judged.
pub(super) struct PairError {
    pub error: RenderError,
    /// The head renders.
    pub is_only_at_base: bool,
}

impl ReleaseDiff {
    /// The upgrade from the base to the head.
    pub fn upgrade(&self) -> Upgrade<'_> {
        let mut upgrade = Upgrade::new(&self.after);
        (upgrade.deployed, upgrade.unit, upgrade.deployer) = (&self.before, self.unit.as_ref(), self.deployer);
        (upgrade.second_render, upgrade.reinstalls) = (&self.second_render, self.reinstalls);
        upgrade
    }

    /// Whether nothing is known to prune what it no longer has.
    pub(super) fn is_applied_by_hand(&self) -> bool {
        matches!(self.origin, Origin::Overlay | Origin::Manifests)
    }

    /// With only the units among its objects, for the cluster that those deploy to.
    pub(super) fn only_units(&self) -> Self {
        let is_unit = |object: &&Object| {
            object.kind().is_some_and(|kind| kind.is_custom()) && Unit::defined_by(&object.to_value()).is_some()
        };
        let [before, after] =
            [&self.before, &self.after].map(|objects| objects.iter().filter(is_unit).cloned().collect());
        Self { before, after, ..self.clone() }
    }

    /// Takes out the objects that its unit makes for each pull request.
    pub(super) fn take_previews(&mut self, pair: &Pair) -> Option<Self> {
        let take = |objects: &mut Vec<Object>, side| {
            let titles = pair.plan(side).map(|plan| &plan.recipe.previews).filter(|titles| !titles.is_empty());
            let is_preview = |it: &mut Object| titles.is_some_and(|all| all.contains(&title_of(&it.to_value())));
            objects.extract_if(.., is_preview).collect::<Vec<_>>()
        };
        let (before, after) = (take(&mut self.before, BASE), take(&mut self.after, HEAD));
        (!before.is_empty() || !after.is_empty()).then(|| Self { before, after, ..self.clone() })
    }

    /// With notes on what was unknown. `again` is a second render of the head.
    pub(super) fn of(
        pair: &Pair,
        again: Option<&[Value]>,
        is_deployed: bool,
    ) -> Result<(Self, Vec<String>), PairError> {
        for side in [HEAD, BASE] {
            if let Some(error) = pair.plan(side).and_then(|plan| plan.error()) {
                return Err(PairError {
                    error: error.clone(),
                    is_only_at_base: side == BASE && pair.plan(HEAD).is_some(),
                });
            }
        }
        if let Some(reason) = omission(pair) {
            return Err(PairError { error: RenderError::limitation(reason), is_only_at_base: false });
        }
        let invalid = |side: usize, message| PairError {
            error: RenderError { message, is_misconfiguration: true, is_tool_error: false },
            is_only_at_base: side == BASE,
        };

        let (unit, [old, new]) = (&pair.latest().plan.unit, SIDES.map(|side| pair.objects(side)));
        // Argo CD generates a random value anew at each sync, where Helm can look the earlier one up.
        let (second_render, (new, random)) = match again {
            Some(again) if !matches!(unit, Unit::Application(_)) => {
                (&[][..], objects::without_random_values(new, again, old))
            }
            again => (again.unwrap_or_default(), (new.to_vec(), Vec::new())),
        };
        for object in &new {
            if let Some(problem) = object.text("apiVersion").and_then(|version| misspelling(version, object.kind()))
                && !old.contains(object)
            {
                return Err(invalid(HEAD, problem));
            }
        }
        let release = Self {
            title: unit.title(),
            is_changed: pair.is_changed(),
            is_upgraded: chart_builds::is_upgraded(pair),
            after: readable(&new, old, is_deployed).map_err(|problem| invalid(HEAD, problem))?,
            before: readable(old, &new, is_deployed).map_err(|problem| invalid(BASE, problem))?,
            second_render: second_render
                .iter()
                .filter_map(|object| objects::readable(object, None, true).ok())
                .collect(),
            unit: match unit {
                Unit::HelmfileRelease(_) => None,
                _ => unit.definition().and_then(|definition| Object::from_value(definition).ok()),
            },
            deployer: if stays_installed(pair) { Some(Deployer::Kubectl) } else { unit.deployer() },
            reinstalls: pair.plan(HEAD).is_some_and(|plan| plan.recipe.reinstalls),
            origin: Origin::of(unit),
            is_new_root: unit.root().is_some() && pair.plan(BASE).is_none(),
            predecessor: None,
            provenance: Provenance::default(),
        };
        let notes = if pair.is_changed() { notes(&release.title, pair, &random) } else { Vec::new() };
        Ok((release, notes))
    }
}

/// Helmfile leaves a release alone that it no longer lists.
fn stays_installed(pair: &Pair) -> bool {
    let unit = &pair.latest().plan.unit;
    matches!(unit, Unit::HelmfileRelease(_)) && unit.is_helm_release() && pair.plan(HEAD).is_none()
}

/// Of objects with one id, the last wins. A malformed one is an error, unless the other revision has it too.
fn readable(rendered: &[Value], other: &[Value], is_deployed: bool) -> Result<Vec<Object>, String> {
    let others = data::by_key(other);
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for value in rendered.iter().rev().filter(|value| value.group() != helmfile_release::GROUP) {
        let other = others.get(&ObjectKey::of(value)).copied();
        match objects::readable(value, other, is_deployed) {
            Ok(object) if seen.insert(object.id()) => all.push(object),
            Ok(_) => {}
            Err(_) if other == Some(value) => {}
            Err(malformed) => return Err(format!("in {}, {malformed}", title_of(value))),
        }
    }
    all.reverse();
    Ok(all)
}

/// What the change does to objects that are not fetched, if anything.
fn omission(pair: &Pair) -> Option<String> {
    let [old, new] = SIDES.map(|side| pair.plan(side).map(|plan| &plan.recipe));
    // Unlike those of a ConfigMap, which most units share, these variables are for its own objects.
    let [was, now] = SIDES.map(|side| pair.plan(side)?.unit.definition()?.pointer("/spec/postBuild/substitute"));
    let is_aimed_at_it = was != now;
    let mut omitted = old.into_iter().chain(new).flat_map(|recipe| &recipe.fetch_errors);
    omitted.find_map(|(remote, cause)| {
        let [Some(old), Some(new)] = [old, new].map(|side| side.filter(|recipe| recipe.omitted.contains_key(remote)))
        else {
            return Some(format!("the change adds, moves or removes a remote resource: {cause}"));
        };
        let edits = &new.omitted[remote];
        let [was, now] = [old, new].map(|recipe| recipe.variables.as_ref().map(|variables| &variables.sources));
        let has_other_values = is_aimed_at_it || (was != now && edits.iter().any(|edit| edit.contains("${")));
        let is_edited =
            old.omitted[remote] != new.omitted[remote] || old.namespace != new.namespace || has_other_values;
        is_edited.then(|| format!("the change edits objects from {remote}: {cause}"))
    })
}

fn notes(title: &str, pair: &Pair, random_secrets: &[String]) -> Vec<String> {
    let (recipe, mut notes) = (&pair.latest().plan.recipe, Vec::new());
    let mut note = |items: Vec<&String>, sentence: &dyn Fn(String) -> String| {
        if !items.is_empty() {
            notes.push(format!("{title} {}", sentence(listed(&items))));
        }
    };
    let omitted: Vec<_> = recipe.fetch_errors.iter().map(|(remote, cause)| format!("{remote} ({cause})")).collect();
    note(recipe.unknown.iter().chain(&omitted).collect(), &|unknown| format!("was rendered without {unknown}"));
    note(random_secrets.iter().collect(), &|secrets| {
        format!("generates random values in {secrets}, as `lookup` finds nothing here: they are assumed unchanged")
    });
    let earlier = pair.plan(BASE).filter(|old| !old.recipe.unversioned_copies.is_empty());
    note(
        earlier.iter().flat_map(|old| recipe.unversioned_copies.difference(&old.recipe.unversioned_copies)).collect(),
        &|charts| {
            format!("moves to {charts}, but one local copy is used for both versions: put {{version}} in its path")
        },
    );
    let is_unsupported = |object: &&Value| UNSUPPORTED_UNITS.contains(&(object.group(), object.kind()));
    let [old, new]: [HashSet<_>; 2] = SIDES.map(|side| pair.objects(side).iter().filter(is_unsupported).collect());
    let unsupported: BTreeSet<_> = old.symmetric_difference(&new).map(|object| title_of(object)).collect();
    note(unsupported.iter().collect(), &|objects| format!("changes {objects}, and what that deploys was not examined"));
    if !pair.latest().plan.unit.updates_units() {
        let old = data::by_key(pair.objects(BASE));
        let is_edited = |new: &&Value| old.get(&ObjectKey::of(new)).is_some_and(|old| old != new);
        let edited: Vec<_> = pair.objects(HEAD).iter().filter(is_edited).map(title_of).collect();
        note(edited.iter().collect(), &|units| format!("updates no Application, so its edits do not reach {units}"));
    }
    let former = pair.plan(BASE).and_then(|old| old.unit.root()).map(Root::title).filter(|former| former != title);
    note(former.iter().collect(), &|former| format!("was compared with {former}, which it is assumed to replace"));

    let [old, new] = SIDES.map(|side| pair.plan(side).map_or(&[][..], |plan| plan.overwritten()));
    if new.len() > old.len() {
        notes.extend(new.iter().map(|warning| format!("in {title}, {warning}")));
    }
    if stays_installed(pair) && !pair.objects(BASE).is_empty() {
        notes.push(format!("{title} is no longer listed, and stays installed: only `installed: false` uninstalls it"));
    }
    if chart_builds::has_unbuilt_edit(pair) && pair.objects(BASE) != pair.objects(HEAD) {
        notes.push(format!(
            "{title} was judged with its edited chart, but Flux keeps the old one, and later changes will meet that: \
             raise `version` in Chart.yaml"
        ));
    }
    let unit = &pair.latest().plan.unit;
    let is_of_helmfile = matches!(unit, Unit::HelmfileRelease(_)) || unit.is_helmfile();
    if !is_of_helmfile && pair.objects(HEAD).iter().any(|object| object.to_string().contains(UNKNOWN)) {
        let is_argo_cd = matches!(unit, Unit::Application(_) | Unit::ApplicationSet(_));
        let what = if is_argo_cd { "Argo CD's cluster Secrets" } else { "a ConfigMap's" };
        notes.push(format!("{title} has values that are secret or not in the repository: --with can supply {what}"));
    }
    if pair.plan(BASE).is_some_and(|old| !old.recipe.queries.is_subset(&recipe.queries)) {
        notes.push(format!(
            "{title} edits the selector or the query of a generator whose results are unknown, and deletes each \
            Application that this no longer gives"
        ));
    }
    notes.extend(recipe.guessed_urls.iter().map(|url| {
        format!("{url} was taken for this repository, by its paths. If it is another, name a clone under `sources`")
    }));
    notes
}
