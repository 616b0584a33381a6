//! The claims that take a volume over.

use statewarden::{
    Deployer, Kind, Object,
    internals::{
        BETA_CLASS_ANNOTATION, Claim, Json, PROTECTION, is_tracking_mark, normal,
        ownership::LAST_APPLIED,
        succession::{ClaimPair, Need, Succession},
    },
};

use super::{
    Halt,
    draft::Draft,
    steps::{as_manifest, naming},
    view::own_labels,
};

const SIZE: &str = "spec.resources.requests.storage";

/// The claim that the deployer or the set's controller would make, but with what was added to the old one by hand.
pub(super) fn of(
    moving: &Succession,
    pair: &ClaimPair,
    name: &str,
    old: &Object,
    draft: &Draft,
) -> Result<Object, Halt> {
    let declared = pair.to.declared.as_ref().expect("a succession is possible only if something makes its PVCs");
    let written = normal::only(declared.at("metadata"), &["labels", "annotations"]);
    let metadata = added_by_hand(old, pair).merged(&written).with("name", name).with("namespace", draft.view.namespace);
    let mut json = Json::map([("metadata", metadata), ("spec", declared.at("spec").clone())]);
    let [was, wanted] = [&pair.from, &pair.to].map(|usage| usage.declared().and_then(Claim::size));
    let has = Claim::of(old).and_then(Claim::capacity);
    let keeps_size = match moving.need_of(old.name()).is_some_and(Need::is_new_volume) {
        // A set's claims are often grown by hand, and its template left as it was.
        true => pair.to.series.is_some() && wanted >= was && wanted < Claim::of(old).and_then(Claim::size),
        false => wanted <= was && wanted > has,
    };
    if keeps_size {
        json = json.with(SIZE, old.at("status.capacity.storage").clone());
    }
    let marks = if pair.to.series.is_some() {
        Json::Null.with("metadata.labels", moving.new.object.at("spec.selector.matchLabels").clone())
    } else if moving.arrival.deployers().known().or(moving.departure.deployers().known()) == Some(Deployer::Helm) {
        draft.release_marks(declared, moving.old.object)?
    } else {
        Json::Null
    };
    Ok(Object::of_kind(Kind::Claim, json.merged(&marks)))
}

/// A claim as its manifest now has it, with all the old one's marks but those of its binding.
pub(super) fn remade(old: &Object, manifest: &Object) -> Object {
    let kept = annotations(old.json(), |key| key == LAST_APPLIED || !is_kubernetes_own(key));
    let metadata = normal::only(old.at("metadata"), &["name", "namespace", "labels"]).with("annotations", kept);
    // One that is not the release's own stands for its manifest.
    let written = if manifest.is_stored() {
        Json::Null
    } else {
        normal::only(manifest.at("metadata"), &["labels", "annotations"])
    };
    // kubectl would clear the fields that only its record of the old manifest has.
    let record =
        (!manifest.is_stored() && !old.annotation(LAST_APPLIED).is_null()).then(|| manifest.to_value().to_string());
    let record = Json::map([("annotations", Json::map(record.map(|record| (LAST_APPLIED, record.as_str().into()))))]);
    let metadata = metadata.merged(&written).merged(&record);
    Object::of_kind(Kind::Claim, Json::map([("metadata", metadata), ("spec", manifest.at("spec").clone())]))
}

/// One that holds a volume during a copy. No deployer takes it for its own, and no source fills it. A provisioner may
/// read its annotations.
pub(super) fn temporary(name: &str, like: Json) -> Object {
    let is_kept = |key: &str| key == BETA_CLASS_ANNOTATION || !(is_kubernetes_own(key) || is_tracking_mark(key));
    let metadata =
        Json::map([("name", name.into()), ("labels", own_labels()), ("annotations", annotations(&like, is_kept))]);
    let spec =
        ["dataSource", "dataSourceRef", "selector"].iter().fold(like["spec"].clone(), |spec, key| spec.without(key));
    let claim = Object::of_kind(Kind::Claim, Json::map([("metadata", metadata), ("spec", spec)]));
    claim.with_json(as_manifest(&claim))
}

/// The spec of another claim for the volume that this one has.
pub(super) fn spec_for(claim: &Object, volume: &Object) -> Json {
    naming(claim.json(), volume).with(SIZE, volume.at("spec.capacity.storage").clone())["spec"].clone()
}

fn annotations(object: &Json, is_kept: impl Fn(&str) -> bool) -> Json {
    Json::map(
        object
            .at("metadata.annotations")
            .entries()
            .filter(|(key, _)| is_kept(key))
            .map(|(key, value)| (key, value.clone())),
    )
}

/// The labels and annotations that no manifest, controller or deployer put there, such as those for a backup. Protection
/// follows the data, whoever asked for it.
fn added_by_hand(old: &Object, pair: &ClaimPair) -> Json {
    let manifest = pair.from.declared.as_ref().filter(|declared| !declared.is_stored());
    let selector = pair.from.series.as_ref().and_then(|series| series.labels.as_ref());
    let added = |map: &'static str| {
        let is_written = |key| {
            manifest.is_some_and(|manifest| manifest.at("metadata")[map].get(key).is_some())
                || (map == "labels" && selector.is_some_and(|labels| labels.get(key).is_some()))
        };
        let is_kept = |key| key == PROTECTION || !(is_written(key) || is_kubernetes_own(key) || is_tracking_mark(key));
        let entries = old.at("metadata")[map].entries().filter(|(key, _)| is_kept(*key));
        (map, Json::map(entries.map(|(key, value)| (key, value.clone()))))
    };
    Json::map(["labels", "annotations"].map(added).into_iter().filter(|(_, entries)| !entries.is_empty()))
}

/// These say how the old claim was bound and which release it was of.
fn is_kubernetes_own(key: &str) -> bool {
    if let Some(name) = key.strip_prefix("app.kubernetes.io/") {
        return ["instance", "managed-by", "version"].contains(&name);
    }
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    ["kubernetes.io", "k8s.io"]
        .iter()
        .any(|own| domain.strip_suffix(own).is_some_and(|sub| sub.is_empty() || sub.ends_with('.')))
}
