use std::fs;

use crate::{Repo, samples::*};

const APP: &str = "argocd/db.yaml";

fn with_chart(source: &str) -> Repo {
    Repo::with(
        [chart("charts/db", "1.0.0", "16.4"), files([(APP, &(application("db", "charts/db") + source))])].concat(),
    )
}

#[test]
fn parameters_beat_inline_values_which_beat_files() {
    let repo = with_chart("    helm:\n      valueFiles: [prod.yaml]\n      ignoreMissingValueFiles: true\n");
    repo.write("charts/db/prod.yaml", "tag: '17.2'\n");
    repo.check().finds(&["error engine-step-fails charts/db/prod.yaml:1"]);
    repo.edit(APP, "helm:\n", "helm:\n      valuesObject: {tag: '16.6'}\n").git("commit --quiet --message=pin argocd");
    repo.check().finds(&[]);
    let parameter = "helm:\n      parameters:\n        - name: tag\n          value: '17.4'\n";
    repo.edit(APP, "helm:\n", parameter).check().finds(&["error engine-step-fails argocd/db.yaml:16"]);
}

#[test]
fn one_source_lends_its_values_to_another() {
    let sources = "  sources:\n    - {repoURL: 'https://example.com/acme/fleet', ref: values}\n    \
        - {repoURL: 'https://example.com/acme/fleet', path: charts/db, helm: {valueFiles: [$values/prod/db.yaml]}}\n  source:";
    let app = application("db", "ignored").replace("  source:", sources);
    let repo = Repo::with(
        [chart("charts/db", "1.0.0", "16.4"), files([(APP, &app), ("prod/db.yaml", "tag: '16.4'\n")])].concat(),
    );
    repo.edit("prod/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails prod/db.yaml:1"]);
}

#[test]
fn a_random_password_is_drawn_anew() {
    let repo = with_chart("    helm:\n      valuesObject:\n        password: ''\n        tag: '16.4'\n");
    repo.edit(APP, "16.4", "16.6")
        .check()
        .finds(&["error init-value-changed argocd/db.yaml:16"])
        .saying("on each render");
}

#[test]
fn kustomize_is_edited_as_the_application_says() {
    let app = application("db", "db") + "    kustomize:\n      images:\n        - postgres:16.6\n";
    let repo =
        Repo::with([(APP, app.as_str()), ("db/kustomization.yaml", "resources: [db.yaml]"), ("db/db.yaml", DATABASE)]);
    repo.edit(APP, "16.6", "17.2").check().finds(&["error engine-step-fails argocd/db.yaml:15"]);
}

#[test]
fn a_directory_is_pruned_only_on_request_without_automated_pruning() {
    let app = application("db", "db") + "    directory: {recurse: true, exclude: 'old/*'}\n";
    let repo = Repo::with([(APP, app.as_str()), ("db/deep/claim.yaml", CLAIM), ("db/nothing.yaml", NOTHING)]);
    repo.git("mv db/deep db/old");
    repo.check().finds(&["error claim-removed db/deep/claim.yaml:4"]).saying("Prune=false");
    repo.edit(APP, "prune: true", "selfHeal: true").git("commit --quiet --message=off argocd");
    repo.check().finds(&["warning claim-removed db/deep/claim.yaml:4"]).saying("next sync with pruning");
}

fn app_of_apps(claim: &str, edit: (&str, &str)) -> Repo {
    let (root, child) = (application("root", "argocd"), application("db", "db").replace(edit.0, edit.1));
    let repo = Repo::with([
        ("bootstrap/root.yaml", root.as_str()),
        (APP, &child),
        ("argocd/nothing.yaml", NOTHING),
        ("db/claim.yaml", claim),
    ]);
    fs::remove_file(repo.path(APP)).unwrap();
    repo
}

#[test]
fn a_removed_application_deletes_by_its_finalizer_what_has_no_marker_against_deletion() {
    let marked = |option: &str| {
        CLAIM.replace("uploads", &format!("uploads\n  annotations: {{argocd.argoproj.io/sync-options: {option}}}"))
    };
    app_of_apps(&marked("Prune=false"), ("", ""))
        .check()
        .finds(&["error owner-deletes-claims argocd/db.yaml:4"])
        .saying("Delete=false");
    app_of_apps(&marked("Delete=false"), ("", "")).check().finds(&[]);
    app_of_apps(CLAIM, ("finalizers", "labels: {}\n  was")).check().finds(&[]);
}

#[test]
fn a_chart_of_applications_leads_to_what_they_deploy() {
    let template = application("db", "{{ .Values.folder }}");
    let repo = Repo::with([
        ("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}"),
        ("apps/values.yaml", "folder: db"),
        ("apps/templates/db.yaml", &template),
        ("db/claim.yaml", CLAIM),
        ("db/nothing.yaml", NOTHING),
    ]);
    fs::remove_file(repo.path("db/claim.yaml")).unwrap();
    repo.check().finds(&["error claim-removed db/claim.yaml:4"]).saying("have Argo CD leave it");
}

#[test]
fn a_pinned_application_changes_with_its_tag_and_not_with_the_files() {
    let repo = Repo::with([
        (APP, application("db", "db") + "    targetRevision: v1.0.0\n"),
        ("db/db.yaml", DATABASE.to_owned()),
    ]);
    repo.git("tag v1.0.0");
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&[]);
    repo.commit().git("tag v2.0.0");
    repo.edit(APP, "v1.0.0", "v2.0.0").check().finds(&["error engine-step-fails argocd/db.yaml:13"]);
}

