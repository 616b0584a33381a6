//! Other repositories and remote files, all on loopback.

use std::{fs, thread, time::SystemTime};

use crate::{Repo, Run, samples::*, server::Server};

const TOP: &str = "apps/kustomization.yaml";

/// `acme/db` has a base and a chart, with PostgreSQL 16 at v1.0.0 and 17 at v2.0.0 and on `main`.
fn upstream(is_private: bool) -> (Repo, Server) {
    let base = files([("base/db.yaml", DATABASE), ("base/kustomization.yaml", "resources: [db.yaml]")]);
    let other = Repo::with([base, chart("chart", "1.0.0", "16.4")].concat());
    other.git("tag --annotate --message=first v1.0.0");
    other.edit("base/db.yaml", "16.4", "17.2").edit("chart/values.yaml", "16.4", "17.2").commit().git("tag v2.0.0");
    for name in ["db", "secret"] {
        other.git(&format!("clone --quiet --bare . ../served/acme/{name}.git"));
    }
    other.write("../served/v1.0.0/db.yaml", DATABASE);
    other.write("../served/v2.0.0/db.yaml", &DATABASE.replace("16.4", "17.2"));
    let server = Server::start(other.path("../served"), is_private);
    (other, server)
}

fn with_resource(address: &str) -> Repo {
    Repo::with(flux(files([(TOP, &format!("resources:\n  - nothing.yaml\n  - {address}\n"))])))
}

fn with_source(url: &str, reference: &str, unit: &str) -> Repo {
    let source = format!(
        "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {{name: theirs, namespace: flux-system}},\n \
         spec: {{url: '{url}', ref: {{{reference}}}}}}}"
    );
    let unit = unit.replace("GitRepository, name: flux-system", "GitRepository, name: theirs");
    Repo::with(flux(files([("clusters/prod/source.yaml", &source), ("clusters/prod/theirs.yaml", &unit)])))
}

#[test]
fn a_bump_of_a_remote_base_or_file_is_judged_and_then_cached() {
    let (_other, server) = upstream(false);
    for address in ["acme/db.git/base?ref=v1.0.0", "acme/db//base?ref=v1.0.0", "v1.0.0/db.yaml"] {
        let repo = with_resource(&format!("{}/{address}", server.url));
        repo.edit(TOP, "v1.0.0", "v2.0.0").check().finds(&["error engine-step-fails apps/kustomization.yaml:3"]);
        assert!(!server.requests().is_empty());
        repo.check().finds(&["error engine-step-fails apps/kustomization.yaml:3"]);
        assert_eq!(server.requests(), []);
    }
}

