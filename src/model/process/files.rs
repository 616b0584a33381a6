//! What lies behind a path in a container.

use std::{collections::BTreeMap, iter};

use super::Process;
use crate::model::{Container, Field, Json, Workload, container::MountPoint};

/// What a volume keeps its files on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Backing {
    /// Its name or, where each pod has its own, that of the first.
    Claim(String),
    /// Space that goes with the pod, the container's own file system included.
    Scratch,
    /// A Secret, a ConfigMap or anything else that is only read.
    ReadOnly,
    /// A node's disk, a network share, or a volume that the manifest lacks.
    Outside,
}

#[derive(Clone)]
pub(crate) struct Mounted<'a> {
    pub volume: &'a str,
    pub backing: Backing,
    /// The volume's entry in the pod.
    pub(super) source: &'a Json,
    point: MountPoint<'a>,
}

/// Where a path ends up.
pub(crate) struct Place<'a> {
    /// The innermost mount that holds it, with its path. None on the container's own file system.
    pub mount: Option<(&'a str, &'a Mounted<'a>)>,
    /// The path within the volume, which is empty for its root.
    pub inner: String,
}

impl Mounted<'_> {
    pub fn claim(&self) -> Option<&str> {
        if let Backing::Claim(name) = &self.backing { Some(name) } else { None }
    }

    /// Whether what is written there outlives the pod.
    pub fn lasts(&self) -> bool {
        matches!(self.backing, Backing::Claim(_) | Backing::Outside)
    }
}

impl<'a> Place<'a> {
    pub fn claim(&self) -> Option<&'a str> {
        self.mount?.1.claim()
    }

    pub fn is_scratch(&self) -> bool {
        self.mount.is_none_or(|(_, mounted)| mounted.backing == Backing::Scratch)
    }
}

impl<'a> Process<'a> {
    /// Each with its clean path.
    pub fn mounts(&self) -> impl Iterator<Item = (&str, &Mounted<'a>)> {
        self.mounts.iter().map(|(path, mounted)| (path.as_str(), mounted))
    }

    pub fn mount_at(&self, clean_path: &str) -> Option<&Mounted<'a>> {
        self.mounts.get(clean_path)
    }

    /// The mounts of the claims that it can write to.
    pub fn claim_mounts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.mounts().filter_map(|(path, mounted)| Some((path, mounted.claim()?)))
    }

    pub fn locate(&self, path: &str) -> Place<'_> {
        let path = clean(path);
        let ends = iter::once(path.len()).chain(path.rmatch_indices('/').map(|(end, _)| end));
        let Some((at, mounted)) = ends.filter_map(|end| self.mounts.get_key_value(&path[..end])).next() else {
            return Place { mount: None, inner: path };
        };
        Place { mount: Some((at, mounted)), inner: clean(&format!("{}/{}", self.sub_path(mounted), &path[at.len()..])) }
    }

    /// The folder of its volume that a mount shows, which is empty for the root.
    pub fn sub_path(&self, mounted: &Mounted) -> String {
        let entry = mounted.point.entry;
        match entry["subPathExpr"].text() {
            Some(expression) => clean(&self.expanded_name(expression)),
            None => clean(entry["subPath"].text().unwrap_or_default()),
        }
    }

    /// A key of a mount's entry.
    pub fn mount_field(&self, mounted: &Mounted, key: &str) -> Field {
        let is_expression = key == "subPath" && !mounted.point.entry["subPathExpr"].is_empty();
        let entry = self.container.field().key("volumeMounts").index(mounted.point.position);
        entry.key(if is_expression { "subPathExpr" } else { key })
    }
}

type Volumes<'a> = BTreeMap<&'a str, (Backing, &'a Json)>;

pub(super) fn volumes(workload: Workload<'_>) -> Volumes<'_> {
    let mut volumes = Volumes::new();
    for volume in workload.pod_spec()["volumes"].items() {
        volumes.insert(volume["name"].text().unwrap_or_default(), (backing_of(volume), volume));
    }
    for template in workload.object.at("spec.volumeClaimTemplates").items() {
        let name = template.at("metadata.name").text().unwrap_or_default();
        volumes.insert(name, (Backing::Claim(format!("{name}-{}", workload.first_pod_name())), &Json::Null));
    }
    volumes
}

fn backing_of(volume: &Json) -> Backing {
    match volume.entries().find(|(key, source)| *key != "name" && !source.is_null()) {
        None | Some(("emptyDir" | "ephemeral", _)) => Backing::Scratch,
        Some((_, source)) if source["readOnly"].is_true() => Backing::ReadOnly,
        Some(("secret" | "configMap" | "projected" | "downwardAPI" | "image", _)) => Backing::ReadOnly,
        Some((_, source)) => source["claimName"].text().map_or(Backing::Outside, |name| Backing::Claim(name.into())),
    }
}

pub(super) fn mounts<'a>(container: Container<'a>, volumes: &Volumes<'a>) -> BTreeMap<String, Mounted<'a>> {
    let mut mounts = BTreeMap::new();
    for point in container.file_systems() {
        let (backing, source) = volumes.get(point.volume).cloned().unwrap_or((Backing::Outside, &Json::Null));
        let backing = if point.entry["readOnly"].is_true() { Backing::ReadOnly } else { backing };
        mounts.insert(clean(point.path), Mounted { volume: point.volume, backing, source, point });
    }
    mounts
}

/// A slash before each name and nothing else, so that the root is empty.
fn clean(path: &str) -> String {
    let mut names = vec![""];
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." { names.truncate(names.len().max(2) - 1) } else { names.push(name) }
    }
    names.join("/")
}

/// Whether `path` is `folder`, or below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_path_has_one_spelling() {
        let spellings = ["/a/b", "a/b/", "//a/./b", "/a/c/../b", "/../a/b"];
        assert_eq!(spellings.map(clean), ["/a/b"; 5]);
        assert_eq!(["/", "", "."].map(clean), [""; 3]);
        assert!(is_within("/a/b", "/a") && is_within("/a", "/a") && !is_within("/ab", "/a"));
    }
}
