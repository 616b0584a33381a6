//! The table in words, from which the manual's page and the settings' schema are generated.

use std::{collections::BTreeSet, ops::Range};

use serde_json::{Value, json};

use super::{
    Direction, Engine, KnownImage, Layout,
    compatibility::{Compatibility, Down, Incompatibility, Up},
    table::ENGINES,
};
use crate::{
    model::program_version::{Exact, Version, since},
    prose,
};

/// Each engine's facts.
pub fn engine_sheets() -> Value {
    let names = BTreeSet::from_iter(KnownImage::names());
    json!({"names": names, "engines": ENGINES.iter().copied().map(sheet).collect::<Value>()})
}

fn sheet(engine: &Engine) -> Value {
    let variables = engine.first_start.iter().flat_map(|value| value.variables.split(' '));
    json!({
        "id": engine.id,
        "title": engine.title,
        "names": engine.names,
        "layouts": engine.layouts.iter().map(layout).collect::<Value>(),
        "steps": engine.compatibility.as_ref().map(compatibility),
        "first_start": variables.collect::<Value>(),
        "sources": engine.sources,
    })
}

fn layout(layout: &Layout) -> Value {
    let user = layout.user.map(|user| {
        let alpine = layout
            .alpine_user
            .filter(|alpine| *alpine != user)
            .map(|user| format!(" (Alpine {user})"))
            .unwrap_or_default();
        let start = if layout.drops_root() { "root, then " } else { "" };
        let named = layout.user_variable.map(|name| format!(" or `{name}`")).unwrap_or_default();
        format!("{start}{user}{alpine}{named}{}", if layout.needs_ownership { "; must own the files" } else { "" })
    });
    let variant = (!layout.variant.is_empty()).then(|| format!("tags with `{}`", layout.variant));
    let notes = [
        variant,
        layout.has_versions().then(|| versions(&layout.versions)),
        layout.upgrades_itself.then(|| "upgrades by itself".into()),
        layout.adopts.map(|path| format!("moves older data from `{path}`")),
    ];
    let is_relative = !layout.directory.is_empty() && !layout.directory.starts_with('/');
    let folder =
        if is_relative { format!("{}/", layout.working_directory.trim_end_matches('/')) } else { String::new() };
    json!({
        "images": layout.images,
        "notes": notes.into_iter().flatten().collect::<Value>(),
        "directory": folder + &layout.directory.replace("{major}", "MAJOR"),
        "moved_by": ([layout.flags, layout.variables].concat()),
        "overrides": layout.overrides,
        "is_configurable": !layout.configuration.is_empty(),
        "user": user,
    })
}

fn compatibility(compatibility: &Compatibility) -> Value {
    let up = match compatibility.up {
        Up::Never => "Only within a major version.".to_owned(),
        Up::EachMajor => "One major version at a time.".to_owned(),
        Up::Stops([]) => "To any newer version.".to_owned(),
        Up::Stops(stops) => {
            let stops = stops.iter().map(|stop| {
                let before = stop.needed_from.map(|version| format!(" before {version}")).unwrap_or_default();
                format!("{}{before}{}", stop.at, if stop.is_enforced { "" } else { " (advised)" })
            });
            format!("Through each of {}.", stops.collect::<Vec<_>>().join(", "))
        }
    };
    let down = match compatibility.down {
        Down::Starts => "To any older version.",
        Down::UntilFinalised => {
            "To an older series it depends on what the newer one has written, so that is a warning."
        }
        Down::Unsupported => "To an older series it is unsupported but may start, so that is a warning.",
        Down::Patches => "Only between the patch releases of one series.",
        Down::Never => "Never, even by a patch release.",
    };
    json!({
        "newest": compatibility.newest.to_string(),
        "up": up,
        "down": down,
        "kin": prose::list(compatibility.also_opens.iter().map(|id| title(id))),
        "walls": compatibility.incompatibilities.iter().map(incompatibility).collect::<Value>(),
        "preparation": compatibility.preparation,
        "transfer": compatibility.transfer,
    })
}

fn incompatibility(incompatibility: &Incompatibility) -> String {
    let writer = incompatibility.writer.map(|id| format!("{}, ", title(id))).unwrap_or_default();
    let (written, opened) = (versions(&incompatibility.written_by), versions(&incompatibility.opened_by));
    let condition =
        if incompatibility.condition.is_empty() { String::new() } else { format!(", {}", incompatibility.condition) };
    let older = if incompatibility.direction == Direction::Down
        && incompatibility.opened_by.contains(&incompatibility.written_by.start)
        && incompatibility.writer.is_none()
    {
        ", on a step down"
    } else {
        ""
    };
    let series = if incompatibility.spares_patches { ", if that is of another series" } else { "" };
    let unless =
        if incompatibility.unless.is_empty() { String::new() } else { format!(", unless {}", incompatibility.unless) };
    format!("Data of {writer}{written}{condition}: not opened by {opened}{older}{series}{unless}.")
}

fn title(id: &str) -> &'static str {
    ENGINES.iter().find(|engine| engine.id == id).map_or("", |engine| engine.title)
}

fn versions(range: &Range<Exact>) -> String {
    let (from, until, all) = (Version::from(range.start), Version::from(range.end), since("0"));
    match (range.start == all.start, range.end == all.end) {
        (true, true) => "any version".to_owned(),
        (true, false) => format!("versions before {until}"),
        (false, true) => format!("{from} or later"),
        (false, false) => format!("{from} up to before {until}"),
    }
}
