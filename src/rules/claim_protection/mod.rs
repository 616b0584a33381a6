//! Changes that delete or strand data.

pub(super) mod claim_delete_loses_data;
pub(super) mod claim_lost;
pub(crate) mod claim_missing;
pub(crate) mod claim_removed;
pub(crate) mod claim_replaced;
pub(super) mod claim_unused;
pub(crate) mod claims_stranded;
pub(crate) mod failed_upgrade;
mod moves;
mod near_names;
pub(super) mod not_checked;
mod operator_edits;
mod owned;
pub(crate) mod owner_deletes_claims;
mod prune_advice;
pub(crate) mod retention_deletes_claims;
mod units;
pub(super) mod volume_released;
