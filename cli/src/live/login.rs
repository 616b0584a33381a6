//! Runs a kubeconfig's credential plugin. The client library would run it three times for one connection.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

/// The `status` of an ExecCredential. It has no `Debug`, as it holds secrets.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Time>,
}

impl Credential {
    /// Empty for a user without a plugin, or with credentials of their own, which outrank it.
    pub fn of(user: &AuthInfo) -> Result<Self> {
        let has_own = user.token.is_some() || user.token_file.is_some() || user.username.is_some();
        let (Some(plugin), false) = (&user.exec, has_own) else { return Ok(Self::default()) };
        let program = plugin.command.as_deref().context("the kubeconfig's credential plugin has no command")?;
        run(program, plugin).with_context(|| format!("cannot sign in with the credential plugin {program:?}"))
    }

    pub fn has_expired(&self) -> bool {
        self.expiration_timestamp.as_ref().is_some_and(|end| SystemTime::from(end.0) <= SystemTime::now())
    }

    /// The user, with this in place of their plugin.
    pub fn in_place_of_plugin(&self, mut user: AuthInfo) -> AuthInfo {
        user.exec = None;
        user.token = self.token.as_deref().map(Into::into).or(user.token);
        if let Some((certificate, key)) = self.client_certificate_data.as_ref().zip(self.client_key_data.as_ref()) {
            user.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
            user.client_key_data = Some(BASE64_STANDARD.encode(key).into());
        }
        user
    }
}

fn run(program: &str, plugin: &ExecConfig) -> Result<Credential> {
    #[derive(Deserialize)]
    struct Printed {
        status: Credential,
    }
    // Standard input may hold the manifests.
    let is_interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    let needs_terminal = plugin.interactive_mode == Some(ExecInteractiveMode::Always);
    ensure!(is_interactive || !needs_terminal, "it needs a terminal on standard input");
    let spec = json!({"interactive": is_interactive, "cluster": plugin.cluster});
    let request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});

    let output = Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(plugin.env.iter().flatten().filter_map(|entry| entry.get("name").zip(entry.get("value"))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| plugin.install_hint.clone().unwrap_or("it cannot be run".into()))?;
    ensure!(output.status.success(), "it ended with {}", output.status);
    // The parser's own message would quote the credentials.
    let Printed { status } = serde_saphyr::from_slice(&output.stdout).ok().context("it printed no ExecCredential")?;
    ensure!(status.token.is_some() || status.client_key_data.is_some(), "it printed neither a token nor a certificate");
    Ok(status)
}
