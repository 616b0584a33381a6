//! Runs `git` so that it writes nothing to the repository.

use std::{
    env,
    fs::{self, File},
    io::{Seek, Write},
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::program;

/// A partial clone fetches as it goes.
const TIME_LIMIT: Duration = Duration::from_secs(600);
const SETTINGS: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false"];

pub(super) struct Git {
    pub root: PathBuf,
    /// The folder that it was opened at, from its root.
    pub prefix: String,
    folder: PathBuf,
    /// Takes the objects that git writes, and has as alternates those of the repository and its submodules.
    scratch: TempDir,
}

impl Git {
    pub fn open(place: &Path) -> Result<Self> {
        ensure!(place.is_dir(), "{} is not a folder", place.display());
        let mut git = Command::new("git");
        // A hook in a linked worktree gets this alone, with which git takes any folder for the root.
        if env::var_os("GIT_WORK_TREE").is_none() {
            git.env_remove("GIT_DIR");
        }
        git.arg("-C").arg(place).args(["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
        let found = text(git.args(["--git-common-dir", "--show-prefix"]).stdin(Stdio::null()))?;
        let [root, folder, common, prefix] = found.splitn(4, '\n').collect::<Vec<_>>()[..] else {
            bail!("git did not name the repository's root")
        };
        let prefix = prefix.trim_end_matches(['\n', '/']).to_owned();
        Self::of(fs::canonicalize(root)?, prefix, folder.into(), &fs::canonicalize(place.join(common))?)
    }

    /// For a folder that is a clone itself, bare or not. A repository around it does not count.
    pub fn open_clone(place: &Path) -> Result<Self> {
        let place = fs::canonicalize(place).with_context(|| format!("cannot open {}", place.display()))?;
        let own = Some(place.join(".git")).filter(|own| own.exists()).unwrap_or_else(|| place.clone());
        let mut git = Command::new("git");
        git.env_remove("GIT_WORK_TREE").env_remove("GIT_COMMON_DIR").env("GIT_DIR", own).current_dir(&place);
        let found = text(git.args(["rev-parse", "--absolute-git-dir", "--git-common-dir"]).stdin(Stdio::null())).ok();
        let folders = found.as_ref().and_then(|found| found.trim_end().split_once('\n'));
        let (folder, common) = folders.with_context(|| format!("{} is no git repository", place.display()))?;
        Self::of(place.clone(), String::new(), folder.into(), &fs::canonicalize(place.join(common))?)
    }

    fn of(root: PathBuf, prefix: String, folder: PathBuf, common: &Path) -> Result<Self> {
        let (mut stores, scratch) = (vec![common.join("objects")], tempfile::tempdir()?);
        [common, &folder].iter().for_each(|folder| add_submodules(&folder.join("modules"), &mut stores));
        fs::create_dir_all(scratch.path().join("objects/info"))?;
        let lines: Vec<_> = stores.iter().map(|store| store.display().to_string()).collect();
        fs::write(scratch.path().join("objects/info/alternates"), lines.join("\n"))?;
        Ok(Self { root, prefix, folder, scratch })
    }

    pub fn command(&self) -> Command {
        self.command_in(&self.root)
    }

    /// With another folder for its working tree.
    pub fn command_in(&self, tree: &Path) -> Command {
        let mut git = Command::new("git");
        git.current_dir(tree).env("GIT_DIR", &self.folder).env("GIT_WORK_TREE", tree).stdin(Stdio::null());
        git.env("GIT_OBJECT_DIRECTORY", self.scratch.path().join("objects"));
        git.env("GIT_INDEX_FILE", self.scratch.path().join("index"));
        for mode in ["LITERAL", "GLOB", "NOGLOB", "ICASE"] {
            git.env_remove(format!("GIT_{mode}_PATHSPECS"));
        }
        git.arg("--no-optional-locks").args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        git
    }

    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        Ok(text(self.command().args(arguments))?.trim_end_matches('\n').to_owned())
    }

    /// Has all commands work on a fresh copy of the index. In a hook that is the one which is being committed.
    pub fn copy_index(&self) -> Result<()> {
        let named = env::var_os("GIT_INDEX_FILE").and_then(|path| fs::canonicalize(path::absolute(path).ok()?).ok());
        let own = fs::canonicalize(&self.folder)?;
        let index = named.filter(|path| path.starts_with(&own)).unwrap_or(own.join("index"));
        if index.exists() {
            let copy = self.scratch.path().join("index");
            fs::copy(&index, &copy).context("cannot read git's index")?;
            // By this time git knows which files may have changed unseen.
            File::options().write(true).open(copy)?.set_modified(index.metadata()?.modified()?)?;
        }
        Ok(())
    }
}

pub(super) fn text(git: &mut Command) -> Result<String> {
    Ok(decoded(&program::output(git, TIME_LIMIT)?))
}

/// With escapes for the bytes that are not UTF-8, so that two names stay two.
pub(super) fn decoded(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// Standard input for a list that may be too long for the command line.
pub(super) fn input(text: &str) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn add_submodules(folder: &Path, stores: &mut Vec<PathBuf>) {
    for inner in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if inner.join("HEAD").is_file() {
            stores.push(inner.join("objects"));
            add_submodules(&inner.join("modules"), stores);
        } else {
            add_submodules(&inner, stores);
        }
    }
}