#[test]
fn the_cache_drops_what_has_long_been_unused() {
    let (_other, server) = upstream(false);
    let repo = with_resource(&format!("{}/acme/db.git/base?ref=v1.0.0", server.url));
    let cached = || Vec::from_iter(fs::read_dir(repo.path("../.cache/statewarden/sources")).unwrap().flatten());
    repo.edit(TOP, "v1.0.0", "v2.0.0").check();
    let both = cached().len();
    for entry in cached() {
        fs::File::open(entry.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    repo.edit(TOP, "v2.0.0", "v1.0.0").edit(TOP, "  - nothing.yaml\n", "").check().finds(&[]);
    assert_eq!(cached().len() * 2, both);
}

#[test]
fn a_revision_may_be_a_commit_a_branch_or_a_range() {
    let (other, server) = upstream(false);
    let commit = other.git("rev-parse HEAD");
    let url = format!("{}/acme/db.git", server.url);
    for to in [
        &format!("commit: '{}'", commit.trim()),
        &format!("commit: '{commit:.9}'"),
        "branch: main",
        "semver: '>=1.0.0'",
    ] {
        let repo = with_source(&url, "tag: v1.0.0", &kustomization("theirs", "base"));
        let run = repo.edit("clusters/prod/source.yaml", "tag: v1.0.0", to).check();
        run.finds(&["error engine-step-fails clusters/prod/source.yaml:2"]);
    }
    let repo = with_source(&url, "tag: v1.0.0", &kustomization("theirs", "base"));
    repo.edit("clusters/prod/source.yaml", "v1.0.0", "v9.0.0").check().fails("at v9.0.0: it has no such branch or tag");
}

#[test]
fn a_branch_that_has_moved_is_read_anew() {
    let (other, server) = upstream(false);
    let repo = with_source(&format!("{}/acme/db.git", server.url), "tag: v1.0.0", &kustomization("theirs", "base"));
    assert_eq!(repo.edit("clusters/prod/source.yaml", "tag: v1.0.0", "branch: main").check().status, 1);
    other.edit("base/db.yaml", "17.2", "16.5").commit().git("push --quiet ../served/acme/db.git main");
    repo.check().finds(&[]);
}

#[test]
fn a_chart_in_another_repository_is_fetched_only_for_a_change_that_reaches_it() {
    let (_other, server) = upstream(false);
    let url = format!("{}/acme/db.git", server.url);
    let release = HELM_RELEASE.replace("charts/db", "./chart") + "  values: {persistence: true}\n";
    let repo = with_source(&url, "tag: v1.0.0", &release);
    repo.edit("apps/nothing.yaml", "nothing", "something").check().finds(&[]);
    assert_eq!(server.requests(), []);
    let run = repo.edit("clusters/prod/theirs.yaml", "true", "false").check();
    run.finds(&["error claim-removed clusters/prod/theirs.yaml:11"]);

    let app = application("db", "chart").replace("https://example.com/acme/fleet.git", &url);
    let repo = Repo::with([
        ("argocd/db.yaml", app + "    targetRevision: v1.0.0\n"),
        ("argocd/web.yaml", application("web", "web")),
        ("web/a.yaml", NOTHING.to_owned()),
    ]);
    repo.git("remote add origin https://example.com/acme/fleet.git");
    repo.edit("argocd/db.yaml", "v1.0.0", "v2.0.0").check().finds(&["error engine-step-fails argocd/db.yaml:13"]);
}

#[test]
fn a_path_of_another_repository_does_not_account_for_the_same_path_here() {
    let (_other, server) = upstream(false);
    let repo = with_resource(&format!("{}/acme/db.git/base?ref=v1.0.0", server.url));
    repo.put("base/db.yaml", &DATABASE.replace("db", "own")).commit().edit("base/db.yaml", "16.4", "17.2");
    let run = repo.edit("apps/nothing.yaml", "nothing", "something").check();
    run.finds(&["error engine-step-fails base/db.yaml:13"]).accounts("base/db.yaml", "judged-alone");
}

#[test]
fn a_submodule_that_the_clone_lacks_is_fetched() {
    let (other, server) = upstream(false);
    let repo = with_resource("vendor/base");
    repo.git(&format!("remote add origin {}/acme/fleet.git", server.url));
    repo.write(".gitmodules", "[submodule \"db\"]\n\tpath = apps/vendor\n\turl = ../db.git\n");
    fs::create_dir(repo.path("apps/vendor")).unwrap();
    let point_at = |tag: &str| {
        let commit = other.git(&format!("rev-parse {tag}^{{commit}}"));
        repo.git(&format!("update-index --add --cacheinfo 160000,{},apps/vendor", commit.trim()));
    };
    point_at("v1.0.0");
    repo.commit();
    point_at("v2.0.0");
    // Its chart changes too, which nothing here uses.
    let run = repo.check().finds(&["error engine-step-fails apps/vendor/base/db.yaml:13"]);
    run.accounts("apps/vendor/chart/values.yaml", "noted");
}

#[test]
fn a_local_clone_takes_the_place_of_the_network() {
    let (other, _server) = upstream(false);
    let address = "git@example.com:acme/db.git/base?ref=v1.0.0";
    let raw = "https://raw.githubusercontent.com/acme/db/v1.0.0/base/db.yaml";
    for (address, url, clone) in
        [(address, "https://example.com/acme/db", ""), (raw, "https://github.com/acme/db.git", "../served/acme/db.git")]
    {
        let repo = with_resource(address);
        repo.edit(TOP, "v1.0.0", "v2.0.0").check().fails("The setting `sources` can name");
        repo.write("statewarden.yaml", &format!("sources: {{'{url}': {}}}", other.path(clone).display()));
        repo.check().fails("was not examined").saying("counts only once it is merged");
        repo.edit(TOP, "v2.0.0", "v1.0.0").commit().edit(TOP, "v1.0.0", "v2.0.0");
        repo.check().finds(&["error engine-step-fails apps/kustomization.yaml:3"]);
        repo.edit(TOP, "v2.0.0", "v3.0.0").check().fails("lacks that revision");
    }
}

#[test]
fn what_cannot_be_fetched_fails_only_what_depends_on_it() {
    let (_other, server) = upstream(false);
    let dashboard = format!("configMapGenerator: [{{name: board, files: ['{}/gone.json']}}]\n", server.url);
    let top = format!("resources: [db.yaml, '{}/gone.yaml']\n{dashboard}", server.url);
    let repo = Repo::with(flux(files([(TOP, &top), ("apps/db.yaml", DATABASE)])));
    let run = repo.edit("apps/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails apps/db.yaml:13"]);
    run.saying("gone.json: http status: 404").saying("gone.yaml: http status: 404");

    repo.put("apps/patch.yaml", NOTHING).put(TOP, &(top + "patches: [{path: patch.yaml}]\n")).commit();
    let run = repo.edit("apps/db.yaml", "17.2", "17.3").check().fails("cannot be built without the remote resource");
    assert_eq!(run.json()["errors"][0]["file"], "apps/db.yaml");
    assert!(!run.stderr.contains("patch"), "{run:?}");
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let (other, server) = upstream(false);
    fs::write(other.path("../served/v2.0.0/db.yaml"), vec![b'#'; (64 << 20) + 1]).unwrap();
    let repo = with_resource(&format!("{}/v1.0.0/db.yaml", server.url));
    repo.edit(TOP, "v1.0.0", "v2.0.0").check().fails("larger than the limit of 64 MiB");
}

#[test]
fn runs_that_share_a_cache_agree() {
    let (_other, server) = upstream(false);
    let repo = with_resource(&format!("{}/acme/db.git/base?ref=v1.0.0", server.url));
    repo.edit(TOP, "v1.0.0", "v2.0.0");
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| repo.check().finds(&["error engine-step-fails apps/kustomization.yaml:3"]));
        }
    });
}

