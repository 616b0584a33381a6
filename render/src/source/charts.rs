//! Downloads charts with Helm, and keeps those whose version cannot change.

use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    sync::OnceLock,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{data::Data, error::Misconfiguration, memo::Memo, program, secrets::without_credentials};

const TIME_LIMIT: Duration = Duration::from_secs(300);
const NO_LOGINS: &str = "config.json";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RemoteChart {
    /// Of the repository, or of the folder in a registry.
    pub url: String,
    pub name: String,
    /// A version, a range, a tag, or a digest with its algorithm.
    pub version: String,
    pub is_plain_http: bool,
}

pub(crate) struct ChartFetcher {
    cache: Option<PathBuf>,
    /// The addresses that the base names, which alone get the user's credentials.
    trusted: Mutex<BTreeSet<String>>,
    /// Holds what is not cached, and the empty folder of plugins.
    scratch: TempDir,
    downloads: Memo<(RemoteChart, bool), PathBuf>,
    /// Those of `helm repo add`, which alone have credentials.
    repositories: OnceLock<Vec<Value>>,
}

impl RemoteChart {
    pub fn new(url: &str, name: &str, version: Option<String>) -> Self {
        let version = version.filter(|version| !version.is_empty()).unwrap_or_else(|| "*".to_owned());
        Self { url: address(url), name: name.to_owned(), version, is_plain_http: false }
    }

    fn is_digest(&self) -> bool {
        self.version.starts_with("sha256:")
    }

    pub fn is_pinned(&self) -> bool {
        self.is_digest() || semver::Version::parse(self.version.trim_start_matches('v')).is_ok()
    }
}

/// Adds the chart addresses in a source, Application, Chart.yaml or kustomization, as [`RemoteChart`] has them.
pub(crate) fn add_addresses(value: &Value, addresses: &mut BTreeSet<String>) {
    for key in ["url", "repoURL", "repository", "repo"] {
        if let Some(url) = value.text(key).map(address) {
            // The address of an artifact ends in the name of its chart.
            let is_artifact = key == "repoURL" && value["chart"].is_null() || key == "url" && value["type"] != "oci";
            let folder = if is_artifact && url.starts_with("oci://") { url.rsplit_once('/') } else { None };
            addresses.insert(folder.map_or(url.as_str(), |(folder, _)| folder).to_owned());
        }
    }
    value.children().for_each(|inner| add_addresses(inner, addresses));
}

/// Argo CD writes the URL of a registry without its scheme, and a Chart.yaml may give Helm's name for a repository.
fn address(url: &str) -> String {
    let url = url.strip_prefix("alias:").map_or_else(|| url.to_owned(), |name| format!("@{name}"));
    let scheme = if url.contains("://") || url.starts_with('@') { "" } else { "oci://" };
    format!("{scheme}{}", url.trim_end_matches('/'))
}

