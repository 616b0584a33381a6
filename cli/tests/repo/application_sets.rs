//! The generators that ask a cluster or a service, `merge`, and values for helm-secrets.

use crate::{Repo, samples::*};

const SET: &str = "argocd/set.yaml";

fn set(generator: &str, source: &str, more: &str) -> String {
    format!(
        "\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: db, namespace: argocd}}
spec:
  generators: [{{{generator}}}]
  goTemplate: true
  template:
    metadata: {{name: 'db-{{{{ .name }}}}'}}
    spec:
      syncPolicy: {{automated: {{prune: true}}}}
      destination: {{name: '{{{{ .name }}}}', namespace: shop}}
      source: {{repoURL: 'https://example.com/acme/fleet.git', {source}}}
  {more}
"
    )
}

fn cluster(name: &str, tier: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: argocd, labels: \
         {{argocd.argoproj.io/secret-type: cluster, tier: {tier}}}}}, stringData: {{name: {name}, server: 'https://{name}.example.com'}}}}"
    )
}

fn with_chart(set: &str, more: Files) -> Repo {
    let values = files([(SET, set), ("envs/east.yaml", "persistence: true"), ("envs/west.yaml", "persistence: true")]);
    Repo::with([chart("charts/db", "1.0.0", "16.4"), values, more].concat())
}

const PER_CLUSTER: &str = "path: charts/db, helm: {valueFiles: ['/envs/{{ .name }}.yaml']}";

#[test]
fn clusters_come_from_secrets_in_the_repository_or_from_with() {
    let set = set("clusters: {selector: {matchLabels: {tier: gold}}}", PER_CLUSTER, "");
    let repo = with_chart(
        &set,
        files([("argocd/east.yaml", &cluster("east", "gold")), ("argocd/west.yaml", &cluster("west", "tin"))]),
    );
    repo.put("envs/west.yaml", "persistence: false").check().finds(&[]).accounts("envs/west.yaml", "noted");
    repo.write("../west.yaml", &cluster("west", "gold"));
    repo.run("--base main --format json --with ../west.yaml").finds(&["error claim-removed envs/west.yaml"]);
    repo.edit("argocd/east.yaml", "gold", "tin")
        .check()
        .finds(&["error owner-deletes-claims argocd/east.yaml", "warning claims-stranded argocd/east.yaml"]);
}

#[test]
fn an_unknown_cluster_stands_for_each_file_that_its_paths_may_mean() {
    let repo = with_chart(&set("clusters: {}", PER_CLUSTER, ""), Vec::new());
    repo.put("envs/north.yaml", "persistence: false").check().finds(&[]).accounts("envs/north.yaml", "judged");
    repo.put("envs/west.yaml", "persistence: false")
        .check()
        .finds(&["error claim-removed envs/west.yaml"])
        .saying("db-west-uploads");

    let source = "path: charts/db, helm: {ignoreMissingValueFiles: true, valueFiles: ['/envs/{{ index .metadata.labels \"a\" }}.yaml']}";
    let repo = with_chart(&set("clusters: {}", source, ""), Vec::new());
    repo.put("envs/north.yaml", "persistence: false").check().finds(&["error claim-removed envs/north.yaml"]);
}

#[test]
fn a_generator_that_asks_a_service_is_rendered_once() {
    for generator in ["clusters: {}", "plugin: {configMapRef: {name: a}}", "clusterDecisionResource: {name: a}"] {
        let repo = Repo::with([(SET, set(generator, "path: db", "").as_str()), ("db/db.yaml", DATABASE)]);
        repo.edit("db/db.yaml", "16.4", "16.5").check().finds(&[]).accounts("db/db.yaml", "judged");
        repo.edit("db/db.yaml", "16.5", "17.2").check().finds(&["error engine-step-fails db/db.yaml:13"]);
    }
}

#[test]
fn merge_overrides_the_first_generator_also_when_nested_or_unknown() {
    let overrides =
        "{list: {elements: [{name: east, values: {folder: large}}, {name: south, values: {folder: gone}}]}}";
    let known = "{matrix: {generators: [{list: {elements: [{name: east}, {name: west}]}}, {list: {elements: [{values: {folder: small}}]}}]}}";
    for first in [known, "{clusters: {values: {folder: small}}}"] {
        let set = set(
            &format!("merge: {{mergeKeys: [name], generators: [{first}, {overrides}]}}"),
            "path: '{{ .values.folder }}'",
            "",
        );
        let repo = Repo::with([(SET, set.as_str()), ("small/db.yaml", DATABASE), ("large/db.yaml", DATABASE)]);
        let run = repo.edit("large/db.yaml", "16.4", "17.2").edit("small/db.yaml", "16.4", "16.5").check();
        assert_eq!(
            run.finds(&["error engine-step-fails large/db.yaml:13"]).json()["findings"][0]["clusters"][0],
            "east"
        );
    }
}

#[test]
fn a_template_patch_is_filled_and_applied() {
    let patch = r#"templatePatch: '{spec: {source: {helm: {releaseName: {{ slugify 9 "My_Shop Front" }}, valuesObject: {persistence: {{ .keep }} }}}}}'"#;
    let repo = with_chart(&set("list: {elements: [{name: east, keep: true}]}", "path: charts/db", patch), Vec::new());
    repo.edit(SET, "keep: true", "keep: false")
        .check()
        .finds(&["error claim-removed argocd/set.yaml"])
        .saying("shop/my-shop-uploads");
}

