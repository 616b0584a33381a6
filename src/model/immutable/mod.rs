//! The API server's update validation: which edits it refuses, kind by kind.
//!
//! A version here is the first in which a feature is on by default: see `pkg/features/kube_features.go`.

mod job;

use std::ops::Range;

use super::{
    BETA_CLASS_ANNOTATION, Claim, Field, Immutable, Json, KubeVersion, Object, UNSEEN,
    diff::{self, Difference},
    normal,
};

/// From this version a request may fall, as long as it stays above the claim's capacity.
pub(crate) const RESIZE_RECOVERY: KubeVersion = KubeVersion::v1(32, 0);
const HISTORY_LIMIT_EDITABLE: KubeVersion = KubeVersion::v1(33, 0);
/// These know the field of a StatefulSet, with its feature off.
const MIN_READY_IMMUTABLE: Range<KubeVersion> = KubeVersion::v1(22, 0)..KubeVersion::v1(23, 0);
/// From this version a claim without a class may be given one.
const LATE_CLASS: KubeVersion = KubeVersion::v1(26, 0);

/// Fields that an older server drops, and so never finds changed, each with the first minor version to keep it.
const LATER_FIELDS: [(&str, u32); 8] = [
    ("spec.completionMode", 22),
    ("spec.dataSourceRef", 24),
    ("spec.podFailurePolicy", 26),
    ("spec.template.spec.schedulingGates", 27),
    ("spec.backoffLimitPerIndex", 29),
    // Until 1.32 it is dropped from a new Job, but not from an update.
    ("spec.managedBy", 30),
    ("spec.successPolicy", 31),
    ("spec.volumeAttributesClassName", 34),
];

/// The differences for which a server of this version refuses an update.
pub fn refused_edits(old: &Object, new: &Object, version: KubeVersion) -> Vec<Difference> {
    let [old, new] = &[old, new].map(|object| as_kept(object, version));
    let pair = Pair { old: old.at("spec"), new: new.at("spec") };
    match new.immutable() {
        Immutable::Nothing => Vec::new(),
        // The beta APIs let a selector change.
        Immutable::Selector if new.api_version().ends_with("/v1beta1") => Vec::new(),
        Immutable::Selector => pair.compare("selector", normal::selector),
        Immutable::StatefulSet => stateful_set(pair, version),
        Immutable::Claim => claim(old, new, version),
        Immutable::Job => job::refused_edits(pair, old, version),
        Immutable::Service => service(pair),
        Immutable::StorageClass => storage_class(old.json(), new.json()),
    }
}

/// A manifest may spell out the very value that the cluster chose, or the cluster may have no default class.
pub(crate) fn may_match_unseen_value(edit: &Difference) -> bool {
    let is_class = edit.field.keys() == ["spec", "storageClassName"];
    edit.old == UNSEEN && (is_class || edit.new.text().is_some_and(|value| value != "None"))
}

pub(crate) fn refuses_shrink(old: Claim, new: Claim, version: KubeVersion) -> bool {
    let Some((from, to)) = old.size().zip(new.size()) else { return false };
    let is_above_capacity = old.is_bound() && old.capacity().is_some_and(|capacity| to > capacity);
    to < from && !(is_above_capacity && version >= RESIZE_RECOVERY)
}

/// Whether the server is sure to answer an update with 422, on which a forcing deployer deletes the object.
///
/// Growth in a class that cannot expand is a 403, and does not count.
pub fn is_invalid(old: &Object, new: &Object, version: KubeVersion) -> bool {
    let is_bad_resize = Claim::of(old)
        .zip(Claim::of(new))
        .is_some_and(|(old, new)| refuses_shrink(old, new, version) || (!old.is_bound() && new.size() > old.size()));
    let is_bad_strategy = new.at("spec.strategy.type") == "Recreate" && new.at("spec.strategy.rollingUpdate").is_map();
    is_bad_resize || is_bad_strategy || !refused_edits(old, new, version).iter().all(may_match_unseen_value)
}

fn as_kept(object: &Object, version: KubeVersion) -> Object {
    let dropped = LATER_FIELDS.iter().filter(|(_, since)| version < KubeVersion::v1(*since, 0));
    let present = dropped.filter(|(path, _)| !object.at(path).is_null());
    object.with_json(present.fold(object.json().clone(), |json, (path, _)| json.without(path)))
}

/// Two versions of a spec.
#[derive(Clone, Copy)]
struct Pair<'a> {
    old: &'a Json,
    new: &'a Json,
}

impl Pair<'_> {
    fn compare(self, key: &str, normal: impl Fn(&Json) -> Json) -> Vec<Difference> {
        if self.old[key] == self.new[key] {
            return Vec::new();
        }
        diff::between(&normal(&self.old[key]), &normal(&self.new[key]), &Field::at("spec").key(key))
    }

    fn compare_text(self, key: &str, default: &str) -> Vec<Difference> {
        self.compare(key, |value| value.text().unwrap_or(default).into())
    }
}

