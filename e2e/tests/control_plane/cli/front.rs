//! What stands between the CLI and a real cluster: proxies, gateways and credential plugins.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{ControlPlane, Helm, Resource, run};

use super::objects::{claim, create, with, workload};
use super::relay::{Fate, Relay};
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, Report, exits, file, kubeconfig, namespace, read_kubeconfig, statewarden};

const PAGE: &str = "<html><body>Nothing here</body></html>";

fn scan(plane: &ControlPlane) -> Result<Command> {
    statewarden(plane, &["scan", "-n=kube-public"])
}

fn answering(plane: &ControlPlane, part: &'static str, fate: Fate) -> Result<Relay> {
    Relay::judged_by(plane, "default", Box::new(move |_, path, _| if path.contains(part) { fate } else { Fate::Pass }))
}

#[test]
fn an_address_without_a_scheme_is_a_host_and_port() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let relay = Relay::start(plane, "default", None)?;
    for path in [plane.kubeconfig(), relay.kubeconfig.path()] {
        let bare = fs::read_to_string(path)?.replace("https://", "").replace("http://", "");
        exits(CLEAN, scan(plane)?.env("KUBECONFIG", file(bare)?.path()))?;
    }
    for server in ["127.0.0.1:1/path", "/path", "", "ftp://127.0.0.1:1"] {
        let config = file(kubeconfig("odd", server, "default"))?;
        exits(COULD_NOT_RUN, scan(plane)?.env("KUBECONFIG", config.path()))?.saying("is not the URL of a server")?;
    }
    Ok(())
}

#[rstest]
#[case::a_built_in_kind("/persistentvolumeclaims", 404)]
#[case::every_group("/apis", 404)]
#[case::a_namespace("/namespaces/kube-public", 404)]
#[case::a_firewall("/persistentvolumeclaims", 403)]
fn another_servers_error_page_is_never_a_pass(#[case] part: &'static str, #[case] code: u16) -> Result<()> {
    let plane = ControlPlane::shared()?;
    let (relay, manifest) = (answering(plane, part, Fate::Answer(code, PAGE))?, file(claim("data", "1Gi"))?);
    let mut check = statewarden(plane, &["check", "--live", "-n=kube-public"])?;
    let deployment = file(workload("Deployment", "web", json!([])))?;
    check.args([manifest.path(), deployment.path()]);
    for mut command in [scan(plane)?, check] {
        exits(COULD_NOT_RUN, command.env("KUBECONFIG", relay.kubeconfig.path()))?.saying("not as Kubernetes does")?;
    }
    Ok(())
}

#[test]
fn a_server_newer_than_any_known_gets_a_note() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let relay = answering(plane, "/version", Fate::Answer(200, r#"{"gitVersion": "v1.99.1"}"#))?;
    let report = Report::of(CLEAN, scan(plane)?.env("KUBECONFIG", relay.kubeconfig.path()))?;
    assert!(report.notes().iter().any(|note| note.starts_with("Kubernetes 1.99.1 is newer")), "{report:#?}");
    Ok(())
}

#[rstest]
#[case::once(1, FINDINGS)]
#[case::for_ever(usize::MAX, COULD_NOT_RUN)]
fn a_list_whose_place_has_expired_starts_again(#[case] expiries: usize, #[case] status: i32) -> Result<()> {
    const EXPIRED: &str = r#"{"kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}"#;
    let plane = ControlPlane::start_api_server()?;
    for number in 0..=500 {
        plane.api().create(&Resource::CLAIMS.path("default"), &claim(&format!("typo-{number}"), "100m"))?;
    }
    let seen = AtomicUsize::new(0);
    let expires = move |path: &str| path.contains("continue=") && seen.fetch_add(1, Ordering::SeqCst) < expiries;
    let fate = move |_: &str, path: &str, _: &[u8]| if expires(path) { Fate::Answer(410, EXPIRED) } else { Fate::Pass };
    let relay = Relay::judged_by(&plane, "default", Box::new(fate))?;

    let outcome = exits(status, statewarden(&plane, &["scan"])?.env("KUBECONFIG", relay.kubeconfig.path()))?;
    let (said, words) = if status == FINDINGS {
        (outcome.stdout, "Checked 501 objects: 501 errors")
    } else {
        (outcome.stderr, "410 Gone")
    };
    assert!(said.contains(words), "{said}");
    Ok(())
}

/// Tunnels every CONNECT to the control plane, whatever it asks for, and tells what that was.
fn proxy(plane: &ControlPlane) -> Result<(String, Receiver<String>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (address, server) = (listener.local_addr()?.to_string(), plane.api().url().replace("https://", ""));
    let (sender, requests) = mpsc::channel();
    let tunnel = move |mut client: TcpStream| {
        let head = BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        sender.send(head.collect::<Vec<_>>().swap_remove(0))?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let server = TcpStream::connect(&server)?;
        for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
            thread::spawn(move || io::copy(&mut from, &mut to));
        }
        anyhow::Ok(())
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(tunnel(client))));
    Ok((address, requests))
}

