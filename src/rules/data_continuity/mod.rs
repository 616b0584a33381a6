mod conversion;
pub(super) mod data_location_changed;
pub(super) mod data_not_persisted;
pub(super) mod data_uid_changed;
pub(super) mod dump;
pub(crate) mod engine_step_fails;
pub(super) mod engine_step_risky;
pub(super) mod init_value_changed;
mod operated;
mod pairs;
mod postgres_upgrade;
pub(super) mod quorum_at_risk;
mod transition;
mod upgrade_advice;

use super::prelude::*;

/// The rules that compare a workload with its earlier self are called for these.
const UPDATES: &[Watch] = &[
    Watch::on(Kind::Deployment, &[Operation::Update]),
    Watch::on(Kind::StatefulSet, &[Operation::Update]),
    Watch::on(Kind::DaemonSet, &[Operation::Update]),
    Watch::manifests(Kind::Rollout),
];
