//! The cases and examples through Kubewarden's own `kwctl`, where it is installed.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, from_value};
use statewarden::Policy;
use statewarden_e2e::{
    WITHOUT_SIGSTORE,
    examples::EXAMPLES,
    host::{Module, Replay, Response, Status},
    isolation::find_or_skip,
};

use crate::support::{Seen, for_each_case, host, own_policy};

#[test]
fn kwctl_agrees_with_the_test_host_on_every_case() -> Result<()> {
    if find_or_skip("the admission cases in kwctl", ["kwctl"])?.is_none() {
        return Ok(());
    }
    for_each_case(|case| {
        let policy = own_policy(case);
        let evaluation = host(case, policy).validate(&case.review)?;

        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("request.json"), case.review.to_string())?;
        fs::write(folder.path().join("settings.yaml"), case.settings.to_string())?;
        fs::write(folder.path().join("replay.yaml"), Replay::record(&evaluation.calls).to_yaml()?)?;

        let kwctl = Seen::in_response(run(policy, folder.path())?, &case.review);
        let test_host = Seen::in_response(evaluation.response, &case.review);
        kwctl.ensure_same_as(&test_host).context("kwctl, then the test host")
    });
    Ok(())
}

#[test]
fn kwctl_decides_every_example() -> Result<()> {
    if find_or_skip("the examples in kwctl", ["kwctl"])?.is_none() {
        return Ok(());
    }
    EXAMPLES.iter().try_for_each(|example| example.verify(&run(example.policy, &example.path(""))?))
}

/// Runs a folder that is laid out as an example is.
fn run(policy: Policy, folder: &Path) -> Result<Response> {
    let mut kwctl = Command::new("kwctl");
    kwctl.current_dir(folder).args(["run", WITHOUT_SIGSTORE, "-r", "request.json"]);
    if folder.join("settings.yaml").exists() {
        kwctl.args(["-s", "settings.yaml"]);
    }
    if folder.join("replay.yaml").exists() {
        kwctl.args(["--allow-context-aware", "--replay-host-capabilities-interactions", "replay.yaml"]);
    }
    let output = kwctl.arg(Module::built(policy).path()).output()?;
    ensure!(output.status.success(), "kwctl failed: {}", String::from_utf8_lossy(&output.stderr));
    parse(&serde_json::from_slice(&output.stdout)?)
}

fn parse(response: &Value) -> Result<Response> {
    let patch = response["patch"].as_str().map(|patch| BASE64_STANDARD.decode(patch)).transpose()?;
    Ok(Response {
        allowed: from_value(response["allowed"].clone())?,
        status: Status {
            message: from_value(response["status"]["message"].clone())?,
            code: from_value(response["status"]["code"].clone())?,
        },
        warnings: from_value::<Option<_>>(response["warnings"].clone())?.unwrap_or_default(),
        patch: patch.map(|patch| serde_json::from_slice(&patch)).transpose()?,
        ..Response::default()
    })
}
