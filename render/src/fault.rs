//! Why something could not be rendered.

use anyhow::Error;
use statewarden_manifests::InputError;

/// A mistake in the repository, on which its deployer fails too. Any other error is a limit of statewarden or this job.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Mistake(pub String);

/// What a renderer says as it fails, which is a mistake too. It may quote any part of its input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Complaint(pub String);

/// An error in a form that can be kept and compared.
#[derive(Clone, PartialEq)]
pub(crate) struct Fault {
    pub message: String,
    pub is_mistake: bool,
    pub is_complaint: bool,
}

impl Fault {
    /// For what statewarden cannot render, though the deployer may.
    pub fn limitation(message: String) -> Self {
        Self { message, is_mistake: false, is_complaint: false }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let is_complaint = error.chain().any(|cause| cause.is::<Complaint>());
        let is_mistake = is_complaint || error.chain().any(|cause| cause.is::<Mistake>() || cause.is::<InputError>());
        Self { message: format!("{error:#}"), is_mistake, is_complaint }
    }
}
