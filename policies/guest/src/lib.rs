//! What every statewarden module shares: its entry points, on Kubewarden's SDK.
//!
//! Kubewarden turns a guest's error into a denial, whatever `failurePolicy` says, so whatever it sends gets a reply.

mod host_cluster;

use kubewarden_policy_sdk::{
    self as sdk,
    response::ValidationResponse,
    settings::{SettingsValidationResponse, Validatable},
    wapc_guest::{CallResult, register_function},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use statewarden::{Cluster, Request, Settings, Verdict, admit};

pub use host_cluster::HostCluster;
pub use statewarden::Policy;

/// Makes the calling crate the Kubewarden module of one [`Policy`].
///
/// The crate needs `embed_metadata.rs` as its build script, and a `metadata.yml`.
#[macro_export]
macro_rules! export_policy {
    ($policy:ident) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the host finds both items by name")]
        const _: () = {
            #[unsafe(link_section = "io.kubewarden.metadata")]
            #[used]
            static METADATA: [u8; include_bytes!(concat!(env!("OUT_DIR"), "/metadata.json")).len()] =
                *include_bytes!(concat!(env!("OUT_DIR"), "/metadata.json"));

            #[unsafe(no_mangle)]
            extern "C" fn wapc_init() {
                $crate::register(|payload| $crate::validate(payload, $crate::Policy::$policy, &$crate::HostCluster));
            }
        };
    };
}

/// Tells the host of a module's three functions.
pub fn register(validate: fn(&[u8]) -> CallResult) {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", sdk::protocol_version_guest);
}

/// Answers Kubewarden's `validate` call.
pub fn validate(payload: &[u8], policy: Policy, cluster: &dyn Cluster) -> CallResult {
    let Verdict { allowed, message, code, warnings, mutated, .. } = verdict_on(payload, policy, cluster);
    // The SDK's `accept_request` and `mutate_request` take no warnings.
    Ok(serde_json::to_vec(&ValidationResponse {
        accepted: allowed,
        message,
        code,
        mutated_object: mutated,
        audit_annotations: None,
        warnings: (!warnings.is_empty()).then_some(warnings),
    })?)
}

/// Answers Kubewarden's `validate_settings` call.
pub fn validate_settings(payload: &[u8]) -> CallResult {
    sdk::validate_settings::<RawSettings>(payload).or_else(|_| {
        let message = Some("settings are not JSON".to_owned());
        Ok(serde_json::to_vec(&SettingsValidationResponse { valid: false, message })?)
    })
}

#[derive(Deserialize)]
struct RawSettings(Value);

impl Validatable for RawSettings {
    fn validate(&self) -> Result<(), String> {
        Settings::from_value(&self.0).map(drop).map_err(|error| error.to_string())
    }
}

/// In place of the SDK's `ValidationRequest`, whose error quotes the whole request with any secret in it.
#[derive(Deserialize)]
struct Payload<R> {
    request: R,
    #[serde(default)]
    settings: Value,
}

fn verdict_on(payload: &[u8], policy: Policy, cluster: &dyn Cluster) -> Verdict {
    match serde_json::from_slice::<Payload<Request>>(payload) {
        Ok(Payload { request, settings }) => match Settings::from_value(&settings) {
            Ok(settings) => admit(&request, policy, cluster, &settings),
            Err(error) => Verdict::unreadable(format!("bad settings: {error}"), &Settings::default()),
        },
        // The settings still say whether that denies the request.
        Err(error) => match serde_json::from_slice::<Payload<IgnoredAny>>(payload) {
            Ok(Payload { settings, .. }) => {
                Verdict::unreadable(error, &Settings::from_value(&settings).unwrap_or_default())
            }
            Err(_) => Verdict::unreadable("it is not JSON with a `request`", &Settings::default()),
        },
    }
}
