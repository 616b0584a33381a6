//! A change of version in an operator's resource.

use super::{transition::DATA_VERSION, upgrade_advice::Servers};
use crate::{
    engines::{Direction, Risk, Server, VersionChange},
    inspect::operator::{self, Reaction},
    model::operators::{Outcome, Side},
    rules::prelude::*,
};

/// The reactions with a wanted outcome, unless the resource keeps no data or is annotated as ready.
pub(super) fn reactions(change: &Change, cx: Context, wanted: fn(Outcome) -> bool) -> Vec<Reaction> {
    let declared = change.object().annotation(DATA_VERSION).scalar();
    let is_declared = |reaction: &Reaction| {
        let both = servers(reaction).zip(declared.as_ref());
        both.is_some_and(|(Servers { old, new }, version)| new.is_named_by(version.trim(), old))
    };
    let mut reactions = operator::reactions(change, cx, wanted);
    reactions.retain(|reaction| reaction.edit.old.topology.storage().next().is_some() && !is_declared(reaction));
    reactions
}

pub(super) fn servers(reaction: &Reaction) -> Option<Servers<'_>> {
    fn server(side: &Side) -> Option<Server<'_>> {
        let program = side.program()?;
        Server::under_operator(program.title, program.version, program.image())
    }
    Some(Servers { old: server(&reaction.edit.old)?, new: server(&reaction.edit.new)? })
}

/// What the table of engines says of a step that the operator leaves to it.
pub(super) fn step(reaction: &Reaction) -> Option<(Servers<'_>, VersionChange)> {
    let servers = servers(reaction)?;
    Some((servers, VersionChange::between(servers.old, servers.new)?))
}

/// A downgrade from a version that may never have started is more likely a rollback.
pub(super) fn fails(reaction: &Reaction, step: &VersionChange) -> bool {
    step.risk == Risk::Refused && (step.direction == Direction::Up || reaction.edit.has_old_version_run())
}

/// The first claim with the data.
pub(super) fn claim(reaction: &Reaction) -> String {
    reaction.edit.old.topology.storage().next().map(|storage| storage.series.first()).unwrap_or_default()
}
