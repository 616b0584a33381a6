//! Where deployment begins, in the layouts that repositories have.

use std::fs;

use crate::{Repo, samples::*};

#[test]
fn an_application_that_manages_argo_cds_folder_hides_no_other() {
    let repo = Repo::with([
        ("argocd/kustomization.yaml", "resources: [nothing.yaml]"),
        ("argocd/nothing.yaml", NOTHING),
        ("argocd/root.yaml", &application("root", "argocd/apps")),
        ("argocd/apps/self.yaml", &application("self", "argocd")),
        ("argocd/apps/db.yaml", &application("db", ".hidden/db")),
        (".hidden/db/db.yaml", DATABASE),
    ]);
    let run = repo.edit(".hidden/db/db.yaml", "16.4", "17.2").check();
    run.finds(&["error engine-step-fails .hidden/db/db.yaml:13"]).accounts(".hidden/db/db.yaml", "judged");
}

#[test]
fn an_example_application_hides_no_overlay() {
    let repo = Repo::with([
        ("examples/app.yaml", application("db", "test").as_str()),
        ("base/kustomization.yaml", "resources: [db.yaml]"),
        ("base/db.yaml", DATABASE),
        ("test/kustomization.yaml", "{resources: [../base], images: [{name: postgres, newTag: '16.6'}]}"),
        ("prod/kustomization.yaml", "resources: [../base]"),
    ]);
    repo.edit("base/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails base/db.yaml:13"]);
}

#[test]
fn an_application_in_its_charts_folder_is_found() {
    let app = application("db", "db") + "    helm: {releaseName: main}\n";
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("db/application.yaml", &app)])].concat());
    repo.edit("db/values.yaml", "true", "false")
        .check()
        .finds(&["error claim-removed db/values.yaml:3"])
        .saying("shop/main-uploads");
}

#[test]
fn a_first_kustomization_or_an_overlay_on_top_is_compared_with_what_was_there() {
    let folder = || Repo::with([("k8s/claim.yaml", CLAIM), ("k8s/nothing.yaml", NOTHING)]);
    folder().put("k8s/kustomization.yaml", "resources: [claim.yaml, nothing.yaml]").check().finds(&[]);
    folder()
        .put("k8s/kustomization.yaml", "resources: [nothing.yaml]")
        .check()
        .finds(&["error claim-removed k8s/kustomization.yaml:1"]);

    let repo = folder();
    repo.put("k8s/kustomization.yaml", "resources: [claim.yaml, nothing.yaml]").commit();
    repo.put("top/kustomization.yaml", "resources: [../k8s]\n").check().finds(&[]);
    repo.put("top/kustomization.yaml", "resources: [../k8s]\nnamePrefix: a-").check().saying("claim-removed");
    repo.put("top/kustomization.yaml", "resources: [../k8s]\n").commit();
    repo.put("top/kustomization.yaml", "resources: []\n")
        .check()
        .finds(&["error claim-removed top/kustomization.yaml:1"]);
}

#[test]
fn a_first_application_takes_over_what_was_applied_by_hand() {
    let repo = Repo::with([("db/kustomization.yaml", "resources: [db.yaml]"), ("db/db.yaml", DATABASE)]);
    repo.put("app.yaml", &application("db", "db")).check().finds(&[]);
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails db/db.yaml:13"]);
}

#[test]
fn an_app_of_apps_may_be_put_over_applications_that_were_applied_by_hand() {
    for root in ["bootstrap/root.yaml", "argocd/root.yaml"] {
        let repo = Repo::with([("argocd/db.yaml", application("db", "db").as_str()), ("db/claim.yaml", CLAIM)]);
        repo.put(root, &application("root", "argocd")).check().finds(&[]);
    }
}

#[test]
fn a_manifest_that_is_switched_on_or_moved_into_a_unit_is_not_removed() {
    let repo = Repo::with(flux(files([("archive/claim.yaml", CLAIM)])));
    repo.git("mv archive/claim.yaml apps/");
    repo.check().finds(&[]);
}

#[test]
fn each_file_of_values_in_a_chart_is_rendered_with_it() {
    for path in ["db/values-prod.yaml", "db/ci/big-values.yaml", "db/prod.yaml"] {
        let repo = Repo::with([chart("db", "1.0.0", "15.1"), files([(path, "tag: '16.4'\n")])].concat());
        repo.edit(path, "16.4", "17.2").check().finds(&[&format!("error engine-step-fails {path}:1")]);
    }
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("db/ci/a-values.yaml", "tag: '15.1'\n")])].concat());
    repo.remove("db/ci/a-values.yaml").check().finds(&[]);
}

