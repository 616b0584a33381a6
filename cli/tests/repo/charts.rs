//! Charts from a Helm repository and an OCI registry, both on loopback.

use std::{
    env, fs,
    io::Write,
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crate::{Repo, Run, samples::*, server::Server, tools};

/// Packages version 1.0.0, with PostgreSQL 16, and 1.0.1, with 17, into `../packages`.
pub fn package(repo: &Repo) -> PathBuf {
    for (version, tag) in [("1.0.0", "16.4"), ("1.0.1", "17.2")] {
        chart("../source", version, tag).iter().for_each(|(path, text)| repo.write(path, text));
        repo.write("../source/small.yaml", &format!("{{tag: '{tag}', password: a}}"));
        repo.tool("helm", "package ../source --destination ../packages");
    }
    repo.tool("helm", "repo index ../packages");
    repo.path("../packages")
}

/// A release at 1.0.0, which the working tree takes to 1.0.1 on line 10.
fn bumping_from(is_private: bool) -> (Repo, String) {
    let repo = Repo::with(flux(Vec::new()));
    let url = Server::start(package(&repo), is_private).url;
    let source = format!(
        "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {{name: acme, namespace: flux-system}}, spec: {{url: '{url}'}}}}"
    );
    repo.write("clusters/prod/acme.yaml", &source);
    let release = HELM_RELEASE.replace("charts/db", "db\n      version: 1.0.0");
    repo.write("apps/db.yaml", &release.replace("GitRepository, name: flux-system", "HelmRepository, name: acme"));
    repo.commit().edit("apps/db.yaml", "1.0.0", "1.0.1");
    (repo, url)
}

const AT_THE_VERSION: &[&str] = &["error engine-step-fails apps/db.yaml:10"];

#[test]
fn a_chart_version_is_downloaded_once_with_either_helm() {
    for helm in ["kube", "helm3"] {
        let (repo, _) = bumping_from(false);
        let path = format!("{}:{}:{}", tools(helm).display(), tools("gitops").display(), env::var("PATH").unwrap());
        let check = || Run::of(repo.statewarden("--base main --format json").env("PATH", &path));
        check().finds(AT_THE_VERSION);
        fs::remove_dir_all(repo.path("../packages")).unwrap();
        check().finds(AT_THE_VERSION);
        repo.edit("apps/db.yaml", "1.0.1", "1.0.2");
        check().fails("cannot fetch the chart db 1.0.2");
    }
}

#[test]
fn a_range_is_resolved_and_a_charts_own_values_file_replaces_its_defaults() {
    let (repo, _) = bumping_from(false);
    repo.edit("apps/db.yaml", "1.0.1", "1.x").check().finds(AT_THE_VERSION);
    repo.edit("apps/db.yaml", "1.x", "1.0.0\n      valuesFiles: [small.yaml]").check().saying("claim-removed");
}

#[test]
fn helms_own_credentials_open_a_private_repository() {
    let (repo, url) = bumping_from(true);
    repo.check().fails("401");
    repo.tool("helm", &format!("repo add acme {url} --username reader --password s3cret"));
    repo.check().finds(AT_THE_VERSION);
}

#[test]
fn a_kustomization_inflates_a_chart() {
    let repo = Repo::with([("README.md", "")]);
    let url = Server::start(package(&repo), false).url;
    repo.write("db/kustomization.yaml", &format!("helmCharts:\n  - name: db\n    repo: {url}\n    version: 1.0.0\n"));
    repo.commit()
        .edit("db/kustomization.yaml", "1.0.0\n", "1.0.1\n")
        .check()
        .finds(&["error engine-step-fails db/kustomization.yaml:4"]);
}

struct Registry(Child);

impl Registry {
    /// With its address. None on a system that has no registry to be had.
    fn start(repo: &Repo) -> Option<(Self, String)> {
        let found = Run::of(&mut Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/registry-tool")));
        if found.status == 3 {
            return None;
        }
        repo.write("../registry.yml", "{version: 0.1, storage: {inmemory: {}}, http: {addr: '127.0.0.1:0'}}");
        let mut command = repo.command(found.stdout.trim());
        let log = fs::File::create(repo.path("../registry.log")).unwrap();
        let registry =
            Self(command.args(["serve", "../registry.yml"]).stdout(Stdio::null()).stderr(log).spawn().unwrap());
        let address = (0..1200).find_map(|_| {
            thread::sleep(Duration::from_millis(50));
            Some(
                fs::read_to_string(repo.path("../registry.log"))
                    .ok()?
                    .split_once("listening on ")?
                    .1
                    .split_once('"')?
                    .0
                    .to_owned(),
            )
        });
        Some((registry, address.expect("the registry listens")))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Copies a tag within a registry. Helm would push a chart only under its own name.
fn mirror(address: &str, from: &str, to: &str, tag: &str) {
    let send = |request: String, body: &str| {
        let (mut server, kind) = (TcpStream::connect(address).unwrap(), "application/vnd.oci.image.manifest.v1+json");
        let headers =
            format!("Host: {address}\r\nAccept: {kind}\r\nContent-Type: {kind}\r\nContent-Length: {}", body.len());
        write!(server, "{request} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        let answer = std::io::read_to_string(server).unwrap();
        assert!(answer.starts_with("HTTP/1.0 20"), "{answer}");
        answer.split_once("\r\n\r\n").unwrap().1.to_owned()
    };
    let manifest = send(format!("GET /v2/{from}/manifests/{tag}"), "");
    for digest in manifest.split('"').filter(|word| word.starts_with("sha256:")) {
        send(format!("POST /v2/{to}/blobs/uploads/?mount={digest}&from={from}"), "");
    }
    send(format!("PUT /v2/{to}/manifests/{tag}"), &manifest);
}

#[test]
fn a_registry_serves_flux_by_tag_or_digest_and_argo_cd() {
    let repo = Repo::with(flux(Vec::new()));
    let Some((_registry, address)) = Registry::start(&repo) else {
        return writeln!(std::io::stderr(), "SKIPPED: there is no docker-registry on this system").unwrap();
    };
    package(&repo);
    let push = |version| {
        Run::of(repo.command("helm").args([
            "push",
            "--plain-http",
            &format!("../packages/db-{version}.tgz"),
            &format!("oci://{address}/charts"),
        ]))
    };
    let pushed = ["1.0.0", "1.0.1"].map(push).map(|run| run.stdout + &run.stderr);
    let digest = pushed[1].split_once("Digest: ").unwrap().1.trim();

    let source = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {{name: db, namespace: shop}}\nspec:\n  url: oci://{address}/charts/db\n  ref:\n    tag: 1.0.0\n"
    );
    repo.write("apps/source.yaml", &source);
    repo.write(
        "apps/db.yaml",
        &(HELM_RELEASE.split("  chart:").next().unwrap().to_owned() + "  chartRef: {kind: OCIRepository, name: db}\n"),
    );
    let found = ["error engine-step-fails apps/source.yaml:7"];
    repo.commit().edit("apps/source.yaml", "tag: 1.0.0", "tag: 1.0.1").check().finds(&found);
    repo.edit("apps/source.yaml", "tag: 1.0.1", &format!("digest: {digest}")).check().finds(&found);
    // Flux goes by the name in Chart.yaml, so a mirror under another is no new chart.
    mirror(&address, "charts/db", "mirror/postgres", "1.0.0");
    repo.git("checkout --quiet apps");
    repo.edit("apps/source.yaml", "charts/db", "mirror/postgres").check().finds(&[]);

    let app = application("db", "").replace("https://example.com/acme/fleet.git", &format!("{address}/charts"));
    let argo = Repo::with([("db.yaml", app.replace("path: \n", "chart: db\n    targetRevision: 1.0.0\n"))]);
    argo.edit("db.yaml", "Revision: 1.0.0", "Revision: 1.0.1").check().finds(&["error engine-step-fails db.yaml:13"]);
}

#[test]
fn credentials_go_only_to_an_address_that_the_base_names() {
    let (repo, url) = bumping_from(true);
    repo.tool("helm", &format!("repo add acme {url} --username reader --password s3cret"));
    repo.check().finds(AT_THE_VERSION);
    // The same job and cache, on a base that has never named it.
    repo.git("rm --quiet --cached clusters/prod/acme.yaml apps/db.yaml");
    repo.git("commit --quiet --message=change");
    repo.check().fails("No credentials were sent");
    repo.run("--list --all").saying("No credentials were sent");
}

#[test]
fn only_all_downloads_a_chart_that_the_change_does_not_reach() {
    let (repo, _) = bumping_from(false);
    fs::remove_dir_all(repo.path("../packages")).unwrap();
    repo.commit().edit("apps/nothing.yaml", "nothing", "other");
    let run = repo.run("--base main");
    assert_eq!(
        (run.stdout.as_str(), run.stderr.as_str()),
        ("1 release examined, 2 unchanged, 0 not examined: no findings.\n", "")
    );
    repo.run("--base main --format json --all").finds(&[]).saying("cannot fetch the chart db 1.0.1");
}

#[test]
fn a_version_that_never_existed_is_fixed_from_the_one_before() {
    let (repo, url) = bumping_from(false);
    repo.edit("apps/db.yaml", "1.0.1", "1.0.9").commit().edit("apps/db.yaml", "1.0.9", "1.0.1");
    repo.check().finds(AT_THE_VERSION).saying("does not render at the base");
    repo.tool("helm", &format!("repo add acme {url}"));
    repo.check().finds(AT_THE_VERSION);
}

#[test]
fn values_from_another_unit_reach_a_release_in_a_repository_without_charts() {
    let (repo, _) = bumping_from(false);
    let values = "{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: shop}, data: {values.yaml: \"tag: '16.4'\"}}";
    repo.git("rm -r --quiet charts apps/nothing.yaml");
    repo.edit("apps/db.yaml", "  chart:\n", "  valuesFrom: [{kind: ConfigMap, name: values}]\n  chart:\n");
    repo.put("clusters/prod/values.yaml", values).commit().edit("clusters/prod/values.yaml", "16.4", "17.2");
    repo.check().finds(&["error engine-step-fails clusters/prod/values.yaml:1"]);
}

#[test]
fn a_packaged_chart_has_the_name_in_its_chart_yaml_and_takes_values_files() {
    let repo = Repo::with(flux(Vec::new()));
    package(&repo);
    repo.tool("cp", "-r ../packages vendor");
    let release = HELM_RELEASE.replace("charts/db", "vendor/db-1.0.0.tgz");
    repo.put("apps/db.yaml", &(release + "  values: {tag: '16.4'}\n")).commit();
    repo.edit("apps/db.yaml", "1.0.0", "1.0.1").check().finds(&[]);

    repo.edit("../source/Chart.yaml", "name: db", "name: other").tool("helm", "package ../source --destination vendor");
    repo.tool("mv", "vendor/other-1.0.1.tgz vendor/db-1.0.1.tgz");
    repo.check().saying("uninstalled");

    repo.put("small.yaml", "password: hunter2\n");
    repo.edit("apps/db.yaml", "1.0.1.tgz", "1.0.0.tgz\n      valuesFiles: [small.yaml]")
        .check()
        .saying("claim-removed");
    repo.put("vendor/db-1.0.0.tgz", "no archive").check().fails("cannot read vendor/db-1.0.0.tgz as a packaged chart");
}

#[test]
fn a_bump_of_a_packaged_copy_is_an_upgrade() {
    let (repo, _) = bumping_from(false);
    repo.put("../settings.yaml", "charts: {acme/db: 'packages/db-{version}.tgz'}");
    let check = || repo.run("--base main --format json --config ../settings.yaml");
    check().finds(AT_THE_VERSION);
    repo.edit("apps/db.yaml", "1.0.1", "1.0.0\n      valuesFiles: [small.yaml]");
    check().saying("claim-removed");
}

#[test]
fn kustomize_merges_inline_values_with_the_charts_own_if_it_has_no_file() {
    let repo = Repo::with([("README.md", "")]);
    let url = Server::start(package(&repo), false).url;
    let top = format!("helmCharts:\n- {{name: db, repo: '{url}', version: 1.0.1, valuesInline: {{tag: '16.4'}}}}\n");
    repo.put("db/kustomization.yaml", &top).commit();
    for (from, to, is_major) in [
        ("valuesInline", "valuesMerge: replace, valuesInline", false),
        ("valuesInline", "valuesMerge: merge, valuesInline", true),
        // The null never reaches Helm, so the chart's default is back.
        ("'16.4'", "null", true),
    ] {
        let found = if is_major { &["error engine-step-fails db/kustomization.yaml"][..] } else { &[] };
        repo.put("db/kustomization.yaml", &top.replace(from, to)).check().finds(found);
    }
}

#[test]
fn a_changed_workload_is_judged_beside_an_unchanged_download_that_mounts_its_claim() {
    let workload = |name: &str, claim: &str| {
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}, namespace: shop}}, spec: {{replicas: 1, strategy: {{type: Recreate}}, \
             selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{containers: [{{name: a, \
             image: 'web:1', volumeMounts: [{{name: a, mountPath: /a}}]}}], volumes: [{{name: a, persistentVolumeClaim: {{claimName: {claim} }} }}]}}}}}}}}"
        )
    };
    let claim = CLAIM.replace("uploads", "uploads\n  namespace: shop").replace("Once", "OncePod");
    let release = HELM_RELEASE
        .replace("charts/db", "db")
        .replace("GitRepository, name: flux-system", "HelmRepository, name: acme");
    let repo = Repo::with(flux(files([
        ("clusters/prod/db.yaml", &(release + "  values: {claim: uploads}\n")),
        ("apps/web.yaml", &workload("web", "uploads").replace("replicas: 1", "replicas: 0")),
        ("apps/claim.yaml", &claim),
        ("statewarden.yaml", "charts: {acme/db: ../copy}"),
        ("../copy/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("../copy/templates/a.yaml", &workload("reader", "{{ .Values.claim }}")),
    ])));
    let run = repo.edit("apps/web.yaml", "replicas: 0", "replicas: 1").check().saying("Deployment shop/reader");
    assert_eq!(run.json()["findings"], repo.run("--base main --format json --all").json()["findings"]);
}

#[test]
fn a_job_that_is_named_after_the_revision_is_new_except_under_argo_cd() {
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: 'migrate-{{ .Release.Revision }}'}, spec: {template: \
        {spec: {restartPolicy: Never, containers: [{name: a, image: 'app:{{ .Values.tag }}'}]}}}}";
    for (unit, expected) in
        [(String::new(), None), (application("db", "db"), Some("error frozen-field-changed db/values.yaml"))]
    {
        let own = files([("db/templates/job.yaml", job), ("app.yaml", &unit)]);
        let repo = Repo::with([chart("db", "1.0.0", "16.4"), own].concat());
        repo.edit("db/values.yaml", "16.4", "16.5").check().finds(expected.as_slice());
    }
}
