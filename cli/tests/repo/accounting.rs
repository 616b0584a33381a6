//! Exit 0 means that nothing which changed went unexamined.

use std::fs;

use crate::{Repo, Run, samples::*};

const APPS: &str = "clusters/prod/apps.yaml";
const OTHERS: &str = "https://example.com/them/charts";

fn to_17<'a>(repo: &'a Repo, path: &str) -> &'a Repo {
    repo.edit(path, "16.4", "17.2")
}

#[test]
fn what_nothing_deploys_is_judged_on_its_own_until_it_is_excluded() {
    let repo = Repo::with(flux(files([("archive/db.yaml", &DATABASE.replace("5Gi", "'${SIZE}'"))])));
    let run = to_17(&repo, "archive/db.yaml").check().finds(&["error engine-step-fails archive/db.yaml:13"]);
    run.accounts("archive/db.yaml", "judged-alone").saying("nothing was found to deploy it").saying("`exclude`");
    repo.put("statewarden.yaml", "exclude: [archive/]").check().finds(&[]).accounts("archive/db.yaml", "counted");
}

#[test]
fn what_cannot_be_rendered_is_named_in_every_format() {
    let component = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{path: patch.yaml}]}";
    let repo = Repo::with(flux(Vec::new()));
    repo.put("parts/kustomization.yaml", component).put("parts/patch.yaml", CLAIM).put("ci.yaml", "a: b");
    repo.put("common/Chart.yaml", "{apiVersion: v2, name: common, version: 1.0.0, type: library}").put("README.md", "");
    repo.check().finds(&[]).accounts("parts/patch.yaml", "noted").accounts("README.md", "counted");
    for format in ["json", "sarif", "junit", "github", "markdown"] {
        let run = repo.run(&format!("--base main --format {format}"));
        assert!(
            ["parts/patch.yaml", "common/Chart.yaml", "ci.yaml"].iter().all(|path| run.stdout.contains(path)),
            "{run:?}"
        );
    }
}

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
    let run = to_17(&repo, ".hidden/db/db.yaml").check();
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
    to_17(&repo, "base/db.yaml").check().finds(&["error engine-step-fails base/db.yaml:13"]);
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
fn a_path_with_a_variable_stands_for_all_that_it_may_be() {
    let repo = Repo::with(flux(files([(APPS, &kustomization("db", "db/${STAGE}")), ("db/prod/db.yaml", DATABASE)])));
    repo.put("db/prod/README.md", "").check().finds(&[]);
    to_17(&repo, "db/prod/db.yaml").check().fails("holds a variable").accounts("db/prod/db.yaml", "not-examined");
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
    to_17(&repo, "db/db.yaml").check().finds(&["error engine-step-fails db/db.yaml:13"]);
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
        to_17(&repo, path).check().finds(&[&format!("error engine-step-fails {path}:1")]);
    }
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("db/ci/a-values.yaml", "tag: '15.1'\n")])].concat());
    repo.remove("db/ci/a-values.yaml").check().finds(&[]);
}

#[test]
fn a_release_that_cannot_be_rendered_still_has_its_inputs() {
    let own = "https://example.com/acme/fleet.git";
    let sources = format!(
        "  sources:\n    - {{repoURL: '{OTHERS}', path: db, helm: {{valueFiles: [$here/prod/db.yaml]}}}}\n    - {{repoURL: '{own}', ref: here}}\n  source:"
    );
    let plugin = application("db", "db") + "    plugin: {name: own}\n";
    let inputs = [
        ("prod/db.yaml", "tag: '16.4'\n"),
        ("lib/db.libsonnet", "{tag: '16.4'}"),
        ("base/kustomization.yaml", "resources: [db.yaml]"),
        ("base/db.yaml", DATABASE),
    ];
    for (app, more, edited) in [
        (application("db", "db").replace("  source:", &sources), ("README.md", ""), "prod/db.yaml"),
        (application("db", "db"), ("db/main.jsonnet", "import '../lib/db.libsonnet'"), "lib/db.libsonnet"),
        (plugin, ("db/kustomization.yaml", "resources: [../base]"), "base/db.yaml"),
        (application("db", "db"), ("db/kustomization.yaml", "{odd: true, resources: [../base]}"), "base/db.yaml"),
    ] {
        let repo = Repo::with(inputs.into_iter().chain([("app.yaml", app.as_str()), more]));
        repo.git(&format!("remote add origin {own}"));
        to_17(&repo, edited).check().fails("Application argocd/db was not examined").accounts(edited, "not-examined");
    }
}

