//! The working tree, as `git commit` would store it.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result, ensure};

use super::{
    blob::Blob,
    git,
    repository::Repository,
    tree::{Entry, Tree},
};
use crate::paths;

impl Repository {
    /// Tracked files come through git's filters, as a commit's have. `others` are what it is compared with.
    pub(super) fn working_tree(&self, committed: &Tree, others: &[&Tree]) -> Result<Tree> {
        self.git.copy_index()?;
        self.git.ask(&["add", "--update"]).context("cannot read the working tree")?;
        let mut tree = self.listed(&["ls-files", "-z", "--stage"], 1)?;

        let listing = self.git.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        // One that was committed has been removed from the index, and the next commit will not have it.
        let mut untracked: BTreeSet<_> = listing.split_terminator('\0').filter(|path| !committed.has(path)).collect();
        for revision in others.iter().chain([&committed]) {
            self.drop_ignored(&mut untracked, revision)?;
        }
        for path in untracked {
            let file = self.git.root.join(path);
            // One that cannot be read matters only if something reads it. A name with a slash is another repository.
            let entry = fs::read_link(&file)
                .map_or(Entry::File(Blob::on_disk(file)), |target| Entry::Link(target.to_string_lossy().into()));
            tree.entries.extend((!path.ends_with('/')).then(|| (path.to_owned(), entry)));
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
