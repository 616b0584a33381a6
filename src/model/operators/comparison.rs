//! Finds the edits that lie between two states of a resource.

use std::collections::{BTreeMap, VecDeque};

use super::edit::{EditKind, ResourceEdit, Side};
use crate::model::{Field, Version};

/// `settings` are the paths of the other fields that matter.
pub(super) fn between(old: &Side, new: &Side, settings: &[&'static str]) -> Vec<ResourceEdit> {
    let mut edits = Edits(Vec::new());
    edits.of_version(old, new);
    for path in settings.iter().filter(|path| old.at(path) != new.at(path)) {
        edits.add(EditKind::Setting(path), old, new);
    }
    let is_incomplete = |side: &Side| side.topology.is_partial || side.topology.is_cut_short;
    if (is_incomplete(old) || is_incomplete(new)) && old.at("spec") != new.at("spec") {
        edits.add(EditKind::Unreadable, old, new);
    }
    let groups = Matching::by(old.groups(), new.groups(), |side| side.group().map(|group| group.title.clone()));
    for (old, new) in &groups.kept {
        edits.of_group(old, new);
    }
    // Beyond the limit a group cannot be seen, which is not the same as gone.
    if !new.topology.is_cut_short {
        let mut successors = Successors::among(&groups.added, |side| side.group().map(|group| &group.source.field));
        for gone in groups.removed.iter().filter(|gone| gone.own_volumes().next().is_some()) {
            edits.add(EditKind::GroupRemoved, gone, successors.take_for(gone).unwrap_or(new));
        }
    }
    groups.added.iter().for_each(|added| edits.add(EditKind::GroupAdded, old, added));
    edits.0
}

struct Edits(Vec<ResourceEdit>);

impl Edits {
    fn add(&mut self, kind: EditKind, old: &Side, new: &Side) {
        self.0.push(ResourceEdit { kind, old: old.clone(), new: new.clone() });
    }

    fn of_version(&mut self, old: &Side, new: &Side) {
        let Some((was, now)) = old.program().zip(new.program()) else { return };
        let is_same = was.version == now.version && was.image() == now.image();
        if (is_same && was.version.is_some()) || was.written.json == now.written.json {
            return;
        }
        let is_running = |version: Option<Version>| was.running.zip(version).is_some_and(|(a, b)| a.overlaps(b));
        let undoes_failed_step = is_running(now.version) && was.version.is_some() && !is_running(was.version);
        let kind = match was.version.zip(now.version) {
            _ if undoes_failed_step => return,
            Some((from, to)) if from.precedes(to) => EditKind::Upgrade,
            Some((from, to)) if to.precedes(from) => EditKind::Downgrade,
            _ => EditKind::OtherImage,
        };
        self.add(kind, old, new);
    }

    fn of_group(&mut self, old: &Side, new: &Side) {
        match old.replicas().zip(new.replicas()) {
            Some((from, to)) if to < from => self.add(EditKind::ScaleDown, old, new),
            Some((from, to)) if to > from => self.add(EditKind::ScaleUp, old, new),
            _ => {}
        }
        let pattern = |side: &Side| side.storage().map(|it| format!("{:?}", it.series.pattern()));
        let volumes = Matching::by(old.own_volumes(), new.own_volumes(), pattern);
        for (old, new) in &volumes.kept {
            self.of_volume(old, new);
        }
        let [had_none, has_none] = [old, new].map(|side| side.own_volumes().next().is_none());
        let mut added = Successors::among(&volumes.added, |side| side.storage().map(|it| &it.series.field));
        for gone in &volumes.removed {
            match added.take_for(gone) {
                Some(successor) => self.add(EditKind::StorageRenamed, gone, successor),
                None if has_none => self.add(EditKind::MadeEphemeral, gone, new),
                None => self.add(EditKind::StorageRemoved, gone, new),
            }
        }
        let kind = if had_none { EditKind::MadePersistent } else { EditKind::StorageAdded };
        added.left.into_values().flatten().for_each(|added| self.add(kind, old, added));
    }

    fn of_volume(&mut self, old: &Side, new: &Side) {
        let Some((was, now)) = old.storage().zip(new.storage()) else { return };
        match was.quantity().zip(now.quantity()) {
            Some((from, to)) if to > from => self.add(EditKind::Growth, old, new),
            Some((from, to)) if to < from => self.add(EditKind::Shrinking, old, new),
            None if was.size.json != now.size.json => self.add(EditKind::Unreadable, old, new),
            _ => {}
        }
        if was.class.json != now.class.json {
            self.add(EditKind::OtherClass, old, new);
        }
        if was.mount_path != now.mount_path {
            self.add(EditKind::OtherMountPath, old, new);
        }
        if was.rest.json != now.rest.json {
            self.add(EditKind::OtherTemplate, old, new);
        }
    }
}

/// The parts that are added. Each may take the place of one that goes from the same list.
struct Successors<'a> {
    left: BTreeMap<String, VecDeque<&'a Side>>,
    field: fn(&Side) -> Option<&Field>,
}

impl<'a> Successors<'a> {
    fn among(added: &'a [Side], field: fn(&Side) -> Option<&Field>) -> Self {
        let mut successors = Self { left: BTreeMap::new(), field };
        added.iter().for_each(|side| successors.in_list_of(side).push_back(side));
        successors
    }

    fn take_for(&mut self, gone: &Side) -> Option<&'a Side> {
        self.in_list_of(gone).pop_front()
    }

    fn in_list_of(&mut self, side: &Side) -> &mut VecDeque<&'a Side> {
        self.left.entry((self.field)(side).map(|field| field.keys().join(".")).unwrap_or_default()).or_default()
    }
}

/// The parts of two states, paired by a key.
struct Matching {
    kept: Vec<(Side, Side)>,
    removed: Vec<Side>,
    added: Vec<Side>,
}

impl Matching {
    fn by(old: impl Iterator<Item = Side>, new: impl Iterator<Item = Side>, key: fn(&Side) -> Option<String>) -> Self {
        let (old, new): (Vec<_>, Vec<_>) = (old.collect(), new.collect());
        let [by_old_key, by_new_key] =
            [&old, &new].map(|sides| sides.iter().map(|side| (key(side), side)).collect::<BTreeMap<_, _>>());
        let only_in = |sides: &[Side], others: &BTreeMap<_, _>| {
            sides.iter().filter(|side| !others.contains_key(&key(side))).cloned().collect()
        };
        Self {
            kept: old.iter().filter_map(|old| Some((old.clone(), (*by_new_key.get(&key(old))?).clone()))).collect(),
            removed: only_in(&old, &by_new_key),
            added: only_in(&new, &by_old_key),
        }
    }
}
