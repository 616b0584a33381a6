//! What every rule file needs.

pub(super) use crate::{
    Action, Change, Edit, Field, Finding, Kind, Object, Operation, Policy, Rule, Severity, StepKind, Watch,
    context::Context,
    model::{Claim, Json, Pod, Workload},
    plan::{FixAction, FixStep},
    prose,
    rule::Fails,
};
