//! The Secrets and ConfigMaps that a pod template cannot start without.

use super::{Field, Json, Kind, Workload};

pub(crate) struct Reference<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub field: Field,
    /// The volume that holds the reference, if one does.
    pub volume: Option<&'a str>,
}

/// Where each part of a pod spec may name an object: the path to the reference, and the key of the name within it.
type Sources = [(Kind, &'static str, &'static str); 2];
const VOLUME: Sources = [(Kind::Secret, "secret", "secretName"), (Kind::ConfigMap, "configMap", "name")];
const PROJECTION: Sources = [(Kind::Secret, "secret", "name"), (Kind::ConfigMap, "configMap", "name")];
const ENV_FROM: Sources = [(Kind::Secret, "secretRef", "name"), (Kind::ConfigMap, "configMapRef", "name")];
const ENV: Sources =
    [(Kind::Secret, "valueFrom.secretKeyRef", "name"), (Kind::ConfigMap, "valueFrom.configMapKeyRef", "name")];

pub(crate) fn required_by(workload: Workload<'_>) -> Vec<Reference<'_>> {
    let (spec, root) = (workload.pod_spec(), workload.pod_spec_field());
    let mut all: Vec<_> = in_list(spec, &root, "volumes", VOLUME)
        .map(|(item, found)| Reference { volume: item["name"].text(), ..found })
        .collect();
    for (position, volume) in
        spec["volumes"].items().iter().enumerate().filter(|(_, volume)| volume["projected"].is_map())
    {
        let field = root.key("volumes").index(position);
        let projected = in_list(volume, &field, "projected.sources", PROJECTION);
        all.extend(projected.map(|(_, found)| Reference { volume: volume["name"].text(), ..found }));
    }
    for key in ["initContainers", "containers"] {
        for (position, container) in spec[key].items().iter().enumerate() {
            let field = root.key(key).index(position);
            let found = in_list(container, &field, "env", ENV).chain(in_list(container, &field, "envFrom", ENV_FROM));
            all.extend(found.map(|(_, found)| found));
        }
    }
    all
}

/// The required references in the list at `path` under `parent`, each with the item that holds it.
fn in_list<'a>(
    parent: &'a Json,
    field: &Field,
    path: &str,
    sources: Sources,
) -> impl Iterator<Item = (&'a Json, Reference<'a>)> {
    parent.at(path).items().iter().enumerate().filter_map(move |(position, item)| {
        let (kind, source, key) = sources.into_iter().find(|(_, source, _)| item.at(source).is_map())?;
        if item.at(source)["optional"].is_true() {
            return None;
        }
        let name = item.at(source)[key].text()?;
        Some((
            item,
            Reference { kind, name, field: field.then(path).index(position).then(source).key(key), volume: None },
        ))
    })
}
