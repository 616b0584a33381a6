//! The upgrades of PostgreSQL that `engine-step-fails` stops, and that a dump and a restore carry out.

use super::{
    engine_step_fails, pairs, postgres_upgrade,
    transition::{self, DATA_DIRECTORY, DATA_VERSION, Transition},
};
use crate::{
    engines::{Directory, Instance},
    rules::prelude::*,
};

/// A server whose data one image has to dump, and another to restore.
#[derive(Clone)]
pub struct Dump {
    /// The server that wrote the data.
    pub old: Postgres,
    /// The one that is to get it.
    pub new: Postgres,
    /// Where the new image is taken to keep its data, if its container does not say.
    pub default_path: Option<String>,
    /// The path in the volume from which the new image takes its settings, if that is not its data directory.
    pub settings_directory: Option<String>,
}

/// A container that runs PostgreSQL.
#[derive(Clone)]
pub struct Postgres {
    /// The workload that it is in.
    pub workload: Object,
    /// As that has it.
    pub container: Json,
    /// Its major version, as in `PG_VERSION`.
    pub version: String,
    /// The path of its data directory in the volume, which is empty for the root.
    pub directory: String,
    /// The user that the server runs as, where that is known.
    pub user: Option<i64>,
}

impl Dump {
    /// Each with its claim. One that cannot be made has the reason instead, as a clause.
    pub(crate) fn all_in(change: &Change, cx: Context) -> Vec<(String, Result<Self, String>)> {
        let is_due = |transition: &&Transition| {
            engine_step_fails::failing_step(transition).is_some_and(|step| postgres_upgrade::is_one(transition, &step))
                && engine_step_fails::is_on_for(transition, cx)
                && engine_step_fails::converter(transition, cx).is_none()
        };
        let pairs = pairs::of(change, cx);
        let transitions = transition::among(&pairs);
        transitions
            .iter()
            .filter(is_due)
            .map(|transition| (transition.claim.to_owned(), Self::of(transition)))
            .collect()
    }

    /// What tells the rules that the data is ready.
    pub fn annotations(&self) -> Json {
        let Postgres { version, directory, .. } = &self.new;
        Json::map([(DATA_VERSION, version.as_str().into()), (DATA_DIRECTORY, directory.as_str().into())])
    }

    fn of(transition: &Transition) -> Result<Self, String> {
        let Transition { old, new, claim } = transition;
        let (from, to) = postgres_upgrade::directories(transition).map_err(|obstacle| obstacle.to_string())?;
        let default_path = to.is_default.then(|| to.shown().to_owned());
        let settings =
            new.layout.settings.map(|path| new.process.locate(path)).filter(|place| place.claim() == Some(claim));
        let settings_directory = settings.map(|place| place.inner);
        Ok(Self { old: Postgres::of(old, from), new: Postgres::of(new, to), default_path, settings_directory })
    }
}

impl Postgres {
    fn of(server: &Instance, directory: &Directory) -> Self {
        Self {
            workload: server.process.object().clone(),
            container: server.process.container.json().clone(),
            version: server.server().series().map(|series| series.to_string()).unwrap_or_default(),
            directory: directory.place.inner.clone(),
            user: server.user(),
        }
    }
}
