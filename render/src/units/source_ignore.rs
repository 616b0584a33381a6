//! What a Flux source leaves out: `sourceignore/` in fluxcd/pkg.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

use super::recipe::Recipe;
use crate::{paths, source::Tree};

const FILE_NAME: &str = ".sourceignore";
const ALWAYS: &str = ".gitignore .gitmodules .gitattributes";
/// These give way to any rule of the repository or the source.
const BY_DEFAULT: &str = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml \
    .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml \
    .sops.yaml .flux.yaml";

/// Each holds a copy of its tree.
const MAX_KEPT: usize = 16;

/// What sources make of trees, by the tree and the `spec.ignore`. Thousands of units may share one.
#[derive(Default)]
pub(super) struct Artifacts(Mutex<Vec<(Arc<Tree>, String, Lazy)>>);

type Lazy = Arc<OnceLock<Artifact>>;

struct Artifact {
    /// The paths of the `.sourceignore` files.
    rule_files: Vec<String>,
    kept: Result<Arc<Tree>, String>,
}

impl Artifacts {
    /// The files that a source hands to a unit which begins in `folder`.
    pub fn of(&self, whole: &Arc<Tree>, ignore: &str, folder: &str, recipe: &mut Recipe) -> Result<Arc<Tree>> {
        let lazy = self.entry(whole, ignore);
        let artifact = lazy.get_or_init(|| {
            let rule_files: Vec<_> =
                whole.paths().filter(|path| paths::name(path) == FILE_NAME).map(str::to_owned).collect();
            let kept = kept(whole, &rule_files, ignore).map(Arc::new).map_err(|error| format!("{error:#}"));
            Artifact { rule_files, kept }
        });
        for path in artifact.rule_files.iter().filter(|path| paths::overlap(folder, paths::parent(path))) {
            recipe.read(whole, path)?;
        }
        artifact.kept.clone().map_err(anyhow::Error::msg)
    }

    fn entry(&self, whole: &Arc<Tree>, ignore: &str) -> Lazy {
        let mut all = self.0.lock();
        let position = all.iter().position(|(tree, own, _)| Arc::ptr_eq(tree, whole) && own == ignore);
        let entry = position.map_or_else(|| (whole.clone(), ignore.to_owned(), Lazy::default()), |at| all.remove(at));
        all.insert(0, entry);
        all.truncate(MAX_KEPT);
        all[0].2.clone()
    }
}

fn kept(whole: &Tree, rule_files: &[String], ignore: &str) -> Result<Tree> {
    let mut in_folders = HashMap::new();
    for path in rule_files {
        in_folders.insert(paths::parent(path), Rules::new(whole.file(path)?.text(path)?.lines())?);
    }
    let of_source = Rules::new(ignore.lines())?;
    let has_rules = in_folders.values().chain([&of_source]).any(|rules| !rules.0.is_empty());
    let built_in = Rules::new(ALWAYS.split(' ').chain(if has_rules { "" } else { BY_DEFAULT }.split(' ')))?;
    Ok(whole.ignoring(|path| {
        let nearest = || paths::ancestors(path).find_map(|at| in_folders.get(at)?.decide(paths::below(path, at)?));
        of_source.decide(path).or_else(nearest).or_else(|| built_in.decide(path)) == Some(true)
    }))
}

/// Each rule has its line's number for its origin.
struct Rules(Gitignore);

impl Rules {
    fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        for (number, line) in lines.enumerate() {
            // For Flux, braces are plain characters, and a malformed pattern matches nothing.
            let line = line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}");
            let _ = builder.add_line(Some(PathBuf::from(format!("{number:010}"))), &line);
        }
        Ok(Self(builder.build()?))
    }

    /// Unlike git, Flux goes by the last rule that matches the file or any folder above it.
    fn decide(&self, file: &str) -> Option<bool> {
        let folders = paths::ancestors(file).filter(|folder| !folder.is_empty());
        let matches = folders.map(|folder| self.0.matched(folder, true)).chain([self.0.matched(file, false)]);
        let last = matches.filter_map(|found| found.inner().copied()).max_by_key(|rule| rule.from())?;
        Some(!last.is_whitelist())
    }
}
