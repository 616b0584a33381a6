//! Helmfile, with the real program.

use std::fs;

use crate::{Repo, charts::package, samples::*, server::Server};

const HELMFILE: &str = "deploy/helmfile.yaml.gotmpl";
const STATE: &str = "\
environments:
  prod:
    secrets: [envs/secrets.yaml]
    values: [envs/prod.yaml]
  test:
    values: [envs/test.yaml, {password: hunter2}]
---
helmfiles: [more/*.yaml]
releases:
  - name: db
    namespace: shop
    chart: ../charts/db
    values:
      - ../values/db.yaml.gotmpl
";

fn with_helmfile(more: &str) -> Repo {
    let own = files([
        (HELMFILE, &(STATE.to_owned() + more)),
        ("deploy/envs/prod.yaml", "tag: '16.4'\n"),
        ("deploy/envs/test.yaml", "tag: '16.4'\n"),
        ("deploy/envs/secrets.yaml", "password: ENC[AES256_GCM,data:a,type:str]\nsops: {version: 3.9.0}\n"),
        ("deploy/more/web.yaml", "environments: {prod: {}}\n---\nreleases: [{name: web, chart: ../../web}]"),
        ("web/claim.yaml", CLAIM),
        ("web/nothing.yaml", NOTHING),
        ("values/db.yaml.gotmpl", "tag: '{{ .Values.tag }}'\npassword: {{ .Values.password }}\n"),
    ]);
    Repo::with([chart("charts/db", "1.0.0", "16.4"), own].concat())
}

#[test]
fn each_environment_is_a_cluster_and_each_release_is_judged() {
    let repo = with_helmfile("");
    repo.edit("deploy/envs/test.yaml", "16.4", "16.5").check().finds(&[]).accounts("deploy/envs/test.yaml", "judged");
    let run = repo.edit("deploy/envs/prod.yaml", "16.4", "17.2").check();
    let run = run
        .finds(&["error engine-step-fails deploy/envs/prod.yaml:1"])
        .saying("the encrypted values in deploy/envs/secrets.yaml");
    assert_eq!(run.json()["findings"][0]["clusters"][0], "deploy/helmfile.yaml.gotmpl:prod");
    repo.put("statewarden.yaml", "roots: [{path: deploy, environment: test}]").run("--list").saying("for test");

    // Helm reads `no` as false.
    let repo = with_helmfile("");
    repo.edit("values/db.yaml.gotmpl", "tag", "persistence: no\ntag")
        .check()
        .finds(&["error claim-removed values/db.yaml.gotmpl:1"]);
    with_helmfile("").remove("web/claim.yaml").check().finds(&["error claim-removed web/claim.yaml"]);
}

#[test]
fn only_installed_false_uninstalls_a_release() {
    let repo = with_helmfile("");
    repo.edit(HELMFILE, "    chart:", "    installed: false\n    chart:").edit(HELMFILE, "db.yaml.gotmpl", "gone.yaml");
    repo.check().saying("PersistentVolumeClaim shop/db-uploads will be deleted");
    repo.edit(HELMFILE, "false", "true").check().fails("cannot read values/gone.yaml");
    repo.put(HELMFILE, STATE.split("releases:").next().unwrap())
        .check()
        .finds(&[])
        .saying("is no longer listed, and stays installed");
}

#[test]
fn set_and_patches_count() {
    for edit in [
        "    set: [{name: tag, value: 17.2-alpine}]\n",
        "    jsonPatches: [{target: {kind: StatefulSet}, patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: 'postgres:17.2'}]}]\n",
    ] {
        with_helmfile("")
            .put(HELMFILE, &(STATE.to_owned() + edit))
            .check()
            .finds(&["error engine-step-fails deploy/helmfile.yaml.gotmpl:15"]);
    }
}

#[test]
fn a_chart_may_come_from_a_repository_or_a_url() {
    let repo = Repo::with([("README.md", "")]);
    let url = Server::start(package(&repo), false).url;
    for chart in ["acme/db, version: 1.0.0".to_owned(), format!("'{url}/db-1.0.0.tgz'")] {
        let state = format!("repositories: [{{name: acme, url: '{url}'}}]\nreleases: [{{name: db, chart: {chart}}}]");
        let run = repo.put("helmfile.yaml", &state).commit().edit("helmfile.yaml", "1.0.0", "1.0.1").check();
        run.finds(&["error engine-step-fails helmfile.yaml:2"]);
    }
}

#[test]
fn hooks_and_exec_are_off_and_the_environment_is_unknown() {
    let hook = "[{events: [prepare, cleanup], command: /usr/bin/touch, args: [ran]}]";
    let values = r#"      - a: {{ exec "/usr/bin/env" (list) }}-{{ requiredEnv "TOKEN" }}-ref+vault://a/b"#;
    let repo = with_helmfile(&format!(
        "{values}\n    secrets:\n      - ../elsewhere/db.yaml\n    hooks: {hook}\nhooks: {hook}\n"
    ));
    let run = repo
        .edit("deploy/envs/prod.yaml", "16.4", "17.2")
        .check()
        .finds(&["error engine-step-fails deploy/envs/prod.yaml:1"]);
    run.saying("the output of exec")
        .saying("TOKEN in its environment")
        .saying("elsewhere/db.yaml, which the repository lacks");
}

#[test]
fn the_kernel_stops_what_is_not_rewritten() {
    let repo = with_helmfile("");
    let secret = repo.path("../secret");
    fs::write(&secret, "hunter3").unwrap();
    for action in [r#"tpl (print "{{ ex" "ec `/usr/bin/env` (list) }}") ."#.to_owned(), format!("readFile {secret:?}")]
    {
        let run =
            repo.put(HELMFILE, &format!("{STATE}      - tag: {{{{ {action} }}}}\n")).check().fails("permission denied");
        assert!(!run.stdout.contains("hunter3"), "{run:?}");
    }
}

#[test]
fn beside_flux_a_helmfile_is_run_only_for_a_change_to_it() {
    let repo = Repo::with(flux(files([(
        "bootstrap/helmfile.yaml",
        "releases: [{name: db, chart: ../charts/db, values: [{tag: '16.4'}]}]",
    )])));
    assert!(!repo.run("--list").stdout.contains("HelmfileRelease"));
    let run = repo.edit("bootstrap/helmfile.yaml", "16.4", "17.2").check();
    run.finds(&["error engine-step-fails bootstrap/helmfile.yaml"]).accounts("bootstrap/helmfile.yaml", "judged-alone");
}
