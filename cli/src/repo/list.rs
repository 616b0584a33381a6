//! `statewarden repo --list`

use std::io::{self, Write};

use serde_json::json;
use statewarden_render::{ListedCluster, ListedUnit, Listing, is_sandbox_enforced};

use crate::output::write_json;
use crate::terminal::printable;

pub fn write_as_json(out: &mut dyn Write, Listing { clusters, roots }: &Listing) -> io::Result<()> {
    let listing = json!({"clusters": clusters, "roots": roots, "isSandboxed": is_sandbox_enforced()});
    write_json(out, &serde_json::to_string_pretty(&listing)?)
}

pub fn write(out: &mut dyn Write, Listing { clusters, roots }: &Listing) -> io::Result<()> {
    for cluster in clusters {
        writeln!(out, "cluster {}{}", printable(&cluster.name), remark_on(cluster))?;
        cluster.units.iter().try_for_each(|unit| write_unit(out, unit))?;
        writeln!(out)?;
    }
    writeln!(out, "Units  Cluster")?;
    for cluster in clusters {
        writeln!(out, "{:>5}  {}{}", cluster.units.len(), printable(&cluster.name), remark_on(cluster))?;
    }
    writeln!(out)?;
    if !roots.is_empty() {
        writeln!(out, "To say where the clusters begin yourself, start from this in statewarden.yaml:\n\nroots:")?;
        roots.iter().try_for_each(|root| writeln!(out, "  - {}", printable(root)))?;
        writeln!(out)?;
    }
    match is_sandbox_enforced() {
        true => writeln!(out, "The kernel confines helm and kustomize."),
        false => writeln!(out, "This kernel cannot confine helm and kustomize, so only the allow-list guards them."),
    }
}

fn remark_on(cluster: &ListedCluster) -> &'static str {
    match (cluster.is_deployed, cluster.is_in_doubt) {
        (false, _) => " (nothing was found to deploy it)",
        (true, true) => " (it does not render, and may not be deployed)",
        (true, false) => "",
    }
}

fn write_unit(out: &mut dyn Write, listed: &ListedUnit) -> io::Result<()> {
    let ListedUnit { unit, parent, destination, files, objects, charts, sources, fault } = listed;
    writeln!(out, "  {}", printable(unit))?;
    let facts: [(_, Vec<_>); 5] = [
        ("defined by", parent.iter().collect()),
        ("deploys to", destination.iter().collect()),
        ("reads", files.iter().chain(objects).collect()),
        ("downloads", charts.iter().chain(sources).collect()),
        ("cannot be rendered:", fault.iter().collect()),
    ];
    let mut lines = facts.iter().flat_map(|(verb, items)| items.iter().map(move |item| (verb, item)));
    lines.try_for_each(|(verb, item)| writeln!(out, "    {verb} {}", printable(item)))
}