#[test]
fn a_helm_release_that_cannot_be_rendered_still_has_its_values() {
    let release =
        HELM_RELEASE.replace("GitRepository", "HelmRepository") + "  valuesFrom: [{kind: ConfigMap, name: values}]\n";
    let values = "{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: shop}, data: {values.yaml: 'tag: 16.4'}}";
    let repo = Repo::with(flux(files([("apps/db.yaml", &release), ("clusters/prod/values.yaml", values)])));
    to_17(&repo, "clusters/prod/values.yaml").check().fails("HelmRelease shop/db was not examined");
}

#[test]
fn an_edit_to_a_remote_base_is_not_examined_but_one_beside_it_is() {
    let top = "resources: [db.yaml, 'https://example.com/them/tools//deploy?ref=v1']\n";
    let repo = Repo::with(flux(files([("apps/kustomization.yaml", top), ("apps/db.yaml", DATABASE)])));
    repo.edit("apps/db.yaml", "16.4", "16.6")
        .edit("apps/kustomization.yaml", "[", "[nothing.yaml, ")
        .check()
        .finds(&[]);
    repo.edit("apps/kustomization.yaml", "\n", "\nnamespace: store\n").check().fails("edits what the remote resource");
}

#[test]
fn built_in_plugins_may_come_from_a_folder_and_a_name_may_have_a_colon() {
    let plugin = "apiVersion: builtin\nkind: ImageTagTransformer\nmetadata: {name: tag}\nimageTag: {name: postgres, newTag: '16.4'}\n";
    let repo = Repo::with([
        ("db/kustomization.yaml", "{resources: ['a:b.yaml'], transformers: [../tags]}"),
        ("db/a:b.yaml", DATABASE),
        ("tags/kustomization.yaml", "resources: [tag.yaml]"),
        ("tags/tag.yaml", plugin),
    ]);
    to_17(&repo, "tags/tag.yaml").check().finds(&["error engine-step-fails tags/tag.yaml:4"]);
}

#[test]
fn a_link_that_moves_is_a_change() {
    let versions = files([("v16/db.yaml", DATABASE), ("v17/db.yaml", &DATABASE.replace("16.4", "17.2"))]);
    for (repo, link) in [(Repo::with(flux(versions.clone())), "apps/db"), (Repo::with(versions), "live/db")] {
        repo.link(link, "../v16")
            .commit()
            .link(link, "../v17")
            .check()
            .finds(&[&format!("error engine-step-fails {link}:1")]);
    }
}

#[test]
fn an_unknown_variable_softens_only_what_some_value_would_make_safe() {
    let apps = kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: absent}]}\n";
    let with = |text: &str| Repo::with(flux(files([(APPS, &apps), ("apps/it.yaml", text)])));
    let claim = CLAIM.replace("uploads", "uploads-${STAGE}");
    with(&claim).remove("apps/it.yaml").check().finds(&["error claim-removed apps/it.yaml"]);
    with(&claim).edit("apps/it.yaml", "uploads", "files").check().finds(&["error claim-removed apps/it.yaml"]);
    with(&claim).edit("apps/it.yaml", "${STAGE}", "prod").check().finds(&["warning claim-removed apps/it.yaml"]);

    let elsewhere = DATABASE.replace("  name: db\nspec", "  name: db\n  namespace: ${TEAM}\nspec");
    to_17(&with(&elsewhere), "apps/it.yaml").check().finds(&["error engine-step-fails apps/it.yaml:14"]);
    let classed = format!("{CLAIM}  storageClassName: fast\n");
    with(&classed)
        .edit("apps/it.yaml", "fast", "${CLASS}")
        .check()
        .finds(&["warning frozen-field-changed apps/it.yaml:10"]);
    with(&classed)
        .edit("apps/it.yaml", "fast", "slow-${CLASS}")
        .check()
        .finds(&["error frozen-field-changed apps/it.yaml:10"]);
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
fn out_writes_what_check_takes_and_overwrites_nothing() {
    let repo = Repo::with(flux(files([("apps/db.yaml", DATABASE)])));
    let place = "../out/clusters-prod/kustomization-flux-system-apps";
    let run = repo.edit("apps/db.yaml", "5Gi", "9Gi").run("--base main --out ../out");
    run.saying(&format!("statewarden migrate {place}/new.yaml --from {place}/old.yaml --deployer flux"));
    let mut check = repo.command(env!("CARGO_BIN_EXE_statewarden"));
    Run::of(check.args(["check", "new.yaml", "--from", "old.yaml"]).current_dir(repo.path(place)))
        .saying("error[frozen-field-changed]");
    assert_eq!(fs::read_dir(repo.path("../out/clusters-prod")).unwrap().count(), 1);
    repo.run("--base main --out ../out").fails("is not empty");
}
