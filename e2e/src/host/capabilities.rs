//! The host's side of a guest's calls: the deployer's allow-lists, then the cluster, and a log of it all.

use std::{
    mem,
    sync::{Arc, Mutex, MutexGuard},
};

use anyhow::{Result, bail};
use wapc::HostCallback;

use super::{Backend, Call, Metadata, Outcome, Query, Replay, Resource, backend};

/// What a deployer lets a policy read.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    /// `hostCapabilities`: `*`, `kubernetes/*` or exact paths.
    pub capabilities: Vec<String>,
    /// `contextAwareResources`.
    pub resources: Vec<Resource>,
}

impl Grants {
    /// What a module asks for, and no more.
    pub fn requested_by(metadata: &Metadata) -> Self {
        Self { capabilities: metadata.host_capabilities.clone(), resources: metadata.context_aware_resources.clone() }
    }

    fn refusal(&self, query: &Query) -> Option<String> {
        let capability = query.capability();
        let (api_version, kind) = query.resource();
        let missing = if !self.capabilities.iter().any(|grant| ["*", "kubernetes/*", capability].contains(&&**grant)) {
            format!("the '{capability}' host capability")
        } else if !self.resources.iter().any(|grant| grant.api_version == api_version && grant.kind == kind) {
            format!("Kubernetes {api_version}/{kind} resources")
        } else {
            return None;
        };
        Some(format!("Policy has not been granted access to {missing}. The violation has been reported."))
    }
}

#[derive(Clone)]
pub(super) enum Source {
    Backend(Arc<dyn Backend>),
    Replay(Replay),
}

/// Serves the host calls of one instance.
pub(super) struct Capabilities {
    grants: Grants,
    state: Mutex<State>,
}

struct State {
    source: Source,
    calls: Vec<Call>,
    /// A guest that fails open hides any error that it is given, so these fail the evaluation instead.
    faults: Vec<String>,
}

impl Capabilities {
    pub(super) fn new(grants: Grants, source: Source) -> Self {
        Self { grants, state: Mutex::new(State { source, calls: Vec::new(), faults: Vec::new() }) }
    }

    pub(super) fn callback(self: &Arc<Self>) -> Box<HostCallback> {
        let capabilities = Arc::clone(self);
        Box::new(move |_, binding, namespace, operation, payload| {
            Ok(capabilities.serve([binding, namespace, operation], payload)?)
        })
    }

    /// The log of calls, unless one of them was a fault.
    pub(super) fn finish(&self) -> Result<Vec<Call>> {
        let mut state = self.state();
        if let Some(fault) = state.faults.first() {
            bail!("{fault}");
        }
        if let Source::Replay(replay) = &state.source {
            replay.ensure_used_up()?;
        }
        Ok(mem::take(&mut state.calls))
    }

    fn serve(&self, address: [&str; 3], payload: &[u8]) -> Result<Vec<u8>, String> {
        let mut state = self.state();
        let query = match address {
            ["kubewarden", "tracing", "log"] => return Ok(Vec::new()),
            ["kubewarden", "kubernetes", operation] => Query::parse(operation, payload)
                .map_err(|error| state.fault(format!("bad host call {operation}: {error}")))?,
            _ => return Err(state.fault(format!("unknown host call {}", address.join("/")))),
        };
        let outcome = match (self.grants.refusal(&query), &mut state.source) {
            (Some(refusal), _) => Outcome::Refused(refusal),
            (None, Source::Backend(cluster)) => backend::ask(&**cluster, &query),
            (None, Source::Replay(replay)) => replay.next(&query).map_err(|mismatch| state.fault(mismatch))?,
        };
        let reply = match &outcome {
            Outcome::Answered(value) => Ok(serde_json::to_vec(value).expect("a Value is valid JSON")),
            Outcome::Failed(message) => Err(format!("Callback evaluation failure: {message}")),
            Outcome::Refused(message) => Err(message.clone()),
            Outcome::Hung(cause) => Err(state.fault(format!("`{query}` would hang the real host: {cause}"))),
        };
        state.calls.push(Call { query, outcome });
        reply
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no backend panicked")
    }
}

impl State {
    fn fault(&mut self, message: String) -> String {
        self.faults.push(message.clone());
        message
    }
}

#[cfg(test)]
mod tests {
    use super::{super::InMemory, *};

    const LIST: [&str; 3] = ["kubewarden", "kubernetes", "list_resources_all"];

    fn granting(capability: &str, kind: &str) -> Capabilities {
        let resources = vec![Resource { api_version: "v1".into(), kind: kind.into() }];
        let cluster = Source::Backend(Arc::new(InMemory::new(Vec::new())));
        Capabilities::new(Grants { capabilities: vec![capability.into()], resources }, cluster)
    }

    #[test]
    fn a_read_needs_both_its_capability_and_its_kind() {
        let list = |capability, kind| granting(capability, kind).serve(LIST, br#"{"api_version":"v1","kind":"Pod"}"#);

        assert!(list("kubernetes/*", "Pod").is_ok());
        let refusal = list("kubernetes/get_resource", "Pod").unwrap_err();
        assert!(refusal.contains("access to the 'kubernetes/list_resources_all' host capability"), "{refusal}");
        let refusal = list("*", "Event").unwrap_err();
        assert!(refusal.contains("access to Kubernetes v1/Pod resources"), "{refusal}");
    }

    #[test]
    fn a_list_that_would_hang_fails_the_evaluation() {
        let capabilities = granting("*", "Pod");
        capabilities.serve(LIST, br#"{"api_version":"v1","kind":"Pod","field_selector":"a=b"}"#).unwrap_err();

        let error = capabilities.finish().unwrap_err();
        assert_eq!(error.to_string(), "`list Pod` would hang the real host: field label not supported: a");
    }
}
