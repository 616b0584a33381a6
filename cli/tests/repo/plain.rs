//! Repositories without Flux or Argo CD, and the two revisions.

use std::fs;

use crate::{Repo, Run, samples::*};

#[test]
fn only_the_top_most_overlays_are_built_and_each_is_its_own_environment() {
    let overlay = "resources: [../../base]\nimages:\n  - name: postgres\n    newTag: '16.6'\n";
    let repo = Repo::with([
        ("base/kustomization.yaml", "resources: [db.yaml]"),
        ("base/db.yaml", DATABASE),
        ("overlays/prod/kustomization.yaml", overlay),
        ("overlays/test/kustomization.yaml", overlay),
    ]);
    repo.edit("base/db.yaml", "16.4", "15.1").check().finds(&[]);
    repo.git("checkout base");
    let run = repo.edit("overlays/prod/kustomization.yaml", "16.6", "17.2").check();
    run.finds(&["error engine-step-fails overlays/prod/kustomization.yaml:4"]).saying("\"unchanged\": 1");
}

#[test]
fn a_chart_is_rendered_with_a_dependency_beside_it() {
    let umbrella = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]}";
    let repo = Repo::with(
        [
            chart("db", "1.0.0", "16.4"),
            files([("shop/Chart.yaml", umbrella), ("shop/values.yaml", "db:\n  persistence: true\n")]),
        ]
        .concat(),
    );
    repo.edit("shop/values.yaml", "true", "false")
        .check()
        .finds(&["error claim-removed shop/values.yaml:2"])
        .saying("have Helm leave it");
}

#[test]
fn a_manifest_may_move_between_folders() {
    let repo = Repo::with([("storage/claim.yaml", CLAIM), ("web/nothing.yaml", NOTHING)]);
    repo.git("mv storage/claim.yaml web/");
    repo.check().finds(&[]);
    fs::remove_file(repo.path("web/claim.yaml")).unwrap();
    repo.check().finds(&["error claim-removed storage/claim.yaml:4"]);
}

#[test]
fn a_problem_that_the_base_has_too_is_not_the_changes() {
    let repo = Repo::with([("claim.yaml", CLAIM.replace("5Gi", "100m").as_str()), ("nothing.yaml", NOTHING)]);
    repo.edit("nothing.yaml", "nothing", "other").check().finds(&[]);
}

#[test]
fn the_change_is_taken_from_where_it_left_the_base() {
    let repo = Repo::with([("db.yaml", DATABASE)]);
    repo.git("checkout --quiet -b change");
    repo.edit("db.yaml", "16.4", "17.2").commit().git("checkout --quiet main");
    repo.write("claim.yaml", CLAIM);
    repo.commit().run("--base main --head change --format json").finds(&["error engine-step-fails db.yaml:13"]);
}

#[test]
fn a_file_that_is_saved_as_windows_does_gives_the_same_result() {
    let repo = Repo::with(flux(files([("apps/db.yaml", DATABASE)])));
    repo.write("apps/db.yaml", &format!("\u{feff}{}", DATABASE.replace("16.4", "17.2").replace('\n', "\r\n")));
    repo.check().finds(&["error engine-step-fails apps/db.yaml:13"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_removed() {
    let repo = Repo::with([("storage/claim.yaml", CLAIM), ("web/nothing.yaml", NOTHING)]);
    repo.git("sparse-checkout set web");
    repo.check().finds(&[]);
}

#[test]
fn a_shallow_clone_a_wrong_base_and_a_missing_program_say_what_to_run() {
    let repo = Repo::with(chart("db", "1.0.0", "16.4"));
    repo.git("checkout --quiet -b change");
    repo.edit("db/values.yaml", "16.4", "16.6").commit().commit();
    repo.run("--base master").fails("git fetch origin master");
    repo.git(&format!("clone --quiet --depth=1 --no-single-branch file://{} ../shallow", repo.path("").display()));
    repo.run("../shallow --base origin/main").fails("git fetch --unshallow");

    let git = repo.tool("which", "git");
    fs::create_dir(repo.path("../bin")).unwrap();
    std::os::unix::fs::symlink(git.trim(), repo.path("../bin/git")).unwrap();
    Run::of(repo.statewarden("--base main").env("PATH", repo.path("../bin"))).fails("helm is not on PATH: install it");
}

#[test]
fn a_repository_that_deploys_nothing_does_not_pass() {
    Repo::with([("README.md", "Hello")]).check().fails("found nothing that is deployed");
}

#[test]
fn a_misspelt_kind_is_a_mistake_and_not_a_removal() {
    let repo = Repo::with([("db/db.yaml", DATABASE)]);
    repo.edit("db/db.yaml", "StatefulSet", "Statefulset").check().fails("did you mean StatefulSet");
    repo.commit().edit("db/db.yaml", "Statefulset", "StatefulSet").check().finds(&[]);
}

#[test]
fn a_manifest_that_is_lost_for_want_of_a_separator_gets_a_note() {
    let lost = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: lost}\napiVersion";
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("storage/claim.yaml", CLAIM)])].concat());
    repo.edit("storage/claim.yaml", "apiVersion", lost).edit("db/templates/set.yaml", "apiVersion", lost);
    let run = repo.check().saying("storage/claim.yaml:4:1: a second manifest starts");
    run.saying("db/templates/set.yaml: a second manifest starts");
    repo.commit().edit("storage/claim.yaml", "name: lost", "name: gone");
    assert_eq!(repo.check().json()["notes"], serde_json::json!([]));
}
