//! The settings for a repository, which the change that is judged may have edited.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use statewarden::Settings;
use statewarden_manifests::{parse_documents, parse_settings};
use statewarden_render::{LocalChart, Repository, Tree};

use crate::config::{Config, DEFAULT_FILE};

pub struct RepoSettings {
    pub settings: Settings,
    pub local_charts: Vec<(String, LocalChart)>,
    /// What the change itself does to them, in sentences for whoever reviews it.
    pub changes: Vec<String>,
}

impl RepoSettings {
    /// From `--config`, or else from the head's `statewarden.yaml` in the folder that was named, or in the root.
    pub fn read(config: &Config, repository: &Repository, [base, head]: &[Tree; 2]) -> Result<Self> {
        if let Some(file) = config.file() {
            let (settings, folder) = (config.load()?, std::path::absolute(file)?.with_file_name(""));
            let local_charts =
                settings.charts.iter().map(|(chart, path)| (chart.clone(), local_chart(&folder, path, repository)));
            return Ok(Self { local_charts: local_charts.collect(), settings, changes: Vec::new() });
        }
        let own = Path::new(repository.prefix()).join(DEFAULT_FILE).to_string_lossy().replace('\\', "/");
        let file = if head.text_of(&own)?.is_some() { &own } else { DEFAULT_FILE };
        let [old_text, new_text] = [base.text_of(file)?.unwrap_or_default(), head.text_of(file)?.unwrap_or_default()];
        // The change may be the one that mends the file.
        let (old, settings) = (parse_settings(file, &old_text).unwrap_or_default(), parse_settings(file, &new_text)?);

        let added = settings.waivers.iter().filter(|waiver| !old.waivers.contains(waiver));
        let mut changes: Vec<_> =
            added.map(|waiver| format!("This change adds a waiver of {waiver}: {}", waiver.reason)).collect();
        let excluded = settings.exclude.iter().filter(|pattern| !old.exclude.contains(pattern));
        changes.extend(excluded.map(|pattern| format!("This change excludes {pattern}")));
        changes.extend(
            other_edited_keys(&old_text, &new_text).iter().map(|key| format!("This change edits {key} in {file}")),
        );

        let folder = repository.root().join(file).with_file_name("");
        let mut local_charts = Vec::new();
        for entry @ (chart, path) in &settings.charts {
            match local_chart(&folder, path, repository) {
                LocalChart::Outside(_) if !old.charts.contains(entry) => {
                    changes.push(format!(
                        "This change maps the chart {chart} outside the repository, which counts only once it is merged"
                    ));
                    let earlier = old.charts.iter().filter(|(own, _)| own == chart);
                    local_charts
                        .extend(earlier.map(|(_, path)| (chart.clone(), local_chart(&folder, path, repository))));
                }
                copy => local_charts.push((chart.clone(), copy)),
            }
        }
        Ok(Self { settings, local_charts, changes })
    }
}

/// A path that stays in the repository is read from its revisions, so no link in the checkout can lead it outside.
fn local_chart(folder: &Path, path: &str, repository: &Repository) -> LocalChart {
    let mut full = PathBuf::new();
    for part in folder.join(path).components() {
        if part == Component::ParentDir {
            full.pop();
        } else {
            full.push(part);
        }
    }
    match full.strip_prefix(repository.root()) {
        Ok(inside) => LocalChart::Inside(inside.to_string_lossy().replace('\\', "/")),
        Err(_) => LocalChart::Outside(full),
    }
}

fn other_edited_keys(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| {
        parse_documents("", text).ok().and_then(|mut all| all.pop()).map(|it| it.value).unwrap_or_default()
    });
    let keys =
        new.as_object().into_iter().flatten().filter(|(key, value)| old[key] != **value).map(|(key, _)| key.clone());
    keys.filter(|key| key != "waivers" && key != "exclude").collect()
}
