//! An operator's file in `tests/operators/`, whose README explains it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use statewarden_e2e::repository;

use crate::outcome::Outcome;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub version: String,
    pub resource: Value,
    pub scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    #[serde(default)]
    pub before: Map<String, Value>,
    pub created_with: Option<Value>,
    pub edit: Step,
    outcome: Outcome,
    reason: Option<String>,
    revert: Option<Outcome>,
    #[serde(default)]
    scan_finds_it: bool,
    /// The library's tests read these two.
    #[serde(rename = "model")]
    _model: Option<Outcome>,
    #[serde(rename = "stored")]
    _stored: Option<Value>,
    #[serde(default)]
    pub way_out: Vec<Step>,
    #[serde(default)]
    pub keeps_pods: bool,
    #[serde(default)]
    pub replaces_claims: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Step {
    Word(Word),
    Kubectl { kubectl: String },
    Patch(Map<String, Value>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Word {
    Delete,
    Recreate,
    Revert,
}

/// The lines of a scenario that a run writes.
#[derive(PartialEq, Serialize)]
pub struct Seen {
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revert: Option<Outcome>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scan_finds_it: bool,
}

impl Scenario {
    pub fn recorded(&self) -> Seen {
        Seen {
            outcome: self.outcome,
            reason: self.reason.clone(),
            revert: self.revert,
            scan_finds_it: self.scan_finds_it,
        }
    }
}

impl Record {
    pub fn read(operator: &str) -> Result<Self> {
        let path = path_of(operator);
        serde_saphyr::from_str(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())
    }

    /// Replaces the version and what these scenarios saw, line by line, which keeps the comments and anchors.
    pub fn rewrite(operator: &str, version: &str, results: &[(&str, Seen)]) -> Result<()> {
        let (mut text, mut current) = (String::new(), None);
        for line in fs::read_to_string(path_of(operator))?.lines() {
            if let Some(name) = line.strip_prefix("  - name: ") {
                current = results.iter().find(|(played, _)| *played == name);
            }
            match (line.split(':').next(), current) {
                (Some("version"), _) => text += &format!("version: {version}\n"),
                (Some("    outcome"), Some((_, seen))) => {
                    text.extend(serde_saphyr::to_string(seen)?.lines().map(|line| format!("    {line}\n")));
                }
                (Some("    reason" | "    revert" | "    scan_finds_it"), Some(_)) => {}
                _ => text += &format!("{line}\n"),
            }
        }
        Ok(fs::write(path_of(operator), text)?)
    }
}

fn path_of(operator: &str) -> PathBuf {
    repository().join(format!("tests/operators/{operator}.yaml"))
}
