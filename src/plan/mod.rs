//! What to do to a cluster, as typed steps. No rule writes a command itself.

mod conditions;
mod kubectl;
mod step;
mod yaml;

pub use conditions::is_merged;
pub use kubectl::{NO_COMMAND, is_one_name, quoted};
pub use step::StepKind;
pub(crate) use step::{FixAction, FixStep};
pub(crate) use yaml::to_paste;

/// Steps to take in order, before deploying again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan(Vec<FixStep>);

impl Plan {
    /// The shell commands that carry it out.
    pub fn commands(&self) -> Vec<String> {
        // A later step may be safe only after an earlier one, so none is left out alone.
        if !self.0.iter().all(kubectl::can_print) {
            return vec![NO_COMMAND.to_owned()];
        }
        self.0.iter().flat_map(kubectl::commands).collect()
    }

    pub fn kinds(&self) -> impl Iterator<Item = StepKind> {
        self.0.iter().map(|step| step.action.kind())
    }

    /// Whether it deletes an object, which only the next deploy brings back.
    pub fn deletes(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, StepKind::OrphanSet | StepKind::Delete))
    }
}

impl FromIterator<FixStep> for Plan {
    fn from_iter<I: IntoIterator<Item = FixStep>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}
