//! Which URLs refer to this repository.

use std::{collections::BTreeSet, sync::Arc};

use super::layout::{Layout, urls_in};
use crate::{
    data::{self, Data},
    paths,
    source::Tree,
};

pub(crate) struct OwnUrls {
    /// Its names, as `owner/name`. Empty if no manifest names one of the remotes, as in a fork or a fresh `git init`.
    names: BTreeSet<String>,
    remotes: BTreeSet<String>,
    trees: [Arc<Tree>; 2],
}

impl OwnUrls {
    /// Its names are those of the remotes that a manifest names, and that of Flux's own source.
    pub fn new(remote_urls: &[String], layouts: &[Layout; 2]) -> Self {
        let remotes: BTreeSet<_> = remote_urls.iter().map(|url| name_in(url)).collect();
        let mut names = BTreeSet::new();
        for (_, object) in layouts.iter().flat_map(Layout::objects) {
            let is_bootstrap = object.kind() == "GitRepository" && object.name() == "flux-system";
            names.extend(urls_in(object).map(name_in).filter(|name| is_bootstrap || remotes.contains(name)));
        }
        Self { names, remotes, trees: layouts.each_ref().map(|layout| layout.tree.clone()) }
    }

    /// A mirror or fork has the same last name. Where no name is known, a path that is here shows it.
    pub fn is_own(&self, url: Option<&str>, path: &str) -> bool {
        let exists = self.trees.iter().any(|tree| tree.is_folder(path) || tree.may_be_file(path));
        let name = match url {
            Some(url) if !self.names.is_empty() && !data::has_variable(url) => name_in(url),
            _ => return exists,
        };
        self.names.contains(&name) || (exists && self.names.iter().any(|own| paths::name(own) == paths::name(&name)))
    }

    /// Whether a URL has one of its names, or that of a remote.
    pub fn is_named(&self, url: &str) -> bool {
        self.names.contains(&name_in(url)) || self.remotes.contains(&name_in(url))
    }

    /// Whether the remotes speak against a URL, which so can be its own only as that of a mirror, or an earlier one.
    pub fn is_doubtful(&self, url: &str) -> bool {
        let is_of_a_fork = self.names.is_empty() && self.is_named_after_remote(&name_in(url));
        !(self.remotes.is_empty() || data::has_variable(url) || self.is_named(url) || is_of_a_fork)
    }

    /// At the base and at the head.
    pub fn trees(&self) -> &[Arc<Tree>; 2] {
        &self.trees
    }

    /// Whether an artifact is named after one of the remotes.
    pub fn is_named_after_remote(&self, url: &str) -> bool {
        self.remotes.iter().any(|remote| paths::name(remote) == paths::name(url))
    }
}

fn name_in(url: &str) -> String {
    let mut parts: Vec<_> = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).take(2).collect();
    parts.reverse();
    parts.join("/").to_lowercase()
}
