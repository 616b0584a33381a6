//! What a Flux source leaves out: `sourceignore/` in fluxcd/pkg.

use anyhow::Result;

use super::recipe::Recipe;
use crate::{
    paths::{self, Patterns},
    source::Tree,
};

/// The YAML that a source leaves out unless it has rules of its own.
const IGNORED: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n\
    codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

/// Each set of rules with the folder that it holds in, from the weakest.
pub(super) struct Ignored(Vec<(String, Patterns)>);

impl Ignored {
    pub fn in_folder(tree: &Tree, folder: &str, of_source: Option<&str>, recipe: &mut Recipe) -> Result<Self> {
        let mut files: Vec<_> = tree.paths().filter(|path| paths::name(path) == ".sourceignore").collect();
        files.sort_by_key(|path| path.len());
        let mut rules = Vec::new();
        for (path, base) in files.iter().map(|path| (path, paths::parent(path))) {
            if paths::overlap(folder, base) {
                rules.push((base.to_owned(), Patterns::new(recipe.read(tree, path)?.text(path)?.lines())?));
            }
        }
        let default = if files.is_empty() { IGNORED } else { "" };
        rules.push((String::new(), Patterns::new(of_source.unwrap_or(default).lines())?));
        Ok(Self(rules))
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.iter().rev().find_map(|(base, rules)| rules.decide(paths::below(path, base)?)) == Some(true)
    }
}
