//! `statewarden repo --list`

use std::io::{self, Write};

use serde_json::json;
use statewarden_render::{ListedCluster, ListedUnit, is_sandbox_enforced};

use crate::output::write_json;
use crate::terminal::printable;

pub fn write_as_json(out: &mut dyn Write, clusters: &[ListedCluster]) -> io::Result<()> {
    let listing = json!({"clusters": clusters, "isSandboxed": is_sandbox_enforced()});
    write_json(out, &serde_json::to_string_pretty(&listing)?)
}

pub fn write(out: &mut dyn Write, clusters: &[ListedCluster]) -> io::Result<()> {
    for ListedCluster { name, is_deployed, units } in clusters {
        let remark = if *is_deployed { "" } else { " (nothing was found to deploy it)" };
        writeln!(out, "cluster {}{remark}", printable(name))?;
        units.iter().try_for_each(|unit| write_unit(out, unit))?;
        writeln!(out)?;
    }
    match is_sandbox_enforced() {
        true => writeln!(out, "The kernel confines helm and kustomize."),
        false => writeln!(out, "This kernel cannot confine helm and kustomize, so only the allow-list guards them."),
    }
}

fn write_unit(out: &mut dyn Write, listed: &ListedUnit) -> io::Result<()> {
    let ListedUnit { unit, parent, destination, files, objects, charts, fault } = listed;
    writeln!(out, "  {}", printable(unit))?;
    let facts: [(_, Vec<_>); 5] = [
        ("defined by", parent.iter().collect()),
        ("deploys to", destination.iter().collect()),
        ("reads", files.iter().chain(objects).collect()),
        ("downloads", charts.iter().collect()),
        ("cannot be rendered:", fault.iter().collect()),
    ];
    let mut lines = facts.iter().flat_map(|(verb, items)| items.iter().map(move |item| (verb, item)));
    lines.try_for_each(|(verb, item)| writeln!(out, "    {verb} {}", printable(item)))
}
