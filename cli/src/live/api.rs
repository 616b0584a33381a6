//! Blocking requests to an API server.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use http::header::{ACCEPT, USER_AGENT};
use http::request::Builder;
use http::{Request, StatusCode};
use kube::client::Body;
use kube::core::{ListMeta, Status};
use kube::{Client, Config};
use serde::Deserialize;
use statewarden::{Kind, KubeVersion, Object};
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::progress::Progress;
use super::resource::Resource;

/// A healthy server tells its version at once, where a page of a list can take it a while.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
pub(super) const LATER_ANSWERS: Duration = Duration::from_secs(30);

/// Why a kind cannot be read, though the server is well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Forbidden,
    NotInstalled,
}

pub struct Api {
    // Declared before the runtime, on which its tasks run, so that it is dropped first.
    client: Client,
    runtime: Runtime,
    server: String,
    version: KubeVersion,
}

pub(super) struct Reply {
    pub code: StatusCode,
    body: Vec<u8>,
}

impl Api {
    pub fn connect(config: Config) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let server = address(&config);
        let client = runtime.block_on(async { Client::try_from(config) });
        let client = client.map_err(cause).with_context(|| format!("cannot set up a connection to {server}"))?;
        let mut api = Self { client, runtime, server, version: KubeVersion::default() };
        api.version = api.read_version().with_context(|| format!("cannot reach the API server at {}", api.server))?;
        Ok(api)
    }

    pub fn namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub fn version(&self) -> KubeVersion {
        self.version
    }

    pub fn lacks_namespace(&self, name: &str) -> Result<bool> {
        let Some(resource) = Resource::namespace(name) else { return Ok(true) };
        Ok(self.send(&resource, LATER_ANSWERS)?.code == StatusCode::NOT_FOUND)
    }

    pub fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<Result<Option<Object>, Refusal>> {
        let Some(resource) = Resource::object(kind, namespace, name) else { return Ok(Ok(None)) };
        let read = || {
            let mut reply = self.send(&resource, LATER_ANSWERS)?;
            // An operator may have dropped the version that the rules know, as Strimzi 1.0 did.
            if kind.is_custom()
                && reply.refusal() == Some(Refusal::NotInstalled)
                && !reply.says_object_is_absent()
                && let Some(served) =
                    self.preferred_version(kind)?.and_then(|version| resource.at_version(kind, &version))
            {
                reply = self.send(&served, LATER_ANSWERS)?;
            }
            if reply.says_object_is_absent() {
                return Ok(Ok(None));
            }
            if let Some(refusal) = reply.refusal() {
                return Ok(Err(refusal));
            }
            anyhow::Ok(Ok(Some(Object::from_get(kind, &reply.success()?)?)))
        };
        read().with_context(|| format!("cannot read {kind} {name:?} from {}", self.server))
    }

    pub fn list(&self, kind: Kind, namespace: Option<&str>) -> Result<Result<Vec<Object>, Refusal>> {
        self.read_pages(kind, namespace).with_context(|| format!("cannot list {} at {}", kind.plural(), self.server))
    }

    fn read_pages(&self, kind: Kind, namespace: Option<&str>) -> Result<Result<Vec<Object>, Refusal>> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
        }
        let progress = Progress::of(kind);
        let (mut objects, mut cursor) = (Vec::new(), None);
        while let Some(resource) = Resource::page(kind, namespace, cursor.as_deref()) {
            progress.show(objects.len());
            let reply = self.send(&resource, LATER_ANSWERS)?;
            if let Some(refusal) = reply.refusal() {
                return Ok(Err(refusal));
            }
            let page = reply.success()?;
            objects.extend(Object::from_list(kind, &page)?);
            cursor = serde_json::from_slice::<Page>(&page)?.metadata.continue_.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                break;
            }
        }
        Ok(Ok(objects))
    }

    fn preferred_version(&self, kind: Kind) -> Result<Option<String>> {
        let reply = self.send(&Resource::group(kind), LATER_ANSWERS)?;
        if reply.refusal().is_some() {
            return Ok(None);
        }
        let group: serde_json::Value = serde_json::from_slice(&reply.success()?)?;
        Ok(group["preferredVersion"]["version"].as_str().map(str::to_owned))
    }

    fn read_version(&self) -> Result<KubeVersion> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            git_version: String,
        }
        let body = self.send(&Resource::version(), FIRST_ANSWER)?.success()?;
        let version: Version = serde_json::from_slice(&body).context("it does not answer as Kubernetes does")?;
        Ok(version.git_version.parse()?)
    }

    fn send(&self, resource: &Resource, patience: Duration) -> Result<Reply> {
        self.exchange(Request::get(&resource.path).header(ACCEPT, resource.media_type), Body::empty(), patience)
    }

    pub(super) fn exchange(&self, request: Builder, body: Body, patience: Duration) -> Result<Reply> {
        let request = request.header(USER_AGENT, concat!("statewarden/", env!("CARGO_PKG_VERSION"))).body(body)?;
        let exchange = async {
            let (head, body) = self.client.send(request).await?.into_parts();
            Ok(Reply { code: head.status, body: body.collect_bytes().await?.into() })
        };
        let outcome = self.runtime.block_on(async { timeout(patience, exchange).await });
        outcome.map_err(|_| anyhow!("no answer within {} seconds", patience.as_secs()))?.map_err(cause)
    }
}

impl Reply {
    /// A kind that is not served gives 404 too, but names no object.
    pub fn says_object_is_absent(&self) -> bool {
        self.code == StatusCode::NOT_FOUND && self.status().details.is_some_and(|details| !details.name.is_empty())
    }

    fn refusal(&self) -> Option<Refusal> {
        match self.code {
            StatusCode::FORBIDDEN => Some(Refusal::Forbidden),
            StatusCode::NOT_FOUND => Some(Refusal::NotInstalled),
            _ => None,
        }
    }

    pub fn success(self) -> Result<Vec<u8>> {
        match self.code {
            StatusCode::OK | StatusCode::CREATED | StatusCode::ACCEPTED => Ok(self.body),
            StatusCode::UNAUTHORIZED => bail!("it does not accept the credentials (401 Unauthorized)"),
            code => bail!("{}", format!("it answered {code}. {}", self.status().message).trim_end()),
        }
    }

    pub fn status(&self) -> Status {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

/// The server's address, without any password in it.
fn address(config: &Config) -> String {
    let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default().to_owned()
}

/// Each layer of the client repeats the one below it, and only the lowest says what happened.
fn cause(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Service(_) | kube::Error::HyperError(_) => anyhow!("{}", anyhow!(error).root_cause()),
        error => anyhow!("{error}"),
    }
}
