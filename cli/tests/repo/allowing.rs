//! How a change that is meant gets through, and how its reviewer learns of that.

use crate::{Repo, samples::*};

const LINE: &str = "Statewarden-Allow: claim-removed PersistentVolumeClaim/default/uploads";
const REMOVED: [&str; 1] = ["error claim-removed apps/claim.yaml:4"];

fn removing_a_claim(more: Files) -> Repo {
    let repo = Repo::with(flux([files([("apps/claim.yaml", CLAIM)]), more].concat()));
    repo.git("checkout --quiet -b change");
    repo.remove("apps/claim.yaml").commit();
    repo
}

#[test]
fn an_error_prints_the_line_that_lets_it_through_in_every_format() {
    let repo = removing_a_claim(Vec::new());
    for format in ["text", "json", "sarif", "junit", "github", "markdown"] {
        repo.run(&format!("--base main --format {format}")).saying(&format!("{LINE} REASON")).saying("Git cannot see");
    }
    repo.commit_saying(&format!("Drop it\n\n{LINE} REASON")).check().finds(&REMOVED).saying("needs your reason");
    let run = repo.commit_saying(&format!("Squashed\n\n    {LINE} it is a cache\r\n")).commit().check().finds(&[]);
    assert_eq!(run.json()["waived"][0]["reason"], "it is a cache");
    assert!(run.json()["settingsChanges"][0].as_str().unwrap().ends_with("uploads: it is a cache"), "{run:?}");
}

#[test]
fn a_line_waives_one_finding_of_its_own_change() {
    let repo = removing_a_claim(Vec::new());
    repo.commit_saying("Statewarden-Allow: claim-removed PersistentVolumeClaim/default/* all of them");
    repo.check().finds(&REMOVED).saying("matches no finding");

    let repo = Repo::with(flux(files([("apps/claim.yaml", CLAIM)])));
    repo.commit_saying(&format!("{LINE} long ago")).remove("apps/claim.yaml").check().finds(&REMOVED);
}

#[test]
fn a_finding_in_several_clusters_needs_a_line_for_each() {
    let repo = removing_a_claim(
        [bootstrap("test"), files([("clusters/test/apps.yaml", &kustomization("apps", "apps"))])].concat(),
    );
    repo.commit_saying(&format!("{LINE} a cache")).check().finds(&REMOVED).saying("needs @CLUSTER");
    let run = repo.commit_saying(&format!("{LINE}@clusters/test a cache")).check().finds(&REMOVED);
    assert_eq!(run.json()["findings"][0]["clusters"], serde_json::json!(["clusters/prod"]));
    run.saying(&format!("{LINE}@clusters/prod REASON"));
    repo.commit_saying(&format!("{LINE}@clusters/prod a cache")).check().finds(&[]);
}

#[test]
fn a_failure_that_clusters_share_is_shown_once() {
    let both = [bootstrap("test"), files([("clusters/test/apps.yaml", &kustomization("apps", "apps"))])].concat();
    let repo = Repo::with(flux(both));
    let run = repo.put("apps/kustomization.yaml", "resources: [gone.yaml]").check();
    let run = run.fails("So too in @clusters/test,").saying("apps@clusters/prod REASON");
    assert_eq!(run.json()["errors"].as_array().unwrap().len(), 1, "{run:?}");
}

#[test]
fn settings_from_elsewhere_rule_it_out_and_those_in_the_repository_are_the_changes_own() {
    let repo = removing_a_claim(files([("ci/settings.yaml", "{}")]));
    repo.put("../own.yaml", "{}").commit_saying(&format!("{LINE} a cache"));
    repo.run("--base main --format json --config ../own.yaml").finds(&REMOVED).saying("have a waiver of claim-removed");
    repo.put("ci/settings.yaml", "{singleNode: true, charts: {a/b: /etc}}");
    let run = repo.run("--base main --format json --config ci/settings.yaml").finds(&[]);
    run.saying("This change edits singleNode").saying("counts only once it is merged");
}

#[test]
fn a_waiver_of_not_checked_accepts_a_unit_as_unexamined() {
    let editing = || {
        let repo =
            Repo::with([("app.yaml", application("db", "db") + "    plugin: {}\n"), ("db/notes.txt", String::new())]);
        repo.git("checkout --quiet -b change");
        repo.write("db/notes.txt", "a");
        repo
    };
    let line = "Statewarden-Allow: not-checked Application/argocd/db";
    editing().check().fails(line);
    for run in [
        editing().commit_saying(&format!("{line} it has no data")).check(),
        editing()
            .put("statewarden.yaml", "waivers: [{rule: not-checked, object: Application/db, reason: it has no data}]")
            .check(),
        editing()
            .edit("app.yaml", "  namespace", "  annotations: {statewarden/ignore: not-checked}\n  namespace")
            .check(),
    ] {
        let json = run.finds(&[]).saying("A waiver accepts that").json();
        assert!(
            json["releases"]["notExamined"] == 1 && json["settingsChanges"][0].to_string().contains("not-checked"),
            "{json}"
        );
    }
}

#[test]
fn every_weakening_of_the_settings_is_listed() {
    let old = "{singleNode: false, exclude: ['a/*', '!a/b']}";
    for (path, text, change) in [
        ("statewarden.yaml", "{exclude: ['a/*', '!a/b']}", "removes singleNode"),
        ("statewarden.yaml", "{singleNode: false, exclude: ['a/*']}", "removes !a/b from exclude"),
        ("statewarden.yaml", "{singleNode: false, exclude: ['!a/b', 'a/*']}", "reorders exclude"),
        ("clusters/prod/statewarden.yaml", "", "removes singleNode"),
    ] {
        Repo::with(flux(files([("statewarden.yaml", old)])))
            .put(path, text)
            .run("clusters/prod --base main")
            .saying(change);
    }
    Repo::with(flux(files([("statewarden.yaml", old)])))
        .remove("statewarden.yaml")
        .check()
        .saying("removes singleNode");
}

#[test]
fn every_mark_by_which_an_object_passes_is_listed() {
    let marked = |marks: &str| DATABASE.replace("  name: db\nspec", &format!("  name: db\n  {marks}\nspec"));
    let repo = Repo::with([("db.yaml", marked("labels: {statewarden/protect: 'true'}"))]);
    repo.write(
        "db.yaml",
        &marked("annotations: {statewarden/ignore: engine-step-fails, statewarden/data-version: '17'}"),
    );
    let expected = [
        "This change adds engine-step-fails to statewarden/ignore on StatefulSet default/db",
        "This change declares the data of StatefulSet default/db ready for version 17",
        "This change removes statewarden/protect from StatefulSet default/db",
    ];
    assert_eq!(repo.check().json()["settingsChanges"], serde_json::json!(expected));
}
