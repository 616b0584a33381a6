//! Which values and variables Flux ends up with.

use crate::{Repo, samples::*};

const RELEASE: &str = "apps/db.yaml";
const VALUES: &str = "apps/values.yaml";
const MAJOR: &[&str] = &["error engine-step-fails apps/values.yaml"];
const TAG: &str = "{kind: ConfigMap, name: v, valuesKey: tag, targetPath: image.tag}";
const FILE: &str = "{kind: ConfigMap, name: v, valuesKey: file}";
const NOTE: &str = "{kind: ConfigMap, name: v, valuesKey: note, targetPath: annotations.note}";

/// The chart takes its tag from `image.tag`, and the ConfigMap `v` has these keys.
fn with_values(spec: &str, data: &str) -> Repo {
    let values =
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: v, namespace: shop}}, data: {{{data}}}}}");
    let repo = Repo::with(flux(files([(RELEASE, &format!("{HELM_RELEASE}{spec}")), (VALUES, &values)])));
    repo.edit("charts/db/templates/set.yaml", ".Values.tag", ".Values.image.tag");
    repo.edit("charts/db/values.yaml", "tag: \"16.4\"", "image: {tag: '16.4'}").commit();
    repo
}

#[test]
fn a_target_path_beats_inline_values_only_in_a_map_that_nothing_made_before() {
    for (references, found) in
        [(TAG.to_owned(), MAJOR), (format!("{FILE}, {TAG}"), &[]), (format!("{NOTE}, {TAG}"), &[])]
    {
        let spec = format!("  values: {{image: {{tag: '16.6'}}}}\n  valuesFrom: [{references}]\n");
        let repo = with_values(&spec, "tag: '16.4', file: 'image: {other: 1}', note: a");
        repo.edit(VALUES, "16.4", "17.2").check().finds(found);
    }
}

#[test]
fn a_later_file_beats_a_target_path() {
    let repo = with_values(&format!("  valuesFrom: [{TAG}, {FILE}]\n"), "tag: '16.2', file: 'image: {tag: 16.4}'");
    repo.edit(VALUES, "16.2", "17.2").check().finds(&[]);
    repo.edit(VALUES, "16.4", "17.4").check().finds(MAJOR).saying("postgres:17.4");
}

#[test]
fn an_integer_at_a_target_path_stays_one() {
    let repo = with_values(&format!("  valuesFrom: [{TAG}]\n"), "tag: '16'");
    repo.edit(VALUES, "16", "20240101").run("--base main --out ../out");
    assert!(repo.tool("grep", "-rh image ../out").contains("postgres:20240101"));
}

#[test]
fn only_a_literal_value_may_have_a_comma() {
    let repo = with_values(&format!("  valuesFrom: [{NOTE}]\n"), "note: 'a'");
    let run =
        repo.edit(VALUES, "'a'", "'a,hunter2'").check().fails("cannot set annotations.note to note of ConfigMap v");
    assert!(!(run.stdout + &run.stderr).contains("hunter2"));
    repo.edit(RELEASE, "targetPath", "literal: true, targetPath").check().finds(&[]);
}

#[test]
fn helms_complaint_is_shown_without_a_secret_from_a_target_path() {
    for (written, parsed) in [("Qv83mTz1Lp", "Qv83mTz1Lp"), (r"'Qv8\3mTz'", "Qv83mTz"), ("'+083920147'", "83920147")] {
        let repo = with_values(
            &format!("  valuesFrom: [{}]\n", NOTE.replace("ConfigMap", "Secret")),
            &format!("note: {written}"),
        );
        repo.edit(VALUES, "ConfigMap", "Secret").edit(VALUES, " data:", " stringData:").commit();
        let run = repo
            .put("charts/db/templates/tell.yaml", "{{ fail (print .Values.annotations.note) }}")
            .check()
            .fails("***");
        assert!(!format!("{run:?}").contains(parsed));
    }
}

const PRESERVE: &str = "  upgrade: {preserveValues: true}\n";

#[test]
fn preserved_values_keep_a_dropped_key_and_lose_to_a_new_one() {
    let repo = with_values(&format!("{PRESERVE}  values: {{persistence: true}}\n"), "");
    repo.edit("charts/db/values.yaml", "persistence: true", "persistence: false").commit();
    repo.edit(RELEASE, "persistence: true", "other: 1").check().finds(&[]).saying("kept from before the base");
    repo.edit(RELEASE, "other: 1", "persistence: null").check().finds(&[]);
    assert_eq!(repo.edit(RELEASE, "null", "false").check().saying("claim-removed").status, 1);
}

