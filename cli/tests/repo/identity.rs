//! Which release is which, across clusters and renames.

use crate::{Repo, samples::*};

const HERE: &str = "server: 'https://kubernetes.default.svc'";

#[test]
fn one_release_may_be_on_two_clusters() {
    let unit = |name: &str| kustomization(name, name) + &format!("  kubeConfig: {{secretRef: {{name: {name}}}}}\n");
    let release = format!("{HELM_RELEASE}  values: {{tag: '16.4'}}\n");
    for edited in ["east/db.yaml", "west/db.yaml"] {
        let repo = Repo::with(flux(files([
            ("clusters/prod/east.yaml", &unit("east")),
            ("clusters/prod/west.yaml", &unit("west")),
            ("east/db.yaml", &release),
            ("west/db.yaml", &release),
        ])));
        repo.edit(edited, "16.4", "17.2").check().finds(&[&format!("error engine-step-fails {edited}:11")]);
    }
}

#[test]
fn a_destination_that_is_spelt_another_way_is_the_same_unless_secrets_say_otherwise() {
    let app = application("db", "db").replace(HERE, "server: 'https://prod.example.com'");
    // It would otherwise sync the new files to the old cluster first.
    let app = app.replace("automated: {prune: true}", "");
    let secret = |name: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, labels: {{argocd.argoproj.io/secret-type: cluster}}}}, \
            stringData: {{name: {name}, server: 'https://{name}.example.com'}}}}\n"
        )
    };
    let moved = |to: &str, with: &str| {
        let repo = Repo::with([("app.yaml", app.as_str()), ("db/db.yaml", DATABASE)]);
        repo.put("../with.yaml", with).edit("app.yaml", "server: 'https://prod.example.com'", to);
        repo.edit("db/db.yaml", "16.4", "17.2").run("--base main --format json --with ../with.yaml")
    };
    let (found, secrets) = (["error engine-step-fails db/db.yaml:13"], secret("prod") + &secret("test"));
    moved("server: 'https://PROD.example.com:443/'", NOTHING).finds(&found);
    moved("name: prod", NOTHING).finds(&found).saying("assumed to be the same cluster");
    moved("name: prod", &secrets).finds(&found);
    moved("name: test", &secrets).finds(&[]).saying("starts there without its data");
}

#[test]
fn renamed_overlays_are_paired_by_what_they_render() {
    let overlay = |tag: &str, team: &str| {
        format!("resources: [../base]\nnamespace: {team}\nimages: [{{name: postgres, newTag: '{tag}'}}]\n")
    };
    let repo = Repo::with([
        ("base/kustomization.yaml", "resources: [db.yaml]"),
        ("base/db.yaml", DATABASE),
        ("a/kustomization.yaml", &overlay("16.4", "red")),
        ("b/kustomization.yaml", &overlay("17.2", "blue")),
    ]);
    repo.git("mv a z");
    repo.git("mv b y");
    repo.check().finds(&[]);
    repo.edit("z/kustomization.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails z/kustomization.yaml"]);
}

#[test]
fn a_chart_may_move_to_another_folder() {
    let repo = Repo::with(chart("db", "1.0.0", "16.4"));
    repo.git("mv db database");
    repo.check().finds(&[]);
}

#[test]
fn one_environment_does_not_make_up_for_what_another_drops() {
    let repo = Repo::with([
        ("a/kustomization.yaml", "{namespace: shop, resources: [claim.yaml]}"),
        ("a/claim.yaml", &CLAIM.replace("uploads", "uploads\n  namespace: a")),
        ("b/kustomization.yaml", "{namespace: shop, resources: [claim.yaml]}"),
        ("b/claim.yaml", &CLAIM.replace("uploads", "uploads\n  namespace: b")),
    ]);
    repo.edit("a/kustomization.yaml", "claim.yaml", "").check().finds(&["error claim-removed a/kustomization.yaml:1"]);
}

#[test]
fn two_clusters_may_each_have_their_own_name_for_a_third() {
    let unit = kustomization("edge", "edge") + "  kubeConfig: {secretRef: {name: edge}}\n";
    let more =
        files([("clusters/prod/edge.yaml", &unit), ("clusters/test/edge.yaml", &unit), ("edge/db.yaml", DATABASE)]);
    let run = Repo::with(flux([bootstrap("test"), more].concat())).edit("edge/db.yaml", "16.4", "17.2").check();
    run.saying("StatefulSet/default/db@clusters/prod:flux-system/edge REASON")
        .saying("@clusters/test:flux-system/edge");
}