#[test]
fn a_preview_fails_nothing_but_cannot_excuse_what_is_deployed() {
    let previews =
        set("pullRequest: {github: {owner: acme, repo: shop}}", "path: db", "").replace(".name", ".branch_slug");
    let repo = Repo::with([(SET, previews.as_str()), ("db/db.yaml", DATABASE), ("db/claim.yaml", CLAIM)]);
    let run = repo
        .edit("db/db.yaml", "16.4", "17.2")
        .remove("db/claim.yaml")
        .run("--base main --format json --fail-on warning");
    run.finds(&[]).saying("but it is a preview of a pull request");
    repo.put("db/db.yaml", "kind: [").check().finds(&[]).saying("It is a preview of a pull request");

    let deployed = set("list: {elements: [{name: east}]}", "path: db", "");
    let repo = Repo::with([(SET, deployed.as_str()), ("db/claim.yaml", CLAIM)]);
    repo.put(SET, &previews.replace("{{ .branch_slug }}", "east"))
        .check()
        .finds(&["error owner-deletes-claims argocd/set.yaml"]);
}

#[test]
fn the_values_for_helm_secrets_are_unknown_and_the_rest_is_judged() {
    let secrets = "password: ENC[AES256_GCM,data:a,type:str]\npersistence: true\nsops: {version: 3.9.0}\n";
    let files_of = "[secrets://s.yaml, 'secrets+age-import:///keys/age?s.yaml', 'secrets://?absent.yaml']";
    let app = application("db", "charts/db") + &format!("    helm: {{valueFiles: {files_of}}}\n");
    let repo = Repo::with(
        [chart("charts/db", "1.0.0", "16.4"), files([("app.yaml", &app), ("charts/db/s.yaml", secrets)])].concat(),
    );
    repo.edit("charts/db/s.yaml", "data:a", "data:b")
        .check()
        .finds(&[])
        .saying("without the encrypted values in charts/db/s.yaml");
    repo.edit("charts/db/s.yaml", "true", "false").check().finds(&["error claim-removed charts/db/s.yaml:2"]);
}

#[test]
fn a_plugin_that_only_runs_kustomize_is_built_as_that() {
    let plugin =
        "configs: {cmp: {plugins: {build: {generate: {command: [sh, -c], args: [kustomize build --enable-helm]}}}}}";
    let app = application("db", "db") + "    plugin: {name: build}\n";
    let top = "generators: [chart.yaml]\nresources: [claim.yaml]";
    let generator = "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}, name: db, valuesInline: {tag: '16.4'}}";
    let own = files([
        ("app.yaml", &app),
        ("argocd.yaml", plugin),
        ("db/kustomization.yaml", top),
        ("db/chart.yaml", generator),
        ("db/claim.yaml", CLAIM),
    ]);
    let repo = Repo::with([own, chart("db/charts/db", "1.0.0", "16.4")].concat());
    repo.edit("db/chart.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails db/chart.yaml"]);
    repo.edit("argocd.yaml", "--enable-helm", "| envsubst").check().fails("rendered by a plugin");
}

#[test]
fn what_is_not_known_of_the_clusters_is_said() {
    let selecting =
        |tier: &str| set(&format!("clusters: {{selector: {{matchLabels: {{tier: {tier}}}}}}}"), "path: db", "");
    let repo = Repo::with([(SET, selecting("gold").as_str()), ("db/claim.yaml", CLAIM)]);
    repo.put(SET, &selecting("tin")).check().finds(&[]).saying("edits the selector").saying("cluster Secrets");

    // The first Secret deletes no Application that stood for its cluster.
    repo.put(SET, &selecting("gold")).put("argocd/east.yaml", &cluster("east", "gold")).check().finds(&[]);
    repo.put("argocd/east.yaml", &cluster("east", "tin")).commit();
    repo.edit(SET, "shop", "store").check().saying("without any cluster that its selector matches");
}

#[test]
fn an_override_for_some_unknown_clusters_leaves_the_others() {
    let some = "{clusters: {selector: {matchLabels: {tier: gold}}, values: {tag: '15.1'}}}";
    let merge =
        format!("merge: {{mergeKeys: [server], generators: [{{clusters: {{values: {{tag: '16.4'}}}}}}, {some}]}}");
    let set = set(&merge, "path: charts/db, helm: {valuesObject: {tag: '{{ .values.tag }}'}}", "");
    for old in ["16.4", "15.1"] {
        with_chart(&set, Vec::new()).edit(SET, old, "17.2").check().finds(&["error engine-step-fails argocd/set.yaml"]);
    }
}

#[test]
fn a_missing_key_is_an_error_where_the_set_says_so() {
    let strict = set("list: {elements: [{name: east}]}", "path: charts/db", "goTemplateOptions: [missingkey=error]");
    with_chart(&strict, Vec::new()).edit(SET, "name: east", "nmae: east").check().fails("its template names .name");
}