/// A repository whose base names `acme/db`, in a job that has credentials for the whole server.
fn with_credentials() -> (Repo, Repo, Server) {
    let (other, server) = upstream(true);
    let repo = with_resource(&format!("{}/acme/db.git/base?ref=v1.0.0", server.url));
    repo.write("../.git-credentials", &server.url.replace("://", "://reader:s3cret@"));
    repo.write("../.netrc", "machine 127.0.0.1 login reader password s3cret");
    repo.git("config --global credential.helper store");
    (repo, other, server)
}

#[track_caller]
fn assert_kept_from_the_secret(run: Run, server: &Server) {
    let requests = server.requests();
    let for_it: Vec<_> = requests.iter().filter(|(target, _)| target.contains("secret")).collect();
    assert!(!for_it.is_empty() && for_it.iter().all(|(_, has_credentials)| !has_credentials), "{requests:?}");
    run.fails("No credentials were sent");
}

#[test]
fn the_jobs_credentials_go_only_to_a_repository_that_the_base_names() {
    let (repo, other, server) = with_credentials();
    repo.edit(TOP, "v1.0.0", "v2.0.0").check().finds(&["error engine-step-fails apps/kustomization.yaml:3"]);
    assert_kept_from_the_secret(repo.edit(TOP, "db.git", "secret.git").check(), &server);
    assert_kept_from_the_secret(repo.edit(TOP, "secret.git/", "db.git/../secret.git//").check(), &server);

    // Anyone may get a commit into a trusted repository, as on the branch of a pull request.
    let secret = format!("{}/acme/secret.git", server.url);
    other.put("base/kustomization.yaml", &format!("resources: ['{secret}/base']")).commit();
    other.git("push --quiet ../served/acme/db.git HEAD:refs/pull/1/head");
    repo.git("checkout .");
    assert_kept_from_the_secret(repo.edit(TOP, "v1.0.0", "refs/pull/1/head").check(), &server);

    repo.git("checkout .");
    repo.write(".gitmodules", &format!("[submodule \"a\"]\n\tpath = vendor\n\turl = {secret}\n"));
    fs::create_dir(repo.path("vendor")).unwrap();
    repo.git(&format!(
        "update-index --add --cacheinfo 160000,{},vendor",
        other.git("rev-parse v1.0.0^{commit}").trim()
    ));
    assert_kept_from_the_secret(repo.check(), &server);
}

