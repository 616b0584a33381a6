//! The two revisions that are compared.

use std::{collections::BTreeSet, fs, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{
    blob::Blob,
    git,
    repository::{LOG, Repository, UNSHALLOW_ADVICE},
    tree::{Entry, Tree},
};
use crate::paths;

/// The two sides of a change.
pub struct Revisions {
    /// The merge base, then the head.
    pub trees: [Arc<Tree>; 2],
    /// The messages of the change's own commits.
    pub messages: String,
    /// Whether the head is what is checked out.
    pub is_checked_out: bool,
    pub(crate) base: String,
    /// The branches that will have the change.
    pub(crate) targets: BTreeSet<String>,
}

impl Repository {
    /// From the merge base of `base` and `head` to `head`. Without a `head`, that is the working tree.
    pub fn revisions(&self, base: &str, head: Option<&str>) -> Result<Revisions> {
        let (base_commit, head_commit) = (self.required(base)?, self.required(head.unwrap_or("HEAD"))?);
        // The working tree of a merge that is under way has both parents.
        let merged = if head.is_none() { self.commit("MERGE_HEAD") } else { None };
        let parents: Vec<_> = [&head_commit].into_iter().chain(&merged).map(String::as_str).collect();
        let Ok(merge_base) = self.git.ask(&[&["merge-base", &base_commit], &parents[..]].concat()) else {
            ensure!(
                !self.is_shallow(),
                "this clone is too shallow to show where the change left {base}: {UNSHALLOW_ADVICE}"
            );
            bail!("{base} and {} have no commit in common", head.unwrap_or("HEAD"));
        };
        let base_tree = self.tree(&merge_base)?;
        let tree_of = |commit: &str| if commit == merge_base { Ok(base_tree.clone()) } else { self.tree(commit) };
        let mut head_tree = tree_of(&head_commit)?;
        if head.is_none() {
            head_tree = self.working_tree(&head_tree, &[&base_tree, &*tree_of(&base_commit)?])?.into();
        }
        let not_in_base = format!("^{base_commit}");
        Ok(Revisions {
            trees: [base_tree, head_tree],
            messages: self.git.ask(&[&LOG[..], &["--format=%B", &not_in_base], &parents, &["--"]].concat())?,
            is_checked_out: head.is_none() || self.commit("HEAD") == Some(head_commit),
            base: merge_base,
            targets: self.targets(base, head.unwrap_or("HEAD")),
        })
    }

    /// The base's branch and the head's. A base that is no branch is taken to be on the default one.
    fn targets(&self, base: &str, head: &str) -> BTreeSet<String> {
        let branch = |revision: &str| {
            let full =
                self.git.ask(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision]).ok()?;
            let remote = full.strip_prefix("refs/remotes/").and_then(|rest| Some(rest.split_once('/')?.1));
            remote.or(full.strip_prefix("refs/heads/")).map(str::to_owned)
        };
        let named = if base == "HEAD" { None } else { branch(base) };
        let usual = || branch("origin/HEAD").into_iter().chain(["main", "master"].map(str::to_owned)).collect();
        let bases = named.map_or_else(usual, |named| vec![named]);
        bases.into_iter().chain(branch(head)).chain(["HEAD".to_owned()]).collect()
    }

    fn required(&self, revision: &str) -> Result<String> {
        self.commit(revision).with_context(|| {
            let branch = revision.trim_start_matches("origin/");
            let fetch = format!("git fetch origin {branch}:refs/remotes/origin/{branch}");
            let deepen = if self.is_shallow() {
                ". The clone is shallow too: ".to_owned() + UNSHALLOW_ADVICE
            } else {
                String::new()
            };
            format!("this clone has no revision {revision:?}: run `{fetch}`, and name origin/{branch}{deepen}")
        })
    }

    /// The working tree as `git commit` would store it, through git's filters. It is compared with `others`.
    fn working_tree(&self, committed: &Tree, others: &[&Tree]) -> Result<Tree> {
        self.git.copy_index()?;
        self.git.ask(&["add", "--update"]).context("cannot read the working tree")?;
        let mut tree = self.listed(&["ls-files", "-z", "--stage"], 1)?;

        let listing = self.git.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        // One that was committed has been removed from the index, and the next commit will not have it.
        let mut untracked: BTreeSet<_> = listing.split_terminator('\0').filter(|path| !committed.has(path)).collect();
        for revision in others.iter().chain([&committed]) {
            self.drop_ignored(&mut untracked, revision)?;
        }
        // A name that ends in a slash is another repository.
        for path in untracked.into_iter().filter(|path| !path.ends_with('/')) {
            let file = self.git.root.join(path);
            // One that cannot be read matters only if something reads it.
            let entry = fs::read_link(&file)
                .map_or(Entry::File(Blob::on_disk(file)), |target| Entry::Link(target.to_string_lossy().into()));
            tree.entries.insert(path.to_owned(), entry);
        }
        Ok(tree)
    }

    /// A change may edit `.gitignore`, to have its reviewer's own files read.
    fn drop_ignored(&self, untracked: &mut BTreeSet<&str>, revision: &Tree) -> Result<()> {
        if untracked.is_empty() {
            return Ok(());
        }
        let folder = tempfile::tempdir()?;
        for (path, entry) in revision.entries.iter().filter(|(path, _)| paths::name(path) == ".gitignore") {
            if let Entry::File(rules) = entry {
                let file = folder.path().join(paths::from_root(path)?);
                fs::create_dir_all(file.with_file_name(""))?;
                fs::write(file, rules.bytes(path)?)?;
            }
        }
        // With a dot in front, no name is taken for a pathspec's magic.
        let names: String = untracked.iter().map(|path| format!("./{path}\0")).collect();
        let mut git = self.git.command_in(folder.path());
        let found = git.args(["check-ignore", "--no-index", "-z", "--stdin"]).stdin(git::input(&names)?).output()?;
        ensure!(matches!(found.status.code(), Some(0 | 1)), "git cannot tell which files are ignored");
        for path in git::decoded(&found.stdout).split_terminator('\0') {
            untracked.remove(path.trim_start_matches("./"));
        }
        Ok(())
    }
}
