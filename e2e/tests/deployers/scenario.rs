//! A scenario's file. `tests/deployers/README.md` explains it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden_e2e::repository;

use crate::outcome::Outcome;

/// Stands for a name that no other run in the cluster has.
pub const PLACEHOLDER: &str = "SCENARIO";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    #[serde(skip)]
    pub path: PathBuf,
    trees: Vec<String>,
    pub commits: Vec<Commit>,
    #[serde(default)]
    pub root_is_late: bool,
    pub finds: Option<String>,
    pub stricter: Option<String>,
    pub fix: Option<Fix>,
    recorded: Option<Record>,
}

/// By path. None deletes a file or folder.
pub type Commit = BTreeMap<String, Option<Edit>>;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Edit {
    Write(String),
    Merge { from: Option<String>, merge: Value },
    Replace { replace: BTreeMap<String, String> },
    Copy { from: String },
    Run { run: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    #[serde(default)]
    pub says: String,
    pub steps: Vec<FixStep>,
    /// Whether it only saves the data, and leaves it to the user to move that.
    #[serde(default)]
    pub starts_empty: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum FixStep {
    /// Runs the commands that the errors print.
    Printed,
    /// Makes the scenario's last commit.
    Change,
    Commit(Commit),
    Run(String),
    /// Runs the printed `migrate`, and all that it asks for, the scenario's last commit among that.
    Migrate,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub with: String,
    /// Of each commit after the first.
    pub outcomes: Vec<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<Outcome>,
}

impl Scenario {
    /// Those that `STATEWARDEN_ONLY` picks.
    pub fn all_in(folder: &str) -> Result<Vec<Self>> {
        let words = env::var("STATEWARDEN_ONLY").unwrap_or_default();
        let entries = fs::read_dir(repository().join("tests/deployers").join(folder))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        let mut all = paths.into_iter().map(Self::read).collect::<Result<Vec<_>>>()?;
        all.retain(|scenario| words.split(',').any(|word| scenario.name().contains(word)));
        Ok(all)
    }

    fn read(path: PathBuf) -> Result<Self> {
        let read = serde_saphyr::from_str(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
        Ok(Self { path, ..read })
    }

    /// Such as `flux/prune-on`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.tool(), self.path.file_stem().unwrap_or_default().display())
    }

    fn tool(&self) -> String {
        self.path.parent().and_then(Path::file_name).unwrap_or_default().display().to_string()
    }

    /// The folders whose files the first commit edits, each over the one before.
    pub fn trees(&self) -> Vec<PathBuf> {
        let names = [self.tool()].into_iter().chain(self.trees.iter().cloned());
        names.map(|name| repository().join("tests/deployers/trees").join(name)).collect()
    }

    /// The last commit, and those before it.
    pub fn change(&self) -> Result<(&Commit, &[Commit])> {
        self.commits.split_last().context("it has no commits")
    }

    pub fn record(&self) -> Result<&Record> {
        self.recorded.as_ref().context("it has no record: run `make test-deployers RECORD=1`")
    }

    /// The file as it was written, with another record at its end.
    pub fn text_with(&self, record: &Record) -> Result<String> {
        let text = fs::read_to_string(&self.path)?;
        let written = text.split("\nrecorded:").next().unwrap_or_default().trim_end();
        Ok(format!("{written}\n\n{}", serde_saphyr::to_string(&BTreeMap::from([("recorded", record)]))?))
    }
}