fn stateful_set(pair: Pair, version: KubeVersion) -> Vec<Difference> {
    let mut edits = pair.compare("selector", normal::selector);
    edits.extend(pair.compare_text("serviceName", ""));
    edits.extend(pair.compare_text("podManagementPolicy", "OrderedReady"));
    if version < HISTORY_LIMIT_EDITABLE {
        edits.extend(pair.compare("revisionHistoryLimit", |limit| limit.int().unwrap_or(10).into()));
    }
    if MIN_READY_IMMUTABLE.contains(&version) {
        edits.extend(pair.compare("minReadySeconds", |seconds| seconds.int().unwrap_or(0).into()));
    }
    let names =
        |templates: &Json| templates.items().iter().map(|template| template.at("metadata.name").clone()).collect();
    let renamed = pair.compare("volumeClaimTemplates", names);
    if renamed.is_empty() {
        edits.extend(
            pair.compare("volumeClaimTemplates", |all| all.items().iter().map(normal::claim_template).collect()),
        );
    }
    [edits, renamed].concat()
}

/// The size is left to the rules of `claim-resize`.
fn claim(old: &Object, new: &Object, version: KubeVersion) -> Vec<Difference> {
    let had_source = old.at("spec.dataSource").is_map() || old.at("spec.dataSourceRef").is_map();
    let comparable = |claim: &Object| {
        let spec = with_both_data_sources(normal::claim_spec(claim.at("spec")), had_source);
        normal::pruned(&spec.without("resources.requests.storage"))
    };
    let (mut was, now) = (comparable(old), comparable(new));
    let (old_annotation, new_annotation) =
        (old.annotation(BETA_CLASS_ANNOTATION), new.annotation(BETA_CLASS_ANNOTATION));
    let takes_class = was["storageClassName"].is_null()
        && if old_annotation.is_null() { version >= LATE_CLASS } else { *old_annotation == now["storageClassName"] };
    let free = [
        ("volumeName", was["volumeName"].is_null()),
        ("storageClassName", takes_class),
        ("volumeAttributesClassName", may_take_attributes_class(old, &now["volumeAttributesClassName"])),
    ];
    for (key, _) in free.into_iter().filter(|(_, is_free)| *is_free) {
        was = if now[key].is_null() { was.without(key) } else { was.with(key, now[key].clone()) };
    }

    let mut edits = diff::between(&was, &now, &Field::at("spec"));
    let moves_class_to_field = takes_class && !old_annotation.is_null() && new_annotation.is_null();
    if old_annotation.text() != new_annotation.text() && !moves_class_to_field {
        edits.extend(diff::between(
            old_annotation,
            new_annotation,
            &Field::at("metadata.annotations").key(BETA_CLASS_ANNOTATION),
        ));
    }
    edits
}

/// Only a bound claim may, and it cannot go back to none once one is in effect.
fn may_take_attributes_class(old: &Object, class: &Json) -> bool {
    let is_unbound = old.at("status.phase").text().is_some_and(|phase| phase != "Bound");
    !is_unbound && (class.text().is_some() || old.at("status.currentVolumeAttributesClassName").is_null())
}

/// The server fills each of the two fields from the other. It drops a lone `dataSource` of a kind that the field never
/// took, unless the claim had a source already.
fn with_both_data_sources(spec: Json, had_source: bool) -> Json {
    let (source, reference) = (spec["dataSource"].clone(), spec["dataSourceRef"].clone());
    let is_native = matches!(
        (source["apiGroup"].text(), source["kind"].text()),
        (None, Some("PersistentVolumeClaim")) | (Some("snapshot.storage.k8s.io"), Some("VolumeSnapshot"))
    );
    match (source.is_null(), reference.is_null()) {
        (false, true) if is_native || had_source => spec.with("dataSourceRef", source),
        (false, true) => spec.without("dataSource"),
        (true, false) if reference["namespace"].is_null() => spec.with("dataSource", reference),
        _ => spec,
    }
}

/// `ValidateStorageClassUpdate` in `pkg/apis/storage/validation`.
fn storage_class(old: &Json, new: &Json) -> Vec<Difference> {
    let comparable = |class: &Json| {
        let parameters =
            class["parameters"].entries().filter_map(|(key, value)| Some((key, (*value.scalar()?).into())));
        let class = normal::only(class, &["provisioner", "reclaimPolicy", "volumeBindingMode"]);
        let class = normal::or_default(class.with("parameters", Json::map(parameters)), "reclaimPolicy", "Delete");
        normal::or_default(class, "volumeBindingMode", "Immediate")
    };
    let (old, new) = (comparable(old), comparable(new));
    // A manifest with any other value was never stored, so its correction is a creation.
    let was_stored = matches!(old["reclaimPolicy"].text(), Some("Delete" | "Retain"))
        && matches!(old["volumeBindingMode"].text(), Some("Immediate" | "WaitForFirstConsumer"));
    if was_stored { diff::between(&old, &new, &Field::default()) } else { Vec::new() }
}

/// An update that leaves the address out keeps it, and a Service of type ExternalName has none.
fn service(pair: Pair) -> Vec<Difference> {
    let address = |spec: &Json| {
        let listed = spec["clusterIPs"].items().first().and_then(Json::text);
        if spec["type"] == "ExternalName" { None } else { spec["clusterIP"].text().or(listed).map(Json::from) }
    };
    let Some(old) = address(pair.old) else { return Vec::new() };
    let needs_address = matches!(pair.new["type"].text(), Some("NodePort" | "LoadBalancer"));
    match address(pair.new) {
        Some(new) if new != old => diff::between(&old, &new, &Field::at("spec.clusterIP")),
        _ if old == "None" && needs_address => {
            diff::between(&pair.old["type"], &pair.new["type"], &Field::at("spec.type"))
        }
        _ => Vec::new(),
    }
}
