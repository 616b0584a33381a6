//! The claim that takes a volume over.

use statewarden::{
    Deployer, Kind, Object,
    internals::{
        Claim, Json, PROTECTION, is_tracking_mark, normal,
        succession::{ClaimPair, Succession},
    },
};

use super::{Halt, draft::Draft};

/// The claim that the deployer or the set's controller would make, but for this volume and with what was added by hand.
pub(super) fn of(
    moving: &Succession,
    pair: &ClaimPair,
    name: &str,
    (old, volume): (&Object, &Object),
    draft: &Draft,
) -> Result<Object, Halt> {
    let declared = pair.to.declared.as_ref().expect("a succession is possible only if something makes its PVCs");
    let written = normal::only(declared.at("metadata"), &["labels", "annotations"]);
    let metadata = added_by_hand(old, pair).merged(&written).with("name", name);
    let mut json = Json::map([("metadata", metadata), ("spec", declared.at("spec").clone())])
        .with("spec.volumeName", volume.name())
        .with("spec.storageClassName", volume.at("spec.storageClassName").text().unwrap_or_default());
    let [was, wanted] = [&pair.from, &pair.to].map(|usage| usage.declared().and_then(Claim::size));
    if wanted <= was && wanted > Claim::of(old).and_then(Claim::capacity) {
        json = json.with("spec.resources.requests.storage", old.at("status.capacity.storage").clone());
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
