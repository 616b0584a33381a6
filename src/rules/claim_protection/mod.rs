//! Changes that delete or strand data.

pub(super) mod claim_delete_loses_data;
pub(super) mod claim_removed;
pub(super) mod claim_replaced;
pub(super) mod claims_stranded;
mod keeping;
mod moves;
pub(super) mod not_checked;
mod owned;
pub(super) mod owner_deletes_claims;
pub(super) mod retention_deletes_claims;
