//! The settings for a repository, which the change that is judged may have edited.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use statewarden::{Root, Settings};
use statewarden_manifests::parse_settings;
use statewarden_render::{LocalCopy, Repository, Revisions, Tree};

use super::weakening;
use crate::config::{Config, DEFAULT_FILE};

pub struct RepoSettings {
    pub settings: Settings,
    pub local_charts: Vec<(String, LocalCopy)>,
    pub sources: Vec<(String, LocalCopy)>,
    /// With paths from the repository's root.
    pub roots: Vec<Root>,
    /// The base's, if the change edits them.
    pub earlier_roots: Option<Vec<Root>>,
    /// What the change itself does to them, in sentences for whoever reviews it.
    pub changes: Vec<String>,
    /// False if they come from elsewhere, and so the change has no say in them.
    pub is_from_repository: bool,
    /// The base's `exclude`.
    pub was_excluded: Vec<String>,
}

impl RepoSettings {
    /// From `--config`, or else from the head's `statewarden.yaml` in the folder that was named, or in the root.
    pub fn read(config: &Config, repository: &Repository, revisions: &Revisions) -> Result<Self> {
        let places = match config.file() {
            None => vec![
                Path::new(repository.prefix()).join(DEFAULT_FILE).to_string_lossy().replace('\\', "/"),
                DEFAULT_FILE.to_owned(),
            ],
            Some(file) => match tracked_path(file, repository) {
                Some(path) if revisions.is_checked_out => vec![path],
                _ => return Self::from_elsewhere(config, file, repository, revisions),
            },
        };
        let first_in = |tree: &Tree| -> Result<_> {
            let found =
                places.iter().find_map(|file| Some(tree.text_of(file).transpose()?.map(|text| (file.as_str(), text))));
            Ok(found.transpose()?.unwrap_or((DEFAULT_FILE, String::new())))
        };
        let [base, head] = &revisions.trees;
        // The change may be the one that fixes the file.
        let ((old_file, old_text), (file, text)) = (first_in(base).unwrap_or_default(), first_in(head)?);
        let (old, settings) = (parse_settings(old_file, &old_text).unwrap_or_default(), parse_settings(file, &text)?);
        let mut changes = weakening::settings_edited(file, [&old_text, &text], [&old, &settings]);

        let files = [old_file, file].map(|file| repository.root().join(file));
        let place = |side: usize| Place { file: &files[side], repository, revisions };
        let mut merged = |noun: &str, earlier: Copies, copies: Copies| {
            let mut kept = Vec::new();
            for entry in copies {
                if matches!(entry.1, LocalCopy::Inside(_)) || earlier.contains(&entry) {
                    kept.push(entry);
                    continue;
                }
                let key = entry.0;
                changes.push(format!(
                    "This change maps the {noun} {key} outside the repository, which counts only once it is merged"
                ));
                kept.extend(earlier.iter().filter(|(own, _)| *own == key).cloned());
            }
            kept
        };
        let local_charts = merged("chart", place(0).charts(&old), place(1).charts(&settings));
        let sources = merged("source", place(0).sources(&old), place(1).sources(&settings));
        let roots = place(1).roots(&settings)?;
        let earlier_roots = Some(place(0).roots(&old).unwrap_or_default()).filter(|earlier| *earlier != roots);
        let was_excluded = old.exclude;
        Ok(Self {
            settings,
            local_charts,
            sources,
            roots,
            earlier_roots,
            changes,
            is_from_repository: true,
            was_excluded,
        })
    }

    fn from_elsewhere(config: &Config, file: &Path, repository: &Repository, revisions: &Revisions) -> Result<Self> {
        let (settings, file) = (config.load()?, without_dots(&std::path::absolute(file)?));
        let place = Place { file: &file, repository, revisions };
        Ok(Self {
            local_charts: place.charts(&settings),
            sources: place.sources(&settings),
            roots: place.roots(&settings)?,
            settings,
            earlier_roots: None,
            changes: Vec::new(),
            is_from_repository: false,
            was_excluded: Vec::new(),
        })
    }
}

type Copies = Vec<(String, LocalCopy)>;

/// Where a file of settings is, at which its paths start.
struct Place<'a> {
    file: &'a Path,
    repository: &'a Repository,
    revisions: &'a Revisions,
}

impl Place<'_> {
    /// A path that stays in the repository is read from its revisions, so no link in the checkout can lead it outside.
    fn copy(&self, path: &str) -> LocalCopy {
        let full = without_dots(&self.file.with_file_name(path));
        match full.strip_prefix(self.repository.root()) {
            Ok(inside) => LocalCopy::Inside(inside.to_string_lossy().replace('\\', "/")),
            Err(_) => LocalCopy::Outside(full),
        }
    }

    fn charts(&self, settings: &Settings) -> Copies {
        settings.charts.iter().map(|(chart, path)| (chart.clone(), self.copy(path))).collect()
    }

    /// A job may put a clone into its checkout. It counts as outside while no revision has anything there.
    fn sources(&self, settings: &Settings) -> Copies {
        let copy = |path: &str| match self.copy(path) {
            LocalCopy::Inside(path) if !self.revisions.trees.iter().any(|tree| tree.reaches(&path)) => {
                LocalCopy::Outside(self.repository.root().join(path))
            }
            copy => copy,
        };
        settings.sources.iter().map(|(url, path)| (url.clone(), copy(path))).collect()
    }

    /// For a file outside the repository, their paths start at its root.
    fn roots(&self, settings: &Settings) -> Result<Vec<Root>> {
        let top = self.repository.root().join(DEFAULT_FILE);
        let place = if self.file.starts_with(self.repository.root()) { self } else { &Place { file: &top, ..*self } };
        let mut roots = settings.roots.clone();
        for path in roots.iter_mut().flat_map(|root| [&mut root.path].into_iter().chain(&mut root.values)) {
            let LocalCopy::Inside(inside) = place.copy(path) else {
                bail!("in the setting `roots`, {path} is outside the repository")
            };
            *path = inside;
        }
        Ok(roots)
    }
}

/// Its path in the repository, if the change can edit it, or a link on the way to it.
fn tracked_path(file: &Path, repository: &Repository) -> Option<String> {
    let file = std::path::absolute(file).ok()?;
    let root =
        file.ancestors().filter(|folder| folder.canonicalize().is_ok_and(|real| real == repository.root())).last()?;
    let inside = without_dots(&repository.root().join(file.strip_prefix(root).ok()?));
    let inside = inside.strip_prefix(repository.root()).ok()?;
    let text = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let is_edited =
        |path: &Path| (path == inside || repository.root().join(path).is_symlink()) && repository.tracks(&text(path));
    inside.ancestors().any(is_edited).then(|| text(inside))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut full = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            full.pop();
        } else {
            full.push(part);
        }
    }
    full
}
