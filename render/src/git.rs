//! Reads a repository with `git`. Nothing here writes to it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    io::{BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, bail, ensure};
use statewarden_manifests::limits::SOURCE_BYTES;

use crate::{
    program,
    tree::{Bytes, Entry, Tree},
};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const DEEPEN: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

/// A git repository with a working tree.
pub struct Repository {
    root: PathBuf,
    prefix: String,
    blobs: Arc<Blobs>,
    pinned: Mutex<HashMap<String, Option<Arc<Tree>>>>,
}

impl Repository {
    /// The one that holds a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let found = text(git(folder).args(["rev-parse", "--show-toplevel", "--show-prefix"]))?;
        let (root, prefix) = found.split_once('\n').context("git did not name the repository's root")?;
        let (root, prefix) = (fs::canonicalize(root)?, prefix.trim_end_matches(['\n', '/']).to_owned());
        Ok(Self { blobs: Arc::new(Blobs::start(&root)?), root, prefix, pinned: Mutex::default() })
    }

    /// The top of its working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that it was opened at, from its root.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The merge base of `base` and `head`, then `head`. Without a `head`, that is the working tree.
    pub fn revisions(&self, base: &str, head: Option<&str>) -> Result<[Tree; 2]> {
        let (base_commit, head_commit) = (self.commit(base)?, self.commit(head.unwrap_or("HEAD"))?);
        let Ok(shared) = self.ask(&["merge-base", &base_commit, &head_commit]) else {
            ensure!(!self.is_shallow(), "this clone is too shallow to show where the change left {base}: {DEEPEN}");
            bail!("{base} and {} have no commit in common", head.unwrap_or("HEAD"));
        };
        Ok([
            self.tree(&shared)?,
            if head.is_some() {
                self.tree(&head_commit)?
            } else {
                self.working_tree(&[&shared, &base_commit, &head_commit])?
            },
        ])
    }

    /// The tree at a tag or commit that a manifest names. None for a branch, which is taken to follow the change.
    pub(crate) fn pinned(&self, revision: &str) -> Option<Arc<Tree>> {
        let load = || {
            let is_hash = revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
            let tag = format!("refs/tags/{}", revision.trim_start_matches("refs/tags/"));
            self.commit(if is_hash { revision } else { &tag }).and_then(|commit| self.tree(&commit)).ok().map(Arc::new)
        };
        self.pinned
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(revision.to_owned())
            .or_insert_with(load)
            .clone()
    }

    pub(crate) fn remote_urls(&self) -> Vec<String> {
        let remotes = self.ask(&["remote", "--verbose"]).unwrap_or_default();
        remotes.lines().filter_map(|line| line.split_whitespace().nth(1)).map(str::to_owned).collect()
    }

    fn commit(&self, revision: &str) -> Result<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).or_else(|_| {
            let branch = revision.trim_start_matches("origin/");
            let deepen = if self.is_shallow() { format!(". The clone is shallow too: {DEEPEN}") } else { String::new() };
            bail!("this clone has no revision {revision:?}: run `git fetch origin {branch}:refs/remotes/origin/{branch}`, and name origin/{branch}{deepen}")
        })
    }

    fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    fn tree(&self, commit: &str) -> Result<Tree> {
        let mut entries = BTreeMap::new();
        for record in self.ask(&["ls-tree", "-r", "-z", "--full-tree", commit])?.split_terminator('\0') {
            let (facts, path) = record.split_once('\t').context("cannot read git's list of files")?;
            if let [mode, _, id] = facts.split(' ').collect::<Vec<_>>()[..] {
                entries.extend(self.stored(mode, id)?.map(|entry| (path.to_owned(), entry)));
            }
        }
        Ok(Tree::new(entries, self.blobs.clone()))
    }

    /// Tracked files and those that git would offer to add. A sparse checkout's missing ones come from the index.
    fn working_tree(&self, commits: &[&str]) -> Result<Tree> {
        let mut entries = BTreeMap::new();
        let listing = self.ask(&["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"])?;
        let mut is_real_folder = HashMap::new();
        let untracked: Vec<_> = listing.split_terminator('\0').filter_map(|record| record.strip_prefix("? ")).collect();
        let mut ignored = BTreeSet::new();
        for commit in commits {
            ignored.extend(self.ignored_at(commit, &untracked)?);
        }
        let is_ignored = |record: &&str| record.strip_prefix("? ").is_some_and(|path| ignored.contains(path));
        for record in listing.split_terminator('\0').filter(|record| !is_ignored(record)) {
            let (facts, path) =
                record.strip_prefix("? ").map(|path| ("", path)).or(record.split_once('\t')).unwrap_or_default();
            let file = self.root.join(path);
            // A folder of tracked files may have become a link that leads anywhere.
            let folder = file.parent().unwrap_or(&file).to_owned();
            let is_real = |folder: &PathBuf| fs::canonicalize(folder).is_ok_and(|real| real == *folder);
            let found =
                file.symlink_metadata().ok().filter(|_| *is_real_folder.entry(folder).or_insert_with_key(is_real));
            let entry = match (found, facts.split(' ').collect::<Vec<_>>().as_slice()) {
                (Some(found), _) if found.is_symlink() => {
                    Some(Entry::Link(fs::read_link(&file)?.to_string_lossy().into()))
                }
                (Some(found), _) if found.is_file() => Some(Entry::on_disk(file)),
                (None, ["S", mode, id, _]) => self.stored(mode, id)?,
                _ => None,
            };
            entries.extend(entry.map(|entry| (path.to_owned(), entry)));
        }
        Ok(Tree::new(entries, self.blobs.clone()))
    }

    /// A change may edit `.gitignore`, to have its reviewer's own files read.
    fn ignored_at(&self, commit: &str, untracked: &[&str]) -> Result<Vec<String>> {
        let (tree, folder) = (self.tree(commit)?, tempfile::tempdir()?);
        let rules = tree.paths().filter(|path| crate::paths::name(path) == ".gitignore" && tree.is_file(path));
        crate::tree::write(
            &rules.map(|path| Ok((path.to_owned(), tree.read(path)?))).collect::<Result<_>>()?,
            folder.path(),
        )?;
        let mut input = tempfile::tempfile()?;
        untracked.iter().try_for_each(|path| write!(input, "./{path}\0"))?;
        input.rewind()?;
        let mut git = git(folder.path());
        git.arg("--git-dir").arg(self.ask(&["rev-parse", "--absolute-git-dir"])?).arg("--work-tree=.");
        let found = git.args(["check-ignore", "--no-index", "-z", "--stdin"]).stdin(input).output()?;
        ensure!(matches!(found.status.code(), Some(0 | 1)), "git cannot tell which files are ignored");
        Ok(String::from_utf8_lossy(&found.stdout).split_terminator('\0').map(|path| path[2..].to_owned()).collect())
    }

    fn stored(&self, mode: &str, id: &str) -> Result<Option<Entry>> {
        Ok(match mode {
            SUBMODULE => None,
            LINK => Some(Entry::Link(String::from_utf8_lossy(&self.blobs.read(id)?).into_owned())),
            _ => Some(Entry::Blob(id.to_owned())),
        })
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        Ok(text(git(&self.root).args(arguments))?.trim_end_matches('\n').to_owned())
    }
}

fn text(git: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&program::output(git, std::time::Duration::from_secs(600))?).into_owned())
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    git
}

/// One `git cat-file` for all revisions, which reads each blob once.
pub(crate) struct Blobs(Mutex<(Child, BufReader<ChildStdout>, HashMap<String, Bytes>)>);

impl Blobs {
    fn start(root: &Path) -> Result<Self> {
        let mut command = git(root);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(|error| program::cannot_start("git", &error))?;
        let answers = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok(Self(Mutex::new((child, answers, HashMap::new()))))
    }

    pub fn read(&self, id: &str) -> Result<Bytes> {
        let (child, answers, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = known.get(id) {
            return Ok(bytes.clone());
        }
        child.stdin.as_mut().context("git has no input")?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size: u64 = header.split_whitespace().nth(2).with_context(|| format!("git has no object {id}"))?.parse()?;
        // A line end follows, which must be read whatever becomes of the rest.
        let mut content = answers.take(size + 1);
        if size > SOURCE_BYTES as u64 {
            std::io::copy(&mut content, &mut std::io::sink())?;
            bail!("larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        }
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(known.entry(id.to_owned()).or_insert(bytes.into()).clone())
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends.
        let _ = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait();
    }
}