#[test]
fn preserved_values_keep_the_old_charts_defaults_unless_the_release_is_installed_anew() {
    let repo = with_values(PRESERVE, "");
    repo.edit("charts/db/Chart.yaml", "1.0.0", "2.0.0").edit("charts/db/values.yaml", "16.4", "17.2");
    repo.check().finds(&[]);
    repo.edit(RELEASE, "true", "false").check().finds(&["error engine-step-fails charts/db/values.yaml"]);
    repo.edit(RELEASE, "false}", "true}\n  storageNamespace: helm").check().saying("engine-step-fails");
}

#[test]
fn preserved_values_keep_the_defaults_of_a_dependency() {
    let wrapper = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]}";
    let release = HELM_RELEASE.replace("charts/db", "charts/shop") + PRESERVE;
    let repo = Repo::with(flux(files([(RELEASE, &release), ("charts/shop/Chart.yaml", wrapper)])));
    repo.edit("charts/db/values.yaml", "16.4", "17.2").check().finds(&[]);
}

const CONTROLLER: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller, namespace: flux-system},
  spec: {template: {spec: {containers: [{name: manager, image: 'ghcr.io/fluxcd/kustomize-controller:VERSION', args: [GATES]}]}}}}";
const INSTANCE: &str =
    "{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux, namespace: flux-system},
  spec: {distribution: {version: 'VERSION'}, kustomize: {patches: [{patch: 'GATES'}]}}}";
const APPS: &str = "clusters/prod/apps.yaml";

fn with_suffix(claim: &str, controller: &str) -> Repo {
    let apps = kustomization("apps", "apps") + "  postBuild: {substitute: {suffix: '-a', other: x}}\n";
    let claim = CLAIM.replace("uploads", claim);
    Repo::with(flux(files([(APPS, &apps), ("apps/claim.yaml", &claim), ("clusters/prod/flux.yaml", controller)])))
}

#[test]
fn an_unset_variable_fails_the_build_where_the_controller_is_strict() {
    let [on, off] = ["true", "false"].map(|value| format!("--feature-gates=StrictPostBuildSubstitutions={value}"));
    for (object, version, gates, is_strict) in [
        (NOTHING, "", "", false),
        (CONTROLLER, "v1.8.5", "", false),
        (CONTROLLER, "v1.10.3@sha256:0", "", true),
        (CONTROLLER, "v1.9.0", &off, false),
        (CONTROLLER, "v1.7.3", &on, true),
        (INSTANCE, "2.x", "", false),
        (INSTANCE, "2.9.x", "", true),
        (INSTANCE, ">=2.9.0", &off, false),
    ] {
        let repo = with_suffix("uploads${suffix}", &object.replace("VERSION", version).replace("GATES", gates));
        let run = repo.edit(APPS, "suffix: '-a', ", "").check();
        let (status, words) = if is_strict { (2, "the variable suffix is not set") } else { (1, "claim-removed") };
        assert_eq!(run.saying(words).status, status, "{version} {gates}");
    }
}

#[test]
fn a_strict_controller_allows_a_default_and_a_source_that_only_the_cluster_may_have() {
    let strict = CONTROLLER.replace("VERSION", "v1.9.0").replace("GATES", "");
    with_suffix("uploads${suffix:=-a}", &strict).edit(APPS, "suffix: '-a', ", "").check().finds(&[]);

    let repo = with_suffix("uploads", &strict);
    repo.edit("apps/nothing.yaml", "name: nothing", "name: 'nothing${absent}'").check().fails("absent is not set");
    let optional = "{substituteFrom: [{kind: ConfigMap, name: more, optional: true}], substitute:";
    repo.edit(APPS, "{substitute:", optional).check().finds(&[]);
}

#[test]
fn an_upgrade_of_flux_is_held_against_the_variables_that_were_never_set() {
    let repo = with_suffix("uploads${absent}", &CONTROLLER.replace("VERSION", "v1.8.5").replace("GATES", ""));
    repo.edit("clusters/prod/flux.yaml", "1.8.5", "1.9.0").check().fails("absent is not set");
    let patch = "
resources: [flux.yaml, apps.yaml, flux-system]
patches:
  - target: {name: kustomize-controller}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: '--feature-gates=StrictPostBuildSubstitutions=false'}
";
    repo.put("clusters/prod/kustomization.yaml", patch).check().finds(&[]);
}