pub fn set(options: &str, generator: &str, name: &str, path: &str) -> String {
    format!(
        "\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: all, namespace: argocd}}
spec:
  generators:
    - {generator}
  template:
    metadata: {{name: '{name}'}}
    spec:
      destination: {{name: in-cluster, namespace: '{name}'}}
      source: {{repoURL: 'https://example.com/acme/fleet', path: '{path}'}}
      syncPolicy: {{automated: {{prune: true}}}}
  {options}
"
    )
}

#[test]
fn an_element_that_vanishes_takes_its_application_and_its_claims() {
    let list = "list:\n        elements:\n          - team: red\n          - team: blue";
    for (options, found) in [
        ("", &["error owner-deletes-claims argocd/db.yaml:8"][..]),
        ("syncPolicy: {preserveResourcesOnDeletion: true}", &[]),
    ] {
        let repo = Repo::with([(APP, set(options, list, "{{team}}", "db")), ("db/claim.yaml", CLAIM.to_owned())]);
        repo.edit(APP, "          - team: red\n", "").check().finds(found);
    }
}

#[test]
fn a_set_that_only_creates_leaves_its_applications_their_old_spec() {
    for (policy, found) in [("create-only", &[][..]), ("create-update", &["error claim-removed argocd/db.yaml"])] {
        let set =
            set(&format!("syncPolicy: {{applicationsSync: {policy}}}"), "list: {elements: [{a: b}]}", "red", "db");
        let repo = Repo::with([(APP, set.as_str()), ("db/claim.yaml", CLAIM), ("db/nothing.yaml", NOTHING)]);
        let run = repo.edit(APP, "namespace: 'red'", "namespace: blue").check().finds(found);
        assert_eq!(run.stdout.contains("its edits do not reach Application argocd/red"), found.is_empty());
        let run = repo.remove("db/claim.yaml").check().saying("PersistentVolumeClaim red/uploads will be deleted");
        assert_eq!(run.stdout.contains("first compare the syncPolicy in the cluster"), found.is_empty());
    }
}

#[test]
fn it_says_when_a_set_begins_to_update_its_applications() {
    let set = set("syncPolicy: {applicationsSync: create-only}", "list: {elements: [{a: b}]}", "red", "db");
    let repo = Repo::with([(APP, set.as_str()), ("db/claim.yaml", CLAIM)]);
    repo.edit(APP, "create-only", "sync").check().finds(&[]).saying("its applicationsSync kept back");
}

#[test]
fn git_and_matrix_generators_fill_go_templates() {
    let git = "git: {repoURL: 'https://example.com/acme/fleet', revision: HEAD, ";
    let matrix = format!(
        "matrix: {{generators: [{{{git}files: [{{path: 'teams/*.json'}}]}}}}, {{{git}pathParamPrefix: app, directories: [{{path: '{{{{.tier}}}}/*'}}]}}}}]}}"
    );
    let name = "{{ .team | lower }}-{{ index .app.path.segments 1 | normalize }}";
    let repo = Repo::with([
        (APP, set("goTemplate: true", &matrix, name, "{{.app.path.path}}").as_str()),
        ("teams/red.json", r#"{"team": "Red", "tier": "gold"}"#),
        ("gold/Main_DB/db.yaml", DATABASE),
    ]);
    let run = repo.edit("gold/Main_DB/db.yaml", "16.4", "17.2").check();
    run.finds(&["error engine-step-fails gold/Main_DB/db.yaml:13"]).saying("StatefulSet red-main-db/db");
}

#[test]
fn an_unknown_generator_fails_the_run_only_if_it_may_hide_the_change() {
    let repo = Repo::with([
        (APP, set("", "future: {}", "{{name}}", "db").as_str()),
        ("db/db.yaml", DATABASE),
        ("README.md", "a"),
    ]);
    repo.edit("README.md", "a", "b").check().finds(&[]);
    repo.edit("db/db.yaml", "16.4", "17.2").check().fails("the future generator is not supported");
}

#[test]
fn each_destination_is_a_cluster_of_its_own() {
    let at = |name: &str| {
        application(name, name).replace("server: 'https://kubernetes.default.svc'", &format!("name: {name}"))
    };
    let repo = Repo::with([
        ("argocd/east.yaml", at("east").as_str()),
        ("argocd/west.yaml", &at("west")),
        ("east/claim.yaml", CLAIM),
        ("west/claim.yaml", CLAIM),
    ]);
    fs::remove_file(repo.path("argocd/east.yaml")).unwrap();
    let run = repo.check().finds(&["error owner-deletes-claims argocd/east.yaml:4"]);
    assert!(!run.stdout.contains("moves"), "{run:?}");
}

#[test]
fn a_left_over_hook_fails_any_change_to_its_own_application() {
    let hook = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop, annotations: \
        {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded}}}";
    let repo = Repo::with([
        (APP, application("db", "db").as_str()),
        ("argocd/web.yaml", &application("web", "web")),
        ("db/hook.yaml", hook),
        ("db/nothing.yaml", NOTHING),
        ("web/nothing.yaml", &NOTHING.replace("nothing", "web")),
    ]);
    let check = || repo.run("--base main --format json --with db/hook.yaml");
    repo.edit("web/nothing.yaml", "web", "other");
    check().finds(&[]);
    repo.edit("db/nothing.yaml", "nothing", "something");
    check().saying("Argo CD will not run it again");
}
