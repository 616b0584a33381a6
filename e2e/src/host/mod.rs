//! A waPC host that treats a module as Kubewarden 1.36 does, on the same engine.
//!
//! It is a development tool, not a policy server. What would take the real host down, such as a list that never
//! returns, is an error here.

mod backend;
mod capabilities;
mod in_memory;
mod mask;
mod metadata;
mod module;
mod query;
mod replay;
mod request;
mod response;

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

pub use backend::{Backend, Failure, NoCluster};
pub use capabilities::Grants;
pub use in_memory::InMemory;
pub use metadata::{Metadata, Resource};
pub use module::Module;
pub use query::{Call, Get, List, Outcome, Query};
pub use replay::Replay;
pub use response::{Mode, Response, Status};

use capabilities::{Capabilities, Source};

/// A module with what a deployer gives it: settings, a mode, grants and a cluster.
#[derive(Clone)]
pub struct Host {
    module: Module,
    settings: Value,
    mode: Mode,
    may_mutate: bool,
    grants: Grants,
    source: Source,
}

/// What came of one request.
#[derive(Debug)]
pub struct Evaluation {
    /// The AdmissionResponse.
    pub response: Response,
    /// Every read of the cluster that the guest asked for, in order.
    pub calls: Vec<Call>,
}

impl Host {
    /// Protect mode, no settings, no cluster, and exactly the permissions that the module's metadata asks for.
    pub fn new(module: &Module) -> Self {
        Self {
            module: module.clone(),
            settings: json!({}),
            mode: Mode::Protect,
            may_mutate: module.metadata().mutating,
            grants: Grants::requested_by(module.metadata()),
            source: Source::Backend(Arc::new(NoCluster)),
        }
    }

    /// Sets the policy's settings. A guest never sees `null` in their place.
    pub fn settings(self, settings: Value) -> Self {
        Self { settings: if settings.is_null() { json!({}) } else { settings }, ..self }
    }

    /// Sets the policy's mode.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the policy's `mutating` flag.
    pub fn may_mutate(self, may_mutate: bool) -> Self {
        Self { may_mutate, ..self }
    }

    /// Replaces the allow-lists of capabilities and kinds.
    pub fn grants(self, grants: Grants) -> Self {
        Self { grants, ..self }
    }

    /// Answers the guest's reads from a cluster.
    pub fn backend(self, backend: impl Backend + 'static) -> Self {
        Self { source: Source::Backend(Arc::new(backend)), ..self }
    }

    /// Answers the guest's reads from a recording, which each request must use up exactly.
    pub fn replay(self, replay: Replay) -> Self {
        Self { source: Source::Replay(replay), ..self }
    }

    /// Asks the guest about the settings, as the real host does once at start-up.
    pub fn validate_settings(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Reply {
            valid: bool,
            message: Option<String>,
        }

        let reply = self.module.call("validate_settings", self.settings.to_string().as_bytes())?;
        let reply: Reply = serde_json::from_slice(&reply).context("the reply to validate_settings does not parse")?;
        if !reply.valid {
            bail!("Provided settings are not valid: {}", reply.message.unwrap_or_default());
        }
        Ok(())
    }

    /// The bytes that the guest's `validate` receives for an AdmissionReview or a bare request.
    pub fn payload(&self, review: &Value) -> Result<Vec<u8>> {
        let request = request::as_the_guest_sees_it(review)?;
        Ok(serde_json::to_vec(&json!({ "request": request, "settings": self.settings }))?)
    }

    /// Runs `validate` on any bytes, in a fresh instance, and returns the guest's own reply or error.
    ///
    /// The outer error is for what a guest cannot notice: a list that would hang, or a replay that does not match.
    pub fn call_validate(&self, payload: &[u8]) -> Result<(Result<Vec<u8>>, Vec<Call>)> {
        let capabilities = Arc::new(Capabilities::new(self.grants.clone(), self.source.clone()));
        let reply = self.module.call_with("validate", payload, Some(capabilities.callback()));
        Ok((reply, capabilities.finish()?))
    }

    /// Judges an AdmissionReview or a bare request. A guest that traps or fails gives a denial with code 500.
    pub fn validate(&self, review: &Value) -> Result<Evaluation> {
        let (reply, calls) = self.call_validate(&self.payload(review)?)?;
        let response = Response::from_reply(request::bare(review), reply).constrain(self.mode, self.may_mutate);
        Ok(Evaluation { response, calls })
    }
}
