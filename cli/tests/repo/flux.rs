use std::fs;

use crate::{Repo, samples::*};

const APPS: &str = "clusters/prod/apps.yaml";
const RELEASE: &str = "apps/db.yaml";

fn with_release(spec: &str) -> Repo {
    Repo::with(flux(files([(RELEASE, &format!("{HELM_RELEASE}{spec}"))])))
}

fn with_claim() -> Repo {
    Repo::with(flux(files([("apps/claim.yaml", CLAIM)])))
}

#[test]
fn a_value_is_traced_to_its_line_among_other_edits() {
    let repo = with_release("  interval: 1h\n  values:\n    tag: \"16.4\"\n");
    repo.edit(RELEASE, "1h", "2h").edit(RELEASE, "16.4", "17.2").edit("apps/nothing.yaml", "nothing", "other");
    repo.check().finds(&["error engine-step-fails apps/db.yaml:13"]).saying("containers[0].image: postgres:17.2");
}

#[test]
fn an_edit_to_a_chart_reaches_the_release_that_uses_it() {
    let repo = with_release("");
    repo.edit("charts/db/values.yaml", "16.4", "17.2")
        .check()
        .finds(&["error engine-step-fails charts/db/values.yaml:1"]);
}

#[test]
fn it_says_when_flux_will_not_build_an_edited_chart() {
    let (repo, note) = (with_release(""), "raise `version` in Chart.yaml");
    repo.edit("charts/db/values.yaml", "16.4", "16.6").check().finds(&[]).saying(note);
    assert!(!repo.edit("charts/db/Chart.yaml", "1.0.0", "1.0.1").check().finds(&[]).stdout.contains(note));
}

#[test]
fn values_come_from_another_kustomization_and_lose_to_the_releases_own() {
    let values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db-values, namespace: shop}\ndata:\n  values.yaml: |\n    tag: '16.4'\n";
    let release = format!("{HELM_RELEASE}  valuesFrom: [{{kind: ConfigMap, name: db-values}}]\n");
    let config = kustomization("config", "config");
    let repo = Repo::with(flux(files([
        (RELEASE, &release),
        ("config/values.yaml", values),
        ("clusters/prod/config.yaml", &config),
    ])));

    repo.edit("config/values.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails config/values.yaml:6"]);
    repo.edit(RELEASE, "  valuesFrom", "  values: {tag: '16.6'}\n  valuesFrom")
        .git("commit --quiet --message=pin apps");
    repo.check().finds(&[]);
}

#[test]
fn a_post_renderer_and_a_parents_patch_are_applied() {
    let repo = with_release(
        "  postRenderers:\n    - kustomize:\n        images:\n          - name: postgres\n            newTag: '16.6'\n",
    );
    repo.edit(RELEASE, "16.6", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:15"]);

    let repo = with_release("");
    let patch = "  patches:\n    - target: {kind: HelmRelease}\n      patch: |\n        - op: add\n          path: /spec/values\n          value:\n            tag: '17.2'\n";
    repo.edit(APPS, "  prune", &format!("{patch}  prune"))
        .check()
        .finds(&["error engine-step-fails clusters/prod/apps.yaml:15"]);
}

fn with_variables(source: Option<&str>) -> Repo {
    let post_build = "  postBuild:\n    substituteFrom: [{kind: Secret, name: settings}]\n";
    let database = DATABASE.replace("16.4", "${TAG}").replace("5Gi", "'${SIZE}'");
    let mut more = files([(APPS, &(kustomization("apps", "apps") + post_build)), (RELEASE, &database)]);
    more.extend(source.map(|source| ("clusters/prod/settings.yaml".to_owned(), source.to_owned())));
    Repo::with(flux(more))
}

const SETTINGS: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: settings, namespace: flux-system}\nstringData:\n  SIZE: 5Gi\n  TAG: '16.4'\n";

