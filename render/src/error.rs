//! Why something could not be rendered.

use anyhow::Error;
use statewarden_manifests::InputError;

/// The repository is wrong, so its deployer fails too. Any other error is a limitation of statewarden or this job.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Misconfiguration(pub String);

/// What `helm` or `kustomize` prints as it fails. It is a misconfiguration too, and may quote any part of the input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ToolError(pub String);

/// An error in a form that can be kept and compared.
#[derive(Clone, PartialEq)]
pub(crate) struct RenderError {
    pub message: String,
    pub is_misconfiguration: bool,
    pub is_tool_error: bool,
}

impl RenderError {
    /// For what statewarden cannot render, though the deployer may.
    pub fn limitation(message: String) -> Self {
        Self { message, is_misconfiguration: false, is_tool_error: false }
    }

    /// An error of the kind that it was made from.
    pub fn into_error(self) -> Error {
        match self {
            Self { message, is_tool_error: true, .. } => ToolError(message).into(),
            Self { message, is_misconfiguration: true, .. } => Misconfiguration(message).into(),
            Self { message, .. } => Error::msg(message),
        }
    }
}

impl From<Error> for RenderError {
    fn from(error: Error) -> Self {
        let is_tool_error = error.chain().any(|cause| cause.is::<ToolError>());
        let is_misconfiguration =
            is_tool_error || error.chain().any(|cause| cause.is::<Misconfiguration>() || cause.is::<InputError>());
        Self { message: format!("{error:#}"), is_misconfiguration, is_tool_error }
    }
}
