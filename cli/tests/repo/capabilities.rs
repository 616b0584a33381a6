//! What a chart sees of its cluster.

use crate::{Repo, Run, samples::*};

const APP: &str = "argocd/db.yaml";

fn with_application(source: &str) -> Repo {
    let app = application("db", "charts/db") + source;
    Repo::with([chart("charts/db", "1.0.0", "16.4"), files([(APP, &app)])].concat())
}

/// Whether the claim stays, once it depends on a condition.
#[track_caller]
fn holds(repo: &Repo, condition: &str, flags: &str) -> bool {
    repo.git("checkout --quiet charts");
    repo.edit("charts/db/templates/claim.yaml", ".Values.persistence", condition);
    let Run { status, stdout, stderr } = repo.run(&format!("--base main {flags}"));
    assert!(status == 0 || stdout.contains("claim-removed"), "{stdout}{stderr}");
    status == 0
}

fn has(api: &str) -> String {
    format!(".Capabilities.APIVersions.Has \"{api}\"")
}

#[test]
fn either_deployer_shows_the_kinds_of_the_clusters_version() {
    for repo in [with_application(""), Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])))] {
        assert!(holds(&repo, &has("storage.k8s.io/v1/StorageClass"), ""));
        assert!(!holds(&repo, &has("storage.k8s.io/v1/VolumeAttributesClass"), "--kube-version 1.33"));
        assert!(holds(&repo, "eq .Capabilities.KubeVersion.Version \"v1.31.0\"", "--kube-version 1.31"));
    }
}

#[test]
fn a_custom_api_is_there_if_the_base_or_a_supplied_object_shows_it() {
    let (repo, widgets) = (with_application(""), has("example.com/v1/Widget"));
    let definition =
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
      spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}]}}";
    assert!(!holds(&repo, &widgets, ""));
    assert!(holds(repo.put("../crd.yaml", definition), &widgets, "--with ../crd.yaml"));
    repo.git("checkout --quiet charts");
    repo.put("argocd/widget.yaml", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}").commit();
    assert!(holds(&repo, &widgets, ""));
}

#[test]
fn an_application_may_name_its_own_version_and_apis() {
    let repo = with_application("    helm: {kubeVersion: 1.29.4, apiVersions: [example.com/v1]}\n");
    assert!(holds(&repo, &format!("and (eq .Capabilities.KubeVersion.Minor \"29\") ({})", has("example.com/v1")), ""));
    assert!(!holds(&repo, &has("storage.k8s.io/v1/StorageClass"), ""));
}
