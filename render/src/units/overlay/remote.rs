//! The bases and files that a kustomization names by their addresses.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::{Collector, Effects};
use crate::{
    error::{Misconfiguration, RenderError},
    paths,
    secrets::without_credentials,
    source::{Blob, Tree},
    units::{
        address::{GitPlace, is_on_the_web},
        recipe::Unfetched,
    },
};

enum Fetched {
    File(Blob),
    Folder(std::sync::Arc<Tree>, GitPlace),
}

impl Collector<'_> {
    /// Its path in the build. One that cannot be had is left out, as the objects beside it can still be judged.
    pub(super) fn remote_resource(&mut self, entry: &str, key: &str, effects: &mut Effects) -> Result<Option<String>> {
        let title = format!("the remote resource {}", without_credentials(entry));
        match self.fetch(entry) {
            Ok(Fetched::File(blob)) => {
                blob.documents(&title)?;
                let path = place_of(entry, "resource.yaml");
                self.overlay.resources.insert(path.clone(), blob);
                Ok(Some(path))
            }
            Ok(Fetched::Folder(tree, GitPlace { url, revision, path })) => {
                let mount = place_of(&format!("{url}\n{revision:?}"), "files");
                let Self { planner, recipe, overlay, seen, depth, .. } = self;
                let mut inner = Collector { planner, tree: &tree, mount: &mount, recipe, overlay, seen, depth: *depth };
                inner.local_resource(&paths::from_root(&path)?, key, effects).map(Some).context(title)
            }
            Err(error) if error.is::<Unfetched>() => Ok(None),
            Err(error) if error.is::<Misconfiguration>() => Err(error),
            Err(error) => {
                self.recipe.fetch_errors.insert(title.clone(), RenderError::from(error).message);
                effects.remotes.insert(title);
                Ok(None)
            }
        }
    }

    /// kustomize tries each address as a file and then as a repository. Most show which they are.
    fn fetch(&mut self, entry: &str) -> Result<Fetched> {
        let (planner, recipe) = (self.planner, &mut *self.recipe);
        let address = entry.split('?').next().unwrap_or_default();
        let (is_marked, place) = match GitPlace::of_base(entry) {
            Some(place) => (address.matches("//").count() > 1 || place.url.ends_with(".git"), Some(place)),
            None => (false, None),
        };
        let is_raw = GitPlace::of_raw_file(entry).is_some() || address.contains("/releases/");
        let is_file = is_on_the_web(entry) && !is_marked && (paths::is_yaml_or_json(address) || is_raw);
        let Some(place) = place.filter(|_| !is_file) else {
            return planner.remote_file(entry, recipe).map(Fetched::File);
        };
        let may_be_file = is_on_the_web(entry) && !is_marked && place.revision.is_none();
        match planner.tree_at(&place, recipe) {
            Ok(tree) => Ok(Fetched::Folder(tree, place)),
            Err(error) if !may_be_file => Err(error),
            Err(error) => {
                let has_objects =
                    |blob: &Blob| blob.documents(entry).is_ok_and(|all| all.iter().any(|it| it.is_object()));
                planner.remote_file(entry, recipe).ok().filter(has_objects).map(Fetched::File).ok_or(error)
            }
        }
    }
}

/// A path in the build for what comes from an address. No repository has a folder called `.git`.
pub(super) fn place_of(address: &str, name: &str) -> String {
    format!(".git/{:.12}/{name}", format!("{:x}", Sha256::digest(address)))
}
