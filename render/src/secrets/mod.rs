//! Keeps secrets from renderers, and out of messages.

mod mask;
mod redact;
mod url;

pub(crate) use self::{
    mask::{is_argo_cd_cluster, masked},
    redact::Redaction,
    url::without_credentials,
};