#[test]
fn a_variable_is_traced_to_its_source_whose_line_is_not_shown() {
    let repo = with_variables(Some(SETTINGS));
    repo.edit("clusters/prod/settings.yaml", "16.4", "17.2")
        .check()
        .finds(&["error engine-step-fails clusters/prod/settings.yaml:6"]);
    assert!(!repo.run("--base main").stdout.contains("TAG"));
}

#[test]
fn encrypted_and_absent_variables_are_unknown_until_a_config_map_supplies_them() {
    let encrypted = SETTINGS.replace("5Gi", "ENC[AES256_GCM,data:a]").replace("'16.4'", "ENC[AES256_GCM,data:b]")
        + "sops: {mac: a}\n";
    for repo in [with_variables(Some(&encrypted)), with_variables(None)] {
        repo.edit(RELEASE, "${TAG}", "17.2");
        repo.check().finds(&["warning engine-step-risky apps/db.yaml:13"]);
        repo.write("../settings.yaml", SETTINGS);
        let with_secret = repo.run("--base main --format json --with ../settings.yaml");
        with_secret.finds(&["warning engine-step-risky apps/db.yaml:13"]);
        repo.edit(APPS, "kind: Secret", "kind: ConfigMap").git("add clusters");
        repo.git("commit --quiet --message=change");
        repo.write("../settings.yaml", &SETTINGS.replace("Secret", "ConfigMap").replace("stringData", "data"));
        repo.run("--base main --format json --with ../settings.yaml")
            .finds(&["error engine-step-fails apps/db.yaml:13"]);
    }
}

#[test]
fn a_claim_is_pruned_or_forced_as_its_kustomization_says() {
    let repo = with_claim();
    repo.remove("apps/claim.yaml");
    repo.check().finds(&["error claim-removed apps/claim.yaml:4"]).saying("flux-client-side-apply");
    repo.edit(APPS, "prune: true", "prune: false").git("commit --quiet --message=off clusters");
    repo.check().finds(&[]);

    let repo = with_claim();
    repo.edit(APPS, "prune", "force: true\n  prune").commit().edit("apps/claim.yaml", "5Gi", "1Gi");
    repo.check().finds(&["error claim-removed apps/claim.yaml:9"]).saying("its Kustomization's force: true");
}

#[test]
fn a_removed_or_renamed_kustomization_takes_its_releases_claims_unless_it_orphans_them() {
    let repo = with_release("");
    repo.edit(APPS, "name: apps", "name: shop")
        .check()
        .finds(&["error owner-deletes-claims clusters/prod/apps.yaml:4"]);
    repo.remove(APPS);
    let found =
        ["error owner-deletes-claims clusters/prod/apps.yaml:4", "warning claims-stranded clusters/prod/apps.yaml:4"];
    repo.check().finds(&found).saying("PVC shop/db-uploads");

    let repo = with_release("");
    repo.edit(APPS, "prune", "deletionPolicy: Orphan\n  prune").commit();
    repo.remove(APPS);
    repo.check().finds(&[]);
}

#[test]
fn a_new_release_name_or_namespace_uninstalls_what_helm_does_not_keep() {
    for (edit, more) in
        [("releaseName: main", None), ("targetNamespace: store", Some("error claims-stranded apps/db.yaml:7"))]
    {
        let found: Vec<_> = ["error owner-deletes-claims apps/db.yaml:7"].into_iter().chain(more).collect();
        with_release("")
            .edit(RELEASE, "  chart:", &format!("  {edit}\n  chart:"))
            .check()
            .finds(&found)
            .saying("uninstalled");
    }
    let kept = with_release("  values: {annotations: {helm.sh/resource-policy: keep}}\n");
    kept.edit(RELEASE, "  chart:", "  storageNamespace: helm\n  chart:").check().finds(&[]);
}