/// To kubectl, 0.0.0.0 is no loopback address. A connection to it reaches this machine's loopback all the same.
#[test]
fn the_proxy_is_used_exactly_when_kubectl_uses_it() -> Result<()> {
    let plane = ControlPlane::shared()?;
    let (proxy, requests) = proxy(plane)?;
    let mut config = read_kubeconfig(plane.kubeconfig())?;
    let server = plane.api().url().replace("127.0.0.1", "0.0.0.0");
    config["clusters"][0]["cluster"]["server"] = json!(server);
    config["clusters"][0]["cluster"]["tls-server-name"] = json!("kubernetes.default.svc");
    let from_environment = file(&config)?;
    config["clusters"][0]["cluster"]["proxy-url"] = json!(format!("http://{proxy}"));
    let from_kubeconfig = file(&config)?;

    let with_port = server.replace("https://", "");
    for (config, variable, exemptions, is_used) in [
        (&from_environment, "HTTPS_PROXY", "", true),
        (&from_environment, "https_proxy", "example.com,,0.0.0.0:1,", true),
        (&from_environment, "HTTP_PROXY", "", false),
        (&from_environment, "HTTPS_PROXY", "example.com, 0.0.0.0/8,", false),
        (&from_environment, "HTTPS_PROXY", "example.com,*", false),
        (&from_environment, "HTTPS_PROXY", &with_port, false),
        (&from_kubeconfig, "HTTP_PROXY", "*", true),
    ] {
        let mut kubectl = plane.command("kubectl")?;
        kubectl.arg("version");
        for mut command in [kubectl, scan(plane)?] {
            run(command.env("KUBECONFIG", config.path()).env(variable, &proxy).env("NO_PROXY", exemptions))?
                .success()?;
            let asked: Vec<_> = requests.try_iter().collect();
            assert_eq!(!asked.is_empty(), is_used, "{command:?}");
            assert!(asked.iter().all(|line| line.starts_with(&format!("CONNECT {with_port} "))), "{asked:?}");
        }
    }
    Ok(())
}

/// Runs a command as the admin, signed in by a plugin whose answer is its token with this patch. Returns how often that was run.
fn sign_ins(plane: &ControlPlane, more: Value, command: &mut Command) -> Result<usize> {
    let (mut config, log) = (read_kubeconfig(plane.kubeconfig())?, file("")?);
    let (version, user) = ("client.authentication.k8s.io/v1", &mut config["users"][0]["user"]);
    let status = with(json!({"token": user["token"]}), more);
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    let script = r#"cat >/dev/null; echo "$KUBERNETES_EXEC_INFO" >>"$LOG"; printf %s "$0""#;
    *user = json!({"exec": {
        "apiVersion": version, "interactiveMode": "IfAvailable", "env": [{"name": "LOG", "value": log.path()}],
        "command": "sh", "args": ["-c", script, credential.to_string()],
    }});
    exits(CLEAN, command.env("KUBECONFIG", file(config)?.path()))?;
    Ok(fs::read_to_string(log)?.matches(r#""interactive":false"#).count())
}

#[test]
fn a_credential_plugin_runs_once_and_again_only_when_its_token_has_expired() -> Result<()> {
    let namespace = namespace("plugin")?;
    let plane = namespace.plane();
    let lasting = || json!({"expirationTimestamp": "2999-01-01T00:00:00Z"});
    assert_eq!(sign_ins(plane, json!({}), &mut scan(plane)?)?, 1);
    assert_eq!(sign_ins(plane, lasting(), &mut scan(plane)?)?, 1);
    assert!(sign_ins(plane, json!({"expirationTimestamp": "2001-01-01T00:00:00Z"}), &mut scan(plane)?)? > 1);
    let (certificate, key) = plane.client_certificate();
    let by_certificate = json!({"token": null, "clientCertificateData": certificate, "clientKeyData": key});
    assert_eq!(sign_ins(plane, by_certificate, &mut scan(plane)?)?, 1);

    for version in [Helm::V3, Helm::V4] {
        let chart = "e2e/tests/control_plane/scenarios/charts/healthy";
        let mut helm = statewarden(plane, &["helm", "-n", namespace.name(), "app", chart])?;
        assert_eq!(sign_ins(plane, lasting(), helm.env("HELM_BIN", version.program()?))?, 1);
    }

    let manifest = file(create(&namespace, Resource::CLAIMS, &claim("data", "1Gi"))?)?;
    let mut piped = plane.command("sh")?;
    piped.args(["-c", r#""$0" check --live - <"$1""#]).arg(built::cli()?).arg(manifest.path());
    assert_eq!(sign_ins(plane, lasting(), &mut piped)?, 1);
    Ok(())
}
