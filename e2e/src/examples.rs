//! The folders of examples/, and the verdict that each must get.

use std::{fmt, fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use statewarden::Policy;

use crate::host::{Host, Module, Replay, Response};

/// One folder of examples/.
pub struct Example {
    /// The folder's name.
    pub name: &'static str,
    /// What goes wrong without statewarden.
    pub failure: &'static str,
    /// The policy that catches it.
    pub policy: Policy,
    /// The rule that does.
    pub rule: &'static str,
    /// What that policy answers to request.json.
    pub decision: Decision,
}

/// Every example, one per policy.
pub const EXAMPLES: [Example; 7] =
    [MULTI_ATTACH, HOOK_CLAIM, FROZEN_STATEFULSET, STALLED_RESIZE, RECREATE_LOOP, PROTECTED_CLAIM, POSTGRES_MAJOR];

/// A rolling update onto a single-node claim.
pub const MULTI_ATTACH: Example = Example {
    name: "multi-attach",
    failure: "A Grafana upgrade hangs on a Multi-Attach error",
    policy: Policy::RwoRollout,
    rule: "rwo-rollout-deadlock",
    decision: Decision::Mutated,
};

/// Helm deletes a hook PVC that a pod holds.
pub const HOOK_CLAIM: Example = Example {
    name: "hook-claim",
    failure: "A Helm upgrade fails on a hook PVC that is stuck in Terminating",
    policy: Policy::HookClaims,
    rule: "hook-claim-in-use",
    decision: Decision::Denied,
};

/// A StatefulSet's claim template grows.
pub const FROZEN_STATEFULSET: Example = Example {
    name: "frozen-statefulset",
    failure: "A StatefulSet update is refused, with no word of which field or what to do",
    policy: Policy::FrozenFields,
    rule: "frozen-field-changed",
    decision: Decision::Denied,
};

/// A claim grows again after a failed resize.
pub const STALLED_RESIZE: Example = Example {
    name: "stalled-resize",
    failure: "A volume resize fails, and the autoresizer waits for ever",
    policy: Policy::ClaimResize,
    rule: "resize-stalled",
    decision: Decision::Warned,
};

/// An operator deletes its StatefulSet for the fourth time.
pub const RECREATE_LOOP: Example = Example {
    name: "recreate-loop",
    failure: "An operator deletes and recreates its StatefulSet in a loop",
    policy: Policy::RecreateLoop,
    rule: "recreate-loop",
    decision: Decision::Denied,
};

/// A protected claim is deleted.
pub const PROTECTED_CLAIM: Example = Example {
    name: "protected-claim",
    failure: "Switching a chart to `existingClaim` deletes the database's disk",
    policy: Policy::ClaimProtection,
    rule: "claim-delete-loses-data",
    decision: Decision::Denied,
};

/// A chart brings the next major version of PostgreSQL.
pub const POSTGRES_MAJOR: Example = Example {
    name: "postgres-major",
    failure: "A chart's patch release brings PostgreSQL 17, which exits on the data of 16",
    policy: Policy::DataContinuity,
    rule: "engine-step-fails",
    decision: Decision::Denied,
};

impl Example {
    /// The path of one of its files.
    pub fn path(&self, file: &str) -> PathBuf {
        crate::repository().join("examples").join(self.name).join(file)
    }

    /// Its request.json.
    pub fn request(&self) -> Result<Value> {
        self.parse("request.json", |text| Ok(serde_json::from_str(text)?))
    }

    /// The objects of its cluster.yaml.
    pub fn cluster(&self) -> Result<Vec<Value>> {
        self.parse("cluster.yaml", |text| Ok(serde_saphyr::from_str_multiple(text)?))
    }

    /// Its module as `kwctl run` would set it up: with settings.yaml and replay.yaml where they exist, and no cluster.
    pub fn host(&self) -> Result<Host> {
        let mut host = Host::new(Module::built(self.policy));
        if self.path("settings.yaml").exists() {
            host = host.settings(self.parse("settings.yaml", |text| Ok(serde_saphyr::from_str(text)?))?);
        }
        if self.path("replay.yaml").exists() {
            host = host.replay(self.parse("replay.yaml", Replay::from_yaml)?);
        }
        host.validate_settings()?;
        Ok(host)
    }

    /// Fails unless the response is the expected decision, by the expected rule.
    pub fn verify(&self, response: &Response) -> Result<()> {
        let by_the_rule = response.warnings.iter().any(|warning| warning.contains(&format!("[{}]", self.rule)));
        ensure!(
            Decision::of(response) == self.decision && by_the_rule,
            "{} should be {} by {}, but got {}",
            self.name,
            self.decision,
            self.rule,
            response.to_value(),
        );
        Ok(())
    }

    fn parse<T>(&self, file: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let read = || parse(&fs::read_to_string(self.path(file))?);
        read().with_context(|| format!("cannot read examples/{}/{file}", self.name))
    }
}

/// What a response comes down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Allowed, with nothing to say.
    Allowed,
    /// Allowed, with a warning.
    Warned,
    /// Allowed, once changed.
    Mutated,
    /// Not allowed.
    Denied,
}

impl Decision {
    /// Classifies a response.
    pub fn of(response: &Response) -> Self {
        match response {
            Response { allowed: false, .. } => Self::Denied,
            Response { patch: Some(_), .. } => Self::Mutated,
            Response { warnings, .. } if !warnings.is_empty() => Self::Warned,
            _ => Self::Allowed,
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Allowed => "allowed",
            Self::Warned => "warned",
            Self::Mutated => "mutated",
            Self::Denied => "denied",
        })
    }
}
