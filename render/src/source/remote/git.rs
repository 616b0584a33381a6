//! Fetches one commit of another repository into the cache.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::TIME_LIMIT;
use crate::{
    error::{Misconfiguration, ToolError},
    program::{self, Running},
    source::{
        cache::{self, Cache},
        revision,
    },
};

pub(super) const MAX_BYTES: u64 = 1 << 30;
/// Each fetch is one pack, and starts nothing that outlives it.
const SETTINGS: [&str; 5] =
    ["fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false", "core.hooksPath=/dev/null", "core.fsmonitor=false"];

pub(super) struct Fetch<'a> {
    pub url: &'a str,
    /// Whether git has the user's configuration, keys and credentials.
    pub is_trusted: bool,
    pub cache: &'a Cache,
    pub max_bytes: u64,
    pub start: Instant,
    /// Told how many bytes have come.
    pub progress: &'a dyn Fn(u64),
}

impl Fetch<'_> {
    /// A bare repository, and the commit in it that the revision stands for.
    pub fn revision(&self, revision: &str) -> Result<(PathBuf, String)> {
        let commit = self.commit_of(revision)?;
        let place = self.cache.place(&["commit", self.url, &commit], self.is_trusted, true);
        if !cache::touch(&place) {
            let incoming = tempfile::tempdir_in(place.with_file_name(""))?;
            self.download(&commit, incoming.path())?;
            // Another run may have been first.
            fs::rename(incoming.path(), &place).or_else(|error| if place.is_dir() { Ok(()) } else { Err(error) })?;
        }
        Ok((place, commit))
    }

    /// A tag that is a version is taken never to move.
    fn commit_of(&self, revision: &str) -> Result<String> {
        if revision::is_commit(revision) {
            return Ok(revision.to_owned());
        }
        let place = self.cache.place(&["revision", self.url, revision], self.is_trusted, true);
        if cache::touch(&place) {
            return Ok(fs::read_to_string(&place)?);
        }
        let is_full_name = revision == "HEAD" || revision.starts_with("refs/");
        let only = if is_full_name { &[][..] } else { &["--heads", "--tags"] };
        let listing = self.run(&[&["ls-remote"], only, &["--", self.url]].concat(), self.cache.scratch.path())?;
        let commits: HashMap<_, _> =
            listing.lines().filter_map(|line| line.split_once('\t')).map(|(commit, name)| (name, commit)).collect();
        let named = |name: &str| commits.get(&*format!("{name}^{{}}")).or(commits.get(name)).copied();
        let tagged = |tag: &str| named(&format!("refs/tags/{}", tag.trim_start_matches("refs/tags/")));
        let tags = commits.keys().filter_map(|name| name.strip_prefix("refs/tags/"));

        let abbreviated = revision::may_be_commit(revision).then_some(revision);
        let moving = || named(revision).or_else(|| named(&format!("refs/heads/{revision}")));
        let (commit, is_pinned) = match (tagged(revision), moving()) {
            (Some(commit), _) => (Some(commit), revision::has_version(revision)),
            (None, Some(commit)) => (Some(commit), false),
            (None, None) => {
                (abbreviated.or_else(|| tagged(revision::newest_in(revision, tags)?)), abbreviated.is_some())
            }
        };
        let commit = commit.context(Misconfiguration("it has no such branch or tag".to_owned()))?;
        if is_pinned {
            cache::store(&place, commit.as_bytes())?;
        }
        Ok(commit.to_owned())
    }

    fn download(&self, commit: &str, folder: &Path) -> Result<()> {
        ensure!(revision::may_be_commit(commit), "its server names no commit");
        self.run(&["init", "--quiet", "--bare", "--template="], folder)?;
        let fetch = ["--git-dir=.", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        match self.run(&[&fetch[..], &["--depth=1", "--", self.url, commit]].concat(), folder) {
            // An abbreviated commit, or a server that gives only whole branches.
            Err(error) if error.is::<Refusal>() => {
                let all = ["--", self.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
                self.run(&[&fetch[..], &all].concat(), folder)?
            }
            done => done?,
        };
        let found = self.run(&["--git-dir=.", "cat-file", "-e", &format!("{commit}^{{commit}}")], folder);
        found.map(drop).map_err(|_| anyhow!("it has no such commit"))
    }

    fn run(&self, arguments: &[&str], folder: &Path) -> Result<String> {
        let mut git = Command::new("git");
        if self.is_trusted {
            // A hook has these for the repository that is checked.
            for name in ["DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "COMMON_DIR"] {
                git.env_remove(format!("GIT_{name}"));
            }
        } else {
            program::without_credentials(&mut git, self.cache.scratch.path());
            git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_ALLOW_PROTOCOL", "https:http:git");
            git.envs(env::var_os("GIT_SSL_CAINFO").map(|file| ("GIT_SSL_CAINFO", file)));
        }
        git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_CEILING_DIRECTORIES", folder.with_file_name(""));
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let watch = || {
            let bytes = size_of_files(&folder.join("objects"));
            (self.progress)(bytes);
            ensure!(bytes <= self.max_bytes, "it is larger than the limit of {} MiB", self.max_bytes >> 20);
            ensure!(self.start.elapsed() < TIME_LIMIT, "it takes longer than the limit of {} s", TIME_LIMIT.as_secs());
            Ok(())
        };
        let running = Running::start("git", git.current_dir(folder).stdin(Stdio::null()), tempfile::tempfile()?)?;
        let finished = running.watch(watch)?;
        watch()?;
        let printed = finished.output().map_err(|error| match error.downcast() {
            Ok(ToolError(message)) => Refusal(message).into(),
            Err(error) => error,
        })?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

/// What git says as it fails. The deployer may have the network or the rights that this job lacks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

fn size_of_files(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}
