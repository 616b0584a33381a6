//! What the API server and its controllers add to a manifest, where a later apply can collide with it.
//!
//! Defaults that are filled in alike on both sides of a comparison are left to `model::normal`.

use crate::{
    Cluster, Kind, Object,
    model::{Claim, ClassName, Json, RollingUpdate, UNSEEN, Workload, class, normal::or_default},
};

const JOB_LABELS: [&str; 4] =
    ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// The object as the cluster holds it once it has settled. A claim is taken to be bound.
pub(super) fn as_stored(object: &Object, cluster: &dyn Cluster) -> Object {
    if object.is_stored() {
        return object.clone();
    }
    let json = with_beta_selector(object);
    let json = match (object.kind(), Claim::of(object)) {
        (_, Some(claim)) if object.at("status.phase").is_empty() => bound(claim, cluster),
        (Some(Kind::Deployment), _) => match RollingUpdate::of(object) {
            Some(rolling) => json.with("spec.strategy.rollingUpdate", rolling.to_json()),
            None => json,
        },
        (Some(Kind::Service), _) if json.at("spec.type") != "ExternalName" && json.at("spec.clusterIP").is_empty() => {
            json.with("spec.clusterIP", UNSEEN)
        }
        (Some(Kind::Job), _) if json.at("spec.selector").is_null() => {
            json.with("spec.selector.matchLabels", Json::map([(JOB_LABELS[2], UNSEEN.into())]))
        }
        _ => json,
    };
    object.with_json(json)
}

/// The beta APIs took a missing selector from the template's labels.
fn with_beta_selector(object: &Object) -> Json {
    match Workload::of(object) {
        Some(workload) if object.api_version().ends_with("/v1beta1") && object.at("spec.selector").is_null() => {
            object.json().with("spec.selector.matchLabels", workload.pod_labels().clone())
        }
        _ => object.json().clone(),
    }
}

fn bound(claim: Claim, cluster: &dyn Cluster) -> Json {
    let mut spec = claim.json()["spec"].with("volumeName", claim.volume_name().unwrap_or(UNSEEN));
    if claim.class_name() == ClassName::Default {
        let default = cluster.list(Kind::StorageClass, None).found().and_then(|classes| class::default_in(&classes));
        spec = or_default(spec, "storageClassName", default.as_ref().map_or(UNSEEN, Object::name));
    }
    let status = Json::map([("phase", "Bound".into()), ("capacity", spec.at("resources.requests").clone())]);
    claim.json().with("spec", spec).with("status", status)
}

/// The likeliest manifest of a stored object that keeps no record of one.
pub(super) fn without_filled_values(object: &Object) -> Json {
    let json = object.json().without("metadata");
    match object.kind() {
        Some(Kind::Claim) => {
            json.without("spec.volumeName").without("spec.storageClassName").without("spec.dataSourceRef")
        }
        Some(Kind::Deployment) if RollingUpdate::of(object) == Some(RollingUpdate::default_for(object)) => {
            json.without("spec.strategy.rollingUpdate")
        }
        Some(Kind::Job) => {
            let labels =
                json.at("spec.template.metadata.labels").entries().filter(|(key, _)| !JOB_LABELS.contains(key));
            let labels = Json::map(labels.map(|(key, value)| (key, value.clone())));
            json.with("spec.template.metadata.labels", labels).without("spec.selector")
        }
        _ => json,
    }
}
