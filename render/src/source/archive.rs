//! Reads a packaged chart.

use std::{io::Read, ops::ControlFlow};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use statewarden_manifests::limits::SOURCE_BYTES;

use super::blob::{Blob, Files};
use crate::{data::Data, error::Misconfiguration, paths};

/// Its files, by their paths in the chart.
pub(crate) fn unpack(archive: &Blob, title: &str) -> Result<Files> {
    let mut files = Files::new();
    visit(archive, title, |path, blob| {
        files.insert(path, blob);
        ControlFlow::Continue(())
    })?;
    Ok(files)
}

/// The name in its `Chart.yaml`, which Helm packs first.
pub(crate) fn chart_name(archive: &Blob, title: &str) -> Result<String> {
    let mut description = None;
    visit(archive, title, |path, blob| {
        description = (path == "Chart.yaml").then_some(blob);
        if description.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let description = description.with_context(|| Misconfiguration(format!("{title} has no Chart.yaml")))?;
    Ok(description.map(&format!("Chart.yaml in {title}"))?.text("name").unwrap_or_default().to_owned())
}

/// Links are left out.
fn visit(archive: &Blob, title: &str, mut take: impl FnMut(String, Blob) -> ControlFlow<()>) -> Result<()> {
    let mut tar = tar::Archive::new(GzDecoder::new(archive.bytes(title)?).take(SOURCE_BYTES as u64));
    let mut read = || -> Result<()> {
        for entry in tar.entries()? {
            let mut entry = entry?;
            let path = entry.path()?.to_string_lossy().split_once('/').map(|(_, path)| paths::join("", path));
            if let Some(path) = path
                && entry.header().entry_type().is_file()
            {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                if take(path?, Blob::made(bytes)).is_break() {
                    break;
                }
            }
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {title} as a packaged chart"))
}