#[test]
fn neither_roots_nor_the_cache_lend_a_change_the_bases_trust() {
    let (repo, _other, server) = with_credentials();
    let app = application("db", "base")
        .replace("https://example.com/acme/fleet.git", &format!("'{}/acme/${{NAME}}.git'", server.url));
    repo.put("template/app.yaml", &app).commit();
    repo.put("statewarden.yaml", "roots: [{path: template/app.yaml, variables: {NAME: secret}}]");
    let run = repo.edit("template/app.yaml", "shop", "other").check();
    assert_kept_from_the_secret(run, &server);

    repo.remove("statewarden.yaml").remove("template/app.yaml").commit();
    assert_eq!(repo.edit(TOP, "v1.0.0", "v2.0.0").check().status, 1);
    let top = fs::read_to_string(repo.path(TOP)).unwrap();
    repo.put(TOP, "resources: [nothing.yaml]").commit().put(TOP, &top).check().fails("No credentials were sent");
}

#[test]
fn a_file_on_a_private_host_is_read_only_if_the_base_names_that() {
    let (_other, server) = upstream(false);
    let repo = with_resource("db.yaml");
    repo.put("apps/db.yaml", DATABASE).commit().edit(TOP, "db.yaml", &format!("{}/v1.0.0/db.yaml", server.url));
    repo.check().fails("no public HTTPS server");
    assert_eq!(server.requests(), []);
}

#[test]
fn an_address_that_no_remote_has_is_this_repositorys_only_as_far_as_the_clone_fits() {
    let (_other, server) = upstream(false);
    let url = format!("{}/acme/db.git", server.url);
    let with_application = |path: &str, revision: &str| {
        let app = application("db", path).replace("https://example.com/acme/fleet.git", &url);
        let repo = Repo::with([("argocd/db.yaml", format!("{app}    targetRevision: {revision}\n"))]);
        repo.put("base/a.yaml", NOTHING).commit().git("remote add origin https://example.com/acme/fleet.git");
        repo
    };
    let repo = with_application("base", "v1.0.0");
    repo.edit("argocd/db.yaml", "v1.0.0", "v2.0.0").check().finds(&["error engine-step-fails argocd/db.yaml"]);
    let repo = with_application("base", "main");
    repo.edit("base/a.yaml", "nothing", "something").check().finds(&[]).saying("was taken for this repository");

    server.requests();
    with_application(".", "main").edit("argocd/db.yaml", "name: db", "name: other").check().finds(&[]);
    assert!(!server.requests().is_empty());
}

#[test]
fn a_page_to_sign_in_is_not_kept() {
    let (other, server) = upstream(false);
    let repo = with_resource(&format!("{}/v1.0.0/db.yaml", server.url));
    other.write("../served/v2.0.0/db.yaml", "<p>Sign in: now: please</p>");
    assert_eq!(repo.edit(TOP, "v1.0.0", "v2.0.0").check().status, 2);
    other.write("../served/v2.0.0/db.yaml", DATABASE);
    repo.check().finds(&[]);
}

#[test]
fn an_edit_for_what_cannot_be_fetched_is_not_passed_over() {
    let gone = "http://127.0.0.1:1/acme/gone";
    let repo = with_resource(&format!("{gone}/db.yaml?private_token=hunter2"));
    let run = repo.edit("apps/nothing.yaml", "nothing", "something").check().finds(&[]).saying("private_token=***");
    assert!(!run.stdout.contains("hunter2"), "{run:?}");
    let unit = kustomization("apps", "apps") + "  postBuild: {substitute: {TAG: '17.2'}}\n";
    repo.put("clusters/prod/apps.yaml", &unit).check().fails("the change edits objects from the remote resource");

    let top = format!(
        "resources: [db.yaml]\ngeneratorOptions: {{disableNameSuffixHash: true}}\n\
         configMapGenerator: [{{name: values, namespace: shop, files: ['{gone}/v1.0.0/values.yaml']}}]"
    );
    let release = HELM_RELEASE.to_owned() + "  valuesFrom: [{kind: ConfigMap, name: values}]\n";
    let repo = Repo::with(flux(files([(TOP, &top), ("apps/db.yaml", &release)])));
    repo.edit(TOP, "v1.0.0", "v2.0.0")
        .check()
        .finds(&[])
        .saying("HelmRelease shop/db was rendered without values.yaml");
}