impl ChartFetcher {
    pub fn new(cache: Option<PathBuf>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        fs::create_dir(scratch.path().join("plugins"))?;
        // With no login at all in this file, Helm would ask the system's keychain.
        fs::write(scratch.path().join(NO_LOGINS), r#"{"auths": {"none.invalid": {}}}"#)?;
        Ok(Self {
            cache,
            trusted: Mutex::default(),
            scratch,
            downloads: Memo::default(),
            repositories: OnceLock::new(),
        })
    }

    /// Without plugins, as the scheme of a URL in a stranger's index would pick one to run.
    fn helm(&self, has_credentials: bool) -> Command {
        let mut helm = Command::new("helm");
        if !has_credentials {
            program::without_credentials(&mut helm, self.scratch.path());
            helm.env("HELM_REGISTRY_CONFIG", self.scratch.path().join(NO_LOGINS));
            helm.env("DOCKER_CONFIG", self.scratch.path());
        }
        helm.env("HELM_PLUGINS", self.scratch.path().join("plugins")).current_dir(self.scratch.path());
        helm.stdin(Stdio::null());
        helm
    }

    pub fn trust(&self, addresses: impl IntoIterator<Item = String>) {
        self.trusted.lock().extend(addresses);
    }

    /// The chart's archive.
    pub fn fetch(&self, chart: &RemoteChart) -> Result<PathBuf> {
        let RemoteChart { url, name, version, .. } = chart;
        let has_credentials = self.trusted.lock().contains(url);
        let archive = self.downloads.get((chart.clone(), has_credentials), || self.download(chart, has_credentials));
        archive.map_err(|cause| {
            let shown = without_credentials(url);
            let cause = cause.to_string().replace(url, &shown);
            let mut message = format!("cannot fetch the chart {name} {version} from {shown}: {cause}. ");
            if !has_credentials {
                message += "No credentials were sent, as the base does not name this address. ";
            }
            message += "The setting `charts` can name a local copy";
            // The repository answered, and has no such version.
            let is_absent = ["\" not found", " not found", ": not found"]
                .iter()
                .any(|end| cause.contains(&format!("{version}{end}")));
            if is_absent { anyhow!(Misconfiguration(message)) } else { anyhow!(message) }
        })
    }

    fn download(&self, chart: &RemoteChart, has_credentials: bool) -> Result<PathBuf> {
        let RemoteChart { url, name, version, .. } = chart;
        let folder = match &self.cache {
            Some(cache) if chart.is_pinned() && fs::create_dir_all(cache).is_ok() => cache,
            _ => self.scratch.path(),
        };
        // What credentials once fetched is not handed to a change that would get none.
        let key = Sha256::digest(format!("{url}\n{name}\n{version}\n{has_credentials}"));
        let archive = folder.join(format!("{key:x}.tgz"));
        if archive.is_file() {
            return Ok(archive);
        }
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "._-/".contains(letter);
        ensure!(
            name.chars().all(is_name) && name.starts_with(char::is_alphanumeric) && !name.contains(".."),
            "that is not a valid chart name"
        );

        // Beside its final place, so that another run never sees half of it.
        let incoming = tempfile::tempdir_in(folder)?;
        let mut helm = self.helm(has_credentials);
        helm.arg("pull").arg("--destination").arg(incoming.path());
        if !chart.is_digest() && version != "*" {
            helm.arg(format!("--version={version}"));
        }
        if url.starts_with("oci://") {
            let is_loopback = ["oci://127.0.0.1:", "oci://localhost:"].iter().any(|host| url.starts_with(host));
            let digest = if chart.is_digest() { format!("@{version}") } else { String::new() };
            if chart.is_plain_http || is_loopback {
                helm.arg("--plain-http");
            }
            helm.arg(format!("{url}/{name}{digest}"));
        } else if has_credentials && let Some(alias) = self.alias_of(url) {
            program::output(self.helm(true).args(["repo", "update", "--", alias]), TIME_LIMIT)?;
            helm.args(["--", &format!("{alias}/{name}")]);
        } else {
            ensure!(
                url.starts_with("https://") || url.starts_with("http://"),
                "only https, http and oci are supported"
            );
            helm.args([&format!("--repo={url}"), "--", name]);
        }
        program::output(&mut helm, TIME_LIMIT)?;
        fs::rename(fs::read_dir(incoming.path())?.next().context("Helm downloaded nothing")??.path(), &archive)?;
        Ok(archive)
    }

    fn alias_of(&self, url: &str) -> Option<&str> {
        let list = || {
            let listing = program::output(self.helm(true).args(["repo", "list", "--output=json"]), TIME_LIMIT).ok()?;
            serde_json::from_slice(&listing).ok()
        };
        let is_it = |repository: &&Value| {
            repository.text("url").is_some_and(|own| own.trim_end_matches('/') == url)
                || repository.text("name") == url.strip_prefix('@')
        };
        self.repositories.get_or_init(|| list().unwrap_or_default()).iter().find(is_it)?.text("name")
    }
}
