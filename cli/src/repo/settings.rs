//! The settings for a repository, which the change that is judged may have edited.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use statewarden::Settings;
use statewarden_manifests::parse_settings;
use statewarden_render::{LocalChart, Repository, Revisions, Tree};

use super::weakening;
use crate::config::{Config, DEFAULT_FILE};

pub struct RepoSettings {
    pub settings: Settings,
    pub local_charts: Vec<(String, LocalChart)>,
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
                _ => return Self::from_elsewhere(config, file, repository),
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

        let copies =
            |settings: &Settings, file: &str| local_charts(settings, &repository.root().join(file), repository);
        let (earlier, mut local_charts) = (copies(&old, old_file), Vec::new());
        for entry in copies(&settings, file) {
            if matches!(entry.1, LocalChart::Inside(_)) || earlier.contains(&entry) {
                local_charts.push(entry);
                continue;
            }
            let chart = entry.0;
            changes.push(format!(
                "This change maps the chart {chart} outside the repository, which counts only once it is merged"
            ));
            local_charts.extend(earlier.iter().filter(|(own, _)| *own == chart).cloned());
        }
        Ok(Self { settings, local_charts, changes, is_from_repository: true, was_excluded: old.exclude })
    }

    fn from_elsewhere(config: &Config, file: &Path, repository: &Repository) -> Result<Self> {
        let settings = config.load()?;
        let local_charts = local_charts(&settings, &std::path::absolute(file)?, repository);
        Ok(Self { settings, local_charts, changes: Vec::new(), is_from_repository: false, was_excluded: Vec::new() })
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

fn local_charts(settings: &Settings, file: &Path, repository: &Repository) -> Vec<(String, LocalChart)> {
    let copies = settings
        .charts
        .iter()
        .map(|(chart, path)| (chart.clone(), local_chart(&file.with_file_name(path), repository)));
    copies.collect()
}

/// A path that stays in the repository is read from its revisions, so no link in the checkout can lead it outside.
fn local_chart(path: &Path, repository: &Repository) -> LocalChart {
    let full = without_dots(path);
    match full.strip_prefix(repository.root()) {
        Ok(inside) => LocalChart::Inside(inside.to_string_lossy().replace('\\', "/")),
        Err(_) => LocalChart::Outside(full),
    }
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
