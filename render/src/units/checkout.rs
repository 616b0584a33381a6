//! Which files a git source stands for.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::{artifact, planner::Planner, recipe::Recipe};
use crate::{
    data::{self, Data},
    paths,
    secrets::without_credentials,
    source::{Tree, revision::is_commit},
};

/// A Flux source.
pub(super) struct Checkout {
    /// Without the files that it ignores.
    pub tree: Arc<Tree>,
    /// The folder in the tree that is its root.
    pub root: String,
}

impl Planner<'_> {
    /// The tree that holds `path` for a git source.
    pub(super) fn checkout(
        &self,
        url: Option<&str>,
        revision: Option<&str>,
        path: &str,
        recipe: &mut Recipe,
    ) -> Result<Arc<Tree>> {
        let lacks = |revision: &str| is_fixed(revision) && self.context.repository.fixed(revision).is_none();
        let doubtful = url.filter(|url| self.context.own_urls.is_doubtful(url));
        if !(self.is_elsewhere(url, path) || (doubtful.is_some() && revision.is_some_and(lacks))) {
            recipe.guessed_urls.extend(doubtful.map(without_credentials));
            return self.own_checkout(revision, recipe);
        }
        let url = url.with_context(|| format!("{path}/ is not in this repository, but in its source"))?;
        self.remote_tree(url, or_head(revision), recipe)
    }

    /// Whether a source that has `path` is another repository.
    pub(super) fn is_elsewhere(&self, url: Option<&str>, path: &str) -> bool {
        let own_urls = self.context.own_urls;
        let known = [path].into_iter().chain(paths::ancestors(path)).find(|folder| !data::has_variable(folder));
        !own_urls.is_own(url, known.unwrap_or_default())
            || url.is_some_and(|url| self.context.remotes.copy_of(url).is_some() && !own_urls.is_named(url))
    }

    pub(super) fn own_checkout(&self, revision: Option<&str>, recipe: &mut Recipe) -> Result<Arc<Tree>> {
        let revision = or_head(revision);
        let (repository, branch) = (self.context.repository, revision.trim_start_matches("refs/heads/"));
        if self.context.targets.contains(branch) {
            return Ok(self.tree().clone());
        }
        if let Some(tree) = repository.fixed(revision) {
            return Ok(tree);
        }
        ensure!(!is_fixed(revision), "this clone has no revision {revision}: run `git fetch --tags`");
        recipe.branches.insert(branch.to_owned());
        if !self.mode.has_switched {
            return Ok(self.tree().clone());
        }
        repository.floating(branch).with_context(|| {
            format!("its source moves to or from {revision}, which this clone lacks: fetch all branches and tags")
        })
    }

    /// The same for a source of an Application.
    pub(super) fn argo_cd_checkout(&self, source: &Value, path: &str, recipe: &mut Recipe) -> Result<Arc<Tree>> {
        let (url, revision) = (source.text("repoURL"), source.scalar("targetRevision"));
        // Every repository has a root, so that shows nothing unless it has something to deploy.
        let is_bare_root = path.is_empty() && source["ref"].is_null() && !source.is_true("directory.recurse");
        match url.filter(|url| is_bare_root && self.context.own_urls.is_doubtful(url)) {
            Some(url) if !self.context.layout.deploys_its_root() => {
                self.remote_tree(url, or_head(revision.as_deref()), recipe)
            }
            _ => self.checkout(url, revision.as_deref(), path, recipe),
        }
    }

    /// The same for a Flux `sourceRef`.
    pub(super) fn flux_checkout(
        &self,
        reference: &Value,
        namespace: &str,
        path: &str,
        recipe: &mut Recipe,
    ) -> Result<Checkout> {
        let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
        let namespace = reference.text("namespace").unwrap_or(namespace);
        let source = self.find(kind, namespace, name, recipe).unwrap_or_default();
        if source.kind() == artifact::GENERATOR {
            let (origin, root) = artifact::origin(&source, name, path)?;
            let checkout = self.flux_checkout(origin, namespace, &paths::join(&root, path)?, recipe)?;
            return Ok(Checkout { root, ..checkout });
        }
        let tree = if kind == "GitRepository" {
            let keys = ["commit", "name", "semver", "tag", "branch"];
            let revision = keys.iter().find_map(|key| source.at("spec.ref").scalar(key));
            for included in source.items("spec.include") {
                let place = included.text("toPath").or(included.text("repository.name")).unwrap_or_default();
                if paths::overlap(path, &paths::from_root(place)?) {
                    recipe.fail(anyhow!("its source has another repository at {place}/, which is not supported"));
                }
            }
            let url = source.text("spec.url");
            let by_default = self.is_elsewhere(url, path).then_some("master");
            self.checkout(url, revision.as_deref().or(by_default), path, recipe)?
        } else {
            // An artifact is mostly this repository, pushed by its CI. For the root, only its name can tell.
            ensure!(
                !path.is_empty()
                    || self.context.own_urls.is_named_after_remote(source.text("spec.url").unwrap_or_default()),
                "it deploys all of the {kind} {name}, which is not named after this repository"
            );
            // Which commit an artifact was made from is known only where its tag is one of the repository's.
            let version = ["digest", "semver", "tag"].iter().find_map(|key| source.at("spec.ref").scalar(key));
            recipe.branches.extend(version.clone());
            let own =
                self.checkout(None, None, path, recipe).with_context(|| format!("its source is the {kind} {name}"))?;
            match version {
                Some(version) if self.mode.has_switched => self.checkout(None, Some(&version), path, recipe)?,
                _ => own,
            }
        };
        let tree = match source.text("spec.layerSelector.operation") {
            Some("copy") => tree,
            _ => {
                self.context.layout.artifacts.of(&tree, source.text("spec.ignore").unwrap_or_default(), path, recipe)?
            }
        };
        Ok(Checkout { tree, root: String::new() })
    }
}

fn or_head(revision: Option<&str>) -> &str {
    revision.filter(|revision| !revision.is_empty()).unwrap_or("HEAD")
}

fn is_fixed(revision: &str) -> bool {
    semver::Version::parse(revision.trim_start_matches('v')).is_ok() || is_commit(revision)
}

/// Fails if a Flux source does not hold the files that its unit has been planned from.
pub(super) fn ensure_as_in_source(recipe: &Recipe) -> Result<()> {
    for source in recipe.references.iter().filter(|source| source.kind() == "GitRepository") {
        let folders: Vec<_> = source.texts("spec.sparseCheckout").map(paths::from_root).collect::<Result<_>>()?;
        let is_left_out = |path: &&String| {
            path.contains('/') && !folders.iter().any(|folder| paths::overlap(paths::parent(path), folder))
        };
        if !folders.is_empty()
            && let Some(path) = recipe.inputs.iter().find(is_left_out)
        {
            bail!("it reads {path}, which its source's sparseCheckout leaves out");
        }
        // A file that is missing here may come from there.
        ensure!(
            recipe.error.is_none() || source.items("spec.include").is_empty(),
            "its GitRepository includes another repository"
        );
    }
    Ok(())
}
