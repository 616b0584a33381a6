//! `helm statewarden`

use std::env;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use rstest::rstest;
use serde_json::Value;
use statewarden_e2e::built;
use statewarden_e2e::control_plane::Helm::{self, V3, V4};
use statewarden_e2e::control_plane::{run, text};
use statewarden_e2e::repository;

use super::helm::STORE;
use super::objects::wait_until_bound;
use super::{CLEAN, FINDINGS, NONE, Report, namespace};

#[rstest]
fn installs_and_takes_the_flags_that_helm_keeps_from_plugins(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let namespace = namespace("plugin")?;
    namespace.helm(helm, &["install", "app", STORE])?.success()?;
    wait_until_bound(&namespace, "data-db-0")?;
    let (home, program, binary) = (tempfile::tempdir()?, helm.program()?, built::cli()?);
    let path = env::join_paths([program.parent(), binary.parent()].into_iter().flatten())?;
    let isolated = |arguments: &[&str]| {
        let mut command = Command::new("helm");
        command.args(arguments).current_dir(repository()).env("PATH", &path).env("HOME", home.path());
        for folder in ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            command.env(folder, home.path().join(folder));
        }
        command
    };
    run(&isolated(&["plugin", "install", "./helm-plugin"]))?.success()?;

    let kubeconfig = namespace.plane().kubeconfig().to_str().context("not UTF-8")?;
    let flags =
        ["statewarden", "app", STORE, "-n", namespace.name(), "--kubeconfig", kubeconfig, "--kube-context=test"];
    assert_eq!(Report::of(CLEAN, &mut isolated(&flags))?.findings(), NONE);
    let report = Report::of(FINDINGS, isolated(&flags).args(["--set", "size=2Gi"]))?;
    assert_eq!(report.findings(), ["error frozen-field-changed db"]);
    let fix = text(&report.finding("frozen-field-changed")?["fix"]);
    assert!(fix.contains(&format!("kubectl --kubeconfig={kubeconfig} --context=test -n")), "{fix}");
    Ok(())
}

#[test]
fn has_the_version_of_the_binary() -> Result<()> {
    let plugin: Value = serde_saphyr::from_str(&fs::read_to_string(repository().join("helm-plugin/plugin.yaml"))?)?;
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    Ok(())
}
