//! Edits to the storage or the version of a custom resource that no operator's model reads.

use std::collections::BTreeMap;

use super::{Field, Image, Json, Object, Quantity, Version, field::LazyField, operators::Operator};

/// What the kinds and the images of databases are called.
const DATABASES: &str = "cassandra clickhouse cockroachdb couchbase crdb elasticsearch etcd innodb kafka mariadb mongo \
    mongodb mysql opensearch postgres postgresql rabbitmq redis scylla spilo tidb valkey zookeeper";

/// Words for what holds no live data: restores, backups, proxies and monitoring.
const AUXILIARY: &str = "backup bootstrap bouncer dashboard datasource exporter initdb metrics monitoring staging";

const STORAGE: &str = "claimtemplate disk persist pvc storage volumeclaim volumesize";

/// A single value in a spec.
struct Leaf<'a> {
    field: Field,
    value: &'a Json,
    /// That of the nearest item of a list around it, if that has one.
    name: &'a str,
}

/// Whether a resource of a kind that no rule knows looks like one that keeps data.
pub(crate) fn looks_like_database(resource: &Object) -> bool {
    let kind = resource.id().kind.to_ascii_lowercase();
    let name = ["cluster", "server", "instance"].iter().find_map(|end| kind.strip_suffix(end)).unwrap_or(&kind);
    DATABASES.split(' ').any(|database| database == name) || leaves(resource).iter().any(Leaf::is_size)
}

/// Whether its kind has the name of a database anywhere in it, for a resource of which no more is known.
pub(crate) fn mentions_database(resource: &Object) -> bool {
    let kind = resource.id().kind.to_ascii_lowercase();
    resource.is_custom() && DATABASES.split(' ').chain(["database"]).any(|database| kind.contains(database))
}

/// The first such field in which two states differ.
pub(crate) fn first_edit(old: &Object, new: &Object) -> Option<Field> {
    let [old, new] = [old, new].map(|side| match side.operator() {
        Some(operator) => unread_by(operator, side),
        None => leaves(side).into_iter().filter(|leaf| leaf.is_about_storage() || leaf.is_version()).collect(),
    });
    only_in(&new, &old).or_else(|| only_in(&old, &new))
}

fn unread_by<'a>(operator: &Operator, resource: &'a Object) -> Vec<Leaf<'a>> {
    let program = operator.topology_of(resource.json()).program;
    let is_other_database = |leaf: &Leaf| {
        let Some(image) = leaf.database_image() else { return false };
        let tagged = Version::leading(image.tag);
        !program.as_ref().is_some_and(|own| {
            own.written.field == leaf.field || own.version.zip(tagged).is_some_and(|(own, tagged)| own.overlaps(tagged))
        })
    };
    let matters = |leaf: &Leaf| leaf.is_size() || leaf.names_place_of_data() || is_other_database(leaf);
    leaves(resource).into_iter().filter(|leaf| matters(leaf) && !operator.fields.lists(&leaf.field.keys())).collect()
}

/// Positions in lists do not count, so that an item which only moves is no edit.
fn only_in(side: &[Leaf], other: &[Leaf]) -> Option<Field> {
    let identity = |leaf: &Leaf| format!("{:?} {} {:?}", leaf.field.keys(), leaf.name, leaf.value.scalar());
    let mut counts = BTreeMap::new();
    other.iter().for_each(|leaf| *counts.entry(identity(leaf)).or_insert(0) += 1);
    let is_unmatched = |leaf: &&Leaf| {
        let count = counts.entry(identity(leaf)).or_insert(0);
        *count -= 1;
        *count < 0
    };
    side.iter().find(is_unmatched).map(|leaf| leaf.field.clone())
}

fn leaves(resource: &Object) -> Vec<Leaf<'_>> {
    fn collect<'a>(json: &'a Json, place: LazyField, name: &'a str, found: &mut Vec<Leaf<'a>>) {
        if json.scalar().is_some() {
            found.push(Leaf { field: place.field(), value: json, name });
        }
        for (key, inner) in json.entries().filter(|(key, _)| !mentions(key, AUXILIARY)) {
            collect(inner, LazyField::Key(&place, key), name, found);
        }
        for (index, item) in json.items().iter().enumerate() {
            collect(item, LazyField::Index(&place, index), item["name"].text().unwrap_or(name), found);
        }
    }
    let mut found = Vec::new();
    collect(resource.at("spec"), LazyField::Key(&LazyField::Root, "spec"), "", &mut found);
    found
}

fn mentions(text: &str, words: &str) -> bool {
    let text = text.to_ascii_lowercase();
    words.split(' ').any(|word| text.contains(word))
}

fn names_storage(key: &str) -> bool {
    mentions(key, STORAGE) && !mentions(key, "ephemeral")
}

impl Leaf<'_> {
    fn is_size(&self) -> bool {
        let has_unit = self.value.text().is_some_and(|text| text.ends_with(char::is_alphabetic));
        (has_unit && Quantity::of(self.value).is_some())
            && match self.field.keys().as_slice() {
                [.., parent, "size" | "capacity"] => names_storage(parent) || mentions(parent, "volume"),
                [.., key] => names_storage(key),
                [] => false,
            }
    }

    fn names_place_of_data(&self) -> bool {
        match self.field.keys().as_slice() {
            [.., "storageClassName"] | [.., "persistence" | "volumeSpec", "hostPath", "path"] => true,
            [.., list, "metadata", "name"] => mentions(list, "claimtemplate"),
            _ => false,
        }
    }

    fn is_about_storage(&self) -> bool {
        self.is_size() || self.field.keys().into_iter().any(names_storage)
    }

    fn is_version(&self) -> bool {
        match self.field.keys().as_slice() {
            [.., "image", "tag" | "name" | "repository"] | [.., "image" | "imageName" | "version"] => true,
            [.., key] => key.ends_with("Version") && *key != "apiVersion",
            [] => false,
        }
    }

    /// An image that may run the server: one that is named after a database, outside any init container or sidecar.
    fn database_image(&self) -> Option<Image<'_>> {
        let (keys, text) = (self.field.keys(), self.value.text()?);
        let is_helper = mentions(text, AUXILIARY) || keys.iter().any(|key| mentions(key, "initcontainer sidecar"));
        let is_image = matches!(keys.as_slice(), [.., "image" | "dockerImage"]);
        Some(Image::parse(text)).filter(|image| is_image && !is_helper && mentions(image.name(), DATABASES))
    }
}
