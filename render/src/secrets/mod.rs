//! Keeps secrets from renderers, and out of messages.

mod mask;
mod redact;
mod sops;
mod url;

pub(crate) use self::{
    mask::{ARGO_CD_TYPE, CLUSTER, is_argo_cd_cluster, masked},
    redact::Redaction,
    sops::without_ciphertext,
    url::without_credentials,
};
