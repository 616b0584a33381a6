//! How a ClickHouseInstallation's layout yields its hosts, their names and their claims.

use std::collections::BTreeMap;

use crate::model::operators::table::prelude::*;

/// One replica of one shard.
pub(super) struct Host<'a> {
    installation: &'a FieldValue,
    cluster: &'a FieldValue,
    shard: usize,
    replica: usize,
}

impl<'a> Host<'a> {
    pub fn all_in(installation: &'a FieldValue, cluster: &'a FieldValue) -> impl Iterator<Item = Self> {
        let layout = &cluster["layout"];
        let most = |key: &str, across: &str| {
            let counts = layout[across].items().iter().chain([layout]).filter_map(|part| count_of(part, key));
            counts.max().unwrap_or(1)
        };
        let (shards, replicas) = (most("shards", "replicas"), most("replicas", "shards"));
        (0..shards).flat_map(move |shard| {
            let own = count_of(item(&layout["shards"], shard), "replicas").unwrap_or(replicas);
            (0..own).map(move |replica| Self { installation, cluster, shard, replica })
        })
    }

    /// The same for the hosts of one shard.
    pub fn shard_of(group: &Group) -> Option<&str> {
        Some(group.title.split_once(" of shard ")?.1)
    }

    pub fn group(&self) -> Group {
        let (set, mounted) = (self.set(), self.mounted());
        let default_policy = self.installation.at("spec.defaults.storageManagement.reclaimPolicy").text();
        let storage = |template: FieldValue| {
            let name = template.then("name");
            let mount_path = mounted.get(name.word())?.clone();
            let is_retained = template["reclaimPolicy"].text().or(default_policy) == Some("Retain");
            let series = ClaimSeries::new(name.word(), format!("{}-{set}", name.word()), name.field.clone());
            let series = series.numbered(0, &Json::Null).deleted_by_operator(!is_retained);
            Some(Storage { mount_path, ..Storage::of_spec(series, &template.then("spec")) })
        };
        let [cluster, shard, replica] = self.names();
        let title = format!("replica {replica} of shard {shard} in cluster {cluster:?}");
        let templates = self.installation.then("spec.templates.volumeClaimTemplates");
        Group::titled(title, self.cluster, FieldValue::default(), templates.each().filter_map(storage))
    }

    pub fn image(&self) -> FieldValue {
        let containers = self.pod_template().then("spec.containers");
        let server = containers.each().find(|container| container["name"] == "clickhouse").or(containers.each().next());
        server.unwrap_or_else(|| containers.unset()).then("image")
    }

    /// Whether it names a claim template that can only come from elsewhere.
    pub fn lacks_template(&self) -> bool {
        let templates = self.installation.at("spec.templates.volumeClaimTemplates").items();
        !self.named_volumes().all(|(name, _)| templates.iter().any(|template| template["name"] == name))
    }

    /// Its entries in `layout.shards` and `layout.replicas`, and its own below either.
    fn entries(&self) -> [&'a Json; 3] {
        let layout = &self.cluster["layout"];
        let (shard, replica) = (item(&layout["shards"], self.shard), item(&layout["replicas"], self.replica));
        let own = Some(item(&shard["replicas"], self.replica)).filter(|own| !own.is_null());
        [shard, replica, own.unwrap_or(item(&replica["shards"], self.shard))]
    }

    /// Those of its cluster, its shard and its replica.
    fn names(&self) -> [String; 3] {
        let [shard, replica, _] = self.entries();
        let name = |entry: &Json, default: String| entry["name"].scalar().map_or(default, Into::into);
        [
            name(self.cluster, "cluster".to_owned()),
            name(shard, self.shard.to_string()),
            name(replica, self.replica.to_string()),
        ]
    }

    fn set(&self) -> String {
        let ([cluster, shard, replica], [.., own]) = (self.names(), self.entries());
        let positions = [self.shard.to_string(), self.replica.to_string(), format!("{}-{}", self.shard, self.replica)];
        let given = own["name"].text().filter(|name| positions.iter().all(|position| position != name));
        let host = given.map_or_else(|| format!("{shard}-{replica}"), str::to_owned);
        let cut =
            |name: &str, length| String::from_iter(name.chars().take(length)).trim_matches(['-', '_', '.']).to_owned();
        let macros = [
            ("{chi}", cut(name_of(self.installation), 60)),
            ("{cluster}", cut(&cluster, 15)),
            ("{shard}", cut(&shard, 15)),
            ("{replica}", cut(&replica, 15)),
            ("{host}", cut(&host, 15)),
        ];
        let pattern = self.pod_template().then("generateName").or("chi-{chi}-{cluster}-{host}").word().to_owned();
        macros.iter().fold(pattern, |name, (key, value)| name.replace(key, value))
    }

    /// The name that the nearest `templates` block has under a key. Once shards are listed, a replica's block is not read.
    fn template(&self, key: &str) -> Option<&'a str> {
        let [shard, replica, own] = self.entries();
        let parent = if self.cluster.at("layout.shards").is_empty() { replica } else { shard };
        let blocks = [own, parent, self.cluster, self.installation.at("spec.defaults")];
        blocks.into_iter().find_map(|block| block["templates"][key].text())
    }

    fn pod_template(&self) -> FieldValue {
        let templates = self.installation.then("spec.templates.podTemplates");
        let own = self.template("podTemplate").and_then(|name| templates.each().find(|it| it["name"] == name));
        own.unwrap_or_else(|| templates.unset())
    }

    /// The claim templates that a `templates` block names, each with its path.
    fn named_volumes(&self) -> impl Iterator<Item = (&'a str, &'static str)> {
        let data = self.template("dataVolumeClaimTemplate").or(self.template("volumeClaimTemplate"));
        let log = self.template("logVolumeClaimTemplate");
        [log.zip(Some("/var/log/clickhouse-server")), data.zip(Some("/var/lib/clickhouse"))].into_iter().flatten()
    }

    /// The path of each by its name. A mount in the pod template gets the claim template of its name too.
    fn mounted(&self) -> BTreeMap<String, String> {
        let pod = self.pod_template();
        let containers = pod.at("spec.containers").items().iter().rev();
        let mounts = containers.flat_map(|container| container["volumeMounts"].items().iter().rev());
        let mounts =
            mounts.filter_map(|mount| Some((mount["name"].text()?, mount["mountPath"].text()?.trim_end_matches('/'))));
        let mut paths = BTreeMap::new();
        paths.extend(self.named_volumes().map(|(name, path)| (name.to_owned(), path.to_owned())));
        paths.extend(mounts.map(|(name, path)| (name.to_owned(), path.to_owned())));
        for own in pod.at("spec.volumes").items().iter().filter_map(|volume| volume["name"].text()) {
            paths.remove(own);
        }
        paths
    }
}

/// The larger of `shardsCount` and the length of `shards`, or the same for `replicas`.
fn count_of(layout: &Json, key: &str) -> Option<usize> {
    let counted = layout[&format!("{key}Count")].int().and_then(|count| count.try_into().ok());
    counted.max(Some(layout[key].items().len())).filter(|count| *count > 0)
}

fn item(list: &Json, position: usize) -> &Json {
    list.items().get(position).unwrap_or(&Json::Null)
}
