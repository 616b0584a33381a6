//! How the fields that rules rely on are written down, and those that many kinds share.

use FieldType::{Any, Exact, Labels, List, Map, Marks, OneOf, Text};

#[derive(Clone, Copy)]
pub(crate) enum FieldType {
    /// Not looked into, if it is a map or a list.
    Any,
    /// A string for some other program, in which anything can be meant.
    Text,
    /// A number, a quantity or a name, in which no `$` can be meant.
    Exact,
    OneOf(&'static [&'static str]),
    Map(Keys),
    List(&'static FieldType),
    /// A map of `Exact` values under keys of the user's choice.
    Labels,
    /// A map of strings, such as labels or annotations: the keys that mean something, and the type of the others' values.
    Marks(&'static [&'static str], &'static FieldType),
}

/// In groups, which several maps share.
pub(crate) type Keys = &'static [&'static [(&'static str, FieldType)]];

/// A map, as in `keys! { name: Any, replicas: Exact }`.
macro_rules! keys {
    ($($key:ident: $type:expr),* $(,)?) => {
        $crate::model::field_type::FieldType::Map(&[&[$((stringify!($key), $type)),*]])
    };
}
pub(super) use keys;

const KNOWN_ANNOTATIONS: &[&str] = &[
    "argocd.argoproj.io/hook",
    "argocd.argoproj.io/hook-delete-policy",
    "argocd.argoproj.io/sync-options",
    "helm.sh/hook",
    "helm.sh/hook-delete-policy",
    "helm.sh/resource-policy",
    "kustomize.toolkit.fluxcd.io/prune",
    "statewarden/data-version",
    "statewarden/ignore",
];

pub(super) const NAMES: &[(&str, FieldType)] =
    &[("name", Any), ("generateName", Any), ("namespace", Any), ("annotations", Marks(KNOWN_ANNOTATIONS, &Text))];

pub(super) const HEAD: &[(&str, FieldType)] = &[
    ("apiVersion", Any),
    ("kind", Any),
    ("metadata", Map(&[NAMES, &[("labels", Marks(&["statewarden/protect"], &Any))]])),
];

pub(super) const SELECTOR: FieldType = Map(&[&[("matchLabels", Labels), ("matchExpressions", Any)]]);

pub(super) const ACCESS_MODES: FieldType =
    List(&OneOf(&["ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany", "ReadWriteOncePod"]));

pub(super) const VOLUME_MODE: FieldType = OneOf(&["Filesystem", "Block"]);

pub(super) const CLAIM_SPEC: FieldType = keys! {
    accessModes: ACCESS_MODES,
    resources: keys! { requests: keys! { storage: Exact } },
    storageClassName: Exact,
    volumeMode: VOLUME_MODE,
    volumeName: Exact,
    selector: SELECTOR,
    dataSource: Any,
    dataSourceRef: Any,
};

pub(super) const CLAIM: FieldType = Map(&[HEAD, &[("spec", CLAIM_SPEC)]]);

pub(super) const RETENTION: FieldType = OneOf(&["Retain", "Delete"]);

pub(super) const RETENTION_POLICY: FieldType = keys! { whenDeleted: RETENTION, whenScaled: RETENTION };

impl FieldType {
    /// The keys that are listed for a map.
    pub fn entries(self) -> impl Iterator<Item = (&'static str, FieldType)> + Clone {
        let groups = if let Map(groups) = self { groups } else { &[] };
        groups.iter().flat_map(|group| group.iter().copied())
    }

    /// The form of what stands under a key, if that is listed.
    pub fn under(self, key: &str) -> Option<FieldType> {
        match self {
            Labels => Some(Exact),
            _ => self.entries().find(|(listed, _)| *listed == key).map(|(_, field_type)| field_type),
        }
    }

    /// Whether a path of keys, without its list indexes, is listed to its end.
    pub fn lists(self, path: &[&str]) -> bool {
        match (self, path) {
            (List(item), _) => item.lists(path),
            (Map(_), []) => false,
            (_, []) => true,
            (_, [key, rest @ ..]) => self.under(key).is_some_and(|inner| inner.lists(rest)),
        }
    }

    pub fn of_items(self) -> FieldType {
        if let List(item) = self { *item } else { Any }
    }
}
