//! `ValidateJobSpecUpdate` in `pkg/apis/batch/validation`, with the options of `pkg/registry/batch/job/strategy.go`.

use super::Pair;
use crate::model::{Json, KubeVersion, Object, diff::Difference, normal};

/// From this version a suspended Job that has never started may be steered to other nodes.
const STEERING: KubeVersion = KubeVersion::v1(23, 0);
/// From this one an indexed Job's completions may change along with its parallelism.
const ELASTIC: KubeVersion = KubeVersion::v1(27, 0);
/// From this one a suspended Job's resources may change too, also once it has run.
const RESIZING: KubeVersion = KubeVersion::v1(36, 0);

const SCHEDULING: [&str; 6] = [
    "metadata.labels",
    "metadata.annotations",
    "spec.nodeSelector",
    "spec.affinity.nodeAffinity",
    "spec.tolerations",
    "spec.schedulingGates",
];

pub(super) fn refused_edits(pair: Pair, old: &Object, version: KubeVersion) -> Vec<Difference> {
    let mut edits = pair.compare("template", |template| normal::pod_template(&immutable_part(template, old, version)));
    edits.extend(pair.compare("selector", normal::selector));
    edits.extend(pair.compare_text("completionMode", "NonIndexed"));
    edits.extend(pair.compare("podFailurePolicy", normal::pod_failure_policy));
    for key in ["backoffLimitPerIndex", "managedBy", "successPolicy"] {
        edits.extend(pair.compare(key, Json::clone));
    }
    let is_elastic = version >= ELASTIC
        && pair.new["completionMode"] == "Indexed"
        && pair.new["completions"].int() == pair.new["parallelism"].int().or(Some(1));
    if !is_elastic {
        // The server sets completions only where parallelism is unset too, and keeps what it has set.
        let default = if pair.old["parallelism"].is_null() { Json::from(1) } else { Json::Null };
        edits
            .extend(pair.compare("completions", |count| if count.is_null() { default.clone() } else { count.clone() }));
    }
    edits
}

/// A template without what this Job may change in it.
fn immutable_part(template: &Json, job: &Object, version: KubeVersion) -> Json {
    let is_unstarted = job.at("status.startTime").is_null();
    let is_at_rest = if version >= RESIZING {
        (is_unstarted || job.condition("Suspended")["status"] == "True") && job.at("status.active").is_empty()
    } else {
        is_unstarted
    };
    if version < STEERING || !job.at("spec.suspend").is_true() || !is_at_rest {
        return template.clone();
    }
    let mut unsteered = SCHEDULING.iter().fold(template.clone(), |template, path| template.without(path));
    if unsteered.at("spec.affinity").is_empty() {
        unsteered = unsteered.without("spec.affinity");
    }
    if version < RESIZING {
        return unsteered;
    }
    ["spec.containers", "spec.initContainers"].into_iter().fold(unsteered, |template, path| {
        let containers = template.at(path).items().iter().map(|container| container.without("resources"));
        template.with(path, containers.collect::<Json>())
    })
}