#[test]
fn a_claim_that_moves_to_another_kustomization_is_safe_only_with_its_marker() {
    let move_it = |repo: &Repo| {
        repo.write("clusters/prod/storage.yaml", &kustomization("storage", "storage"));
        fs::create_dir(repo.path("storage")).unwrap();
        repo.git("mv apps/claim.yaml storage/claim.yaml");
        repo.check()
    };
    move_it(&with_claim()).finds(&["error claim-removed storage/claim.yaml:4"]).saying("moves to another release");
    let marker = "uploads\n  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}";
    move_it(with_claim().edit("apps/claim.yaml", "uploads", marker).commit()).finds(&[]);
}

#[test]
fn a_removed_namespace_takes_the_claims_of_releases_that_do_not_change() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";
    let repo = Repo::with(flux(files([(RELEASE, HELM_RELEASE), ("clusters/prod/shop.yaml", namespace)])));
    repo.remove("clusters/prod/shop.yaml");
    repo.check().finds(&["error owner-deletes-claims clusters/prod/shop.yaml:4"]).saying("shop/db-uploads");
}

#[test]
fn clusters_are_judged_apart_and_share_a_finding() {
    let staging = files([("clusters/staging/apps.yaml", &kustomization("apps", "apps")), (RELEASE, DATABASE)]);
    let repo = Repo::with(flux([bootstrap("staging"), staging].concat()));
    let run = repo.edit(RELEASE, "16.4", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:13"]);
    assert_eq!(run.json()["findings"][0]["clusters"], serde_json::json!(["clusters/prod", "clusters/staging"]));
    assert_eq!(repo.run("clusters/staging --base main --format json").json()["releases"]["examined"], 1);
}

#[test]
fn a_renamed_cluster_folder_deletes_nothing() {
    let repo = with_claim();
    repo.git("mv clusters/prod clusters/live");
    repo.edit("clusters/live/flux-system/gotk-sync.yaml", "clusters/prod", "clusters/live").check().finds(&[]);
}

#[test]
fn a_random_password_is_unknown_and_an_edited_one_is_not() {
    let repo = with_release("  values: {tag: '16.4', password: ''}\n");
    repo.edit(RELEASE, "16.4", "16.6").check().finds(&[]).saying("generates random values");

    let repo = with_release("  values:\n    password: hunter2\n");
    repo.edit(RELEASE, "hunter2", "hunter2-again").check().finds(&["warning init-value-changed apps/db.yaml:12"]);
    assert!(!repo.run("--base main").stdout.contains("hunter2"));
}

#[test]
fn a_release_that_cannot_be_rendered_fails_the_run_after_the_other_findings() {
    let repo = Repo::with(flux(files([(RELEASE, HELM_RELEASE), ("apps/claim.yaml", CLAIM)])));
    repo.remove("apps/claim.yaml");
    let run = repo.edit(RELEASE, "charts/db", "charts/gone").run("--base main");
    run.fails("apps/db.yaml:9:7: HelmRelease shop/db was not examined")
        .saying("error[claim-removed]")
        .saying("1 not examined");
}

#[test]
fn a_parent_that_cannot_be_built_does_not_make_its_releases_look_removed() {
    let repo = with_release("");
    repo.write("apps/broken.yaml", "kind: [");
    let run = repo.check().fails("Kustomization flux-system/apps was not examined");
    assert_eq!(run.json()["findings"], serde_json::json!([]));
}

#[test]
fn the_keys_of_a_kustomization_may_be_in_any_case() {
    let top = "apiversion: kustomize.config.k8s.io/v1beta1\nResources: [db.yaml]\n";
    let repo = Repo::with(flux(files([("apps/kustomization.yaml", top), ("apps/db.yaml", DATABASE)])));
    repo.edit("apps/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:13"]);
}

#[test]
fn a_generated_artifact_is_read_from_the_folders_that_it_copies() {
    let units = "\
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts, namespace: flux-system}
spec:
  sources: [{alias: all, kind: GitRepository, name: flux-system}]
  artifacts:
    - name: data
      copy: [{from: '@all/data/base/**', to: '@artifact/base/'}, {from: '@all/data/prod/**', to: '@artifact/prod/'}]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: data, namespace: flux-system}
