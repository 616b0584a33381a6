//! Exit 0 means that nothing which changed went unexamined.

use std::fs;

use crate::{Repo, Run, samples::*};

const APPS: &str = "clusters/prod/apps.yaml";
const OTHERS: &str = "https://example.com/them/charts";

#[test]
fn what_nothing_deploys_is_judged_on_its_own_until_it_is_excluded() {
    let repo = Repo::with(flux(files([("archive/db.yaml", &DATABASE.replace("5Gi", "'${SIZE}'"))])));
    let run =
        repo.edit("archive/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails archive/db.yaml:13"]);
    run.accounts("archive/db.yaml", "judged-alone").saying("nothing was found to deploy it").saying("`exclude`");
    repo.put("statewarden.yaml", "exclude: [archive/]").check().finds(&[]).accounts("archive/db.yaml", "counted");
}

#[test]
fn a_job_that_nothing_deploys_is_taken_to_be_run_by_hand() {
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: copy}, \
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: copy, image: 'copy:1'}]}}}}";
    for (path, severity) in [("runbooks/copy.yaml", "warning"), ("apps/copy.yaml", "error")] {
        let repo = Repo::with(flux(files([(path, job)])));
        repo.edit(path, "copy:1", "copy:2").check().finds(&[&format!("{severity} frozen-field-changed {path}")]);
    }
}

#[test]
fn what_nothing_deploys_may_be_pruned_from_elsewhere_unless_the_settings_say_kubectl() {
    let repo = Repo::with(flux(files([("archive/claim.yaml", CLAIM)])));
    repo.remove("archive/claim.yaml").check().finds(&["error claim-removed archive/claim.yaml"]);
    assert_eq!(repo.put("statewarden.yaml", "deployer: kubectl").check().status, 0);
}

#[test]
fn a_file_that_is_encrypted_whole_is_other_yaml_unless_a_unit_reads_it() {
    let secret = "apiVersion: ENC[data:a]\nkind: ENC[data:b]\nmetadata:\n  name: ENC[data:c]\nsops: {mac: a}\n";
    let editing = |path| Repo::with(flux(files([(path, secret)]))).edit(path, "data:c", "data:d").check();
    editing("secrets/db.yaml").finds(&[]).accounts("secrets/db.yaml", "noted");
    editing("apps/db.yaml").accounts("apps/db.yaml", "not-examined");
}

#[test]
fn a_switch_to_recreate_fails_only_where_it_is_known_to() {
    let web = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {}, selector: {matchLabels: {a: b}}, \
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: 'web:1'}]}}}}";
    let plain = files([("apps/web.yaml", web)]);
    for (all, strategy, severity) in [
        (plain.clone(), "{type: Recreate}", "warning"),
        (plain.clone(), "{type: Recreate, rollingUpdate: {maxSurge: 1}}", "error"),
        ([plain.clone(), files([("statewarden.yaml", "deployer: flux")])].concat(), "{type: Recreate}", "error"),
        (flux(plain), "{type: Recreate}", "error"),
    ] {
        let run = Repo::with(all).edit("apps/web.yaml", "{}", strategy).check();
        run.finds(&[&format!("{severity} recreate-keeps-rolling-update apps/web.yaml")]);
    }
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
fn a_path_with_a_variable_stands_for_all_that_it_may_be() {
    let repo = Repo::with(flux(files([(APPS, &kustomization("db", "db/${STAGE}")), ("db/prod/db.yaml", DATABASE)])));
    repo.put("db/prod/README.md", "").check().finds(&[]);
    repo.edit("db/prod/db.yaml", "16.4", "17.2")
        .check()
        .fails("holds a variable")
        .accounts("db/prod/db.yaml", "not-examined");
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
        repo.edit(edited, "16.4", "17.2")
            .check()
            .fails("Application argocd/db was not examined")
            .accounts(edited, "not-examined");
    }
}

#[test]
fn a_helm_release_that_cannot_be_rendered_still_has_its_values() {
    let release =
        HELM_RELEASE.replace("GitRepository", "HelmRepository") + "  valuesFrom: [{kind: ConfigMap, name: values}]\n";
    let values = "{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: shop}, data: {values.yaml: 'tag: 16.4'}}";
    let repo = Repo::with(flux(files([("apps/db.yaml", &release), ("clusters/prod/values.yaml", values)])));
    repo.edit("clusters/prod/values.yaml", "16.4", "17.2").check().fails("HelmRelease shop/db was not examined");
}

#[test]
fn an_edit_to_a_remote_base_is_not_examined_but_one_beside_it_is() {
    let top = "resources: [db.yaml, 'https://example.com/them/tools//deploy?ref=v1']\n";
    let repo = Repo::with(flux(files([("apps/kustomization.yaml", top), ("apps/db.yaml", DATABASE)])));
    repo.edit("apps/db.yaml", "16.4", "16.6")
        .edit("apps/kustomization.yaml", "[", "[nothing.yaml, ")
        .check()
        .finds(&[]);
    repo.edit("apps/kustomization.yaml", "\n", "\nnamespace: store\n")
        .check()
        .fails("edits objects from the remote resource");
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
    repo.edit("tags/tag.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails tags/tag.yaml:4"]);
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
    with(&elsewhere).edit("apps/it.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/it.yaml:14"]);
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

