//! Finds and reads the settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use statewarden::Settings;
use statewarden_manifests::parse_settings;

use crate::input;

pub const DEFAULT_FILE: &str = "statewarden.yaml";

/// The `--config` flag.
#[derive(clap::Args)]
pub struct Config {
    /// Settings file [default: statewarden.yaml in the current folder, if there is one]
    #[arg(long = "config", id = "config", value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Config {
    /// The file that the flag names.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The settings in the file, or the defaults where there is none.
    pub fn load(&self) -> Result<Settings> {
        let default = Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists());
        let Some(path) = self.file.as_deref().or(default) else { return Ok(Settings::default()) };
        Ok(parse_settings(&input::name_of(path), &input::read_text(path)?)?)
    }
}
