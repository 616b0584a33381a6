//! A small blocking client for the Kubernetes API, on plain JSON values.

use std::io::BufReader;

use anyhow::{Context, Result, ensure};
use serde_json::{Deserializer, Value};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, http};

use super::pki::cryptography;
use crate::wait::PATIENCE;

/// A collection that the API server serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Such as `apps/v1`.
    pub api_version: &'static str,
    /// Such as `statefulsets`.
    pub plural: &'static str,
}

#[expect(missing_docs, reason = "each is the Kubernetes resource of that name")]
impl Resource {
    pub const CLAIMS: Self = Self::new("v1", "persistentvolumeclaims");
    pub const CONFIG_MAPS: Self = Self::new("v1", "configmaps");
    pub const CSI_DRIVERS: Self = Self::new("storage.k8s.io/v1", "csidrivers");
    pub const CSI_NODES: Self = Self::new("storage.k8s.io/v1", "csinodes");
    pub const DEFINITIONS: Self = Self::new("apiextensions.k8s.io/v1", "customresourcedefinitions");
    pub const DEPLOYMENTS: Self = Self::new("apps/v1", "deployments");
    pub const EVENTS: Self = Self::new("v1", "events");
    pub const JOBS: Self = Self::new("batch/v1", "jobs");
    pub const NAMESPACES: Self = Self::new("v1", "namespaces");
    pub const NODES: Self = Self::new("v1", "nodes");
    pub const PODS: Self = Self::new("v1", "pods");
    pub const SECRETS: Self = Self::new("v1", "secrets");
    pub const SERVICES: Self = Self::new("v1", "services");
    pub const SERVICE_ACCOUNTS: Self = Self::new("v1", "serviceaccounts");
    pub const STATEFUL_SETS: Self = Self::new("apps/v1", "statefulsets");
    pub const STORAGE_CLASSES: Self = Self::new("storage.k8s.io/v1", "storageclasses");
    pub const VOLUMES: Self = Self::new("v1", "persistentvolumes");
    pub const VOLUME_ATTACHMENTS: Self = Self::new("storage.k8s.io/v1", "volumeattachments");
    pub const WEBHOOKS: Self = Self::new("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations");
}

impl Resource {
    /// Names a collection that has no constant here.
    pub const fn new(api_version: &'static str, plural: &'static str) -> Self {
        Self { api_version, plural }
    }

    /// The collection's path. `namespace` is empty for cluster-wide kinds, and to span all namespaces.
    pub fn path(self, namespace: &str) -> String {
        let Self { api_version, plural } = self;
        let root = if api_version.contains('/') { "apis" } else { "api" };
        match namespace {
            "" => format!("/{root}/{api_version}/{plural}"),
            _ => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
        }
    }

    /// The path of one object.
    pub fn object(self, namespace: &str, name: &str) -> String {
        format!("{}/{name}", self.path(namespace))
    }
}

/// The API server's answer, whether or not it is a success.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status.
    pub code: u16,
    /// The object, or a `Status`.
    pub body: Value,
    /// The `Warning` headers, as sent.
    pub warnings: Vec<String>,
}

impl Reply {
    /// Whether the request was carried out.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// Why the request was refused.
    pub fn message(&self) -> &str {
        text(&self.body["message"])
    }

    /// The body, or an error if the request was refused.
    pub fn success(self) -> Result<Value> {
        ensure!(self.is_success(), "the API server answered {}: {}", self.code, self.message());
        Ok(self.body)
    }
}

/// A connection to the API server as one user.
#[derive(Clone)]
pub struct Api {
    agent: Agent,
    url: String,
    token: String,
}

impl Api {
    pub(super) fn new(url: &str, authority_pem: &str, token: &str) -> Result<Self> {
        let roots = RootCerts::new_with_certs(&[Certificate::from_pem(authority_pem.as_bytes())?]);
        let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(cryptography());
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_connect(Some(PATIENCE))
            .tls_config(tls.build());
        Ok(Self { agent: config.build().into(), url: url.to_owned(), token: token.to_owned() })
    }

    /// The server's address, such as `https://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Sends a request; `Value::Null` stands for no body. A PATCH is a JSON merge patch.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Reply> {
        let mut response = self.open(method, path, body)?;
        let warnings = response.headers().get_all("warning").iter();
        let warnings = warnings.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned()).collect();
        let body = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))
            .with_context(|| format!("{method} {path} answered {} without JSON", response.status()))?;
        Ok(Reply { code: response.status().as_u16(), body, warnings })
    }

    /// Reads an object that may not exist.
    pub fn find(&self, path: &str) -> Result<Option<Value>> {
        let reply = self.send("GET", path, &Value::Null)?;
        if reply.code == 404 { Ok(None) } else { reply.success().map(Some) }
    }

    /// Reads an object that must exist.
    pub fn get(&self, path: &str) -> Result<Value> {
        self.send("GET", path, &Value::Null)?.success()
    }

    /// Reads a collection.
    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(items(&self.get(path)?["items"]).to_vec())
    }

    /// Adds an object to the collection at `path`.
    pub fn create(&self, path: &str, object: &Value) -> Result<Value> {
        self.send("POST", path, object)?.success()
    }

    /// Like [`Self::create`], but leaves alone an object that exists already.
    pub fn ensure(&self, path: &str, object: &Value) -> Result<()> {
        let reply = self.send("POST", path, object)?;
        if reply.code == 409 { Ok(()) } else { reply.success().map(drop) }
    }

    /// Applies a JSON merge patch.
    pub fn patch(&self, path: &str, patch: &Value) -> Result<Value> {
        self.send("PATCH", path, patch)?.success()
    }

    /// The watch events of a collection, beginning with an `ADDED` for each object it holds.
    pub(super) fn watch(&self, path: &str) -> Result<impl Iterator<Item = Value> + use<>> {
        // Without a version the server waits for its cache to reach etcd's revision. With this etcd, only a write to
        // the same collection brings it there, and the tests may all be waiting for the simulator.
        let response = self.open("GET", &format!("{path}?watch=true&resourceVersion=0"), &Value::Null)?;
        ensure!(response.status().is_success(), "cannot watch {path}: {}", response.status());
        let stream = BufReader::new(response.into_body().into_reader());
        Ok(Deserializer::from_reader(stream).into_iter().map_while(Result::ok))
    }

    pub(super) fn is_ready(&self) -> bool {
        self.open("GET", "/readyz", &Value::Null).is_ok_and(|response| response.status().is_success())
    }

    fn open(&self, method: &str, path: &str, body: &Value) -> Result<http::Response<Body>> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", content_type);
        let response = match body {
            Value::Null => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(body.to_string())?),
        };
        response.with_context(|| format!("{method} {path}"))
    }
}

/// A JSON string, or `""` if the field is absent.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON array, or nothing if the field is absent.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An object's `metadata.name`.
pub fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Whether an object has been deleted, and is still there.
pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}
