//! Reads objects and lists from an API server.

use anyhow::{Context, Result};
use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::Config;
use kube::core::ListMeta;
use serde::Deserialize;
use statewarden::{Kind, KubeVersion, Object};

use super::client::{ApiClient, Reply};
use super::discovery::Discovery;
use super::progress::Progress;
use super::resource::Resource;

/// How often a list starts again when the server has forgotten its place.
const RESTARTS: usize = 3;

/// What a server that is well says to a read.
pub enum Read<T> {
    Done(T),
    Refused(Refusal),
}

/// Why a kind cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Forbidden,
    NotInstalled,
}

pub struct Api {
    pub(super) client: ApiClient,
    discovery: Discovery,
    version: KubeVersion,
}

impl Api {
    pub fn connect(config: Config) -> Result<Self> {
        let client = ApiClient::open(config)?;
        let version =
            client.version().with_context(|| format!("cannot reach the API server at {}", client.address()))?;
        Ok(Self { client, discovery: Discovery::default(), version })
    }

    pub fn version(&self) -> KubeVersion {
        self.version
    }

    pub fn lacks_namespace(&self, name: &str) -> Result<bool> {
        Ok(matches!(self.get(Kind::Namespace, "", name)?, Read::Done(None)))
    }

    pub fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<Read<Option<Object>>> {
        let Some(resource) = Resource::object(kind, namespace, name) else { return Ok(Read::Done(None)) };
        let read = || {
            anyhow::Ok(match self.read_as_served(kind, &resource)? {
                Read::Done(reply) if reply.says_object_is_absent() => Read::Done(None),
                Read::Done(reply) => Read::Done(Some(Object::from_get(kind, &reply.success()?)?)),
                Read::Refused(refusal) => Read::Refused(refusal),
            })
        };
        read().with_context(|| format!("cannot read {kind} {name:?} from {}", self.client.address()))
    }

    /// `selector` is a field selector, or empty.
    pub fn list(&self, kind: Kind, namespace: Option<&str>, selector: &str) -> Result<Read<Vec<Object>>> {
        let pages = self.read_pages(kind, namespace, selector);
        pages.with_context(|| format!("cannot list {} at {}", kind.plural(), self.client.address()))
    }

    pub(super) fn served(&self, api_version: &str, kind: &str) -> Result<Option<APIResource>> {
        self.discovery.find(&self.client, api_version, kind)
    }

    pub(super) fn has_group(&self, group: &str) -> Result<bool> {
        Ok(!self.discovery.versions(&self.client, group)?.is_empty())
    }

    fn read_pages(&self, kind: Kind, namespace: Option<&str>, selector: &str) -> Result<Read<Vec<Object>>> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
        }
        let progress = Progress::of(kind);
        let (mut objects, mut cursor, mut restarts) = (Vec::new(), None, 0);
        while let Some(resource) = Resource::page(kind, namespace, selector, cursor.as_deref()) {
            progress.show(objects.len());
            let reply = match self.read_as_served(kind, &resource)? {
                Read::Done(reply) => reply,
                Read::Refused(refusal) => return Ok(Read::Refused(refusal)),
            };
            if reply.code == StatusCode::GONE && cursor.is_some() && restarts < RESTARTS {
                (objects, cursor, restarts) = (Vec::new(), None, restarts + 1);
                continue;
            }
            let page = reply.success()?;
            objects.extend(Object::from_list(kind, &page)?);
            cursor = serde_json::from_slice::<Page>(&page)?.metadata.continue_.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                break;
            }
        }
        Ok(Read::Done(objects))
    }

    /// Anything in front of the server can answer 404, so only its own list of kinds shows that one is not installed.
    fn read_as_served(&self, kind: Kind, resource: &Resource) -> Result<Read<Reply>> {
        let mut reply = self.client.read(resource)?;
        if reply.code == StatusCode::NOT_FOUND && !reply.says_object_is_absent() {
            match self.served_version(kind)? {
                Some(version) => reply = self.client.read(&resource.at_version(kind, &version))?,
                None => return Ok(Read::Refused(Refusal::NotInstalled)),
            }
        }
        Ok(if reply.is(StatusCode::FORBIDDEN) { Read::Refused(Refusal::Forbidden) } else { Read::Done(reply) })
    }

    /// An operator may have dropped the version that the rules know, as Strimzi 1.0 did, and an old server may lack it.
    pub(super) fn served_version(&self, kind: Kind) -> Result<Option<String>> {
        for version in self.discovery.versions(&self.client, kind.group())? {
            if self.served(&version, kind.name())?.is_some() {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }
}
