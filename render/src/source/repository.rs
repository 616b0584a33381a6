//! A git repository: its trees, the revisions that manifests name, and the base's history.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::{
    blob::Store,
    git::{self, Git},
    revision,
    tree::{Entry, Tree},
};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
/// Whatever the user has configured.
pub(super) const LOG: [&str; 4] = ["log", "--no-show-signature", "--no-follow", "--encoding=UTF-8"];
pub(crate) const UNSHALLOW_ADVICE: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

/// How far back the base's history is read.
const RECENT_DAYS: u64 = 180;
const RECENT_COMMITS: usize = 20;

/// A git repository with a working tree.
pub struct Repository {
    store: Store,
    pub(super) git: Git,
    trees: Mutex<HashMap<String, Option<Arc<Tree>>>>,
}

/// A commit in the base's history.
#[derive(Clone)]
pub struct Commit {
    /// Its hash.
    pub id: String,
    /// When it was committed, in seconds since 1970.
    pub time: u64,
    pub(crate) parent: Option<String>,
}

/// The recent commits that touch some paths, the newest first.
pub(crate) struct History {
    pub commits: Vec<Commit>,
    /// The clone is shallow, and has fewer of them than there may be.
    pub is_cut_short: bool,
    /// When the base was committed.
    pub time: u64,
}

