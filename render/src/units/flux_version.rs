//! What the repository shows of the kustomize-controller that a cluster runs.

use serde_json::Value;

use super::variables::Strictness;
use crate::data::{Data, ObjectKey};

const NAME: &str = "kustomize-controller";
const GATE: &str = "StrictPostBuildSubstitutions=";

/// The key of the controller's Deployment, or of what has flux-operator install it. A cluster has only one.
pub(super) fn key(is_deployment: bool) -> ObjectKey {
    ObjectKey::new(if is_deployment { "Deployment" } else { "FluxInstance" }, "", NAME)
}

pub(super) fn key_of(object: &Value) -> Option<ObjectKey> {
    let is_deployment = (object.kind(), object.name()) == ("Deployment", NAME);
    (is_deployment || instance(object).is_some()).then(|| key(is_deployment))
}

/// The spec of a FluxInstance, which may be among the values of flux-operator's chart for one.
fn instance(object: &Value) -> Option<&Value> {
    let spec = match object.kind() {
        "FluxInstance" => &object["spec"],
        "HelmRelease" => object.at("spec.values.instance"),
        _ => return None,
    };
    spec["distribution"].is_object().then_some(spec)
}

/// How the controller of such an object takes an unset variable: `internal/features/features.go`.
pub(super) fn strictness(object: &Value) -> Strictness {
    // Flux 2.9 has version 1.9 of the controller.
    let (is_recent, settings) = match instance(object) {
        Some(spec) => {
            (is_at_least(&spec.scalar("distribution.version").unwrap_or_default(), (2, 9)), &spec["kustomize"])
        }
        None => {
            let container = &object.at("spec.template.spec.containers")[0];
            let image = container.text("image").and_then(|image| image.split('@').next()?.rsplit_once(':'));
            (image.is_some_and(|(_, tag)| !tag.contains('/') && is_at_least(tag, (1, 9))), &container["args"])
        }
    };
    let gate = settings.to_string().rsplit_once(GATE).map(|(_, value)| value.starts_with(['t', 'T', '1']));
    match (gate.unwrap_or(is_recent), is_recent) {
        (false, _) => Strictness::Lenient,
        (true, false) => Strictness::PlainForm,
        (true, true) => Strictness::Full,
    }
}

/// Of a range, the lowest version counts, as nothing shows which one is running.
fn is_at_least(version: &str, least: (u32, u32)) -> bool {
    let lowest = version.trim_start_matches(['v', '>', '=', '~', '^', ' ']);
    let mut numbers = lowest.split(|letter: char| !letter.is_ascii_digit()).map(|number| number.parse().unwrap_or(0));
    let (major, minor) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    lowest.contains('.') && (major, minor) >= least
}
