//! Finds where deployment begins, with no configuration: at whatever no other unit is seen to read.
//!
//! Entries are tried from the surest to the least sure. Each batch is followed to its units, and an entry is dropped as
//! soon as one of those reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context as _, Result};

use super::{
    context::Context,
    entry::{self, Entry},
    graph::{BASE, HEAD, Precedent, SIDES, Start, Walked},
    grouping,
    reach::Goal,
    readers::{Reader, Readers},
    walk::walk,
};
use crate::{
    data::Data,
    paths,
    units::{Referable, Root, Unit},
};

pub(super) struct Discovered {
    pub clusters: Vec<Walked>,
    /// Only what begins in the folder that the repository was opened at was looked for.
    pub is_partial: bool,
}

struct Discovery<'a> {
    cx: &'a Context<'a>,
    goal: Goal,
    entries: Vec<Entry>,
    /// By the id of a new start, and then by the key of one of its units.
    adopted: BTreeMap<String, BTreeMap<String, Root>>,
    readers: Readers,
    is_partial: bool,
}

enum Fate {
    Stays,
    Goes,
    IsPrecedent(Precedent),
    IsAdopted(Reader),
}

/// `goal` says how much of each cluster is rendered in the end.
pub(super) fn discover(cx: &Context, goal: Goal) -> Result<Discovered> {
    let mut discovery = Discovery {
        cx,
        goal: if goal == Goal::All { Goal::All } else { Goal::Units },
        entries: Vec::new(),
        adopted: BTreeMap::new(),
        readers: Readers::default(),
        is_partial: false,
    };
    let others = discovery.add_deployers()?;
    discovery.add_the_rest(others)?;
    let starts = grouping::paired(discovery.starts(), cx);
    Ok(Discovered {
        clusters: walk_all(starts, &discovery.applied_by_hand(), goal, cx)?,
        is_partial: discovery.is_partial,
    })
}

fn walk_all(starts: Vec<Start>, written: &[Referable; 2], goal: Goal, cx: &Context) -> Result<Vec<Walked>> {
    let walked = |starts: Vec<Start>| {
        let graph = walk(&starts, written, goal, cx).with_context(|| format!("in {}/", starts[0].folder))?;
        Ok(Walked { starts, graph })
    };
    grouping::grouped(starts, cx).into_iter().map(walked).collect()
}

