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

const WIDGET: &str = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}";
const DEFINITION: &str =
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
      spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}]}}";

#[test]
fn a_custom_api_is_there_if_it_is_supplied_or_its_crd_comes_with_the_change() {
    let (repo, widgets) = (Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)]))), has("example.com/v1/Widget"));
    assert!(!holds(&repo, &widgets, ""));
    assert!(holds(repo.put("../crd.yaml", DEFINITION), &widgets, "--with ../crd.yaml"));
    assert!(holds(repo.put("apps/crd.yaml", DEFINITION), &widgets, ""));
}

#[test]
fn a_custom_resource_shows_its_api_only_in_the_cluster_that_it_is_deployed_to() {
    for (path, is_there) in
        [("apps/widget.yaml", true), ("examples/widget.yaml", false), ("clusters/staging/widget.yaml", false)]
    {
        let own = flux(files([("apps/db.yaml", HELM_RELEASE), (path, WIDGET)]));
        let repo = Repo::with([own, bootstrap("staging")].concat());
        assert_eq!(holds(&repo, &has("example.com/v1/Widget"), ""), is_there, "{path}");
    }
}

#[test]
fn an_application_may_name_its_own_version_and_apis() {
    let repo = with_application("    helm: {kubeVersion: 1.29.4, apiVersions: [example.com/v1]}\n");
    assert!(holds(&repo, &format!("and (eq .Capabilities.KubeVersion.Minor \"29\") ({})", has("example.com/v1")), ""));
    assert!(!holds(&repo, &has("storage.k8s.io/v1/StorageClass"), ""));
}
