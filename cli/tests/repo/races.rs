//! A unit may be synced with some parts of a change before the others reach it. Each split that is advised is followed.

use crate::{Repo, Run, samples::*};

const APP: &str = "argocd/db.yaml";
const APPS: &str = "clusters/prod/apps.yaml";
const RELEASE: &str = "apps/db.yaml";

impl Run {
    /// Asserts that the only error or warning is an error of this rule, wherever it points.
    #[track_caller]
    fn races(self, rule: &str, words: &str) -> Self {
        let json = self.json();
        let found = json["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
        assert_eq!(found.map(|it| &it["rule"]).collect::<Vec<_>>(), [rule], "{}", self.stdout);
        assert_eq!(self.status, 1, "{self:?}");
        self.saying(words)
    }
}

impl Repo {
    #[track_caller]
    fn passes_and_merges(&self) -> &Self {
        self.check().finds(&[]);
        self.commit()
    }

    fn undo(&self) -> &Self {
        self.git("add --all");
        self.git("reset --quiet --hard");
        self
    }
}

fn app_of_apps(child: &str, more: Files) -> Repo {
    let root = application("root", "argocd");
    Repo::with([files([("bootstrap/root.yaml", &root), (APP, child), ("argocd/nothing.yaml", NOTHING)]), more].concat())
}

fn folder() -> Files {
    files([("db/claim.yaml", CLAIM), ("db/other.yaml", &NOTHING.replace("nothing", "other"))])
}

/// A chart whose PVC depends on a value, which is off by default.
fn optional_claim(key: &str, version: &str) -> Files {
    files([
        ("charts/db/Chart.yaml", &format!("{{apiVersion: v2, name: db, version: {version}}}")),
        ("charts/db/templates/claim.yaml", &format!("{{{{ if .Values.{key} }}}}\n{CLAIM}{{{{ end }}}}")),
        ("charts/db/templates/other.yaml", &NOTHING.replace("nothing", "other")),
    ])
}

fn rename_value<'a>(repo: &'a Repo, version: &str) -> &'a Repo {
    optional_claim("storage", version).iter().for_each(|(path, text)| repo.write(path, text));
    repo
}

#[test]
fn pruning_that_is_turned_off_with_the_removal_comes_too_late() {
    let repo = app_of_apps(&application("db", "db"), folder());
    let edit = || repo.edit(APP, "automated: {prune: true}", "automated: {prune: true}, syncOptions: [Prune=false]");
    let run = edit().remove("db/claim.yaml").check().finds(&["error claim-removed db/claim.yaml:4"]);
    run.saying("with its new files and its old spec").saying("First commit only the edits to Application argocd/db.");
    repo.undo();
    edit().passes_and_merges().remove("db/claim.yaml").check().finds(&[]);
}

#[test]
fn a_value_that_is_renamed_in_chart_and_application_needs_a_pause() {
    let app = application("db", "charts/db") + "    helm: {valuesObject: {persistence: true}}\n";
    let repo = app_of_apps(&app, optional_claim("persistence", "1.0.0"));
    let change = || rename_value(&repo, "1.0.0").put(APP, &app.replace("persistence", "storage"));
    change().check().races("claim-removed", "take out `syncPolicy.automated`");
    repo.undo().edit(APP, "automated: {prune: true}", "").passes_and_merges();
    change().check().finds(&[]);
}

#[test]
fn a_state_that_does_not_render_or_is_empty_is_not_synced() {
    let repo = app_of_apps(&application("db", "db"), folder());
    repo.git("mv db moved");
    repo.edit(APP, "path: db", "path: moved").check().finds(&[]);
    repo.put("db/README.md", "").check().finds(&[]);
    repo.put("db/nothing.yaml", &NOTHING.replace("nothing", "left")).check().races("claim-removed", "its old spec");
}

#[test]
fn a_refusal_that_the_next_sync_mends_is_no_finding() {
    let app = application("db", "charts/db") + "    helm: {valuesObject: {}}\n";
    let repo = app_of_apps(&app, chart("charts/db", "1.0.0", "16.4"));
    repo.edit(
        "charts/db/templates/set.yaml",
        "serviceName: db",
        "serviceName: {{ .Values.service | default \"new\" }}",
    );
    repo.edit(APP, "valuesObject: {}", "valuesObject: {service: db, tag: '16.6'}").check().finds(&[]);
}

