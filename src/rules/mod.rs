//! One file per rule, grouped by policy.

mod catalogue;
mod claim_protection;
mod claim_resize;
mod data_continuity;
mod frozen_fields;
mod hook_claims;
mod prelude;
mod recreate_loop;
mod rwo_rollout;

pub(crate) use claim_protection::{
    claim_missing, claim_removed, claim_replaced, claims_stranded, failed_upgrade, owner_deletes_claims,
    retention_deletes_claims,
};
pub(crate) use claim_resize::{resize_shrink, resize_unsupported};
pub use data_continuity::dump::{Dump, Postgres};
pub(crate) use data_continuity::engine_step_fails;
pub(crate) use frozen_fields::{frozen_field_changed, server_refuses};
pub(crate) use recreate_loop::operator_recreates;

use crate::{Change, Object, Policy, Rule, context::Context, prose, rule::WAIVER};

/// A rule, and a function that reports its findings.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub rule: &'static Rule,
    pub run: fn(&Change, Context),
}

macro_rules! checks {
    (
        $($policy:ident::$rule:ident,)*
        [scan] $($scan_policy:ident::$scan_rule:ident,)*
        [also in a scan] $($also_policy:ident::$also_rule:ident,)*
    ) => {
        static RULES: &[&Rule] =
            &[$(&$policy::$rule::RULE,)* $(&$scan_policy::$scan_rule::RULE,)*];

        /// These find the damage that is already done, and need to see whole namespaces.
        pub(crate) static SCANS: &[Check] = &[
            $(Check { rule: &$scan_policy::$scan_rule::RULE, run: $scan_policy::$scan_rule::scan },)*
            $(Check { rule: &$also_policy::$also_rule::RULE, run: $also_policy::$also_rule::scan },)*
        ];

        /// These judge a change. Each sees the object as those before it have repaired it.
        pub(crate) static CHECKS: &[Check] = &[$(Check { rule: &$policy::$rule::RULE, run: $policy::$rule::check }),*];

        /// Those of them that can run at admission. A module that names only these is linked without the others.
        pub(crate) static AT_ADMISSION: &[Option<Check>] = &[$(
            match $policy::$rule::RULE.action {
                Some(_) => Some(Check { rule: &$policy::$rule::RULE, run: $policy::$rule::check }),
                None => None,
            }
        ),*];
    };
}

checks![
    rwo_rollout::recreate_keeps_rolling_update,
    rwo_rollout::rwo_rollout_deadlock,
    rwo_rollout::rwo_rollout_overlap,
    rwo_rollout::rwo_replicas,
    rwo_rollout::rwo_shared_claim,
    hook_claims::hook_claim_recreated,
    hook_claims::hook_claim_in_use,
    hook_claims::claim_terminating,
    hook_claims::hook_needs_release_claim,
    hook_claims::hook_left_over,
    frozen_fields::frozen_field_changed,
    frozen_fields::frozen_field_versioned,
    frozen_fields::reference_missing,
    frozen_fields::update_not_rolled,
    frozen_fields::rollout_stuck,
    frozen_fields::service_loses_pods,
    frozen_fields::field_misspelt,
    frozen_fields::value_unknown,
    frozen_fields::server_refuses,
    frozen_fields::operator_refuses,
    frozen_fields::operator_stalls,
    frozen_fields::operator_ignores,
    claim_resize::resize_shrink,
    claim_resize::resize_unsupported,
    claim_resize::resize_stalled,
    claim_resize::resize_limit,
    claim_resize::autoresize_invalid,
    claim_resize::claim_size_typo,
    claim_resize::claim_unprovisionable,
    claim_resize::claim_class_null,
    claim_resize::does_not_fit,
    recreate_loop::recreate_loop,
    recreate_loop::claim_template_type_meta,
    recreate_loop::operator_recreates,
    recreate_loop::competing_operators,
    claim_protection::claim_removed,
    claim_protection::claim_replaced,
    claim_protection::claims_stranded,
    claim_protection::claim_delete_loses_data,
    claim_protection::retention_deletes_claims,
    claim_protection::owner_deletes_claims,
    claim_protection::claim_missing,
    claim_protection::not_checked,
    data_continuity::engine_step_fails,
    data_continuity::engine_step_risky,
    data_continuity::data_location_changed,
    data_continuity::data_not_persisted,
    data_continuity::init_value_changed,
    data_continuity::data_uid_changed,
    data_continuity::quorum_at_risk,

    [scan]
    claim_protection::claim_lost,
    claim_protection::claim_unused,
    claim_protection::volume_released,
    claim_resize::claim_pending,
    claim_resize::claim_undersized,
    frozen_fields::pod_orphaned,

    [also in a scan]
    hook_claims::claim_terminating,
    frozen_fields::rollout_stuck,
    claim_protection::claim_missing,
];

/// These find an earlier mutation whose cause has gone, with the repair that takes it back.
pub(crate) static UNDOS: &[Check] =
    &[Check { rule: &rwo_rollout::rwo_rollout_deadlock::RULE, run: rwo_rollout::strategy_repair::undo }];

/// An id that is no [`Rule`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown rule `{id}`; did you mean `{nearest}`?")]
pub struct UnknownRule {
    id: String,
    nearest: &'static str,
}

impl Rule {
    /// Every rule, in the order in which they run.
    pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
        RULES.iter().copied()
    }

    /// The rule with this id.
    pub fn find(id: &str) -> Result<&'static Rule, UnknownRule> {
        let nearest = || prose::nearest(id, Self::all().map(|rule| rule.id));
        Self::all().find(|rule| rule.id == id).ok_or_else(|| UnknownRule { id: id.to_owned(), nearest: nearest() })
    }
}

impl Policy {
    /// Its rules, including those that run only outside admission.
    pub fn rules(self) -> impl Iterator<Item = &'static Rule> + Clone {
        Rule::all().filter(move |rule| self == Self::All || rule.policy == self)
    }
}

impl Object {
    /// A sentence for each word in its `statewarden/ignore` that is no rule's id, and so waives nothing.
    pub fn unknown_waivers(&self) -> impl Iterator<Item = String> {
        let unknown = self.annotation_list(WAIVER).filter_map(|id| Rule::find(&prose::shortened(id, 60)).err());
        unknown.take(prose::NAMED).map(move |unknown| format!("{WAIVER} on {self} names an {unknown}"))
    }
}