impl Repository {
    /// The one that holds a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::of(Git::open(folder)?)
    }

    /// Another one, which is just this folder and may be bare.
    pub(super) fn open_clone(folder: &Path) -> Result<Self> {
        Self::of(Git::open_clone(folder)?)
    }

    fn of(git: Git) -> Result<Self> {
        Ok(Self { store: Store::start(&git)?, git, trees: Mutex::default() })
    }

    /// The top of its working tree.
    pub fn root(&self) -> &Path {
        &self.git.root
    }

    /// The folder that it was opened at, from its root.
    pub fn prefix(&self) -> &str {
        &self.git.prefix
    }

    /// Whether the commit that is checked out has a file.
    pub fn tracks(&self, path: &str) -> bool {
        self.git.ask(&["cat-file", "-e", &format!("HEAD:{path}")]).is_ok()
    }

    /// The tree at a tag or commit that a manifest names, if this clone has it.
    pub(crate) fn fixed(&self, revision: &str) -> Option<Arc<Tree>> {
        let tag = format!("refs/tags/{}", revision.trim_start_matches("refs/tags/"));
        self.named(&tag).or_else(|| if revision::may_be_commit(revision) { self.named(revision) } else { None })
    }

    /// The tree that a branch or a range of versions stands for today.
    pub(crate) fn floating(&self, revision: &str) -> Option<Arc<Tree>> {
        let branch = |place: &&str| self.named(&format!("refs/{place}/{revision}"));
        let newest = || {
            let tags = self.git.ask(&["tag", "--list", "--no-column"]).ok()?;
            self.fixed(revision::newest_in(revision, tags.lines())?)
        };
        ["remotes/origin", "heads"].iter().find_map(branch).or_else(newest)
    }

    /// The tree at any revision that a manifest may name.
    pub(super) fn at(&self, revision: &str) -> Option<Arc<Tree>> {
        let by_full_name =
            || if revision == "HEAD" || revision.starts_with("refs/") { self.named(revision) } else { None };
        self.fixed(revision).or_else(|| self.floating(revision.trim_start_matches("refs/heads/"))).or_else(by_full_name)
    }

    pub(crate) fn origin_url(&self) -> Option<String> {
        self.git.ask(&["config", "remote.origin.url"]).ok()
    }

    pub(crate) fn remote_urls(&self) -> Vec<String> {
        let remotes = self.git.ask(&["remote", "--verbose"]).unwrap_or_default();
        remotes.lines().filter_map(|line| line.split_whitespace().nth(1)).map(str::to_owned).collect()
    }

    /// Along first parents, which are the states that a deployer has seen.
    pub(crate) fn history(&self, base: &str, paths: &BTreeSet<String>) -> Result<History> {
        let log = [&["--literal-pathspecs"], &LOG[..], &["--first-parent"]].concat();
        let time: u64 = self.git.ask(&[&log[..], &["-1", "--format=%ct", base, "--"]].concat())?.parse()?;
        let names =
            paths.iter().filter(|path| !path.is_empty() && !path.contains('\n')).map(|path| format!("{path}\n"));
        let mut git = self.git.command();
        git.args(log).args(["--format=%H %ct %P", "--stdin"]).arg(format!("--max-count={RECENT_COMMITS}"));
        git.arg(format!("--max-age={}", time.saturating_sub(RECENT_DAYS * 24 * 60 * 60)));
        let listing = git::text(git.stdin(git::input(&format!("{base}\n--\n{}", names.collect::<String>()))?))?;
        let commit = |line: &str| {
            let mut words = line.split_whitespace().map(str::to_owned);
            Some(Commit { id: words.next()?, time: words.next()?.parse().ok()?, parent: words.next() })
        };
        let mut commits: Vec<_> =
            listing.lines().map(commit).collect::<Option<_>>().context("cannot read git's log")?;
        let is_cut_short = commits.pop_if(|last| last.parent.is_none() && self.is_shallow()).is_some();
        Ok(History { commits, is_cut_short, time })
    }

    /// If a commit moves some of these paths into place: where they were, and all that it changes.
    pub(crate) fn moves_to(&self, commit: &Commit, paths: &BTreeSet<String>) -> Result<Option<[BTreeSet<String>; 2]>> {
        let Some(parent) = &commit.parent else { return Ok(None) };
        let list =
            |options: &[&str]| self.git.ask(&[&["diff-tree", "-r", "-z"], options, &[parent, &commit.id]].concat());
        if !list(&["--name-only", "--diff-filter=A"])?.split('\0').any(|path| paths.contains(path)) {
            return Ok(None);
        }
        let renames = list(&["--name-status", "--find-renames", "--diff-filter=R"])?;
        let words: Vec<_> = renames.split_terminator('\0').collect();
        let sources: BTreeSet<_> = words
            .chunks_exact(3)
            .filter(|rename| paths.contains(rename[2]))
            .map(|rename| rename[1].to_owned())
            .collect();
        let all = list(&["--name-only"])?.split_terminator('\0').map(str::to_owned).collect();
        Ok((!sources.is_empty()).then_some([sources, all]))
    }

    /// The files as they were just before a commit.
    pub(crate) fn before(&self, commit: &Commit) -> Result<Arc<Tree>> {
        commit.parent.as_deref().map_or_else(|| Ok(Arc::default()), |parent| self.tree(parent))
    }

    pub(crate) fn ensure_no_missing_blobs(&self) -> Result<()> {
        self.store.ensure_no_missing_blobs()
    }

    pub(super) fn commit(&self, revision: &str) -> Option<String> {
        self.git.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).ok()
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.git.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    fn named(&self, revision: &str) -> Option<Arc<Tree>> {
        let known = self.trees.lock().get(revision).cloned();
        known.unwrap_or_else(|| {
            let tree = self.commit(revision).and_then(|commit| self.tree(&commit).ok());
            self.trees.lock().insert(revision.to_owned(), tree.clone());
            tree
        })
    }

    pub(super) fn tree(&self, commit: &str) -> Result<Arc<Tree>> {
        Ok(self.listed(&["ls-tree", "-r", "-z", "--full-tree", commit], 2)?.into())
    }

    /// The files that a command of git lists. Each has its mode in the first column.
    pub(super) fn listed(&self, command: &[&str], id_column: usize) -> Result<Tree> {
        let mut tree = Tree::default();
        for record in self.git.ask(command)?.split_terminator('\0') {
            let (facts, path) = record.split_once('\t').context("cannot read git's list of files")?;
            if let columns @ [mode, _, _] = &facts.split(' ').collect::<Vec<_>>()[..] {
                self.add(&mut tree, path, mode, columns[id_column])?;
            }
        }
        Ok(tree)
    }

    fn add(&self, tree: &mut Tree, path: &str, mode: &str, id: &str) -> Result<()> {
        let entry = match mode {
            LINK => Entry::Link(self.store.blob(id).text(path)?),
            SUBMODULE => match self.named(id) {
                Some(inner) => return tree.graft(path, &inner),
                None => Entry::Submodule { commit: id.to_owned(), fault: None },
            },
            _ => Entry::File(self.store.blob(id)),
        };
        tree.entries.insert(path.to_owned(), entry);
        Ok(())
    }
}
