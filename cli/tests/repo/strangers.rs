//! A change may come from anyone. Each of these tries to have something outside its repository read or run.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use crate::{Repo, Run, samples::*, tools};

/// Beside the repository lies a claim that would give a finding, and so show that it had been read.
fn beside_a_secret(more: Files) -> (Repo, String) {
    let repo = Repo::with(flux(more));
    repo.write("../outside/claim.yaml", &CLAIM.replace("5Gi", "100m").replace("uploads", "leaked"));
    let path = fs::canonicalize(repo.path("../outside/claim.yaml")).unwrap().display().to_string();
    (repo, path)
}

#[track_caller]
fn assert_refused(repo: &Repo, cause: &str) {
    let run = without_landlock(|| repo.check()).fails(cause);
    assert!(!run.stdout.contains("leaked"), "{run:?}");
}

/// As on a kernel that has none, so that only the allow-list stands in the way.
#[cfg(target_os = "linux")]
fn without_landlock(run: impl FnOnce() -> Run + Send) -> Run {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let (missing, arch) =
        (SeccompAction::Errno(libc::ENOSYS.unsigned_abs()), std::env::consts::ARCH.try_into().unwrap());
    let filter: BpfProgram =
        SeccompFilter::new(calls, SeccompAction::Allow, missing, arch).unwrap().try_into().unwrap();
    let filtered = || {
        seccompiler::apply_filter(&filter).unwrap();
        assert!(!statewarden_render::is_sandbox_enforced());
        run()
    };
    std::thread::scope(|scope| scope.spawn(filtered).join().unwrap())
}

#[cfg(not(target_os = "linux"))]
fn without_landlock(run: impl FnOnce() -> Run) -> Run {
    run()
}

#[test]
fn what_is_on_the_allow_list_is_built_without_landlock_too() {
    let repo = Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])));
    repo.edit("charts/db/values.yaml", "16.4", "17.2");
    without_landlock(|| repo.check()).finds(&["error engine-step-fails charts/db/values.yaml:1"]);
}

#[test]
fn a_plugin_leads_outside_in_no_wrapping() {
    let (repo, path) = beside_a_secret(Vec::new());
    let inner = format!("{{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {{name: a}}, files: [{path}]}}");
    repo.write("apps/kustomization.yaml", "generators: [plugin.yaml]");
    for kind in ["List", "ResourceList", "ConfigMapGenerator", "HelmChartInflationGenerator"] {
        repo.write(
            "apps/plugin.yaml",
            &format!("{{apiVersion: builtin, kind: {kind}, metadata: {{name: b}}, items: [{inner}]}}"),
        );
        assert_refused(&repo, "was not examined");
    }
}

#[test]
fn an_untracked_file_that_either_revision_ignores_is_not_read() {
    let repo = Repo::with(flux(files([(".gitignore", "local/\n")])));
    repo.write("apps/local/claim.yaml", &CLAIM.replace("5Gi", "100m"));
    repo.write(".gitignore", "");
    repo.check().finds(&[]);
    repo.write("apps/kustomization.yaml", "resources: [local/claim.yaml]");
    repo.check().fails("no such file");
}

