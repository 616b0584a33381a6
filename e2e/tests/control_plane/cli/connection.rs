//! Finding the cluster as kubectl does, and failing plainly when it does not answer.

use std::env;
use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

use anyhow::Result;
use rstest::rstest;
use serde_json::json;
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{ControlPlane, Resource};

use super::objects::{claim, claim_volume, create, list, workload};
use super::relay::Relay;
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, Report, exits, file, kubeconfig, namespace, read_kubeconfig, statewarden};

/// Holds its port and never answers.
fn silent_server() -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let url = format!("http://{}", listener.local_addr()?);
    Ok((listener, url))
}

#[test]
fn the_cluster_and_namespace_are_chosen_as_by_kubectl() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let (_listener, elsewhere) = silent_server()?;
    let mut config = read_kubeconfig(plane.kubeconfig())?;
    config["contexts"][0]["context"]["namespace"] = json!("from-context");
    let (real, other) = (file(&config)?, file(kubeconfig("other", &elsewhere, "other"))?);
    let home = tempfile::tempdir()?;
    let absent = home.path().join("absent");
    fs::create_dir(home.path().join(".kube"))?;
    fs::copy(&real, home.path().join(".kube/config"))?;

    let manifest = file(claim("typo", "100m"))?;
    let namespace_with = |choose: &dyn Fn(&mut Command) -> &mut Command| {
        let mut check = statewarden(plane, &["check", "--live"])?;
        let report = Report::of(FINDINGS, choose(check.arg(manifest.path())))?;
        anyhow::Ok(report.finding("claim-size-typo")?["namespace"].clone())
    };
    let real_first = env::join_paths([&absent, real.path(), other.path()])?;
    let other_first = env::join_paths([other.path(), real.path()])?;

    assert_eq!(namespace_with(&|check| check)?, "default");
    assert_eq!(namespace_with(&|check| check.env("KUBECONFIG", &real_first))?, "from-context");
    assert_eq!(namespace_with(&|check| check.env("KUBECONFIG", &real_first).arg("-n=flag"))?, "flag");
    assert_eq!(namespace_with(&|check| check.env("KUBECONFIG", &other_first).arg("--context=test"))?, "from-context");
    assert_eq!(
        namespace_with(&|check| check.env("KUBECONFIG", other.path()).arg("--kubeconfig").arg(real.path()))?,
        "from-context"
    );
    assert_eq!(namespace_with(&|check| check.env_remove("KUBECONFIG").env("HOME", home.path()))?, "from-context");
    assert_eq!(namespace_with(&|check| check.env("HTTPS_PROXY", &elsewhere))?, "default");
    Ok(())
}

#[test]
fn a_mistake_in_choosing_the_cluster_is_named() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let fails = |arguments: &[&str]| exits(COULD_NOT_RUN, &statewarden(plane, arguments)?);
    fails(&["scan", "--context=tset"])?.saying("no context \"tset\"; it has test")?;
    fails(&["scan", "--kubeconfig=absent.yaml"])?.saying("absent.yaml: No such file")?;
    fails(&["scan", "--namespace=absent"])?.saying("no namespace \"absent\"")?;
    fails(&["check", "--context=test", "examples/multi-attach/upgrade.yaml"])?.saying("--live")?;
    exits(COULD_NOT_RUN, statewarden(plane, &["scan"])?.env_remove("KUBECONFIG"))?.saying("no cluster to read")?;

    let scan_with =
        |config: String| exits(COULD_NOT_RUN, statewarden(plane, &["scan"])?.env("KUBECONFIG", file(config)?.path()));
    let mut expired = read_kubeconfig(plane.kubeconfig())?;
    expired["users"][0]["user"]["token"] = json!("expired");
    scan_with(expired.to_string())?.saying("does not accept the credentials")?;
    let broken = scan_with("users:\n- name: me\n  user: {token: hunter2\n".into())?.saying("not a valid kubeconfig")?;
    assert!(!broken.stderr.contains("hunter2"), "{}", broken.stderr);
    Ok(())
}

#[test]
fn credentials_can_come_from_an_exec_plugin() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let mut config = read_kubeconfig(plane.kubeconfig())?;
    let (version, user) = ("client.authentication.k8s.io/v1", &mut config["users"][0]["user"]);
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": user["token"]}});
    let arguments = ["%s".to_owned(), credential.to_string()];
    *user =
        json!({"exec": {"apiVersion": version, "command": "printf", "args": arguments, "interactiveMode": "Never"}});

    exits(CLEAN, statewarden(plane, &["scan", "-n=kube-public"])?.env("KUBECONFIG", file(config)?.path())).map(drop)
}

#[test]
fn a_silent_server_is_given_up_on() -> Result<()> {
    let (_listener, url) = silent_server()?;
    let config = file(kubeconfig("silent", &url, "default"))?;
    let mut scan = Command::new(built::cli()?);
    let outcome = exits(COULD_NOT_RUN, scan.arg("scan").env("KUBECONFIG", config.path()))?;
    outcome.saying("cannot reach the API server")?.saying("no answer within 10 seconds").map(drop)
}

#[test]
fn a_server_that_has_stopped_is_unreachable() -> Result<()> {
    let (listener, url) = silent_server()?;
    let config = file(kubeconfig("stopped", &url, "default"))?;
    drop(listener);
    let mut scan = Command::new(built::cli()?);
    let outcome = exits(COULD_NOT_RUN, scan.arg("scan").env("KUBECONFIG", config.path()))?;
    outcome.saying("cannot reach the API server at 127.0.0.1:").map(drop)
}

#[rstest]
fn a_connection_lost_midway_is_never_a_pass(#[values("scan", "check")] command: &str) -> Result<()> {
    let namespace = namespace("lost")?;
    let mut healthy = workload("Deployment", "web", json!([claim_volume("data")]));
    healthy["spec"]["strategy"] = json!({"type": "Recreate"});
    create(&namespace, Resource::CLAIMS, &claim("data", "1Gi"))?;
    create(&namespace, Resource::DEPLOYMENTS, &healthy)?;
    let manifest = file(list(&[healthy, claim("data", "1Gi")]))?;
    let run_through = |relay: &Relay, status| {
        let mut run = statewarden(namespace.plane(), &[command])?;
        if command == "check" {
            run.arg("--live").arg(manifest.path());
        }
        exits(status, run.env("KUBECONFIG", relay.kubeconfig.path()))
    };
    run_through(&Relay::start(namespace.plane(), namespace.name(), None)?, CLEAN)?;

    let relay = Relay::start(namespace.plane(), namespace.name(), Some("/persistentvolumeclaims"))?;
    assert_eq!(run_through(&relay, COULD_NOT_RUN)?.saying("the check is incomplete")?.stdout, "");
    assert!(relay.take().last().is_some_and(|last| last.path.contains("/persistentvolumeclaims")));
    Ok(())
}
