use std::collections::BTreeSet;

use super::{Field, Image, Json, Workload};

/// A container or an init container.
#[derive(Clone, Copy)]
pub(crate) struct Container<'a> {
    pub workload: Workload<'a>,
    json: &'a Json,
    list: &'static str,
    position: usize,
}

/// Where a container sees one of its pod's volumes.
#[derive(Clone, Copy)]
pub(crate) struct MountPoint<'a> {
    pub volume: &'a str,
    pub path: &'a str,
    pub(super) entry: &'a Json,
    pub(super) position: usize,
}

impl<'a> Workload<'a> {
    pub(crate) fn containers(self) -> impl Iterator<Item = Container<'a>> {
        self.main_containers().chain(self.init_containers())
    }

    pub(crate) fn main_containers(self) -> impl Iterator<Item = Container<'a>> {
        self.listed("containers")
    }

    pub(crate) fn init_containers(self) -> impl Iterator<Item = Container<'a>> {
        self.listed("initContainers")
    }

    fn listed(self, list: &'static str) -> impl Iterator<Item = Container<'a>> {
        let containers = self.pod_spec()[list].items().iter().enumerate();
        containers.map(move |(position, json)| Container { workload: self, json, list, position })
    }

    /// The volumes that some container mounts. The kubelet waits for no other.
    pub(crate) fn used_volumes(self) -> BTreeSet<&'a str> {
        BTreeSet::from_iter(self.containers().flat_map(Container::mount_points).map(|point| point.volume))
    }

    /// The claims of those volumes. A fragment of a manifest, without containers, is taken to use them all.
    pub(crate) fn used_claims(self) -> BTreeSet<&'a str> {
        let (used, is_fragment) = (self.used_volumes(), self.containers().next().is_none());
        BTreeSet::from_iter(
            self.claim_volumes().filter(|mount| is_fragment || used.contains(mount.volume)).map(|mount| mount.claim),
        )
    }
}

impl<'a> Container<'a> {
    pub fn name(self) -> &'a str {
        self.json["name"].text().unwrap_or_default()
    }

    pub fn field(self) -> Field {
        self.workload.pod_spec_field().key(self.list).index(self.position)
    }

    pub fn json(self) -> &'a Json {
        self.json
    }

    pub fn at(self, path: &str) -> &'a Json {
        self.json.at(path)
    }

    pub fn image(self) -> Image<'a> {
        Image::parse(self.json["image"].text().unwrap_or_default())
    }

    /// Its command and arguments as separate words, those of a shell script too.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        let texts = ["command", "args"].into_iter().flat_map(move |key| self.json[key].items()).filter_map(Json::text);
        texts.flat_map(str::split_whitespace).filter(|word| *word != "\\")
    }

    pub fn is_but_for_image(self, other: Self) -> bool {
        self.json.equals_but_for(other.json, "image")
    }

    /// The user that it or its pod asks for in place of the image's, and where.
    pub fn user(self) -> Option<(i64, Field)> {
        const USER: &str = "securityContext.runAsUser";
        let own = self.at(USER).int().map(|user| (user, self.field().then(USER)));
        own.or_else(|| Some((self.workload.pod_spec().at(USER).int()?, self.workload.pod_spec_field().then(USER))))
    }

    pub fn may_change_owners(self) -> bool {
        let [added, dropped] = ["add", "drop"].map(|key| &self.at("securityContext.capabilities")[key]);
        added.contains("CHOWN") || !(dropped.contains("ALL") || dropped.contains("CHOWN"))
    }

    /// Its file systems, then its block devices.
    pub fn mount_points(self) -> impl Iterator<Item = MountPoint<'a>> {
        self.file_systems().chain(self.listed("volumeDevices", "devicePath"))
    }

    /// The volume that each of those names, and where.
    pub fn mounted_names(self) -> impl Iterator<Item = (&'a str, Field)> {
        ["volumeMounts", "volumeDevices"].into_iter().flat_map(move |list| {
            let field = move |position| self.field().key(list).index(position).key("name");
            self.listed(list, "name").map(move |point| (point.volume, field(point.position)))
        })
    }

    pub(super) fn file_systems(self) -> impl Iterator<Item = MountPoint<'a>> {
        self.listed("volumeMounts", "mountPath")
    }

    fn listed(self, list: &str, key: &'static str) -> impl Iterator<Item = MountPoint<'a>> + use<'a> {
        self.json[list].items().iter().enumerate().filter_map(move |(position, entry)| {
            let path = entry[key].text().unwrap_or_default().trim_end_matches('/');
            Some(MountPoint { volume: entry["name"].text()?, path, entry, position })
        })
    }
}
