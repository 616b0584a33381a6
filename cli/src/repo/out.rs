//! `statewarden repo --out`: each changed release's two renders, as `check` and `migrate` take them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use statewarden::{Deployer, Kind, Object, ObjectId};
use statewarden_manifests::{LocatedFinding, Upgrade};
use statewarden_render::Comparison;

use super::unknowns;
use crate::output::Report;
use crate::terminal;

const MAX_NAME_LENGTH: usize = 100;

/// A render that an earlier run left could be taken for this one's.
pub fn ensure_empty(folder: &Path) -> Result<()> {
    let is_empty = !folder.exists() || fs::read_dir(folder).with_context(|| cannot_write(folder))?.next().is_none();
    ensure!(is_empty, "{} is not empty: give --out a new folder", folder.display());
    Ok(())
}

/// Also puts the files' names in the commands that the report suggests for a migration.
pub fn write(folder: &Path, comparison: &Comparison, report: &mut Report) -> Result<()> {
    let (mut taken, mut commands) = (HashSet::new(), HashMap::new());
    fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
    for cluster in &comparison.clusters {
        for release in cluster.releases.iter().filter(|release| release.is_changed) {
            let upgrade = release.upgrade();
            let place =
                |suffix: String| folder.join(file_name(&cluster.name)).join(file_name(&release.title) + &suffix);
            let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
            let place = suffixes.map(place).find(|place| taken.insert(place.clone())).unwrap_or_default();
            let [old, new] = [("old.yaml", upgrade.deployed), ("new.yaml", upgrade.new)]
                .map(|(name, objects)| write_render(place.join(name), objects));
            let command = migration(old?, new?, &upgrade);
            if upgrade.new.iter().chain(upgrade.deployed).any(unknowns::has_any) {
                report.notes.push(format!(
                    "{} has placeholders for unknown values: fill them in before you run `migrate`",
                    place.display()
                ));
            }
            for object in upgrade.new.iter().chain(upgrade.deployed) {
                commands.insert((&cluster.name, object.id()), command.clone());
            }
        }
    }
    for LocatedFinding { finding, clusters, .. } in &mut report.findings {
        let [cluster] = clusters.as_slice() else { continue };
        let command_for = |object: &ObjectId| commands.get(&(cluster, object.clone()));
        let own = command_for(&finding.object);
        // One release's renders cannot move data to another's.
        let is_within_one = finding.related.iter().all(|related| command_for(&related.object).or(own) == own);
        if let Some(own) = own.filter(|_| is_within_one) {
            finding.fix.migrate_by(own);
        }
    }
    Ok(())
}

/// None where there are no objects, as `check` takes a first install without `--from`.
fn write_render(path: PathBuf, objects: &[Object]) -> Result<Option<PathBuf>> {
    if objects.is_empty() {
        return Ok(None);
    }
    let write = || -> Result<()> {
        fs::create_dir_all(path.with_file_name(""))?;
        let mut options = File::options();
        // A render has the repository's Secrets.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&path)?;
        // JSON is YAML, and no tool takes a text in it for a number or a boolean.
        objects.iter().try_for_each(|object| Ok(writeln!(file, "---\n{}", serde_json::to_string_pretty(object)?)?))
    };
    write().with_context(|| cannot_write(&path))?;
    Ok(Some(path))
}

fn migration(old: Option<PathBuf>, new: Option<PathBuf>, upgrade: &Upgrade) -> String {
    let deployer = match upgrade.unit.and_then(Object::kind) {
        Some(Kind::Kustomization | Kind::ResourceSet) => Some(Deployer::Flux),
        Some(Kind::HelmRelease) => Some(Deployer::Helm),
        Some(_) => Some(Deployer::ArgoCd),
        None => upgrade.deployer,
    };
    let word = |path: PathBuf| path.display().to_string();
    let flags = [("--from", old.map(word)), ("--deployer", deployer.map(|deployer| deployer.name().to_owned()))];
    let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
    terminal::command("migrate", new.map(word).into_iter().chain(flags))
}

/// Whatever a change calls a unit, it stays one plain name in the folder.
fn file_name(text: &str) -> String {
    let words: Vec<_> =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = format!("{:.MAX_NAME_LENGTH$}", words.join("-").to_lowercase());
    if name.is_empty() { "root".to_owned() } else { name }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write to {}", path.display())
}
