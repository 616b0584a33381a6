//! One request to an API server and its answer, blocking.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use http::header::{ACCEPT, USER_AGENT};
use http::request::Builder;
use http::{Request, StatusCode};
use k8s_openapi::apimachinery::pkg::version::Info;
use kube::client::Body;
use kube::core::Status;
use kube::{Client, Config};
use serde::de::DeserializeOwned;
use statewarden::KubeVersion;
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::login::Credential;
use super::resource::{JSON, Resource};

/// A healthy server tells its version at once, where a page of a list can take it a while.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
pub(super) const LATER_ANSWERS: Duration = Duration::from_secs(30);

pub struct ApiClient {
    // Declared before the runtime, on which its tasks run, so that it is dropped first.
    session: RefCell<(Client, Credential)>,
    runtime: Runtime,
    config: Config,
}

pub struct Reply {
    pub code: StatusCode,
    body: Vec<u8>,
}

impl ApiClient {
    pub fn open(config: Config) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { session: sign_in(&config, &runtime)?.into(), runtime, config })
    }

    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }

    pub fn address(&self) -> &str {
        address(&self.config)
    }

    /// The token that a credential plugin has given.
    pub fn plugin_token(&self) -> Option<String> {
        self.session.borrow().1.token.clone()
    }

    pub fn version(&self) -> Result<KubeVersion> {
        let reply = self.exchange(Request::get("/version").header(ACCEPT, JSON), Body::empty(), FIRST_ANSWER)?;
        Ok(reply.parsed::<Info>()?.git_version.parse()?)
    }

    pub fn read(&self, resource: &Resource) -> Result<Reply> {
        self.exchange(Request::get(&resource.path).header(ACCEPT, resource.media_type), Body::empty(), LATER_ANSWERS)
    }

    pub fn exchange(&self, request: Builder, body: Body, limit: Duration) -> Result<Reply> {
        if self.session.borrow().1.has_expired() {
            self.session.replace(sign_in(&self.config, &self.runtime)?);
        }
        let client = self.session.borrow().0.clone();
        let request = request.header(USER_AGENT, concat!("statewarden/", env!("CARGO_PKG_VERSION"))).body(body)?;
        let exchange = async {
            let (head, body) = client.send(request).await?.into_parts();
            Ok(Reply { code: head.status, body: body.collect_bytes().await?.into() })
        };
        let outcome = self.runtime.block_on(async { timeout(limit, exchange).await });
        outcome.map_err(|_| anyhow!("no answer within {} seconds", limit.as_secs()))?.map_err(cause)
    }
}

impl Reply {
    /// Why the API server turned the request down. A proxy's or a gateway's error page has no such reason.
    pub fn status(&self) -> Option<Status> {
        serde_json::from_slice(&self.body).ok().filter(Status::is_failure)
    }

    /// Whether the API server itself answered with this code.
    pub fn is(&self, code: StatusCode) -> bool {
        self.code == code && self.status().is_some()
    }

    /// A kind that is not served gives 404 too, but names no object.
    pub fn says_object_is_absent(&self) -> bool {
        self.code == StatusCode::NOT_FOUND
            && self.status().and_then(|status| status.details).is_some_and(|details| !details.name.is_empty())
    }

    pub fn success(self) -> Result<Vec<u8>> {
        let code = self.code;
        ensure!(code != StatusCode::UNAUTHORIZED, "it does not accept the credentials (401 Unauthorized)");
        if code.is_success() {
            return Ok(self.body);
        }
        match self.status() {
            Some(status) => bail!("{}", format!("it answered {code}. {}", status.message).trim_end()),
            None => bail!("it answered {code}, but not as Kubernetes does: check any proxy in front of the server"),
        }
    }

    pub fn parsed<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_slice(&self.success()?).context("it does not answer as Kubernetes does")
    }
}

fn sign_in(config: &Config, runtime: &Runtime) -> Result<(Client, Credential)> {
    let credential = Credential::of(&config.auth_info)?;
    let mut signed_in = config.clone();
    signed_in.auth_info = credential.in_place_of_plugin(signed_in.auth_info);
    let client = runtime.block_on(async { Client::try_from(signed_in) }).map_err(cause);
    Ok((client.with_context(|| format!("cannot set up a connection to {}", address(config)))?, credential))
}

/// The server's address, without any password in it.
fn address(config: &Config) -> &str {
    let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default()
}

/// Each layer of the client repeats the one below it, and only the lowest says what happened.
fn cause(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Service(_) | kube::Error::HyperError(_) => anyhow!("{}", anyhow!(error).root_cause()),
        error => anyhow!("{error}"),
    }
}
