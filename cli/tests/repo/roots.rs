//! The setting `roots`, and the clusters that are found without it.

use crate::{Repo, samples::*};

const SETTINGS: &str = "statewarden.yaml";

fn environments() -> Files {
    let values = files([("envs/prod.yaml", "tag: '16.4'"), ("envs/test.yaml", "tag: '16.4'"), ("common.yaml", "{}")]);
    [chart("charts/db", "1.0.0", "16.4"), values].concat()
}

#[test]
fn a_chart_is_rendered_with_the_values_of_each_environment() {
    let repo = Repo::with(environments());
    repo.put(SETTINGS, "roots: [{path: charts/db, values: [common.yaml, 'envs/*.yaml']}]").commit();
    repo.edit("envs/prod.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails envs/prod.yaml:1"]);
    let run = repo.put("common.yaml", "persistence: false").check();
    let removal = run.json()["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "claim-removed").cloned();
    assert_eq!(removal.unwrap()["clusters"], serde_json::json!(["envs/prod.yaml", "envs/test.yaml"]));
}

#[test]
fn variables_fill_a_root_and_stand_for_the_sources_that_only_the_cluster_has() {
    let top = kustomization("apps", "apps/${ENV}") + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n";
    let inner = kustomization("db", "db/${TIER}");
    let repo =
        Repo::with([("start/top.yaml", top.as_str()), ("apps/prod/db.yaml", &inner), ("db/gold/db.yaml", DATABASE)]);
    let run = repo.edit("db/gold/db.yaml", "16.4", "17.2").check().fails("holds a variable");
    run.saying("a root's `variables` can supply");
    repo.put(SETTINGS, "roots: [{path: start, variables: {ENV: prod, TIER: gold}}]");
    let run = repo.check().finds(&["error engine-step-fails db/gold/db.yaml:13"]).accounts("db/gold/db.yaml", "judged");
    run.saying("This change edits roots");
}

#[test]
fn roots_with_one_name_are_one_cluster_and_a_deployer_decides_what_is_pruned() {
    let repo = Repo::with([("a/claim.yaml", CLAIM), ("a/nothing.yaml", NOTHING), ("b/db.yaml", DATABASE)]);
    let roots = |rest: &str| format!("roots: [{{path: '[ab]', {rest}}}]");
    repo.put(SETTINGS, &roots("deployer: flux"))
        .remove("a/claim.yaml")
        .check()
        .finds(&["error claim-removed a/claim.yaml"]);
    repo.put(SETTINGS, &roots("deployer: kubectl")).check().finds(&[]);
    let listed = repo.put(SETTINGS, &roots("cluster: prod")).run("--list --format json").json();
    let clusters = listed["clusters"].as_array().unwrap();
    assert_eq!((clusters.len(), &clusters[0]["name"]), (1, &"prod".into()));
}

#[test]
fn what_no_root_reads_is_still_judged_on_its_own() {
    let repo = Repo::with([("a/nothing.yaml", NOTHING), ("b/db.yaml", DATABASE), (SETTINGS, "roots: [{path: a}]")]);
    repo.edit("b/db.yaml", "16.4", "17.2")
        .check()
        .finds(&["error engine-step-fails b/db.yaml"])
        .accounts("b/db.yaml", "judged-alone");
}

#[test]
fn a_root_that_cannot_be_meant_is_refused() {
    let repo = Repo::with(environments());
    for (root, cause) in [
        ("path: chart/db", "the repository has no chart/db"),
        ("path: ../db", "is outside the repository"),
        ("path: charts/db, values: [envs/prd.yaml]", "has no envs/prd.yaml"),
        ("path: envs, values: [common.yaml]", "is no chart"),
        ("path: charts/db, environment: prod", "is no helmfile"),
        ("path: charts/db, variables: {CLUSTER: 00}", "put the value of CLUSTER in quotes"),
        ("path: envs/prod.yaml", "it is no manifest"),
        ("paht: charts/db", "did you mean `path`"),
    ] {
        repo.put(SETTINGS, &format!("roots: [{{{root}}}]")).check().fails(cause);
    }
}