#[test]
fn list_shows_each_unit_and_what_it_reads() {
    let repo = Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])));
    let text = "  HelmRelease shop/db\n    defined by Kustomization flux-system/apps\n    reads charts/db/Chart.yaml\n";
    repo.run("--list")
        .saying("cluster clusters/prod\n")
        .saying(text)
        .saying("reads GitRepository flux-system/flux-system");
    assert_eq!(repo.run("--list --format json").json()["clusters"][0]["units"][1]["files"][0], "apps/db.yaml");
}

#[test]
fn a_manifest_or_an_overlay_in_a_charts_folder_is_not_taken_for_a_part_of_it() {
    let more = files([
        ("extra/claim.yaml", CLAIM),
        ("deploy/kustomization.yaml", "resources: [db.yaml]"),
        ("deploy/db.yaml", DATABASE),
    ]);
    let repo = Repo::with([chart(".", "1.0.0", "16.4"), more].concat());
    repo.edit("extra/claim.yaml", "5Gi", "1Gi").edit("deploy/db.yaml", "16.4", "17.2").put("envs/odd.yaml", "a: b");
    let found = ["error resize-shrink extra/claim.yaml:9", "error engine-step-fails deploy/db.yaml:13"];
    repo.check().finds(&found).accounts("envs/odd.yaml", "noted");
}

#[test]
fn a_chart_of_applications_may_have_them_in_a_file_of_values() {
    let template = format!("{{{{ range .Values.folders }}}}\n{}{{{{ end }}}}", application("db", "{{ . }}"));
    let repo = Repo::with([
        ("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}"),
        ("apps/values-prod.yaml", "folders: [db]"),
        ("apps/templates/db.yaml", &template),
        ("db/db.yaml", DATABASE),
    ]);
    repo.edit("db/db.yaml", "16.4", "17.2")
        .check()
        .saying("StatefulSet shop/db goes from")
        .accounts("db/db.yaml", "judged");
}

#[test]
fn what_a_unit_takes_over_is_compared_with_what_it_was() {
    let found = ["error engine-step-fails db/db.yaml:13"];
    let repo = Repo::with(flux(files([("db/db.yaml", DATABASE)])));
    repo.put("clusters/prod/db.yaml", &(kustomization("db", "db") + "  targetNamespace: shop\n")).check().finds(&[]);
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&found);

    // From Flux to Argo CD.
    let unit = kustomization("db", "db").replace("true", "false") + "  targetNamespace: shop\n";
    let repo = Repo::with(flux(files([("db/db.yaml", DATABASE), ("clusters/prod/db.yaml", &unit)])));
    repo.remove("clusters/prod/db.yaml").put("argocd/db.yaml", &application("db", "db")).check().finds(&[]);
    // Either deployer may be the first to apply it.
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&[found, found].concat()).saying("before it is removed");
}

#[test]
fn what_an_overlay_drops_into_a_new_folder_is_removed() {
    let top = "resources: [claim.yaml, nothing.yaml]";
    let repo =
        Repo::with([("prod/kustomization.yaml", top), ("prod/claim.yaml", CLAIM), ("prod/nothing.yaml", NOTHING)]);
    fs::create_dir(repo.path("archive")).unwrap();
    repo.edit("prod/kustomization.yaml", "claim.yaml, ", "").git("mv prod/claim.yaml archive/");
    assert_eq!(repo.check().saying("claim-removed").status, 1);
}

#[test]
fn an_environment_stays_one_when_another_is_built_on_it() {
    let repo = Repo::with([
        ("base/kustomization.yaml", "resources: [db.yaml]"),
        ("base/db.yaml", DATABASE),
        ("envs/test/kustomization.yaml", "{resources: [../../base], namespace: test}"),
    ]);
    let pinned = "{resources: [../test], namespace: preview, images: [{name: postgres, newTag: '16.6'}]}";
    repo.put("envs/preview/kustomization.yaml", pinned).check().finds(&[]);
    repo.commit().edit("base/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails base/db.yaml:13"]);
}

#[test]
fn a_flux_cluster_that_is_set_up_in_another_way_is_judged_too() {
    let pinned = kustomization("apps", "apps") + "  images: [{name: postgres, newTag: '16.6'}]\n";
    let more = files([
        ("clusters/prod/apps.yaml", &pinned),
        ("edge/sync.yaml", &kustomization("apps", "apps")),
        ("apps/db.yaml", DATABASE),
    ]);
    Repo::with(flux(more))
        .edit("apps/db.yaml", "16.4", "17.2")
        .check()
        .finds(&["error engine-step-fails apps/db.yaml:13"]);
}

