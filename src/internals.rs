//! What statewarden's own crates build on: the model that the rules see, and the analyses that `migrate` shares.
//!
//! **None of this is stable.** It may change in any release, along with any method elsewhere that takes or returns one
//! of these types. The project's crates pin each other's version exactly for that reason.

pub use crate::{
    apply::Interest,
    context::Context,
    decision::Evaluation,
    deployer::{Deployers, Force, Forced, Hook, Pruning, application_of, helm, is_tracking_mark},
    judge::{judge_dry_run, judge_some},
    model::{
        BETA_CLASS_ANNOTATION, Claim, ClaimSeries, ClassName, Json, Mount, PROTECTION, Pod, Workload, class,
        diff::Difference, immutable, is_encrypted, is_placeholder, normal, ownership, placement, quota, series,
        typos::is_odd_space,
    },
    plan::{NO_COMMAND, is_merged, is_one_name, quoted},
    release::{Index, Side, grouped, or_empty},
    replacement::{Growth, Obstacle, Replacement, is_in_partitioned_rollout},
    rules::server_refuses::Objection,
};
#[cfg(feature = "schema")]
pub use crate::{
    engines::engine_sheets,
    model::operator_manual::{Scenario, operator_sheets},
};

/// Small pieces of messages.
pub mod prose {
    pub use crate::prose::{list, named, quotation};
}

/// Which workloads and claims take the place of which in an upgrade, and whether their data can follow.
pub mod succession {
    pub use crate::succession::*;
}
