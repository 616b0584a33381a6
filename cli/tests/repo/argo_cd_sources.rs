//! How Argo CD reads the options of a source.

use crate::{Repo, charts, samples::*};

const APP: &str = "argocd/db.yaml";

fn with_chart(source: &str, more: Files) -> Repo {
    let app = files([(APP, &(application("db", "charts/db") + source))]);
    Repo::with([chart("charts/db", "1.0.0", "16.4"), app, more].concat())
}

#[test]
fn build_variables_are_put_into_parameters() {
    let repo = with_chart("    helm: {parameters: [{name: claim, value: db-shop-default-$$}]}\n", Vec::new());
    let name = "{{ .Values.claim | replace \"$\" \"usd\" }}";
    repo.edit("charts/db/templates/claim.yaml", "{{ .Release.Name }}", name).commit();
    let variables = "'$ARGOCD_APP_NAME-${ARGOCD_APP_NAMESPACE}-$ARGOCD_APP_PROJECT_NAME$UNSET-$$'";
    repo.edit(APP, "db-shop-default-$$", variables).check().finds(&[]);
    repo.edit(APP, "spec:\n", "spec:\n  project: shop\n").check().saying("db-shop-default-usd-uploads");
}

#[test]
fn build_variables_are_put_into_the_names_of_files() {
    let values = files([("values/db.yaml", "tag: '16.4'\n"), ("values/other.yaml", "tag: '16.4'\n")]);
    let repo = with_chart("    helm: {valueFiles: [/values/$ARGOCD_APP_NAME.yaml]}\n", values);
    repo.edit("values/other.yaml", "16.4", "17.2").check().finds(&[]);
    repo.edit("values/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails values/db.yaml:1"]);
}

#[test]
fn build_variables_are_put_into_kustomizes_images_and_labels() {
    let source =
        "    targetRevision: main\n    kustomize: {commonLabels: {owner: db}, images: ['postgres:16.4-main']}\n";
    let app = application("db", "db") + source;
    let repo =
        Repo::with([(APP, app.as_str()), ("db/kustomization.yaml", "resources: [db.yaml]"), ("db/db.yaml", DATABASE)]);
    repo.edit(APP, "owner: db", "owner: $ARGOCD_APP_NAME").check().finds(&[]);
    repo.edit(APP, "16.4-main", "17.2-$ARGOCD_APP_SOURCE_TARGET_REVISION").check().saying("postgres:17.2-main");
}

#[test]
fn a_pattern_adds_files_in_order_and_a_named_one_keeps_its_place() {
    let tagged = ["env/z.yaml", "env/a/a.yaml", "env/a/base.yaml"].map(|path| (path, "tag: '16.4'\n"));
    let repo = with_chart("    helm: {valueFiles: [/env/a/base.yaml, '/env/**/*.yaml']}\n", files(tagged));
    repo.edit("env/z.yaml", "16.4", "17.2").edit("env/a/base.yaml", "16.4", "17.2").check().finds(&[]);
    repo.commit().put("env/b/new.yaml", "tag: '17.2'\n").check().finds(&["error engine-step-fails env/b/new.yaml:1"]);
    repo.edit(APP, "**/*.yaml", "*.yml").check().fails("no file matches env/*.yml");
}

#[test]
fn a_file_parameter_beats_a_parameter() {
    let source = "    helm: {fileParameters: [{name: tag, path: /tag}], parameters: [{name: tag, value: '16.4'}]}\n";
    let repo = with_chart(source, files([("tag", "16.4")]));
    repo.put("tag", "17.2").check().finds(&["error engine-step-fails tag:1"]);
}

#[test]
fn files_in_the_source_override_it_and_the_applications_own_comes_last() {
    let tag = |tag| format!("helm: {{parameters: [{{name: tag, value: '{tag}'}}]}}\n");
    let (shared, own) = ("charts/db/.argocd-source.yaml", "charts/db/.argocd-source-db.yaml");
    let repo = with_chart("    directory: {recurse: false}\n", Vec::new());
    repo.put(shared, &tag("17.2")).check().finds(&[&format!("error engine-step-fails {shared}")]);
    repo.put(own, &tag("16.6")).check().finds(&[]);
    repo.put(own, "kustomize: {namePrefix: a-}").check().fails("both `helm` and `kustomize`");
}

#[test]
fn an_application_outside_argo_cds_namespace_has_that_in_its_name() {
    let repo = with_chart("", Vec::new());
    repo.edit(APP, "namespace: argocd", "namespace: team").commit();
    let own = "charts/db/.argocd-source-team_db.yaml";
    repo.put(own, "helm: {valuesObject: {tag: '17.2'}}").check().finds(&[&format!("error engine-step-fails {own}")]);
}

#[test]
fn a_kustomization_beside_a_chart_is_what_is_deployed() {
    let repo = with_chart("", Vec::new());
    repo.put("charts/db/nothing.yaml", NOTHING).put("charts/db/kustomization.yaml", "resources: [nothing.yaml]");
    assert_eq!(repo.check().saying("claim-removed").status, 1);
}

#[test]
fn a_downloaded_charts_own_files_keep_their_place_and_may_be_missing() {
    let repo = Repo::with([("prod.yaml", "tag: '16.6'\n")]);
    let url = crate::server::Server::start(charts::package(&repo), false).url;
    let sources = format!(
        "  sources:\n    - {{repoURL: 'https://example.com/acme/fleet', ref: values}}\n    \
        - {{repoURL: '{url}', chart: db, targetRevision: 1.0.1,\n       \
        helm: {{ignoreMissingValueFiles: true, valueFiles: [absent.yaml, $values/prod.yaml]}}}}\n  source:"
    );
    repo.put(APP, &application("db", "ignored").replace("  source:", &sources)).commit();
    repo.edit(APP, "prod.yaml]", "prod.yaml, small.yaml]").check().saying("postgres:17.2");
}
