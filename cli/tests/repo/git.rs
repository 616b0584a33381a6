//! What git has to say: branches, submodules, filters, the index and partial clones.

use std::fs;

use crate::{Repo, Run, samples::*};

/// The branch `next` and the tag `v2.0.0` have PostgreSQL 17, and the working tree and `v1.0.0` have 16.
fn with_next(more: Files) -> Repo {
    let repo = Repo::with([files([("db/db.yaml", DATABASE)]), more].concat());
    repo.git("tag v1.0.0");
    repo.git("checkout --quiet -b next");
    repo.edit("db/db.yaml", "16.4", "17.2").commit().git("tag v2.0.0");
    repo.git("checkout --quiet main");
    repo
}

#[test]
fn a_source_that_moves_is_read_where_it_goes_or_is_not_examined() {
    let moved = |from: &str, to: &str| {
        let repo =
            with_next(files([("app.yaml", &(application("db", "db") + &format!("    targetRevision: {from}\n")))]));
        repo.edit("app.yaml", &format!("Revision: {from}"), &format!("Revision: {to}")).check()
    };
    moved("HEAD", "main").finds(&[]);
    for (from, to) in [("main", "next"), ("1.x", "2.x"), ("v1.0.0", "'>= v1.0.0 < 3.0.0'")] {
        moved(from, to).finds(&["error engine-step-fails app.yaml:13"]);
    }
    for to in ["unfetched", "v2.1", "3.x", "abc1234"] {
        moved("main", to).fails("which this clone lacks");
    }
}

#[test]
fn a_flux_source_that_moves_takes_its_units_along() {
    let repo = with_next(flux(files([("clusters/prod/db.yaml", &kustomization("db", "db"))])));
    let run = repo.edit("clusters/prod/flux-system/gotk-sync.yaml", "fleet'}", "fleet', ref: {branch: next}}").check();
    run.finds(&["error engine-step-fails clusters/prod/flux-system/gotk-sync.yaml:4"]);
}

#[test]
fn a_branch_that_stays_is_taken_to_follow_the_change() {
    let repo = with_next(files([("app.yaml", &(application("db", "db") + "    targetRevision: next\n"))]));
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails db/db.yaml:13"]);
}

#[test]
fn a_submodule_is_followed_or_is_not_examined() {
    let (repo, inner) = (Repo::with(flux(Vec::new())), with_next(Vec::new()));
    repo.git(&format!("-c protocol.file.allow=always submodule add --quiet {} apps/vendor", inner.path("").display()));
    repo.commit().git("-C apps/vendor checkout --quiet v2.0.0");
    repo.check().finds(&["error engine-step-fails apps/vendor/db/db.yaml:13"]);

    repo.commit().git("clone --quiet . ../bare");
    let run = repo.run("../bare --base HEAD~1 --format json");
    run.fails("submodule apps/vendor was not examined").accounts("apps/vendor", "not-examined");
}

#[test]
fn a_file_that_git_cannot_give_is_not_taken_for_absent() {
    let repo = Repo::with([("db.yaml", DATABASE), ("nothing.yaml", NOTHING)]);
    repo.edit("db.yaml", "16.4", "17.2").commit().git("config uploadpack.allowFilter true");
    repo.git(&format!("clone --quiet --filter=blob:none file://{} ../partial", repo.path("").display()));
    repo.run("../partial --base HEAD~1 --format json").finds(&["error engine-step-fails db.yaml:13"]);
    repo.git("-C ../partial remote set-url origin file:///nowhere");
    repo.run("../partial --base HEAD~1").fails("git cannot read or fetch the object");
}

#[test]
fn a_file_that_is_removed_from_the_index_is_removed() {
    let repo = Repo::with(flux(files([("apps/claim.yaml", CLAIM)])));
    repo.git("rm --quiet --cached apps/claim.yaml");
    repo.check().finds(&["error claim-removed apps/claim.yaml:4"]);
}

#[test]
fn the_working_tree_is_read_as_git_would_store_it() {
    let repo = Repo::with([
        ("app.yaml", application("db", "db") + "    plugin: {}\n"),
        ("db/nothing.yaml", NOTHING.to_owned()),
    ]);
    for setting in ["filter.turn.clean rev", "filter.turn.smudge rev", "core.autocrlf true"] {
        repo.git(&format!("config {setting}"));
    }
    repo.put(".gitattributes", "secret.yaml filter=turn\n").put("db/secret.yaml", NOTHING).commit();
    repo.remove("db/nothing.yaml").git("checkout --quiet .");
    assert!(fs::read_to_string(repo.path("db/nothing.yaml")).unwrap().contains('\r'));
    assert_eq!(repo.check().finds(&[]).json()["paths"], serde_json::json!([]));
}

#[test]
fn a_hook_in_a_linked_worktree_finds_the_root() {
    let repo = Repo::with(flux(files([("apps/claim.yaml", CLAIM)])));
    repo.git("worktree add --quiet ../linked");
    let folder = repo.path(".git/worktrees/linked");
    let mut hook = repo.statewarden("clusters/prod --base HEAD --format json");
    hook.current_dir(repo.path("../linked")).env("GIT_DIR", &folder).env("GIT_INDEX_FILE", folder.join("index"));
    Run::of(&mut hook).finds(&[]);
    repo.remove("../linked/apps/claim.yaml");
    Run::of(&mut hook).finds(&["error claim-removed apps/claim.yaml:4"]);
}

#[test]
fn a_merge_that_is_under_way_has_both_its_parents() {
    let repo = Repo::with(flux(Vec::new()));
    repo.git("branch change");
    repo.put("apps/claim.yaml", CLAIM).commit().git("checkout --quiet change");
    repo.put("README.md", "").commit().git("merge --quiet --no-commit main");
    repo.remove("apps/claim.yaml").check().finds(&["error claim-removed apps/claim.yaml:4"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_stay_apart() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let repo = Repo::with(flux(Vec::new()));
    let path = |name: &[u8]| repo.path("apps").join(OsStr::from_bytes(name));
    fs::write(path(b"\xe8.yaml"), CLAIM).unwrap();
    fs::write(path(b"\xe9.yaml"), "").unwrap();
    repo.commit();
    fs::write(path(b"\xe9.txt"), "").unwrap();
    Run::of(repo.statewarden("--base main --format json").env("GIT_LITERAL_PATHSPECS", "1")).finds(&[]);
    fs::remove_file(path(b"\xe8.yaml")).unwrap();
    assert_eq!(repo.check().saying("claim-removed").status, 1);
}
