//! What is asked of an API server, and what it answers.

use serde_json::Value;
use statewarden::Object;

/// An API server that keeps nothing of what it is sent.
pub trait Server {
    /// The live form of a manifest's object, at the manifest's version.
    fn read(&self, manifest: &Object) -> Reply;

    /// Sends a manifest as a dry run.
    fn send_dry_run(&self, manifest: &Object, request: &Request) -> Reply;
}

/// What a [`Server`] says.
pub enum Reply {
    /// With the object, if one was read and exists.
    Done(Option<Object>),
    /// It does not have the kind at this version.
    NotServed {
        /// Whether it has any other kind or version of that group.
        has_group: bool,
    },
    /// With its `Status`.
    Refused(Value),
    /// There is no answer, which the caller reports.
    Lost,
}

/// How a manifest is sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// A POST of it.
    Create {
        /// Whether an unknown field is refused.
        is_strict: bool,
    },
    /// A PUT of it.
    Replace {
        /// Whether an unknown field is refused.
        is_strict: bool,
    },
    /// A patch in place of it.
    Patch {
        /// The patch.
        patch: Value,
        /// Whether that is a strategic merge patch, or else a JSON merge patch.
        is_strategic: bool,
        /// Whether an unknown field is refused.
        is_strict: bool,
    },
    /// A server-side apply.
    Apply {
        /// The field manager.
        manager: String,
        /// Whether it takes fields from other managers.
        forces: bool,
    },
}