spec: {path: ./prod, prune: true, sourceRef: {kind: ExternalArtifact, name: data}}
";
    let repo = Repo::with(flux(files([
        ("clusters/prod/data.yaml", units),
        ("data/base/db.yaml", DATABASE),
        ("data/prod/kustomization.yaml", "resources: [../base/db.yaml]"),
    ])));
    repo.edit("data/base/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails data/base/db.yaml:13"]);
    repo.edit("clusters/prod/data.yaml", "@artifact/base/", "@artifact/shared/").check().fails("rearranges files");
}

#[test]
fn a_broken_template_is_named_with_what_went_wrong() {
    let repo = with_release("");
    repo.write("charts/db/templates/extra.yaml", "{{ .Values.absent.key }}");
    repo.check().fails("nil pointer");
}

#[test]
fn the_root_of_someone_elses_artifact_is_not_the_repositorys() {
    let foreign = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux, namespace: flux-system}
spec: {path: ./, prune: true, sourceRef: {kind: OCIRepository, name: flux-manifests}}
";
    let own =
        files([("clusters/prod/flux.yaml", foreign), ("Taskfile.yaml", "version: 3"), ("apps/db.yaml", DATABASE)]);
    let repo = Repo::with(flux(own));
    repo.edit("apps/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:13"]);
    repo.edit("clusters/prod/flux.yaml", "prune: true", "prune: false")
        .check()
        .fails("not named after this repository");
}

#[test]
fn a_unit_may_read_the_variables_that_it_makes() {
    let apps = kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}\n";
    let repo = Repo::with(flux(files([
        (APPS, &apps),
        (RELEASE, &DATABASE.replace("16.4", "${TAG}")),
        ("apps/settings.yaml", SETTINGS),
        ("archive/settings.yaml", &SETTINGS.replace("16.4", "15.1")),
    ])));
    repo.edit("apps/settings.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/settings.yaml:6"]);
}

#[test]
fn an_ignored_file_is_no_part_of_a_chart_or_of_its_dependency() {
    let wrapper = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]}";
    for is_wrapped in [false, true] {
        let repo = with_release("");
        if is_wrapped {
            repo.put("charts/shop/Chart.yaml", wrapper).edit(RELEASE, "charts/db", "charts/shop");
        }
        repo.put(".sourceignore", "set.yaml\n").commit();
        repo.edit("charts/db/templates/set.yaml", "{{ .Values.tag }}", "17.2").check().finds(&[]);
        assert_eq!(repo.put(".sourceignore", "set.yaml\nclaim.yaml\n").check().saying("claim-removed").status, 1);
    }
}

#[test]
fn the_last_rule_of_a_source_decides_and_a_file_that_is_needed_but_ignored_is_named() {
    let repo = with_claim();
    repo.put(".sourceignore", "/*\nclaim.yaml\n!/apps/\n!/clusters/\n").check().finds(&[]);
    repo.put("apps/.sourceignore", "{claim,other}.yaml\n").check().finds(&[]);
    repo.put("apps/.sourceignore", "claim.yaml\n").check().saying("claim-removed");
    repo.put("apps/kustomization.yaml", "resources: [claim.yaml]")
        .check()
        .fails("its source leaves out apps/claim.yaml");
}

#[test]
fn a_source_with_no_rules_leaves_out_images() {
    let repo = with_claim();
    let top = "resources: [claim.yaml]\nconfigMapGenerator: [{name: logo, files: [logo.png]}]";
    repo.put("apps/logo.png", "a").put("apps/kustomization.yaml", top).check().fails("leaves out apps/logo.png");
    repo.put(".sourceignore", "*.md\n").check().finds(&[]);
}