#[test]
fn a_config_map_counts_only_where_and_while_it_is_deployed() {
    let apps = kustomization("apps", "apps")
        + "  postBuild: {substitute: {A: b}, substituteFrom: [{kind: ConfigMap, name: vars, optional: true}]}\n";
    let vars = "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: flux-system}, data: {TAG: '17.2'}}";
    let database = DATABASE.replace("16.4", "${TAG:=16.4}");
    let own = files([(APPS, &apps), ("apps/db.yaml", &database)]);
    let test = files([("clusters/test/apps.yaml", &apps), ("clusters/test/vars.yaml", vars)]);
    let repo = Repo::with(flux([own.clone(), bootstrap("test"), test].concat()));
    repo.edit("apps/db.yaml", "16.4", "17.2");
    for path in [".", "clusters/prod"] {
        repo.run(&format!("{path} --base main --format json")).finds(&["error engine-step-fails apps/db.yaml:13"]);
    }

    let top = "clusters/prod/kustomization.yaml";
    let repo = Repo::with(flux(
        [own, files([(top, "resources: [flux-system, apps.yaml]"), ("clusters/prod/vars.yaml", vars)])].concat(),
    ));
    repo.edit(top, "]", ", vars.yaml]").check().finds(&[&format!("error engine-step-fails {top}:1")]);
}

#[test]
fn variables_that_are_applied_by_hand_are_followed_or_are_not_examined() {
    let apps = kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n";
    let vars = "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: flux-system}, data: {TAG: '16.4'}}";
    let repo = Repo::with(flux(files([
        (APPS, &apps),
        ("apps/db.yaml", &DATABASE.replace("16.4", "${TAG}")),
        ("setup/prod.yaml", vars),
    ])));
    assert_eq!(repo.edit("setup/prod.yaml", "16.4", "17.2").check().saying("engine-step-fails").status, 1);
    repo.put("setup/prod.yaml", vars).put("other/test.yaml", &vars.replace("16.4", "15.1")).commit();
    repo.edit("setup/prod.yaml", "16.4", "17.2").check().fails("may or may not be this one");
}

#[test]
fn values_are_read_as_helm_and_kustomize_read_them() {
    let repo = Repo::with([chart("db", "1.0.0", "16.4"), files([("db/values-prod.yaml", "password: a\n")])].concat());
    repo.put("db/values-prod.yaml", "password: a\n---\ntag: '17.2'\n")
        .check()
        .finds(&["error engine-step-fails db/values-prod.yaml:3"]);

    let top = "helmCharts:\n  - name: db\n    valuesFile: prod.yaml\n    valuesInline: {tag: '16.4'}\n";
    let repo = Repo::with(
        [
            chart("db/charts/db", "1.0.0", "16.4"),
            files([("db/kustomization.yaml", top), ("db/prod.yaml", "tag: '17.2'")]),
        ]
        .concat(),
    );
    repo.put("db/kustomization.yaml", &format!("{top}    valuesMerge: merge\n"))
        .check()
        .finds(&["error engine-step-fails db/kustomization.yaml:5"]);
}

#[test]
fn what_decides_the_files_of_a_source_is_followed_or_is_not_examined() {
    let edited = |more: &str| {
        let repo = Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])));
        repo.edit("clusters/prod/flux-system/gotk-sync.yaml", "fleet'}", &format!("fleet', {more}}}")).check()
    };
    edited("sparseCheckout: [clusters, apps, charts]").finds(&[]);
    edited("sparseCheckout: [clusters, apps]").fails("sparseCheckout leaves out");
    edited("include: [{repository: {name: other}, toPath: apps/other}]").fails("has another repository");
    edited("ignore: claim.yaml").saying("claim-removed");

    let hydrated =
        application("db", "db").replace("  source:\n    repoURL", "  sourceHydrator:\n   drySource:\n    repoURL");
    let repo = Repo::with([("app.yaml", hydrated.as_str()), ("db/claim.yaml", CLAIM), ("web/nothing.yaml", NOTHING)]);
    repo.edit("app.yaml", "path: db", "path: web").check().saying("claim-removed");
}

#[test]
fn the_unit_of_another_tool_is_named() {
    let set = "{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: db}, spec: {version: 16.4}}";
    let repo = Repo::with(flux(files([("apps/set.yaml", set)])));
    repo.edit("apps/set.yaml", "16.4", "17.2")
        .check()
        .finds(&[])
        .saying("HelmChart default/db, and what that deploys was not");
}
