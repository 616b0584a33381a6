//! `statewarden repo`, with real git, Helm, kustomize and Helmfile.
#![cfg(unix)]

mod accounting;
mod allowing;
mod application_sets;
mod argo_cd;
mod argo_cd_sources;
mod capabilities;
mod charts;
mod discovery;
mod flux;
mod flux_values;
mod generated;
mod git;
mod helmfile;
mod history;
mod identity;
mod ignored;
mod limits;
mod neighbours;
mod plain;
mod races;
mod remotes;
mod report;
mod resource_sets;
mod roots;
mod samples;
mod secrets;
mod server;
mod strangers;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

/// A repository in `repo/` of a scratch folder, which is also the home of the programs.
struct Repo(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn tools(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools").join(name).join("bin");
    assert!(folder.exists(), "{} is missing: `make test` installs it", folder.display());
    folder
}

impl Repo {
    /// With these files committed on `main`.
    fn with<P: AsRef<str>, T: AsRef<str>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let repo = Self(TempDir::new().unwrap());
        fs::create_dir(repo.path("")).unwrap();
        repo.git("init --quiet --initial-branch=main");
        files.into_iter().for_each(|(path, text)| repo.write(path.as_ref(), text.as_ref()));
        repo.commit();
        repo
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("repo").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no {from:?}");
        self.write(name, &text.replacen(from, to, 1));
        self
    }

    fn put(&self, name: &str, text: &str) -> &Self {
        self.write(name, text);
        self
    }

    fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    fn link(&self, name: &str, target: &str) -> &Self {
        let _ = fs::remove_file(self.path(name));
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    fn commit(&self) -> &Self {
        self.commit_saying("change")
    }

    fn commit_saying(&self, message: &str) -> &Self {
        self.git("add --all");
        assert_eq!(Run::of(self.command("git").args(["commit", "--quiet", "--allow-empty", "-m", message])).status, 0);
        self
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let folders = ["kube", "gitops", "helmfile"].map(|name| tools(name).display().to_string()).join(":");
        let path = format!("{folders}:{}", env::var("PATH").unwrap());
        command.env_clear().env("PATH", path).env("HOME", self.0.path()).current_dir(self.path(""));
        // No test reaches past loopback, whatever address its files name.
        command.envs(["http_proxy", "https_proxy"].map(|name| (name, "http://127.0.0.1:1")));
        command.env("no_proxy", "127.0.0.1,localhost").env("GIT_SSH_COMMAND", "false");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// `arguments` are separated by spaces.
    #[track_caller]
    fn tool(&self, program: &str, arguments: &str) -> String {
        let run = Run::of(self.command(program).args(arguments.split(' ')));
        assert_eq!(run.status, 0, "{program} {arguments}: {run:?}");
        run.stdout
    }

    #[track_caller]
    fn git(&self, arguments: &str) -> String {
        self.tool("git", arguments)
    }

    fn statewarden(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_statewarden"));
        command.arg("repo").args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.statewarden(arguments))
    }

    /// The working tree against `main`.
    fn check(&self) -> Run {
        self.run("--base main --format json")
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Asserts that all was examined, and that the errors and warnings are these, each as `severity rule file[:line]`.
    #[track_caller]
    fn finds(self, expected: &[&str]) -> Self {
        let describe =
            |it: &Value| format!("{} {} {}:{}", it["severity"], it["rule"], it["file"], it["line"]).replace('"', "");
        let all = self.json()["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>();
        let found = all.iter().map(String::as_str).filter(|finding| !finding.starts_with("note"));
        let has_lines = expected.iter().all(|finding| finding.contains(':'));
        let found: Vec<_> = found.map(|it| if has_lines { it } else { it.rsplit_once(':').unwrap().0 }).collect();
        assert_eq!(found, expected, "{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, i32::from(expected.iter().any(|finding| finding.starts_with("error"))), "{self:?}");
        self
    }

    /// Asserts what became of a changed path.
    #[track_caller]
    fn accounts(self, path: &str, expected: &str) -> Self {
        let json = self.json();
        let found = json["paths"].as_array().unwrap().iter().find(|it| it["path"] == path);
        assert_eq!(found.map(|it| &it["account"]), Some(&expected.into()), "{}", self.stdout);
        self
    }

    /// The settings that a note says to paste.
    #[track_caller]
    fn suggested_roots(&self) -> String {
        let notes = self.json()["notes"].take();
        let found = notes.as_array().unwrap().iter().find_map(|note| note.as_str()?.split_once("correct it: "));
        found.unwrap_or_else(|| panic!("{self:?}")).1.to_owned()
    }

    #[track_caller]
    fn saying(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in {}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    fn fails(self, cause: &str) -> Self {
        assert!(self.status == 2 && self.stderr.contains(cause), "{self:?}");
        self
    }
}