#[test]
fn the_suggested_roots_can_be_pasted() {
    let repo = Repo::with([flux(Vec::new()), bootstrap("test"), files([("by-hand/db.yaml", DATABASE)])].concat());
    repo.run("--list").saying("roots:\n  - {path: \"clusters/*\"}\n");
    let run = repo.edit("by-hand/db.yaml", "16.4", "17.2").check();
    repo.put(SETTINGS, &run.suggested_roots())
        .check()
        .finds(&["error engine-step-fails by-hand/db.yaml"])
        .accounts("by-hand/db.yaml", "judged");
    assert_eq!(repo.run("--list").stdout.matches("Kustomization flux-system/apps\n").count(), 1);
}

#[test]
fn a_cluster_whose_own_path_is_patched_in_is_found() {
    let patch = kustomization("flux-system", "clusters/prod/00") + "  postBuild: {substitute: {ENV: prod}}\n";
    let top = "resources: [../../../common/sync.yaml, ../../../common/apps.yaml]\npatches: [{path: ../../../common/prod.yaml}]";
    let repo = Repo::with([
        ("clusters/prod/00/kustomization.yaml", top),
        ("common/sync.yaml", &kustomization("flux-system", "clusters/${ENV}/${CLUSTER}")),
        ("common/apps.yaml", &kustomization("apps", "apps/${ENV}")),
        ("common/prod.yaml", &patch),
        ("apps/prod/db.yaml", DATABASE),
    ]);
    repo.edit("apps/prod/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/prod/db.yaml:13"]);
}

#[test]
fn the_file_that_describes_an_overlay_or_a_chart_stands_for_it() {
    let overlay = files([("prod/kustomization.yaml", "resources: [db.yaml]"), ("prod/db.yaml", DATABASE)]);
    let repo = Repo::with([environments(), overlay].concat());
    repo.put(
        SETTINGS,
        "roots: [{path: prod/kustomization.yaml}, {path: charts/db/Chart.yaml, values: [envs/prod.yaml]}]",
    );
    let run = repo.edit("prod/db.yaml", "16.4", "17.2").edit("envs/prod.yaml", "16.4", "16.5").check();
    run.finds(&["error engine-step-fails prod/db.yaml"])
        .accounts("prod/db.yaml", "judged")
        .accounts("envs/prod.yaml", "judged");
}

#[test]
fn a_root_that_is_renamed_is_compared_with_its_old_self() {
    for values in ["envs/prod.yaml", "'envs/*.yaml'"] {
        let roots = format!("roots: [{{path: charts/db, values: [{values}]}}]");
        let repo = Repo::with(environments());
        repo.put(SETTINGS, &roots).put("envs/prod.yaml", "tag: '15.1'").commit();
        repo.put(SETTINGS, &roots.replace("prod", "live")).git("mv envs/prod.yaml envs/live.yaml");
        repo.check().finds(&[]);
        repo.edit("envs/live.yaml", "15.1", "16.4").check().finds(&["error engine-step-fails envs/live.yaml"]);
    }
    let roots = "roots: [{path: prod, variables: {TAG: '16.4'}}]";
    let repo = Repo::with([("prod/db.yaml", DATABASE.replace("16.4", "${TAG}").as_str()), (SETTINGS, roots)]);
    repo.put(SETTINGS, &roots.replace("prod", "live").replace("16.4", "17.2")).git("mv prod live");
    assert_eq!(repo.check().json()["findings"][0]["rule"], "engine-step-fails");
}

#[test]
fn settings_beside_the_repository_name_paths_from_its_root() {
    let repo = Repo::with([("a/db.yaml", DATABASE)]);
    repo.put("../settings.yaml", "roots: [{path: a}]").run("--list --config ../settings.yaml").saying("folder a");
}

#[test]
fn values_that_nothing_deploys_only_warn_of_an_edit_to_their_chart() {
    let values = files([("charts/db/values-prod.yaml", "tag: '16.4'"), ("charts/db/values-old.yaml", "a: b")]);
    let app = application("db", "charts/db") + "    helm: {valueFiles: [values-prod.yaml]}\n";
    let repo = Repo::with([chart("charts/db", "1.0.0", "16.4"), values, files([("app.yaml", &app)])].concat());
    let run = repo.edit("charts/db/values.yaml", "16.4", "17.2").check();
    run.finds(&["warning engine-step-fails charts/db/values.yaml"]);
    assert_eq!(repo.put("charts/db/values-old.yaml", "a: c").check().status, 1);
}
