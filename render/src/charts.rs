//! Downloads charts with Helm and its credentials, and keeps those whose version cannot change.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};
use statewarden::KubeVersion;
use tempfile::TempDir;

use crate::{data::Data, program};

/// A copy of a chart that the settings put in place of its download. `{version}` in it stands for the version.
#[derive(Clone, Debug)]
pub enum LocalChart {
    /// A path in the repository, which is read at each revision.
    Inside(String),
    /// A folder or archive anywhere.
    Outside(PathBuf),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Remote {
    /// Of the repository, or of the folder in a registry.
    pub url: String,
    pub name: String,
    /// A version, a range, a tag, or a digest with its algorithm.
    pub version: String,
    pub is_plain_http: bool,
}

type Download = Arc<OnceLock<Result<PathBuf, String>>>;

pub(crate) struct Charts {
    pub kube_version: KubeVersion,
    cache: Option<PathBuf>,
    /// Holds what is not cached, and the empty folder of plugins.
    scratch: TempDir,
    downloads: Mutex<HashMap<Remote, Download>>,
    /// Those of `helm repo add`, which alone have credentials.
    repositories: OnceLock<Vec<Value>>,
}

impl Remote {
    fn is_digest(&self) -> bool {
        self.version.starts_with("sha256:")
    }

    pub fn is_pinned(&self) -> bool {
        self.is_digest() || semver::Version::parse(self.version.trim_start_matches('v')).is_ok()
    }
}

impl Charts {
    pub fn new(cache: Option<PathBuf>, kube_version: KubeVersion) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        fs::create_dir(scratch.path().join("plugins"))?;
        Ok(Self { kube_version, cache, scratch, downloads: Mutex::default(), repositories: OnceLock::new() })
    }

    /// Without plugins, as the scheme of a URL in a stranger's index would pick one to run.
    pub fn helm(&self) -> Command {
        let mut helm = Command::new("helm");
        helm.env("HELM_PLUGINS", self.scratch.path().join("plugins")).current_dir(self.scratch.path());
        helm
    }

    /// The chart's archive.
    pub fn fetch(&self, chart: &Remote) -> Result<PathBuf> {
        let download =
            self.downloads.lock().unwrap_or_else(PoisonError::into_inner).entry(chart.clone()).or_default().clone();
        let archive = download.get_or_init(|| self.download(chart).map_err(|error| format!("{error:#}")));
        let Remote { url, name, version, .. } = chart;
        archive.clone().map_err(|cause| {
            let (shown, cause) = (program::without_credentials(url), cause.replace(url, &program::without_credentials(url)));
            anyhow!("cannot fetch the chart {name} {version} from {shown}: {cause}. The setting `charts` can name a local copy")
        })
    }

    fn download(&self, chart: &Remote) -> Result<PathBuf> {
        let Remote { url, name, version, .. } = chart;
        let is_writable = |cache: &&Path| chart.is_pinned() && fs::create_dir_all(cache).is_ok();
        let folder = self.cache.as_deref().filter(is_writable).unwrap_or(self.scratch.path());
        let archive = folder.join(format!("{:x}.tgz", Sha256::digest(format!("{url}\n{name}\n{version}"))));
        if archive.is_file() {
            return Ok(archive);
        }
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "._-/".contains(letter);
        ensure!(
            name.chars().all(is_name) && name.starts_with(char::is_alphanumeric) && !name.contains(".."),
            "that is no chart's name"
        );

        // Beside its final place, so that another run never sees half of it.
        let incoming = tempfile::tempdir_in(folder)?;
        let mut helm = self.helm();
        helm.arg("pull").arg("--destination").arg(incoming.path());
        helm.args((!chart.is_digest() && version != "*").then(|| format!("--version={version}")));
        if url.starts_with("oci://") {
            let is_loopback = ["oci://127.0.0.1:", "oci://localhost:"].iter().any(|host| url.starts_with(host));
            let digest = if chart.is_digest() { format!("@{version}") } else { String::new() };
            helm.args((chart.is_plain_http || is_loopback).then_some("--plain-http"))
                .arg(format!("{url}/{name}{digest}"));
        } else if let Some(alias) = self.alias_of(url) {
            program::output(self.helm().args(["repo", "update", "--", alias]))?;
            helm.args(["--", &format!("{alias}/{name}")]);
        } else {
            ensure!(
                url.starts_with("https://") || url.starts_with("http://"),
                "only https, http and oci are supported"
            );
            helm.args([&format!("--repo={url}"), "--", name]);
        }
        program::output(&mut helm)?;
        fs::rename(fs::read_dir(incoming.path())?.next().context("Helm downloaded nothing")??.path(), &archive)?;
        Ok(archive)
    }

    fn alias_of(&self, url: &str) -> Option<&str> {
        let list =
            || serde_json::from_slice(&program::output(self.helm().args(["repo", "list", "--output=json"])).ok()?).ok();
        let is_it = |repository: &&Value| {
            repository.text("url").is_some_and(|own| own.trim_end_matches('/') == url)
                || repository.text("name") == url.strip_prefix('@')
        };
        self.repositories.get_or_init(|| list().unwrap_or_default()).iter().find(is_it)?.text("name")
    }
}
