//! A scenario's git repository, and what `repo` says of its working tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{bin_directory, items, path_with, text};

use crate::git_server;
use crate::scenario::{Commit, Edit, PLACEHOLDER, Scenario};

pub struct Repository {
    pub folder: PathBuf,
    name: String,
}

/// What `repo` said.
pub struct Verdict {
    pub status: i32,
    pub report: Value,
}

impl Repository {
    /// With the scenario's trees in it, and no commit.
    pub fn new(parent: &Path, scenario: &Scenario, name: &str) -> Result<Self> {
        let repository = Self { folder: parent.join(format!("{name}.git")), name: name.to_owned() };
        fs::create_dir(&repository.folder)?;
        repository.shell(&format!("git init -q -b main && git remote add origin {}/{name}.git", git_server::URL))?;
        scenario.trees().iter().try_for_each(|tree| repository.copy(tree, &repository.folder))?;
        Ok(repository)
    }

    pub fn edit(&self, commit: &Commit) -> Result<()> {
        // Deletions come last, so that a move is a copy and a deletion.
        for (path, edit) in commit.iter().filter_map(|(path, edit)| Some((path, edit.as_ref()?))) {
            self.edit_file(&self.folder.join(path), edit).with_context(|| format!("in the edit of {path}"))?;
        }
        let mut deleted = commit.iter().filter(|(_, edit)| edit.is_none());
        deleted.try_for_each(|(path, _)| self.shell(&format!("rm -r {path}")).map(drop))
    }

    fn edit_file(&self, path: &Path, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Write(text) => self.write(path, text),
            Edit::Merge { from, merge } => {
                let source = from.as_ref().map_or_else(|| path.to_owned(), |from| self.folder.join(from));
                let mut document: Value = serde_saphyr::from_str(&fs::read_to_string(source)?)?;
                json_patch::merge(&mut document, merge);
                self.write(path, &serde_saphyr::to_string(&document)?)
            }
            Edit::Replace { replace } => replace.iter().try_for_each(|(old, new)| {
                let (text, old) = (fs::read_to_string(path)?, self.named(old));
                ensure!(text.contains(&old), "it has no {old:?}");
                self.write(path, &text.replace(&old, new))
            }),
            Edit::Copy { from } => self.copy(&self.folder.join(from), path),
            Edit::Run { run } => self.shell(&self.named(run)).map(drop),
        }
    }

    fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        if from.is_file() {
            return self.write(to, &fs::read_to_string(from)?);
        }
        for entry in fs::read_dir(from).with_context(|| from.display().to_string())? {
            let name = entry?.file_name();
            self.copy(&from.join(&name), &to.join(&name))?;
        }
        Ok(())
    }

    fn write(&self, path: &Path, text: &str) -> Result<()> {
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, self.named(text))?)
    }

    pub fn named(&self, text: &str) -> String {
        text.replace(PLACEHOLDER, &self.name)
    }

    /// Gives the commit's id.
    pub fn commit(&self) -> Result<String> {
        let identity = "-c user.name=test -c user.email=test@example.com";
        self.shell(&format!("git add -A && git {identity} commit -q -m change && git rev-parse HEAD"))
    }

    /// Judges a commit without making it.
    pub fn judge(&self, commit: &Commit, flags: &[&str]) -> Result<Verdict> {
        self.edit(commit)?;
        let mut repo = self.command(built::cli()?)?;
        let output = repo.args(["repo", "--base=HEAD", "--format=json"]).args(flags).output()?;
        self.shell("git reset -q --hard && git clean -qfd")?;
        let report = serde_json::from_slice(&output.stdout).with_context(|| format!("{output:?}"))?;
        Ok(Verdict { status: output.status.code().context("repo was killed")?, report })
    }

    fn shell(&self, line: &str) -> Result<String> {
        let output = self.command("sh")?.args(["-c", line]).output()?;
        ensure!(output.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn command(&self, program: impl Into<PathBuf>) -> Result<Command> {
        let path = path_with(["kube", "gitops"].map(bin_directory))?;
        let mut command = Command::new(program.into());
        command.env_clear().env("PATH", path).env("HOME", self.folder.with_file_name("")).current_dir(&self.folder);
        Ok(command)
    }
}

impl Verdict {
    pub fn errors(&self) -> impl Iterator<Item = &Value> {
        items(&self.report["findings"]).iter().filter(|finding| finding["severity"] == "error")
    }

    /// What the errors say to do.
    pub fn advice(&self) -> String {
        self.errors().map(|finding| text(&finding["fix"])).collect::<Vec<_>>().join("\n")
    }

    /// For a failure's message.
    pub fn summary(&self) -> String {
        let line = |finding: &Value| ["severity", "rule", "message", "fix"].map(|key| text(&finding[key])).join(": ");
        let findings: Vec<_> = items(&self.report["findings"]).iter().map(line).collect();
        format!("exit {}, errors {}\n{}", self.status, self.report["errors"], findings.join("\n"))
    }
}

/// The commands in a message, which stand indented on lines of their own.
pub fn commands_in(message: &str) -> Vec<&str> {
    let indented = message.lines().filter(|line| line.starts_with(' ')).map(str::trim);
    indented
        .filter(|line| ["kubectl ", "flux ", "argocd ", "helm "].iter().any(|tool| line.starts_with(tool)))
        .collect()
}