impl Discovery<'_> {
    /// Adds what leads to the units of Flux or Argo CD, and returns the other overlays and files of units.
    fn add_deployers(&mut self) -> Result<Vec<Entry>> {
        let cx = self.cx;
        let (declared, named) = (entry::declared(cx), entry::named_folders(cx));
        let has_flux = declared.iter().any(|entry| !matches!(entry.unit, Unit::Application(_)));
        // What a Flux cluster's entry does not lead to is switched off or archived.
        let leads_on = |entry: &Entry| {
            let is_there = |side: &usize| entry.files.iter().all(|file| cx.surveys[*side].tree.has(file));
            let mut plans = SIDES.into_iter().filter(is_there).map(|side| cx.plan_alone(&entry.unit, side));
            plans.any(|plan| plan.contents().has_applications || (plan.contents().has_kustomizations && !has_flux))
        };
        let is_named = |entry: &Entry| {
            [&*entry.folder].into_iter().chain(paths::ancestors(&entry.folder)).any(|it| named.contains(it))
        };
        let (mut inner, outer): (Vec<_>, Vec<_>) = entry::top_most(cx).into_iter().partition(is_named);
        let (mut outer, mut others): (Vec<_>, Vec<_>) = outer.into_iter().partition(leads_on);
        // Beside others, the units in a hidden folder are an archive.
        let is_hidden = |entry: &mut Entry| paths::is_hidden(&entry.folder);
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
        let has_start = |entry: &Entry| paths::below(&entry.folder, prefix).is_some();
        self.is_partial = !prefix.is_empty()
            && (surest.into_iter().any(has_start)
                || (is_plain && entry::charts(cx).chain(entry::loose_manifests(cx)).any(|it| has_start(&it))));

        self.add(declared)?;
        self.add(outer)?;
        inner.retain(|entry| self.is_wanted(entry));
        let (inner, plain): (Vec<_>, Vec<_>) = inner.into_iter().partition(leads_on);
        others.extend(plain);
        self.add(inner)?;

        // Only a render shows whether a chart makes units, and it may need its values for that.
        self.add(entry::charts(cx))?;
        let roots = self.ids();
        self.add(entry::values(cx).filter(|values| values.is_of(&roots) && !values.is_for_tests()))?;
        let is_chart = |entry: &Entry| matches!(entry.unit.root(), Some(Root::Chart(..)));
        for chart in self.entries.iter_mut().filter(|entry| is_chart(entry)) {
            let is_default =
                self.readers.deployers.is_empty() && matches!(chart.unit.root(), Some(Root::Chart(_, None)));
            chart.is_deployed = is_default || self.readers.deployers.contains(&chart.id());
        }
        Ok(others)
    }

    /// Without a deployer, every overlay and folder counts as deployed. With one, they matter only if some change.
    fn add_the_rest(&mut self, mut overlays: Vec<Entry>) -> Result<()> {
        let cx = self.cx;
        overlays.retain(|entry| self.is_wanted(entry) && !self.repeats_a_cluster(entry));
        if self.readers.deployers.is_empty() {
            self.add(overlays)?;
            self.add(entry::loose_manifests(cx))?;
        } else {
            // These may be a cluster that is set up in another way, and read what the others do.
            let (leading, plain): (Vec<_>, Vec<_>) = (overlays.into_iter().map(Entry::undeployed))
                .partition(|entry| cx.plan_alone(&entry.unit, entry.side).contents().has_units());
            self.add(leading)?;
            // Any of the others may be what the change first gives a unit.
            let is_newly_read = |path: &String| self.readers.read(path, HEAD) && !self.readers.read(path, BASE);
            let has_unread = self.unread().next().is_some() || cx.surveys[BASE].manifests.keys().any(is_newly_read);
            if has_unread || plain.iter().any(|entry| self.is_changed(entry)) {
                self.add(plain)?;
                self.add(entry::loose_manifests(cx).map(Entry::undeployed))?;
            }
        }

        // Where units deploy a chart, its tests do not stand in their way.
        let roots = self.ids();
        let matters = |values: &Entry| match values.is_for_tests() && !values.is_of(&roots) {
            true => cx.changed.contains(&values.files[0]),
            false => SIDES.into_iter().any(|side| self.is_changed(&Entry { side, ..values.clone() })),
        };
        let values: Vec<_> =
            entry::values(cx).filter(|values| !roots.contains(&values.id()) && matters(values)).collect();
        self.add(values.into_iter().map(Entry::undeployed))?;

        let around =
            self.unread().flat_map(|path| SIDES.into_iter().filter_map(move |side| entry::around(path, side, cx)));
        let last: Vec<_> = around.filter(|entry| self.is_in_scope(entry)).map(Entry::undeployed).collect();
        self.entries.extend(last);
        Ok(())
    }

    fn ids(&self) -> HashSet<String> {
        self.entries.iter().map(Entry::id).collect()
    }

    fn is_changed(&self, entry: &Entry) -> bool {
        self.cx.changes_in(&self.cx.plan_alone(&entry.unit, entry.side)).next().is_some()
    }

    /// Whether it brings in the file that a cluster begins with, as for a bootstrap.
    fn repeats_a_cluster(&self, entry: &Entry) -> bool {
        let plan = self.cx.plan_alone(&entry.unit, entry.side);
        let declared = self.entries.iter().filter(|other| other.unit.root().is_none());
        plan.contents().has_kustomizations
            && declared.flat_map(|other| &other.files).any(|file| plan.recipe.inputs.contains(file))
    }

    /// What serves for an object that a cluster's own units do not make.
    ///
    /// A ConfigMap or Secret that some unit deploys, at either revision, is only where and while it does.
    fn applied_by_hand(&self) -> [Referable; 2] {
        let is_in_scope =
            |path: &str| !self.is_partial || paths::below(path, self.cx.session.repository.prefix()).is_some();
        let is_by_hand = |path: &str| is_in_scope(path) && !self.readers.deploy(path);
        self.cx.surveys.each_ref().map(|survey| {
            let objects = survey
                .objects()
                .filter(|(path, object)| !matches!(object.kind(), "ConfigMap" | "Secret") || is_by_hand(path));
            Referable::unambiguous(objects.map(|(_, object)| object))
        })
    }

    /// The changed manifests, kustomizations and parts of charts that nothing reads.
    fn unread(&self) -> impl Iterator<Item = &String> {
        let is_read = |path: &String| SIDES.into_iter().any(|side| self.readers.read(path, side));
        self.cx
            .changed
            .iter()
            .filter(move |path| !is_read(path) && self.cx.surveys.iter().any(|survey| survey.is_deployable(path)))
    }

    fn is_in_scope(&self, entry: &Entry) -> bool {
        !self.is_partial || paths::below(&entry.folder, self.cx.session.repository.prefix()).is_some()
    }

    fn is_wanted(&self, entry: &Entry) -> bool {
        self.is_in_scope(entry) && self.readers.of_entry(entry, entry.side, &|_| true).is_none()
    }

    /// Adds entries, follows them, and drops those that turn out to be deployed by others.
    fn add(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let new: Vec<_> = entries.into_iter().filter(|entry| self.is_wanted(entry)).collect();
        let mut is_stale = !new.is_empty();
        self.entries.extend(new);
        while is_stale {
            self.readers = Readers::of(&walk_all(self.starts(), &self.cx.written, self.goal, self.cx)?);
            is_stale = self.drop_the_deployed();
        }
        Ok(())
    }

    /// Returns whether it dropped any. Of two that deploy each other, one stays.
    fn drop_the_deployed(&mut self) -> bool {
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_by_cached_key(|entry| (entry.unit.root().is_none(), entry.id(), entry.side));
        let present: HashSet<_> = entries.iter().map(|entry| (entry.side, entry.id())).collect();
        let (count, mut gone) = (entries.len(), HashSet::new());
        for entry in entries {
            let fate = self.fate(&entry, &present, &gone);
            // The other manifests in its folder have the same id, and may stay.
            if matches!(fate, Fate::Goes | Fate::IsAdopted(_)) && !entry.is_manifest() {
                gone.insert((entry.side, entry.id()));
            }
            match fate {
                Fate::Stays => self.entries.push(entry),
                Fate::IsPrecedent(why) => self.entries.push(Entry { precedent: Some(why), ..entry.undeployed() }),
                Fate::Goes => {}
                Fate::IsAdopted(Reader { key, start, namespace, .. }) => {
                    let adopter = self.adopted.entry(start).or_default().entry(key);
                    if let Root::Adopted(roots, _) = adopter.or_insert(Root::Adopted(Vec::new(), namespace)) {
                        roots.extend(entry.unit.root().cloned());
                    }
                }
            }
        }
        self.entries.len() < count
    }

    fn fate(&self, entry: &Entry, present: &HashSet<(usize, String)>, gone: &HashSet<(usize, String)>) -> Fate {
        let is_in = |set: &HashSet<_>, side, reader: &Reader| set.contains(&(side, reader.start.clone()));
        if self.readers.of_entry(entry, entry.side, &|reader| !is_in(gone, entry.side, reader)).is_some() {
            return Fate::Goes;
        }
        if entry.unit.root().is_none() {
            return Fate::Stays;
        }
        if entry.side == HEAD {
            // What the change takes out of a unit or an overlay is removed, though its files are still there.
            let still_deploys =
                |reader: &Reader| !is_in(gone, BASE, reader) && (reader.is_defined || is_in(present, HEAD, reader));
            let is_removed = self.readers.of_entry(entry, BASE, &still_deploys).is_some();
            return if is_removed { Fate::Goes } else { Fate::Stays };
        }
        let reader = |counts: &dyn Fn(&Reader) -> bool| {
            self.readers.of_entry(entry, HEAD, &|it| !is_in(gone, HEAD, it) && counts(it))
        };
        let Some(first) = reader(&|_| true) else { return Fate::Stays };
        // Nobody runs a chart's defaults.
        if matches!(entry.unit.root(), Some(Root::Chart(_, None))) {
            return Fate::Goes;
        }
        let is_shared = reader(&|other| other.start != first.start).is_some() && !first.is_defined;
        if entry.is_in_a_base() || is_shared {
            return Fate::IsPrecedent(Precedent::Base);
        }
        match reader(&|it| it.is_defined) {
            None => Fate::Stays,
            Some(reader) if is_in(present, BASE, reader) => Fate::IsPrecedent(Precedent::SwitchedOn),
            Some(reader) => Fate::IsAdopted(reader.clone()),
        }
    }

    fn starts(&self) -> Vec<Start> {
        let mut starts: BTreeMap<_, Start> = BTreeMap::new();
        let mut files: HashMap<_, BTreeSet<_>> = HashMap::new();
        for entry in &self.entries {
            let (id, is_deployed) = (entry.id(), entry.is_deployed);
            let start = starts.entry((!is_deployed, id.clone())).or_insert_with(|| Start {
                adopted: self.adopted.get(&id).cloned().unwrap_or_default(),
                id: id.clone(),
                units: [None, None],
                folder: entry.folder.clone(),
                is_deployed,
                precedent: entry.precedent,
            });
            start.precedent = start.precedent.and(entry.precedent);
            start.units[entry.side].get_or_insert_with(|| entry.unit.clone());
            files.entry((is_deployed, id, entry.side)).or_default().extend(entry.files.clone());
        }
        for start in starts.values_mut() {
            for side in SIDES {
                if let Some(Unit::Root(Root::Folder(_, own))) = &mut start.units[side] {
                    *own = Vec::from_iter(files[&(start.is_deployed, start.id.clone(), side)].clone());
                }
            }
        }
        starts.into_values().collect()
    }
}