#[test]
fn a_database_that_starts_on_the_wrong_data_stays_down() {
    let app = application("db", "charts/db") + "    helm: {valuesObject: {}}\n";
    let repo = app_of_apps(&app, chart("charts/db", "1.0.0", "16.4"));
    repo.edit("charts/db/values.yaml", "16.4", "17.2").edit(APP, "valuesObject: {}", "valuesObject: {tag: '16.4'}");
    repo.check().races("engine-step-fails", "First commit only the edits to Application");
}

#[test]
fn a_pvc_that_grows_in_between_cannot_shrink_to_the_head() {
    let app = application("db", "charts/db") + "    helm: {valuesObject: {persistence: true}}\n";
    let repo = app_of_apps(&app, optional_claim("persistence", "1.0.0"));
    repo.edit("charts/db/templates/claim.yaml", "5Gi", "{{ .Values.size | default \"9Gi\" }}");
    repo.edit(APP, "persistence: true", "persistence: true, size: 5Gi").check().races("resize-shrink", "cannot finish");
    let stored = CLAIM.replace("uploads", "uploads\n  namespace: shop\n  uid: a");
    repo.write("../stored.yaml", &(stored + "status: {phase: Bound}"));
    repo.run("--base main --format json --with ../stored.yaml").races("resize-shrink", "cannot finish");
}

#[test]
fn an_application_prunes_until_it_is_removed() {
    let kept = CLAIM.replace("uploads", "uploads\n  annotations: {argocd.argoproj.io/sync-options: Delete=false}");
    let repo = app_of_apps(&application("db", "db"), folder());
    let change = || repo.remove(APP).remove("db/claim.yaml");
    change().check().races("owner-deletes-claims", "is deleted or renamed");
    repo.undo().put("db/claim.yaml", &kept).passes_and_merges();
    change().check().races("claim-removed", "before it is removed").saying("take out `syncPolicy.automated`");
    repo.undo().edit(APP, "automated: {prune: true}", "").passes_and_merges();
    change().check().finds(&[]);
}

#[test]
fn a_set_that_finds_no_folder_deletes_its_applications() {
    let set = |paths: &str| {
        let git = format!("git: {{repoURL: 'https://example.com/acme/fleet', revision: HEAD, directories: [{paths}]}}");
        crate::argo_cd::set("", &git, "{{path.basename}}", "{{path}}")
    };
    let repo = app_of_apps(&set("{path: 'teams/*'}"), files([("teams/red/claim.yaml", CLAIM)]));
    repo.git("remote add origin https://example.com/acme/fleet");
    repo.git("mv teams groups");
    repo.put(APP, &set("{path: 'groups/*'}")).check().races("owner-deletes-claims", "First commit only what it adds");
    repo.undo().put(APP, &set("{path: 'teams/*'}, {path: 'groups/*'}")).passes_and_merges().git("mv teams groups");
    repo.passes_and_merges().put(APP, &set("{path: 'groups/*'}")).check().finds(&[]);
}

#[test]
fn a_parent_may_give_its_child_a_spec_that_neither_revision_has() {
    let root = application("root", "apps") + "    helm: {valuesObject: {target: shop}}\n";
    let child = application("db", "db").replace("namespace: shop", "namespace: {{ .Values.target | default \"web\" }}");
    let chart =
        [("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}"), ("apps/templates/db.yaml", &child)];
    let repo = Repo::with([files([("bootstrap/root.yaml", &root)]), files(chart), folder()].concat());
    repo.edit("bootstrap/root.yaml", "target", "place").edit("apps/templates/db.yaml", "target", "place");
    repo.check().races("claim-removed", "Application argocd/root can be synced");
}

#[test]
fn a_kustomization_races_its_parent_unless_it_depends_on_that() {
    for (depends_on, is_safe) in [
        ("[]", false),
        ("[{name: flux-system}]", true),
        ("[{name: infra}]", true),
        ("[{name: flux-system, readyExpr: 'true'}]", false),
    ] {
        let repo = Repo::with(flux(files([
            (APPS, &(kustomization("apps", "apps") + &format!("  dependsOn: {depends_on}\n"))),
            ("clusters/prod/infra.yaml", &(kustomization("infra", "infra") + "  dependsOn: [{name: flux-system}]\n")),
            ("infra/other.yaml", &NOTHING.replace("nothing", "other")),
            ("apps/claim.yaml", CLAIM),
        ])));
        let run = repo.edit(APPS, "prune: true", "prune: false").remove("apps/claim.yaml").check();
        run.finds(if is_safe { &[] } else { &["error claim-removed apps/claim.yaml"] });
    }
}

