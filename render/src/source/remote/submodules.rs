//! Puts the files of the submodules that a clone lacks in their places.

use std::{collections::HashMap, process::Command, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::{Remotes, url};
use crate::{
    paths,
    source::{git, tree::Tree},
};

const MAX_DEPTH: usize = 4;

impl Remotes<'_> {
    /// `url` is the tree's own. A submodule that cannot be had stays, with the reason.
    pub fn with_submodules(
        &self,
        tree: &Arc<Tree>,
        url: Option<&str>,
        is_wanted: &dyn Fn(&str) -> bool,
        is_base: bool,
    ) -> Arc<Tree> {
        self.add_submodules(tree, url, is_wanted, is_base, 0)
    }

    pub(super) fn add_submodules(
        &self,
        tree: &Arc<Tree>,
        url: Option<&str>,
        is_wanted: &dyn Fn(&str) -> bool,
        is_base: bool,
        depth: usize,
    ) -> Arc<Tree> {
        let (mut whole, mut addresses) = (tree.clone(), HashMap::new());
        for (path, commit) in tree.submodules().filter(|(path, _)| is_wanted(path)) {
            // One inside a submodule that the clone does have is listed there.
            let holder = paths::ancestors(path).find(|folder| tree.has(&paths::child(folder, ".gitmodules")));
            let mut fetch = || {
                ensure!(depth < MAX_DEPTH, "submodules nest deeper than the limit of {MAX_DEPTH}");
                let holder = holder.context("no .gitmodules has its address")?;
                let listed = addresses.entry(holder).or_insert_with(|| listed_in(tree, holder).unwrap_or_default());
                let written = listed.get(path).context("no .gitmodules has its address")?;
                let address = url::of_submodule(written, url.filter(|_| holder.is_empty()));
                let address = address.context("its address starts at a remote that this clone lacks")?;
                if is_base {
                    self.trust(&address);
                }
                self.nested_tree(&address, commit, is_base, depth + 1)
            };
            Arc::make_mut(&mut whole).put_submodule(path, fetch());
        }
        whole
    }
}

/// The addresses in the `.gitmodules` of a folder, by path.
fn listed_in(tree: &Tree, folder: &str) -> Result<HashMap<String, String>> {
    let text = tree.text_of(&paths::child(folder, ".gitmodules"))?.unwrap_or_default();
    let mut git = Command::new("git");
    let listing =
        git::text(git.args(["config", "--no-includes", "--file=-", "-z", "--list"]).stdin(git::input(&text)?))?;
    let entries: HashMap<_, _> = listing.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
    let address = |(key, path): (&&str, &&str)| {
        let url = entries.get(&*format!("{}.url", key.strip_suffix(".path")?))?;
        Some((paths::child(folder, path), (*url).to_owned()))
    };
    Ok(entries.iter().filter_map(address).collect())
}
