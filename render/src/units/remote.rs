//! What a unit reads from elsewhere. It is fetched only once the unit is to be rendered.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{
    address::{GitPlace, is_on_the_web},
    planner::Planner,
    recipe::{Chart, Recipe, Unfetched},
};
use crate::{
    data, paths,
    secrets::without_credentials,
    source::{Blob, LocalCopy, Tree, charts::RemoteChart},
};

impl Planner<'_> {
    pub(super) fn remote_tree(&self, url: &str, revision: &str, recipe: &mut Recipe) -> Result<Arc<Tree>> {
        self.begin_fetch(url, format!("{} at {revision}", without_credentials(url)), recipe)?;
        self.context.remotes.tree(url, revision, self.mode.is_trusted)
    }

    /// The tree of an address that is written in full, and so is this repository only if it has its name.
    pub(super) fn tree_at(
        &self,
        GitPlace { url, revision, path }: &GitPlace,
        recipe: &mut Recipe,
    ) -> Result<Arc<Tree>> {
        if self.context.own_urls.is_named(url) {
            self.own_checkout(revision.as_deref(), recipe)
        } else {
            paths::from_root(path)?;
            self.remote_tree(url, revision.as_deref().unwrap_or("HEAD"), recipe)
        }
    }

    pub(super) fn remote_file(&self, url: &str, recipe: &mut Recipe) -> Result<Blob> {
        let remotes = self.context.remotes;
        ensure!(
            is_on_the_web(url),
            "cannot fetch {}: only https, http and ssh are supported",
            without_credentials(url)
        );
        match remotes.copy_of(url) {
            Some(LocalCopy::Inside(path)) => return recipe.read(self.context.chart_copies, path),
            Some(LocalCopy::Outside(file)) => return Ok(Blob::on_disk(file.clone())),
            None => {}
        }
        if let Some(place) = GitPlace::of_raw_file(url)
            && (self.context.own_urls.is_named(&place.url) || remotes.copy_of(&place.url).is_some())
        {
            let tree = self.tree_at(&place, recipe)?;
            return recipe.read(&tree, &paths::from_root(&place.path)?);
        }
        self.begin_fetch(url, without_credentials(url), recipe)?;
        remotes.file(url)
    }

    fn begin_fetch(&self, url: &str, title: String, recipe: &mut Recipe) -> Result<()> {
        ensure!(!title.contains(data::UNKNOWN), "it reads {title}, which holds a value that is not in the repository");
        if self.mode.is_trusted {
            self.context.remotes.trust(url);
        }
        recipe.remotes.insert(title);
        recipe.is_unfetched |= !self.mode.may_fetch;
        ensure!(self.mode.may_fetch, Unfetched);
        Ok(())
    }
}

/// Until it is fetched, a chart in another repository is like one in a registry: only its values are known.
pub(super) fn or_unfetched(chart: Result<Chart>, path: &str) -> Result<Chart> {
    match chart {
        Err(error) if error.is::<Unfetched>() => Ok(Chart::Remote(RemoteChart::new("", paths::name(path), None))),
        chart => chart,
    }
}
