//! An edit in words.

use std::fmt;

use super::edit::{EditKind, ResourceEdit, Side};
use crate::model::Json;

/// What follows the resource's name, as in `grows volume "data" from 10Gi to 20Gi`.
impl fmt::Display for ResourceEdit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use EditKind::*;
        let Self { old, new, .. } = self;
        let [from, to] = [old, new].map(|side| self.value(side).unwrap_or_default());
        let words = match self.kind {
            Upgrade | Downgrade | OtherImage => format!("goes from {from} to {to}"),
            Growth => format!("grows {} from {from} to {to}", volume(new)),
            BlockedGrowth => format!("grows {} from {from} to {to} on a StorageClass that cannot expand", volume(new)),
            Shrinking => format!("shrinks {} from {from} to {to}", volume(new)),
            OtherClass => format!("moves {} from {from} to {to}", volume(new)),
            OtherTemplate => format!("changes the template of {}", volume(new)),
            OtherMountPath => format!("mounts {} at another path", volume(new)),
            StorageAdded | MadePersistent => format!("adds {}", volume(new)),
            StorageRenamed => {
                let claim = new.storage().map(|storage| storage.series.first()).unwrap_or_default();
                format!("will look for {claim} in place of {}", volume(old))
            }
            StorageRemoved => format!("removes {}", volume(old)),
            MadeEphemeral => format!("takes {} off its PVCs", volume(old)),
            GroupAdded => format!("adds {}", group(new)),
            GroupRemoved if new.group().is_some() => format!("replaces {} with {}", group(old), group(new)),
            GroupRemoved => format!("removes {}", group(old)),
            ScaleUp | ScaleDown => format!("scales {} from {from} to {to}", group(new)),
            Setting(path) if new.at(path).is_null() => format!("removes {path}"),
            Setting(path) => format!("changes {path}"),
            Deletion => "is deleted".to_owned(),
            Addition => "is added".to_owned(),
            Creation => "is created over PVCs that are left from before".to_owned(),
            Status => "is stalled".to_owned(),
            Unreadable if new.storage().is_some_and(|it| it.size.is_null()) => {
                format!("drops the size of {}", volume(new))
            }
            Unreadable if new.storage().is_some() => format!("changes the size of {}", volume(new)),
            Unreadable => "changes, and does not show all its PVCs".to_owned(),
        };
        f.write_str(&words)
    }
}

impl ResourceEdit {
    /// What the edit changes, as one of its sides has it.
    pub fn value(&self, side: &Side) -> Option<String> {
        use EditKind::*;
        Some(match self.kind {
            Upgrade | Downgrade | OtherImage => {
                let program = side.program()?;
                match (program.version.filter(|_| self.kind != OtherImage), program.image(), program.version) {
                    (Some(version), ..) | (None, None, Some(version)) => format!("{} {version}", program.title),
                    (None, Some(image), _) => image.to_string(),
                    (None, None, None) => "a version that it does not name".to_owned(),
                }
            }
            Growth | BlockedGrowth | Shrinking => side.storage()?.quantity()?.to_string(),
            OtherClass => match &side.storage()?.class.json {
                Json::Text(name) if !name.is_empty() => format!("StorageClass {name:?}"),
                Json::Null => "the default StorageClass".to_owned(),
                _ => "no StorageClass".to_owned(),
            },
            ScaleUp | ScaleDown => side.replicas()?.to_string(),
            _ => return None,
        })
    }
}

fn group(side: &Side) -> &str {
    side.group().map(|group| group.title.as_str()).filter(|title| !title.is_empty()).unwrap_or("its replicas")
}

fn volume(side: &Side) -> String {
    let role = side.storage().map_or("", |storage| &storage.series.role);
    match side.group().map_or("", |group| &group.title) {
        "" => format!("volume {role:?}"),
        group => format!("volume {role:?} of {group}"),
    }
}
