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
fn one_name_in_several_contexts_is_as_many_releases() {
    let state = |releases: &[(&str, &str)]| {
        let line = |(context, tag): &(&str, &str)| {
            format!("- {{name: db, chart: ./db, kubeContext: {context}, values: [{{tag: '{tag}'}}]}}\n")
        };
        format!("releases:\n{}", releases.iter().map(line).collect::<String>())
    };
    let (one, three) = ([("eu", "16.4")], [("us", "17.2"), ("asia", "15.1"), ("eu", "16.4")]);
    for (old, new, expected) in [
        (&one[..], &three[..], None),
        (&three, &one, None),
        (&three, &[three[2], three[1], three[0]], None),
        (&three, &[three[0], three[1], ("eu", "17.2")], Some("error engine-step-fails helmfile.yaml")),
        (&one, &[three[1], ("eu", "17.2")], Some("error engine-step-fails helmfile.yaml")),
    ] {
        let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("helmfile.yaml", &state(old))])].concat());
        repo.put("helmfile.yaml", &state(new)).check().finds(expected.as_slice());
    }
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

const RELEASE: &str = "releases:\n  - name: db\n    namespace: shop\n    chart: ./db\n";

/// With a chart, and values for it in `envs/`.
fn with_state(state: &str, more: Files) -> Repo {
    let values = files([("helmfile.yaml.gotmpl", state), ("envs/dev.yaml", "{}"), ("envs/prod.yaml", "{}")]);
    Repo::with([chart("db", "1.0.0", "16.4"), values, more].concat())
}

#[test]
fn an_environment_is_found_however_it_is_declared() {
    let computed = "    values: ['envs/{{ .Environment.Name }}.yaml']\n";
    let only_by_default = "    installed: {{ eq .Environment.Name \"default\" }}\n    values: [envs/prod.yaml]\n";
    for state in [
        format!("environments: {{dev: {{}}, prod: {{}}}}\n---\n{RELEASE}{computed}"),
        format!("environments:\n  default:\n  dev:\n---\n{RELEASE}{only_by_default}"),
        format!("environments:\n  {{{{ .Environment.Name }}}}:\n{computed}---\n{RELEASE}{computed}"),
        format!(
            "environments:\n{{{{- range list \"dev\" \"prod\" }}}}\n  {{{{ . }}}}:\n    values: ['envs/{{{{ . }}}}.yaml']\n\
             {{{{- end }}}}\n---\n{RELEASE}{computed}"
        ),
        "environments:\n  dev: {}\n---\nhelmfiles:\n  - nested.yaml\n".to_owned(),
    ] {
        let repo = with_state(&state, files([("nested.yaml", &format!("{RELEASE}    values: [envs/prod.yaml]"))]));
        let repo = if state.contains("nested") { &repo } else { repo.remove("nested.yaml").commit() };
        repo.put("envs/prod.yaml", "persistence: false").check().finds(&["error claim-removed envs/prod.yaml"]);
    }
}

#[test]
fn a_default_environment_that_never_renders_is_taken_for_unused() {
    let values = "    values: [envs/prod.yaml, {tag: '{{ .Values.tag }}'}]\n";
    let state = format!("environments:\n  default:\n  prod:\n    values: [{{tag: '16.4'}}]\n---\n{RELEASE}{values}");
    with_state(&state, Vec::new()).put("envs/prod.yaml", "a: b").check().finds(&[]);
}

#[test]
fn a_file_that_changes_no_release_is_not_called_judged() {
    for rest in [
        "    values: ['envs/{{ env \"STAGE\" | default \"dev\" }}.yaml']\n",
        "    installed: {{ env \"STAGE\" | empty | not }}\n    values: [envs/prod.yaml]\n",
    ] {
        let repo = with_state(&format!("{RELEASE}{rest}"), Vec::new());
        let run = repo.put("envs/prod.yaml", "persistence: false").check().finds(&[]);
        run.accounts("envs/prod.yaml", "noted").saying("change no release").saying("STAGE in its environment");
        repo.put("statewarden.yaml", "roots: [{path: ., variables: {STAGE: prod}}]");
        repo.check().finds(&["error claim-removed envs/prod.yaml"]);
    }
    let repo = with_state(&format!("{RELEASE}    values: ['envs/{{{{ requiredEnv \"STAGE\" }}}}.yaml']"), Vec::new());
    repo.put("envs/prod.yaml", "a: b").check().fails("holds a variable").saying("a root's `variables`");
    repo.put("statewarden.yaml", "roots: [{path: ., environment: prd}]").check().fails("has no environment prd");
}