#[test]
fn a_shim_is_passed_over_for_the_program_itself() {
    let repo = Repo::with(chart("db", "1.0.0", "16.4"));
    repo.edit("db/values.yaml", "16.4", "16.6").write("../shims/helm", "#!/bin/sh\nexit 1\n");
    fs::set_permissions(repo.path("../shims/helm"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink(repo.tool("which", "git").trim(), repo.path("../shims/git")).unwrap();
    let with_path = |path: String| Run::of(repo.statewarden("--base main --format json").env("PATH", path));
    with_path(repo.path("../shims").display().to_string()).fails("is a shim or a script");
    with_path(format!("{}:{}", repo.path("../shims").display(), tools("kube").display())).finds(&[]);
}

#[test]
fn no_key_of_a_kustomization_leads_outside() {
    let (repo, path) = beside_a_secret(Vec::new());
    for kustomization in [
        format!("resources: [{path}]"),
        format!("Resources: [{path}]"),
        "resources: [../../outside/claim.yaml]".to_owned(),
        format!("patches: [{{PATH: {path}}}]"),
        format!("configMapGenerator: [{{name: a, files: ['key={path}']}}]"),
        format!(
            "transformers: [\"{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: a}},\\n path: {path}}}\"]"
        ),
        format!("helmCharts: [{{name: db, valuesFile: {path}}}]\nhelmGlobals: {{chartHome: ../charts}}"),
    ] {
        repo.write("apps/kustomization.yaml", &kustomization);
        assert_refused(&repo, "outside the repository");
    }
    repo.write("apps/kustomization.yaml", &format!("sources: [{path}]"));
    assert_refused(&repo, "\"sources\" is not supported");
}

#[test]
fn no_link_leads_outside_whether_or_not_it_is_committed() {
    for link in ["apps/link.yaml", "charts/db/templates/link.yaml"] {
        let (repo, path) = beside_a_secret(files([("apps/db.yaml", HELM_RELEASE)]));
        symlink(path, repo.path(link)).unwrap();
        assert_refused(&repo, "outside the repository");
        repo.commit().run("--base main~1 --head main").fails("outside the repository");
    }
}

#[test]
fn an_edit_reaches_a_chart_that_only_links_to_the_file() {
    let (repo, _) = beside_a_secret(files([("apps/db.yaml", HELM_RELEASE)]));
    repo.write("snippets/extra.txt", "");
    symlink("../../../snippets/extra.txt", repo.path("charts/db/templates/extra.yaml")).unwrap();
    repo.commit().write("snippets/extra.txt", "{{ fail \"the snippet was read\" }}");
    repo.check().fails("the snippet was read");
}

#[test]
fn a_link_within_the_repository_is_followed() {
    let repo = Repo::with(flux(files([("shared/db.yaml", DATABASE)])));
    symlink("../shared", repo.path("apps/shared")).unwrap();
    repo.commit().edit("shared/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails shared/db.yaml:13"]);
}

#[test]
fn a_plugin_is_not_run_and_a_remote_base_is_never_a_local_path() {
    let repo = Repo::with(flux(Vec::new()));
    repo.write("apps/plugin.sh", &format!("#!/bin/sh\ntouch {}", repo.path("../ran").display()));
    fs::set_permissions(repo.path("apps/plugin.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let function = "config.kubernetes.io/function: 'exec: {path: ./plugin.sh}'";
    repo.write(
        "apps/plugin.yaml",
        &format!("{{apiVersion: example.com/v1, kind: Run, metadata: {{name: it, annotations: {{{function}}}}}}}"),
    );
    repo.write("apps/kustomization.yaml", "generators: [plugin.yaml]");
    repo.check().finds(&[]).saying("without the output of the Run plugin it");
    assert!(!repo.path("../ran").exists());

    repo.write("apps/kustomization.yaml", &format!("resources: ['file://{}']", repo.path("charts").display()));
    repo.check().fails("only https, http and ssh are supported");
}

#[test]
fn no_name_becomes_a_flag() {
    let repo = Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])));
    let output = repo.path("../written").display().to_string();
    repo.edit("apps/db.yaml", "  chart:", &format!("  releaseName: --output-dir={output:.38}\n  chart:"))
        .check()
        .fails("was not examined");
    repo.run(&format!("--base=--output={output}")).fails("has no revision");
    assert!(!repo.path("../written").exists());
}

#[test]
fn a_chart_outside_the_repository_counts_only_from_the_base_or_the_command_line() {
    let release = HELM_RELEASE
        .replace("charts/db", "db")
        .replace("GitRepository, name: flux-system", "HelmRepository, name: acme");
    let repo = Repo::with(flux(files([("apps/db.yaml", &(release + "  values: {tag: '16.4'}\n"))])));
    chart("../copy", "1.0.0", "16.4").iter().for_each(|(path, text)| repo.write(path, text));
    repo.write("statewarden.yaml", "charts: {acme/db: ../copy}");
    let found = ["error engine-step-fails apps/db.yaml:11"];

    repo.edit("apps/db.yaml", "16.4", "17.2").check().fails("was not examined").saying("counts only once it is merged");
    repo.run("--base main --format json --config statewarden.yaml").finds(&found);
    repo.edit("apps/db.yaml", "17.2", "16.4").commit().edit("apps/db.yaml", "16.4", "17.2").check().finds(&found);
}

#[test]
fn neither_the_working_tree_nor_the_index_changes() {
    let repo = Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)])));
    repo.edit("charts/db/values.yaml", "16.4", "17.2").write("apps/new.yaml", CLAIM);
    let state = || {
        let all = walkdir::WalkDir::new(repo.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
        // git touches an object that it finds it has already.
        let time = |entry: &walkdir::DirEntry| {
            let is_object = entry.path().starts_with(repo.path(".git/objects")) && entry.file_type().is_file();
            (!is_object).then(|| entry.metadata().unwrap().modified().unwrap())
        };
        all.map(|entry| (entry.path().to_owned(), time(&entry))).collect::<Vec<_>>()
    };
    let before = state();
    assert_eq!(repo.check().status, 1);
    assert_eq!(state(), before);
}
