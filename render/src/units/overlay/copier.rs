//! Copies the patches and the generators' files that a kustomization names.

use anyhow::{Result, bail, ensure};

use super::{Collector, Effects, remote};
use crate::{
    data,
    error::{Misconfiguration, RenderError},
    paths,
    secrets::without_credentials,
    source::Blob,
    units::{address::is_on_the_web, allow_list::Copier, recipe::Unfetched},
};

pub(super) struct InFolder<'a, 'b> {
    pub collector: &'a mut Collector<'b>,
    pub folder: &'a str,
    /// Of the kustomization, or the kind of the plugin.
    pub key: &'a str,
    pub effects: &'a mut Effects,
}

impl InFolder<'_, '_> {
    /// Returns the path for kustomize. With a dot in front, nothing reads as a URL.
    fn copy(&mut self, entry: &str, if_unknown: &str) -> Result<(String, Blob)> {
        let is_payload = self.key.ends_with("Generator");
        let (path, blob, written) = if is_on_the_web(entry) {
            // A generator takes its key from the name.
            let path = remote::place_of(entry, paths::name(entry.split('?').next().unwrap_or_default()));
            let blob = match self.collector.planner.remote_file(entry, self.collector.recipe) {
                Err(error) if error.is::<Unfetched>() => Blob::made(""),
                Err(error) if is_payload => {
                    self.collector
                        .recipe
                        .unknown
                        .insert(format!("a remote file ({})", RenderError::from(error).message));
                    Blob::made(if_unknown)
                }
                blob => blob?,
            };
            (path.clone(), blob, self.collector.entry_for(self.folder, &path))
        } else {
            let path = paths::join(self.folder, entry)?;
            (self.collector.mounted(&path), self.local(&path)?, format!("./{entry}"))
        };
        if is_payload {
            self.collector.overlay.payloads.insert(path, blob.clone());
        } else {
            blob.documents(&path)?;
            self.effects.edits.insert(blob.text(&path)?);
            self.collector.overlay.edits.insert(path, blob.clone());
        }
        Ok((written, blob))
    }

    fn local(&mut self, path: &str) -> Result<Blob> {
        if !self.key.eq_ignore_ascii_case("secretGenerator") {
            return self.collector.file(path);
        }
        self.collector.recipe.secret_files.insert(self.collector.tree.title_of(path));
        match self.collector.file(path) {
            // The entry may be a literal that was put in the wrong list.
            Err(error) if error.is::<Misconfiguration>() => {
                bail!(Misconfiguration("a secretGenerator names a file that is not there".to_owned()))
            }
            blob => blob,
        }
    }
}

impl Copier for InFolder<'_, '_> {
    fn file(&mut self, entry: &str) -> Result<String> {
        // Another address is another value, also for whatever reads the ConfigMap.
        let name = format!("file{:08x}", adler2::adler32_slice(without_credentials(entry).as_bytes()));
        Ok(self.copy(entry, &data::placeholder(&name))?.0)
    }

    /// kustomize would print the bytes of a line that is not.
    fn utf8_file(&mut self, entry: &str) -> Result<String> {
        let (written, blob) = self.copy(entry, "")?;
        let path = paths::join(self.folder, &written).unwrap_or_default();
        ensure!(str::from_utf8(blob.bytes(&path)?).is_ok(), Misconfiguration(format!("{path} must be saved as UTF-8")));
        Ok(written)
    }

    fn text(&mut self, text: &str) -> String {
        let name = format!("statewarden-{}.yaml", self.collector.overlay.checked.len());
        let path = self.collector.mounted(&paths::child(self.folder, &name));
        self.collector.overlay.checked.insert(path, text.to_owned());
        name
    }
}
