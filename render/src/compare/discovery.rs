//! Finds where deployment begins, unless the settings say: at whatever no other unit is seen to read.
//!
//! Candidates are tried from the surest to the least sure. Each batch is followed to its units, and a candidate is
//! dropped as soon as one of those reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context as _, Result};
use rayon::prelude::*;

use super::{
    apis::ClusterApis,
    candidates::{self, Candidate},
    context::Context,
    graph::{BASE, ClusterGraph, EntryPoint, HEAD, Predecessor, SIDES},
    grouping,
    readers::{Reader, Readers},
    selection::Goal,
    walk::{Assumed, walk},
};
use crate::{
    data::Data,
    paths,
    units::{INPUT_PROVIDER, ObjectIndex, Root, Unit},
};

pub(super) struct Discovered {
    pub clusters: Vec<ClusterGraph>,
    /// Only what begins in the folder that the repository was opened at was looked for.
    pub is_partial: bool,
}

struct Discovery<'a> {
    cx: &'a Context<'a>,
    goal: Goal,
    candidates: Vec<Candidate>,
    /// By the id of a new entry point, and then by the key of one of its units.
    adopted: BTreeMap<String, BTreeMap<String, Root>>,
    readers: Readers,
    is_partial: bool,
}

/// Ids of entry points, each with its side.
type SideIds = HashSet<(usize, String)>;

enum Decision {
    Keep,
    /// Another unit deploys it.
    Drop,
    Predecessor(Predecessor),
    /// A unit of a new entry point takes it over as a whole.
    Adopted(Reader),
}

/// `goal` says how much of each cluster is rendered in the end.
pub(super) fn discover(cx: &Context, goal: Goal) -> Result<Discovered> {
    let mut discovery = Discovery {
        cx,
        goal: if goal == Goal::All { Goal::All } else { Goal::Units },
        candidates: Vec::new(),
        adopted: BTreeMap::new(),
        readers: Readers::default(),
        is_partial: false,
    };
    let others =
        if cx.session.options.roots.is_empty() { discovery.add_deployers()? } else { discovery.add_configured()? };
    discovery.add_the_rest(others)?;
    // The rest of another project is not this one's to answer for.
    discovery.candidates.retain(|candidate| candidate.is_deployed || !cx.is_in_submodule(&candidate.folder));
    let entry_points = grouping::paired(discovery.entry_points(), cx);
    let written = &discovery.applied_by_hand();
    let with_own_apis = |ClusterGraph { entry_points, graph }| {
        walked(entry_points, Assumed { written, apis: &ClusterApis::of(&graph, cx) }, goal, cx)
    };
    let clusters =
        walk_all(entry_points, written, discovery.goal, cx)?.into_par_iter().with_max_len(1).map(with_own_apis);
    Ok(Discovered { clusters: clusters.collect::<Result<_>>()?, is_partial: discovery.is_partial })
}

fn walk_all(all: Vec<EntryPoint>, written: &[ObjectIndex; 2], goal: Goal, cx: &Context) -> Result<Vec<ClusterGraph>> {
    let assumed = Assumed { written, apis: &ClusterApis::guessed(cx) };
    grouping::grouped(all, cx).into_par_iter().with_max_len(1).map(|group| walked(group, assumed, goal, cx)).collect()
}

fn walked(group: Vec<EntryPoint>, assumed: Assumed, goal: Goal, cx: &Context) -> Result<ClusterGraph> {
    let graph = walk(&group, assumed, goal, cx).with_context(|| format!("in {}/", group[0].folder))?;
    Ok(ClusterGraph { entry_points: group, graph })
}

