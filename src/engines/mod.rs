//! What is known of the programs that keep data on a volume. A new one is a file in `table/`.

mod compatibility;
mod directory;
mod instance;
mod known_image;
mod layout;
mod patch_release;
mod peers;
mod server;
#[cfg(feature = "schema")]
mod sheet;
mod table;
mod version_change;

use std::collections::BTreeSet;

pub(crate) use compatibility::Direction;
pub(crate) use directory::Directory;
pub(crate) use instance::Instance;
pub(crate) use known_image::KnownImage;
pub(crate) use layout::Layout;
pub(crate) use peers::{hostname_keeper, voter};
pub(crate) use server::Server;
#[cfg(feature = "schema")]
pub use sheet::engine_sheets;
pub(crate) use version_change::{Risk, VersionChange};

use self::compatibility::Compatibility;
use crate::model::Process;

pub(crate) struct Engine {
    /// Its name in the settings.
    pub id: &'static str,
    pub title: &'static str,
    /// The last names under which other publishers ship it.
    pub names: &'static [&'static str],
    /// What may stand first in a container's arguments when they start the server.
    pub programs: &'static [&'static str],
    /// The first that fits an image is its own.
    pub layouts: &'static [Layout],
    /// None if only its directory is known.
    pub compatibility: Option<Compatibility>,
    pub first_start: &'static [FirstStart],
    /// Where such a value is changed afterwards.
    pub changed_in: &'static str,
    /// Whether it is often meant to run without a claim, as a cache does.
    pub is_disposable: fn(&Process) -> bool,
    /// What users make in such a one by hand, which no manifest brings back.
    pub made_by_hand: Option<&'static str>,
    /// Whether it is told to fill an empty data directory from a dump.
    pub imports: fn(&Process) -> bool,
    /// Whether it is told to keep its data in another server.
    pub has_outside_database: fn(&Process) -> bool,
    /// Whether its data may hold its own or its peers' hostnames.
    pub keeps_hostnames: fn(&Process) -> bool,
    /// Whether it is one of a cluster that works only while a majority of them do.
    pub votes: fn(&Process) -> bool,
    /// Where each fact comes from, in Markdown.
    #[cfg_attr(not(feature = "schema"), expect(dead_code, reason = "only the manual shows it"))]
    pub sources: &'static str,
}

/// A value that an engine writes into its data on its first start, and never reads again.
pub(crate) struct FirstStart {
    /// Such as "root password".
    pub what: &'static str,
    /// Its names in the engine's images, separated by spaces. Each may also name a file, with `_FILE` or `__FILE`.
    pub variables: &'static str,
    pub default: &'static str,
    /// Whether the container is told to apply it on every start after all.
    pub is_reapplied: fn(&Process) -> bool,
}

impl Engine {
    /// What a file in the table may leave out.
    const DEFAULTS: Self = Self {
        id: "",
        title: "",
        names: &[],
        programs: &[],
        layouts: &[],
        compatibility: None,
        first_start: &[],
        changed_in: "the database",
        is_disposable: |_| false,
        made_by_hand: None,
        imports: |_| false,
        has_outside_database: |_| false,
        keeps_hostnames: |_| false,
        votes: |_| false,
        sources: "",
    };
}

/// What each engine, by its title, says when it refuses the data of another version.
pub(crate) fn refusals() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts(|engine| {
        let Some(Compatibility { too_old, too_new, incompatibilities, .. }) = &engine.compatibility else {
            return Vec::new();
        };
        incompatibilities.iter().map(|it| it.symptom).chain([*too_old, *too_new]).collect()
    })
}

/// What each engine's images say on finding data, or a mount, where earlier ones had them.
pub(crate) fn misplaced_data_errors() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts(|engine| engine.layouts.iter().map(|layout| layout.misplaced).collect())
}

fn texts(of: fn(&Engine) -> Vec<&'static str>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let distinct = move |engine| BTreeSet::from_iter(of(engine)).into_iter().filter(|text| !text.is_empty());
    table::ENGINES.iter().flat_map(move |engine| distinct(engine).map(|text| (engine.title, text)))
}

impl FirstStart {
    const fn new(what: &'static str, variables: &'static str) -> Self {
        Self { what, variables, default: "", is_reapplied: |_| false }
    }

    const fn or(self, default: &'static str) -> Self {
        Self { default, ..self }
    }
}
