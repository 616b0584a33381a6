//! The ways to a new major version of PostgreSQL: by `migrate`, where that can do it, and by hand.

use std::fmt;

use super::{
    transition::Transition,
    upgrade_advice::{Servers, remount, sentences},
};
use crate::{
    engines::{Direction, Directory, Instance, VersionChange},
    rules::prelude::*,
};

/// Bitnami's images and Patroni join a cluster by these.
const REPLICATION: [&str; 4] =
    ["POSTGRESQL_REPLICATION_MODE", "POSTGRES_REPLICATION_MODE", "REPMGR_PARTNER_NODES", "PATRONI_SCOPE"];

/// The first version whose initdb turns data checksums on.
const CHECKSUMS_SINCE: u32 = 18;

/// Why `migrate` cannot dump and restore a server.
pub(super) enum Obstacle {
    Replication,
    OldDirectoryUnknown,
    NewDirectoryElsewhere { server: String, volume: Option<&'static str> },
}

/// As a clause.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Replication => f.write_str(
                "it has more than one replica or is set up for replication, and only a single server is upgraded. \
                 Dump and restore its primary by hand, and have the others start anew from that",
            ),
            Self::OldDirectoryUnknown => {
                f.write_str("its manifest does not show that its data directory is on that PVC")
            }
            Self::NewDirectoryElsewhere { server, volume } => {
                let mount =
                    volume.map(|volume| format!("Mount the PVC at {volume}, or set")).unwrap_or("Set".to_owned());
                write!(f, "{server} would not keep its data on that PVC. {mount} PGDATA to a folder in the PVC")
            }
        }
    }
}

pub(super) fn is_one(transition: &Transition, step: &VersionChange) -> bool {
    let is_postgres = [&transition.old, &transition.new].iter().all(|server| server.engine.id == "postgresql");
    is_postgres && step.direction == Direction::Up
}

/// The directory to dump, and the one to restore into.
pub(super) fn directories<'t, 'a>(
    Transition { old, new, claim }: &'t Transition<'a>,
) -> Result<(&'t Directory<'a>, &'t Directory<'a>), Obstacle> {
    let replicates =
        |server: &Instance| server.process.container.workload.replicas() > 1 || server.process.sets(&REPLICATION);
    if replicates(old) || replicates(new) {
        return Err(Obstacle::Replication);
    }
    let from = on_claim(old, claim).ok_or(Obstacle::OldDirectoryUnknown)?;
    let to = on_claim(new, claim).ok_or_else(|| Obstacle::NewDirectoryElsewhere {
        server: new.to_string(),
        volume: new.directory.as_ref().and_then(|directory| directory.volume),
    })?;
    Ok((from, to))
}

fn on_claim<'s, 'a>(server: &'s Instance<'a>, claim: &str) -> Option<&'s Directory<'a>> {
    let directory = server.directory.as_ref()?;
    (directory.claim() == Some(claim) && directory.hidden_by().is_none() && directory.is_spelt_out())
        .then_some(directory)
}

/// `is_converted` says that the deploy brings a converter along, which leaves `migrate` nothing to do.
pub(super) fn advise(finding: Finding, transition: &Transition, step: &VersionChange, is_converted: bool) -> Finding {
    let (servers, object) = (Servers::of(transition), transition.object());
    let obstacle = directories(transition).err();
    let may_migrate =
        !is_converted && (object.is(Kind::StatefulSet) || object.is(Kind::Deployment)) && object.controller().is_none();
    let moved_to = transition.moved().map(|(_, to)| to);
    let mount = remount(transition).map(|mount| match obstacle {
        Some(Obstacle::NewDirectoryElsewhere { .. })
            if may_migrate && moved_to.is_some_and(Directory::is_spelt_out) =>
        {
            format!("{mount} Then have `statewarden migrate` upgrade the data before this deploy, or do it by hand.")
        }
        _ => mount,
    });
    let target = moved_to.map(|to| format!(", with {} as the new data directory", to.shown())).unwrap_or_default();
    let has_standbys = matches!(obstacle, Some(Obstacle::Replication));
    let advice = sentences([
        &mount.unwrap_or_default(),
        &servers.pin(),
        step.transfer,
        &format!("Or back up the data, stop the server and run pg_upgrade{target}."),
        if has_standbys { "Do that on the primary, and have each standby start anew from it." } else { "" },
        checksums(transition),
    ]);
    let finding = servers.declaring(finding, &advice);
    if may_migrate && obstacle.is_none() {
        return finding.leading_with_migration("Have `statewarden migrate` upgrade the data before this deploy");
    }
    finding
}

/// pg_upgrade refuses data directories of which only one has checksums.
fn checksums(Transition { old, new, .. }: &Transition) -> &'static str {
    let has_default = |server: &Instance| server.version.is_some_and(|version| version.major() >= CHECKSUMS_SINCE);
    let options = old.process.first_of(["POSTGRESQL_INITDB_ARGS", "POSTGRES_INITDB_ARGS"]);
    let asks = |word: &str| matches!(word, "--data-checksums" | "-k");
    let had_them = has_default(old) || options.is_some_and(|options| options.text.split_whitespace().any(asks));
    if had_them || !has_default(new) {
        return "";
    }
    "For that, give the new initdb --no-data-checksums, unless the old data has checksums."
}
