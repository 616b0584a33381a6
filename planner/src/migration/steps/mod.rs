//! The steps of a migration. Each compares the cluster with what it is to leave behind, so any may be taken twice.
//!
//! Their fields are stored in journals: rename none, and give a new one a default.

mod bind;
mod claim;
mod copy;
mod deploy;
mod edit;
mod job;
mod provision;
mod replace;
mod restart;
mod scale;
mod start;
mod volume;

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Json, is_merged, normal},
};

pub(super) use self::{
    bind::Bind,
    claim::{AwaitGrowth, DeleteClaim, Grow, Mark},
    copy::{Discard, Fill, SetAside},
    deploy::{AwaitReady, Deploy, Sign, Successor},
    edit::Edit,
    job::{DeleteJob, Job},
    provision::Provision,
    replace::{Replace, SpecChange},
    restart::Restart,
    scale::Scale,
    start::Start,
    volume::{Reclaim, Retain, Volume, is_bound_to, naming},
};
use super::{Halt, Next, Write, field_managers::FieldManagers, view::NamespaceView};

const DONE: Result<Next, Halt> = Ok(Next::Done(None));

/// Verbs, separated by spaces, and the kind that they are used on.
type Permission = (&'static str, Kind);

pub(super) trait Action: Display {
    /// May note down what it is about to delete.
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt>;

    /// Those of the step, and of the ones that would take it back.
    fn permissions(&self) -> Vec<Permission>;
}

macro_rules! steps {
    ($($step:ident),*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) enum MigrationStep {
            $($step($step),)*
        }

        impl MigrationStep {
            pub fn action(&self) -> &dyn Action {
                match self { $(Self::$step(step) => step,)* }
            }

            pub fn action_mut(&mut self) -> &mut dyn Action {
                match self { $(Self::$step(step) => step,)* }
            }
        }

        $(impl From<$step> for MigrationStep {
            fn from(step: $step) -> Self {
                Self::$step(step)
            }
        })*
    };
}

steps! {
    Retain, Provision, Grow, AwaitGrowth, Mark, Edit, Replace, Restart, Scale, SetAside, Fill, Bind, Deploy, Start,
    AwaitReady, DeleteClaim, Reclaim, DeleteJob, Discard
}

/// The order of the steps. Volumes are safe before anything else is written, what can fail comes before the outage, and
/// nothing is deleted until the deploy has gone well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Retain,
    Provision,
    Grow,
    AwaitGrowth,
    InPlace,
    Restart,
    Scale,
    SetAside,
    Fill,
    Remove,
    Bind,
    Declare,
    Deploy,
    Start,
    AwaitReady,
    CleanUp,
    Reclaim,
}

impl MigrationStep {
    pub fn phase(&self) -> Phase {
        match self {
            Self::Retain(_) => Phase::Retain,
            Self::Grow(_) => Phase::Grow,
            Self::AwaitGrowth(_) => Phase::AwaitGrowth,
            Self::Replace(replace) if replace.only_deletes() => Phase::Remove,
            Self::Mark(_) | Self::Replace(_) => Phase::InPlace,
            Self::Provision(_) | Self::DeleteJob(_) => Phase::Provision,
            Self::Edit(edit) => edit.phase(),
            Self::Restart(_) => Phase::Restart,
            Self::Scale(_) => Phase::Scale,
            Self::SetAside(_) => Phase::SetAside,
            Self::Fill(_) => Phase::Fill,
            Self::Bind(_) => Phase::Bind,
            Self::Deploy(_) => Phase::Deploy,
            Self::Start(_) => Phase::Start,
            Self::AwaitReady(_) => Phase::AwaitReady,
            Self::DeleteClaim(_) | Self::Discard(_) => Phase::CleanUp,
            Self::Reclaim(_) => Phase::Reclaim,
        }
    }

    /// The volume that it is about, if that has been made.
    pub fn volume(&self) -> Option<&Volume> {
        match self {
            Self::Retain(Retain { volume, .. })
            | Self::Bind(Bind { volume, .. })
            | Self::DeleteClaim(DeleteClaim { volume, .. })
            | Self::Discard(Discard { volume, .. })
            | Self::Reclaim(Reclaim { volume, .. }) => Some(volume).filter(|volume| volume.is_made()),
            _ => None,
        }
    }

    /// Puts a volume that has been made where the step has only had its `placeholder`.
    pub fn note_volume(&mut self, placeholder: &Volume, made: &Object) {
        let volume = match self {
            Self::Bind(bind) if bind.volume == *placeholder => {
                bind.note(made);
                &mut bind.volume
            }
            Self::Reclaim(reclaim) if reclaim.volume == *placeholder => {
                reclaim.note(made);
                &mut reclaim.volume
            }
            Self::Fill(Fill { volume, .. }) | Self::DeleteClaim(DeleteClaim { volume, .. })
                if volume == placeholder =>
            {
                volume
            }
            _ => return,
        };
        *volume = Volume::of(made);
    }
}

/// The patch unless it has taken, and then the write that gives its fields back.
fn patching(live: &Object, patch: &Json, owners: &FieldManagers) -> Option<Next> {
    let write = if is_merged(patch, live.json()) { owners.restoration(live) } else { Some(Write::patch(live, patch)) };
    write.map(Next::Write)
}

/// The merge patch that would take `patch` back from this object.
pub(super) fn undoing(patch: &Json, target: &Json) -> Json {
    if !patch.is_map() {
        return target.clone();
    }
    Json::map(patch.entries().map(|(key, inner)| (key, undoing(inner, &target[key]))))
}

/// What it takes to create an object again.
pub(super) fn as_manifest(object: &Object) -> Json {
    let kind = object.kind().expect("steps read objects by their kind");
    let metadata = normal::only(object.at("metadata"), &["name", "labels", "annotations", "finalizers"]);
    let spec = object.at("spec").clone();
    Json::map([
        ("apiVersion", kind.api_version().into()),
        ("kind", kind.name().into()),
        ("metadata", metadata),
        ("spec", spec),
    ])
}

/// A flag that is off stays out of the journal.
pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

pub(super) fn uid_of(object: &Object) -> String {
    object.uid().unwrap_or_default().to_owned()
}
