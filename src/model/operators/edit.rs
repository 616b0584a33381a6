//! One edit of a resource.

use std::rc::Rc;

use super::topology::{Group, Program, Storage, Topology};
use crate::model::{ClaimSeries, Field, Json, Segment, Version, diff};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EditKind {
    Upgrade,
    Downgrade,
    /// The version stays, or cannot be told.
    OtherImage,
    Growth,
    /// A fact about this concerns growth on a StorageClass that cannot expand.
    BlockedGrowth,
    Shrinking,
    OtherClass,
    OtherTemplate,
    OtherMountPath,
    StorageAdded,
    StorageRenamed,
    StorageRemoved,
    MadeEphemeral,
    MadePersistent,
    GroupAdded,
    GroupRemoved,
    ScaleUp,
    ScaleDown,
    /// Of the field at this dotted path.
    Setting(&'static str),
    Deletion,
    /// The resource is new.
    Addition,
    /// A fact about this concerns a creation over claims that are left from before.
    Creation,
    /// No edit: the resource as it is stored.
    Status,
    /// Something changes that cannot be read.
    Unreadable,
}

#[derive(Clone)]
pub(crate) struct ResourceEdit {
    pub kind: EditKind,
    pub old: Side,
    /// Of something that is removed, this has what is added in its place, if anything.
    pub new: Side,
}

/// One state of a resource, and the part of it that an edit concerns.
#[derive(Clone)]
pub(crate) struct Side {
    pub json: Json,
    pub topology: Rc<Topology>,
    group: Option<usize>,
    storage: Option<usize>,
}

impl EditKind {
    pub(super) fn setting(self) -> Option<&'static str> {
        if let Self::Setting(path) = self { Some(path) } else { None }
    }

    pub fn is_of_version(self) -> bool {
        matches!(self, Self::Upgrade | Self::Downgrade | Self::OtherImage)
    }
}

impl Side {
    pub fn new(json: Json, topology: Rc<Topology>) -> Self {
        Self { json, topology, group: None, storage: None }
    }

    pub fn at(&self, path: &str) -> &Json {
        self.json.at(path)
    }

    pub(super) fn annotation(&self, key: &str) -> &Json {
        &self.at("metadata.annotations")[key]
    }

    pub fn program(&self) -> Option<&Program> {
        self.topology.program.as_ref()
    }

    pub fn version(&self) -> Option<Version> {
        self.program()?.version
    }

    pub fn group(&self) -> Option<&Group> {
        self.topology.groups.get(self.group?)
    }

    /// A value in the group's declaration.
    pub(super) fn in_group(&self, path: &str) -> &Json {
        self.group().map_or(&Json::Null, |group| group.source.at(path))
    }

    pub fn replicas(&self) -> Option<i64> {
        self.group()?.replicas.int()
    }

    pub fn storage(&self) -> Option<&Storage> {
        self.group()?.storage.get(self.storage?)
    }

    /// The claims of the part that is meant: a volume, a group or everything.
    pub fn series(&self) -> Vec<&ClaimSeries> {
        let storage: Vec<_> = match (self.group(), self.storage()) {
            (_, Some(storage)) => vec![storage],
            (Some(group), None) => group.storage.iter().collect(),
            (None, None) => self.topology.storage().collect(),
        };
        storage.into_iter().map(|storage| &storage.series).collect()
    }

    /// A side for each volume of its group, or else of every group.
    pub fn volumes(&self) -> impl Iterator<Item = Self> {
        let groups = self.groups().filter(|side| self.group.is_none_or(|own| side.group == Some(own)));
        groups.flat_map(|group| Vec::from_iter(group.own_volumes()))
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = Self> {
        (0..self.topology.groups.len()).map(|group| Self { group: Some(group), storage: None, ..self.clone() })
    }

    pub(super) fn own_volumes(&self) -> impl Iterator<Item = Self> {
        let count = self.group().map_or(0, |group| group.storage.len());
        (0..count).map(|storage| Self { storage: Some(storage), ..self.clone() })
    }
}

impl ResourceEdit {
    /// One that has no other state to compare with.
    pub fn alone(kind: EditKind, side: Side) -> Self {
        Self { kind, old: side.clone(), new: side }
    }

    pub fn versions(&self) -> Option<(Version, Version)> {
        self.old.version().zip(self.new.version())
    }

    /// Whether the status shows that the data is the old version's.
    pub fn has_old_version_run(&self) -> bool {
        let running = self.old.program().and_then(|old| old.running.zip(old.version));
        running.is_some_and(|(running, version)| running.overlaps(version))
    }

    /// The old and the new value of a field.
    pub(super) fn values(&self, path: &str) -> [&Json; 2] {
        [self.old.at(path), self.new.at(path)]
    }

    /// The groups that the resource has both before and after.
    pub(super) fn kept_groups(&self) -> impl Iterator<Item = &Group> {
        let was_there = |group: &&Group| self.old.topology.groups.iter().any(|old| old.title == group.title);
        self.new.topology.groups.iter().filter(was_there)
    }

    /// Where a finding about it points.
    pub fn field(&self) -> Field {
        use EditKind::*;
        let (old, new) = (&self.old, &self.new);
        let storage = new.storage().or(old.storage());
        let field = match self.kind {
            Upgrade | Downgrade | OtherImage => new.program().map(|program| program.written.field.clone()),
            Growth | BlockedGrowth | Shrinking => storage.map(|storage| storage.size.field.clone()),
            OtherClass => storage.map(|storage| storage.class.field.clone()),
            OtherTemplate => old.storage().zip(storage).and_then(|(old, new)| {
                diff::between(&old.rest, &new.rest, &new.rest.field).into_iter().next().map(|edit| edit.field)
            }),
            OtherMountPath | StorageAdded | StorageRenamed | StorageRemoved | MadeEphemeral | MadePersistent => {
                storage.map(|storage| storage.series.field.clone())
            }
            GroupAdded => new.group().map(Group::field),
            // Another group may stand at the position of one that is gone.
            GroupRemoved => new.group().map(Group::field).or_else(|| Some(without_indexes(&old.group()?.source.field))),
            ScaleUp | ScaleDown => new.group().map(|group| group.replicas.field.clone()),
            Setting(path) => Some(Field::at(path)),
            Unreadable => storage.map(|storage| storage.size.field.clone()),
            Deletion | Addition | Creation | Status => None,
        };
        field.unwrap_or_else(|| Field::at("metadata.name"))
    }
}

fn without_indexes(field: &Field) -> Field {
    field.segments().iter().take_while(|segment| matches!(segment, Segment::Key(_))).cloned().collect()
}