impl Discovery<'_> {
    /// Adds the roots of the settings, and returns the other overlays and files of units.
    fn add_configured(&mut self) -> Result<Vec<Candidate>> {
        let (roots, prefix) = (candidates::configured(self.cx)?, self.cx.session.repository.prefix());
        self.is_partial = !prefix.is_empty() && roots.iter().any(|root| paths::below(&root.folder, prefix).is_some());
        self.add(roots)?;
        Ok(candidates::top_most(self.cx))
    }

    /// Adds what leads to the units of Flux or Argo CD, and returns the other overlays and files of units.
    fn add_deployers(&mut self) -> Result<Vec<Candidate>> {
        let cx = self.cx;
        let (declared, named) = (candidates::declared(cx), candidates::named_folders(cx));
        let has_flux = declared.iter().any(|candidate| !matches!(candidate.unit, Unit::Application(_)));
        // What a Flux cluster's entry point does not lead to is switched off or archived.
        let may_lead_to_units = |candidate: &Candidate| {
            let is_there = |side: &usize| candidate.files.iter().all(|file| cx.layouts[*side].tree.has(file));
            let mut plans = SIDES.into_iter().filter(is_there).map(|side| cx.plan_alone(&candidate.unit, side));
            plans.any(|plan| plan.summary().has_applications || (plan.summary().has_kustomizations && !has_flux))
        };
        let is_named = |candidate: &Candidate| {
            [&*candidate.folder].into_iter().chain(paths::ancestors(&candidate.folder)).any(|it| named.contains(it))
        };
        let (mut inner, outer): (Vec<_>, Vec<_>) = candidates::top_most(cx).into_iter().partition(is_named);
        let (mut outer, mut others): (Vec<_>, Vec<_>) = outer.into_iter().partition(may_lead_to_units);
        // Beside others, the units in a hidden folder are an archive.
        let is_hidden = |candidate: &mut Candidate| paths::is_hidden(&candidate.folder);
        if !declared.is_empty() || !outer.iter_mut().all(is_hidden) {
            others.extend(outer.extract_if(.., is_hidden));
        }

        // A folder that is only a part of some cluster is judged as that part.
        let mut surest: Vec<_> = declared.iter().chain(&outer).collect();
        if surest.is_empty() {
            surest = inner.iter().chain(&others).collect();
        }
        let prefix = cx.session.repository.prefix();
        let is_plain = declared.is_empty() && outer.is_empty();
        let is_below_prefix = |candidate: &Candidate| paths::below(&candidate.folder, prefix).is_some();
        self.is_partial = !prefix.is_empty()
            && (surest.into_iter().any(is_below_prefix)
                || (is_plain
                    && candidates::charts(cx).chain(candidates::loose_manifests(cx)).any(|it| is_below_prefix(&it))));

        self.add(declared)?;
        self.add(outer)?;
        inner.retain(|candidate| self.is_wanted(candidate));
        let (inner, plain): (Vec<_>, Vec<_>) = inner.into_iter().partition(may_lead_to_units);
        others.extend(plain);
        self.add(inner)?;

        // Beside Flux or Argo CD, a helmfile mostly installs just these.
        if self.readers.deployers.is_empty() {
            self.add(candidates::helmfiles(cx))?;
        }

        // Only a render shows whether a chart makes units, and it may need its values for that.
        self.add(candidates::charts(cx))?;
        let roots = self.ids();
        self.add(candidates::values(cx).filter(|values| values.has_chart_in(&roots) && !values.is_for_tests()))?;
        let is_chart = |candidate: &Candidate| matches!(candidate.unit.root(), Some(Root::Chart(..)));
        for chart in self.candidates.iter_mut().filter(|candidate| is_chart(candidate)) {
            let is_default =
                self.readers.deployers.is_empty() && matches!(chart.unit.root(), Some(Root::Chart(_, None)));
            chart.is_deployed = is_default || self.readers.deployers.contains(&chart.id());
        }
        Ok(others)
    }

    /// Without a deployer, every overlay and folder counts as deployed. With one, they matter only if some change.
    fn add_the_rest(&mut self, mut overlays: Vec<Candidate>) -> Result<()> {
        let cx = self.cx;
        overlays.retain(|candidate| self.is_wanted(candidate) && !self.repeats_a_cluster(candidate));
        if self.readers.deployers.is_empty() && cx.session.options.roots.is_empty() {
            self.add(overlays)?;
            self.add(candidates::loose_manifests(cx))?;
        } else {
            // These may be a cluster that is set up in another way, and read what the others do.
            let (leading, plain): (Vec<_>, Vec<_>) = (overlays.into_iter().map(Candidate::undeployed))
                .partition(|candidate| cx.plan_alone(&candidate.unit, candidate.side).summary().has_units());
            self.add(leading)?;
            let (ids, may_read_charts) = (self.ids(), self.unread().next().is_some());
            let helmfiles: Vec<_> =
                candidates::helmfiles(cx).into_iter().filter(|it| !ids.contains(&it.id())).collect();
            if may_read_charts || helmfiles.iter().any(|helmfile| self.is_changed(helmfile)) {
                self.add(helmfiles.into_iter().map(Candidate::undeployed))?;
            }
            // A new unit may take over any of the others.
            let is_newly_read = |path: &String| self.readers.read(path, HEAD) && !self.readers.read(path, BASE);
            let has_unread = self.unread().next().is_some() || cx.layouts[BASE].manifests.keys().any(is_newly_read);
            if has_unread || plain.iter().any(|candidate| self.is_changed(candidate)) {
                self.add(plain)?;
                self.add(candidates::loose_manifests(cx).map(Candidate::undeployed))?;
            }
        }

        // For a chart that units deploy, its test values in `ci/` only count if they change themselves.
        let roots = self.ids();
        let matters = |values: &Candidate| match values.is_for_tests() && !values.has_chart_in(&roots) {
            true => cx.changed.contains(&values.files[0]),
            false => SIDES.into_iter().any(|side| self.is_changed(&Candidate { side, ..values.clone() })),
        };
        let values: Vec<_> =
            candidates::values(cx).filter(|values| !roots.contains(&values.id()) && matters(values)).collect();
        self.add(values.into_iter().map(Candidate::undeployed))?;

        let around =
            self.unread().flat_map(|path| SIDES.into_iter().filter_map(move |side| candidates::around(path, side, cx)));
        let last: Vec<_> = around.filter(|candidate| self.is_in_scope(candidate)).map(Candidate::undeployed).collect();
        self.candidates.extend(last);
        Ok(())
    }

    fn ids(&self) -> HashSet<String> {
        self.candidates.iter().map(Candidate::id).collect()
    }

    fn is_changed(&self, candidate: &Candidate) -> bool {
        self.cx.changes_in(&self.cx.plan_alone(&candidate.unit, candidate.side)).next().is_some()
    }

    /// Whether it brings in the file that a cluster begins with, as for a bootstrap.
    fn repeats_a_cluster(&self, candidate: &Candidate) -> bool {
        let plan = self.cx.plan_alone(&candidate.unit, candidate.side);
        let declared = self.candidates.iter().filter(|other| other.unit.root().is_none());
        plan.summary().has_kustomizations
            && declared.flat_map(|other| &other.files).any(|file| plan.recipe.inputs.contains(file))
    }

    /// The fallbacks for objects that a cluster's own units do not make.
    ///
    /// A ConfigMap or Secret that some unit deploys, at either revision, exists only where and while that unit does.
    fn applied_by_hand(&self) -> [ObjectIndex; 2] {
        let is_in_scope =
            |path: &str| !self.is_partial || paths::below(path, self.cx.session.repository.prefix()).is_some();
        let is_applied_by_hand = |path: &str| is_in_scope(path) && !self.readers.deploy(path);
        self.cx.layouts.each_ref().map(|layout| {
            let objects = layout.objects().filter(|(path, object)| {
                !matches!(object.kind(), "ConfigMap" | "Secret" | INPUT_PROVIDER) || is_applied_by_hand(path)
            });
            ObjectIndex::unambiguous(objects.map(|(_, object)| object))
        })
    }

    /// The changed manifests, kustomizations and parts of charts that nothing reads.
    fn unread(&self) -> impl Iterator<Item = &String> {
        let is_read = |path: &String| SIDES.into_iter().any(|side| self.readers.read(path, side));
        let is_deployable = |path: &String| self.cx.layouts.iter().any(|layout| layout.is_deployable(path));
        self.cx.changed.iter().filter(move |path| !is_read(path) && is_deployable(path))
    }

    fn is_in_scope(&self, candidate: &Candidate) -> bool {
        !self.is_partial || paths::below(&candidate.folder, self.cx.session.repository.prefix()).is_some()
    }

    fn is_wanted(&self, candidate: &Candidate) -> bool {
        let is_deployed = || self.readers.deployer_of(candidate, candidate.side, &|_| true).is_some();
        self.is_in_scope(candidate) && !is_deployed()
    }

    /// Adds candidates, follows them, and drops those that turn out to be deployed by others.
    fn add(&mut self, candidates: impl IntoIterator<Item = Candidate>) -> Result<()> {
        let new: Vec<_> = candidates.into_iter().filter(|candidate| self.is_wanted(candidate)).collect();
        let mut is_stale = !new.is_empty();
        self.candidates.extend(new);
        while is_stale {
            self.readers = Readers::of(&walk_all(self.entry_points(), &self.cx.written, self.goal, self.cx)?);
            is_stale = self.drop_the_deployed();
        }
        Ok(())
    }

    /// Drops the candidates that others deploy, and returns whether there were any.
    ///
    /// Of two that deploy each other, one stays.
    fn drop_the_deployed(&mut self) -> bool {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.sort_by_cached_key(|candidate| (candidate.unit.root().is_none(), candidate.id(), candidate.side));
        let present: HashSet<_> = candidates.iter().map(|candidate| (candidate.side, candidate.id())).collect();
        let (count, mut gone) = (candidates.len(), HashSet::new());
        for candidate in candidates {
            let decision = self.decide(&candidate, &present, &gone);
            // The other manifests in its folder have the same id, and may stay.
            if matches!(decision, Decision::Drop | Decision::Adopted(_)) && !candidate.is_manifest() {
                gone.insert((candidate.side, candidate.id()));
            }
            match decision {
                Decision::Keep => self.candidates.push(candidate),
                Decision::Predecessor(why) => {
                    self.candidates.push(Candidate { predecessor: Some(why), ..candidate.undeployed() })
                }
                Decision::Drop => {}
                Decision::Adopted(Reader { key, entry_point, namespace, .. }) => {
                    let adopter = self.adopted.entry(entry_point).or_default().entry(key);
                    if let Root::Adopted(roots, _) = adopter.or_insert(Root::Adopted(Vec::new(), namespace)) {
                        roots.extend(candidate.unit.root().cloned());
                    }
                }
            }
        }
        self.candidates.len() < count
    }

    fn decide(&self, candidate: &Candidate, present: &SideIds, gone: &SideIds) -> Decision {
        let is_in = |set: &SideIds, side, reader: &Reader| set.contains(&(side, reader.entry_point.clone()));
        let side = candidate.side;
        if self.readers.deployer_of(candidate, side, &|reader| !is_in(gone, side, reader)).is_some() {
            return Decision::Drop;
        }
        if candidate.unit.root().is_none() {
            return Decision::Keep;
        }
        if side == HEAD {
            // What the change takes out of a unit or an overlay is removed, though its files are still there.
            let still_deploys =
                |reader: &Reader| !is_in(gone, BASE, reader) && (reader.is_defined || is_in(present, HEAD, reader));
            let is_removed = self.readers.deployer_of(candidate, BASE, &still_deploys).is_some();
            return if is_removed { Decision::Drop } else { Decision::Keep };
        }
        let reader = |counts: &dyn Fn(&Reader) -> bool| {
            self.readers.deployer_of(candidate, HEAD, &|it| !is_in(gone, HEAD, it) && counts(it))
        };
        let Some(first) = reader(&|_| true) else { return Decision::Keep };
        // Nobody runs a chart's defaults.
        if matches!(candidate.unit.root(), Some(Root::Chart(_, None))) {
            return Decision::Drop;
        }
        let is_shared = reader(&|other| other.entry_point != first.entry_point).is_some() && !first.is_defined;
        if candidate.is_in_a_base() || is_shared {
            return Decision::Predecessor(Predecessor::Base);
        }
        match reader(&|it| it.is_defined) {
            None => Decision::Keep,
            Some(reader) if is_in(present, BASE, reader) => Decision::Predecessor(Predecessor::NewlyDeployed),
            Some(reader) => Decision::Adopted(reader.clone()),
        }
    }

    fn entry_points(&self) -> Vec<EntryPoint> {
        let mut entry_points: BTreeMap<_, EntryPoint> = BTreeMap::new();
        let mut files: HashMap<_, BTreeSet<_>> = HashMap::new();
        for candidate in &self.candidates {
            let (id, is_deployed) = (candidate.id(), candidate.is_deployed);
            let entry_point = entry_points.entry((!is_deployed, id.clone())).or_insert_with(|| EntryPoint {
                adopted: self.adopted.get(&id).cloned().unwrap_or_default(),
                id: id.clone(),
                units: [None, None],
                folder: candidate.folder.clone(),
                is_deployed,
                given: candidate.given.clone(),
                predecessor: candidate.predecessor,
            });
            entry_point.predecessor = entry_point.predecessor.and(candidate.predecessor);
            entry_point.units[candidate.side].get_or_insert_with(|| candidate.unit.clone());
            files.entry((is_deployed, id, candidate.side)).or_default().extend(candidate.files.clone());
        }
        for entry_point in entry_points.values_mut() {
            for side in SIDES {
                if let Some(Unit::Root(Root::Folder(_, own))) = &mut entry_point.units[side] {
                    *own = Vec::from_iter(files[&(entry_point.is_deployed, entry_point.id.clone(), side)].clone());
                }
            }
        }
        entry_points.into_values().collect()
    }
}
