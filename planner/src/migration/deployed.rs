//! Whether the deploy has come, after which a migration can be finished but not taken back.

use statewarden::{
    Kind, Object,
    internals::{Workload, prose},
};

use super::{
    Halt, Migration,
    steps::{Bind, MigrationStep, Phase},
    view::NamespaceView,
};

impl Migration {
    /// As far as workloads show it.
    pub(super) fn is_deployed(&self, view: NamespaceView) -> Result<bool, Halt> {
        match self.deploy().map(|position| &self.steps[position]) {
            // A workload that has yet to be stopped looks like one that has been started.
            Some(MigrationStep::Deploy(deploy)) => {
                let can_tell = self.has_reached_deploy || deploy.successors.iter().all(|it| it.sign.is_none());
                Ok(can_tell && deploy.has_come(view)?)
            }
            _ => Ok(self.has_reached_deploy || self.phase().is_none()),
        }
    }

    /// Fails if a claim that the way back deletes is in use, or would be once a workload is started.
    pub(super) fn ensure_new_claims_are_unused(&self, view: NamespaceView) -> Result<(), Halt> {
        for bind in self.binds().chain(&self.spares).filter(|bind| bind.is_move()) {
            let claim = if self.is_reversal { bind.old_name() } else { bind.new_name() };
            let mut users = view.users_of(claim, &[])?;
            for kind in [Kind::Deployment, Kind::StatefulSet] {
                let is_stopped_user =
                    |it: &&Object| Workload::of(it).is_some_and(|it| it.replicas() == 0 && it.uses(claim));
                users.extend(view.list(kind)?.iter().filter(is_stopped_user).cloned());
            }
            if !users.is_empty() {
                let finish = if self.is_reversal { "" } else { " To finish, pass --resume." };
                let (users, way_back) = (prose::list(users), self.way_back_from_deploy(view)?);
                return Err(Halt(format!(
                    "PVC {claim} is used by {users}, so the deploy has happened.{finish} {way_back}"
                )));
            }
        }
        Ok(())
    }

    fn way_back_from_deploy(&self, view: NamespaceView) -> Result<String, Halt> {
        for Bind { volume, .. } in self.binds().filter(|bind| bind.volume.is_made()) {
            if self.has_reached_deploy && view.find(Kind::Volume, &volume.name)?.is_some_and(|live| !live.is_retained())
            {
                return Ok(format!(
                    "Do not roll back: volume {} is retained no longer, and would be deleted. Finish, and migrate back.",
                    volume.name
                ));
            }
        }
        let is_replacement =
            |step: &MigrationStep| matches!(step, MigrationStep::Replace(_)) && step.phase() == Phase::InPlace;
        let again = match self.steps.iter().any(is_replacement) {
            true => {
                " A StatefulSet that was replaced refuses the rollback until --abort has run: roll back again after that."
            }
            false => "",
        };
        Ok(format!(
            "To go back, first roll the release back or delete that. The volumes that were moved are retained, but not \
             those of replicas that the deploy has added.{again}"
        ))
    }
}