#[test]
fn a_kustomization_that_misses_a_child_deletes_what_that_deployed() {
    let repo = Repo::with(flux([files([("apps/db.yaml", &kustomization("db", "db"))]), folder()].concat()));
    let change = || {
        repo.put("next/kustomization.yaml", "resources: [../apps, db.yaml]").git("mv apps/db.yaml next");
        repo.put("apps/kustomization.yaml", "resources: [nothing.yaml]").put(APPS, &kustomization("apps", "next"))
    };
    change().check().races("owner-deletes-claims", "set `suspend: true`");
    repo.undo().edit(APPS, "prune: true", "prune: true\n  suspend: true").passes_and_merges();
    change().check().finds(&[]);
}

fn helm_release(more: &str, extra: Files) -> Repo {
    let apps = files([(APPS, &kustomization("apps", "apps")), (RELEASE, &format!("{HELM_RELEASE}{more}"))]);
    Repo::with([bootstrap("prod"), apps, optional_claim("persistence", "1.0.0"), extra].concat())
}

#[test]
fn a_helm_release_may_get_its_chart_or_its_values_first() {
    let repo = helm_release("  values: {persistence: true}\n", Files::new());
    rename_value(&repo, "2.0.0").edit(RELEASE, "persistence", "storage");
    repo.check().races("claim-removed", "First commit only what it adds");
    repo.undo().edit(RELEASE, "persistence: true", "persistence: true, storage: true").passes_and_merges();
    rename_value(&repo, "2.0.0").edit(RELEASE, "persistence: true, ", "");
    repo.check().races("claim-removed", "its new spec and its old chart").saying("only the edits to the files");
    rename_value(repo.undo(), "2.0.0").passes_and_merges().edit(RELEASE, "persistence: true, ", "").check().finds(&[]);
}

#[test]
fn a_chart_arrives_only_with_a_new_version_or_for_every_revision() {
    for (strategy, version, arrives) in
        [("ChartVersion", "1.0.0", false), ("ChartVersion", "1.0.1", true), ("Revision", "1.0.0", true)]
    {
        let repo =
            helm_release(&format!("      reconcileStrategy: {strategy}\n  values: {{persistence: true}}\n"), vec![]);
        let run = rename_value(&repo, version).edit(RELEASE, "true", "true, storage: true").check();
        if arrives {
            run.races("claim-removed", "its new chart and its old spec")
        } else {
            run.finds(&[])
        };
    }
}

#[test]
fn values_from_another_unit_come_on_their_own() {
    let values = |text: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: db, namespace: shop}}, data: {{values.yaml: '{text}'}}}}"
        )
    };
    for (file, depends_on, is_safe) in [
        ("apps/values.yaml", "[]", true),
        ("config/values.yaml", "[]", false),
        ("config/values.yaml", "[{name: config}]", true),
    ] {
        let config = files([
            (APPS, &(kustomization("apps", "apps") + &format!("  dependsOn: {depends_on}\n"))),
            ("clusters/prod/config.yaml", &kustomization("config", "config")),
            ("config/nothing.yaml", NOTHING),
            (file, &values("{}")),
        ]);
        let repo = helm_release("  valuesFrom: [{kind: ConfigMap, name: db}]\n  values: {persistence: true}\n", config);
        let run = repo.put(file, &values("persistence: true")).edit(RELEASE, "persistence: true", "").check();
        if is_safe {
            run.finds(&[])
        } else {
            run.races("claim-removed", "only the edits to ConfigMap shop/db")
        };
    }
}

#[test]
fn variables_may_come_after_the_files_that_use_them() {
    let variables = "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: flux-system}, data: {A: b}}";
    let apps = kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n";
    let repo =
        Repo::with(flux(files([(APPS, &apps), ("clusters/prod/vars.yaml", variables), ("apps/claim.yaml", CLAIM)])));
    let spec = || repo.edit("clusters/prod/vars.yaml", "A: b", "A: b, NAME: uploads");
    let files = || repo.edit("apps/claim.yaml", "uploads", "${NAME:=data}");
    spec();
    files().check().races("claim-removed", "only the edits to ConfigMap flux-system/vars");
    repo.undo();
    spec().passes_and_merges();
    files().check().finds(&[]);
}
