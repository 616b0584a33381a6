//! Installing the CRDs and webhook configurations in an operator's source.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Resource, run, text};

/// Where controller-runtime listens. Few operators have a flag for the port, and none here for the address, which
/// leaves them with the one interface that the tests' network namespace has.
const WEBHOOK_SERVER: &str = "https://127.0.0.1:9443";
const VALIDATING_WEBHOOKS: Resource =
    Resource::new("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations");

/// Creates the CRDs in a file or folder, and waits until they are served.
pub fn definitions(plane: &ControlPlane, path: &Path) -> Result<()> {
    run(plane.command("kubectl")?.args(["create", "--validate=false", "--filename"]).arg(path))?.success()?;
    run(plane.command("kubectl")?.args(["wait", "crd", "--all", "--for=condition=Established", "--timeout=3m"]))?
        .success()
        .map(drop)
}

/// Points the webhook configurations in `file` at the operator, and writes its `.crt` and `.key` beside `stem`.
pub fn webhooks(plane: &ControlPlane, file: &Path, stem: &Path) -> Result<()> {
    let pair = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    fs::create_dir_all(stem.parent().context("the certificate has no folder")?)?;
    fs::write(stem.with_extension("crt"), pair.cert.pem())?;
    fs::write(stem.with_extension("key"), pair.signing_key.serialize_pem())?;

    let yaml = fs::read_to_string(file).with_context(|| file.display().to_string())?;
    for mut configuration in serde_saphyr::from_multiple::<Value>(&yaml)? {
        for webhook in configuration["webhooks"].as_array_mut().into_iter().flatten() {
            let url = format!("{WEBHOOK_SERVER}{}", text(&webhook["clientConfig"]["service"]["path"]));
            webhook["clientConfig"] = json!({"url": url, "caBundle": BASE64_STANDARD.encode(pair.cert.pem())});
            webhook["timeoutSeconds"] = 30.into();
        }
        let is_mutating = configuration["kind"] == "MutatingWebhookConfiguration";
        let collection = if is_mutating { Resource::WEBHOOKS } else { VALIDATING_WEBHOOKS };
        plane.api().create(&collection.path(""), &configuration)?;
    }
    Ok(())
}