#[test]
fn a_folder_of_clusters_may_have_folders_of_them() {
    let unit = kustomization("apps", "apps");
    let repo = Repo::with([
        ("clusters/prod/eu/apps.yaml", unit.as_str()),
        ("clusters/prod/us/apps.yaml", &unit),
        ("apps/db.yaml", DATABASE),
    ]);
    let run = repo.edit("apps/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:13"]);
    assert_eq!(run.json()["findings"][0]["clusters"], serde_json::json!(["clusters/prod/eu", "clusters/prod/us"]));
}

#[test]
fn a_unit_that_takes_a_folder_over_is_judged_with_its_own_edits() {
    for folder in ["db", "base"] {
        let repo = Repo::with(flux(files([(&format!("{folder}/db.yaml"), DATABASE)])));
        repo.put(
            "clusters/prod/db.yaml",
            &(kustomization("db", folder) + "  images: [{name: postgres, newTag: '17.2'}]\n"),
        );
        repo.check().finds(&["error engine-step-fails clusters/prod/db.yaml"]);
    }
}

#[test]
fn a_claim_that_the_defaults_have_too_is_removed_by_other_values() {
    let repo =
        Repo::with([chart("db", "1.0.0", "16.4"), files([("db/values-prod.yaml", "persistence: true")])].concat());
    repo.edit("db/values-prod.yaml", "true", "false").check().finds(&["error claim-removed db/values-prod.yaml:1"]);
}

#[test]
fn a_charts_defaults_and_a_base_are_not_taken_to_run() {
    let app = application("main", "db") + "    helm: {parameters: [{name: tag, value: '17.2'}]}\n";
    Repo::with(chart("db", "1.0.0", "16.4")).put("app.yaml", &app).check().finds(&[]);
    for (folder, overlays) in [("base", &["prod"][..]), ("shop", &["prod", "test"])] {
        let repo = Repo::with([
            (format!("{folder}/kustomization.yaml"), "resources: [a.yaml]"),
            (format!("{folder}/a.yaml"), CLAIM),
        ]);
        for name in overlays {
            repo.write(
                &format!("{name}/kustomization.yaml"),
                &format!("{{resources: [../{folder}], namespace: {name}}}"),
            );
        }
        repo.check().finds(&[]);
    }
}

#[test]
fn an_archive_is_not_taken_for_the_cluster() {
    let repo = Repo::with([
        ("flux/apps.yaml", kustomization("apps", "units").as_str()),
        ("units/nothing.yaml", NOTHING),
        ("units/db.yaml", &kustomization("db", "db")),
        ("db/claim.yaml", CLAIM),
    ]);
    fs::create_dir(repo.path(".archive")).unwrap();
    repo.git("mv units/db.yaml db .archive/");
    repo.check().finds(&["error owner-deletes-claims units/db.yaml:4"]);
}

#[test]
fn tidying_what_nothing_deploys_passes() {
    let copies = files([
        ("apps/claim.yaml", CLAIM),
        ("old/claim.yaml", CLAIM),
        ("charts/db/values-big.yaml", "tag: '15.1'"),
        ("apps/db.yaml", HELM_RELEASE),
    ]);
    Repo::with(flux(copies)).remove("old/claim.yaml").remove("charts/db/values-big.yaml").check().finds(&[]);

    let excluded = files([("old/claim.yaml", CLAIM), ("statewarden.yaml", "exclude: [old/]")]);
    Repo::with(flux(excluded)).remove("old/claim.yaml").remove("statewarden.yaml").check().finds(&[]);

    let samples = files([("db/tests/values.yaml", "tag: '16.4'"), ("db/tests/golden.yaml", DATABASE)]);
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), samples].concat());
    repo.edit("db/tests/values.yaml", "16.4", "17.2").edit("db/tests/golden.yaml", "16.4", "17.2").check().finds(&[]);
}

#[test]
fn what_nothing_deploys_and_cannot_be_rendered_fails_only_once_it_is_edited() {
    let repo = Repo::with(flux(Vec::new()));
    repo.put("setup/kustomization.yaml", "resources: [db.yaml, private.yaml]").put("setup/db.yaml", DATABASE);
    repo.check().finds(&[]).saying("overlay setup was not examined").accounts("setup/db.yaml", "noted");
    repo.commit().edit("setup/db.yaml", "16.4", "17.2").check().fails("list it under `exclude`");
}