#[test]
fn a_file_that_a_template_reads_needs_no_extension() {
    let state = format!("{RELEASE}    values: [{{tag: '{{{{ readFile \"VERSION\" }}}}'}}]");
    let repo = with_state(&state, files([("VERSION", "16.4")]));
    repo.put("VERSION", "17.2").check().finds(&["error engine-step-fails VERSION"]);
}

#[test]
fn a_move_to_another_namespace_is_named() {
    let repo = with_state(RELEASE, Vec::new());
    repo.edit("helmfile.yaml.gotmpl", "shop", "store").check().saying("moves from namespace shop to store");
}

#[test]
fn an_error_shows_none_of_an_environments_values() {
    let state = format!("environments:\n  default:\n    values: [{{webhook: hunter2}}]\n---\n{RELEASE}");
    let repo = with_state(&state, Vec::new());
    repo.put("helmfile.yaml.gotmpl", &format!("{state}    version: {{{{ .Values | get \"absent\" }}}}"));
    let run = repo.check().fails("absent");
    assert!(!run.stdout.contains("hunter2") && !run.stderr.contains("hunter2"), "{run:?}");
}

#[test]
fn the_suggested_roots_leave_out_an_environment_that_never_renders() {
    let environments = "environments:\n  prod:\n    values: [envs/prod.yaml]\n  old:\n    values: [envs/gone.yaml]\n";
    let repo = with_state(&format!("{environments}---\n{RELEASE}    values: [envs/dev.yaml]"), Vec::new());
    repo.run("--list").saying(":old (it does not render, and may not be deployed)");
    repo.put("envs/dev.yaml", "{} # a comment").check().finds(&[]);
    let run = repo.put("envs/dev.yaml", "a: b").check().finds(&[]);
    repo.put("statewarden.yaml", &run.suggested_roots()).check().finds(&[]).accounts("envs/dev.yaml", "judged");
}

#[test]
fn a_root_stands_in_for_a_plugin_of_argo_cd() {
    let kept = |marker: &str| CLAIM.replace("metadata:\n", &format!("metadata:\n  annotations: {{{marker}}}\n"));
    for (marker, expected) in [
        ("helm.sh/resource-policy: keep", Some("error claim-removed db/local/claim.yaml")),
        ("argocd.argoproj.io/sync-options: Prune=false", None),
    ] {
        let repo = Repo::with([
            ("app.yaml", application("db", "db") + "    plugin: {}\n"),
            ("db/helmfile.yaml", "releases: [{name: db, chart: ./local}]".to_owned()),
            ("db/local/claim.yaml", kept(marker)),
            ("db/local/nothing.yaml", NOTHING.to_owned()),
        ]);
        let run = repo.remove("db/local/claim.yaml").check().fails("rendered by a plugin");
        repo.put("statewarden.yaml", &run.suggested_roots()).check().finds(expected.as_slice());
    }
}

#[test]
fn a_root_elsewhere_does_not_stand_in_for_a_plugin() {
    let repo = Repo::with([
        ("app.yaml", application("db", "db") + "    plugin: {}\n"),
        ("statewarden.yaml", "roots: [{path: app.yaml}]".to_owned()),
        ("db/helmfile.yaml", "releases: [{name: db, chart: ./local}]".to_owned()),
        ("db/local/claim.yaml", CLAIM.to_owned()),
    ]);
    let run = repo.edit("db/local/claim.yaml", "5Gi", "6Gi").check();
    run.fails("rendered by a plugin").accounts("db/local/claim.yaml", "not-examined");
}

#[test]
fn a_chart_that_fails_for_want_of_secrets_names_them() {
    let state = format!("{RELEASE}    values: [envs/prod.yaml]\n    secrets:\n      - private/db.yaml\n");
    let repo = with_state(&state, files([("db/templates/auth.yaml", "# {{ .Values.auth.key }}")]));
    repo.put("envs/prod.yaml", "a: b").check().fails("It had to do without private/db.yaml");
}
