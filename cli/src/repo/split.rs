//! The words for a race: which parts of a change come too early, and which commits to split it into.

use statewarden::{Fix, Kind, internals::prose};
use statewarden_render::{Arrived, Part, Race};

pub fn cause(race: &Race, arrived: &Arrived) -> String {
    let describe = |parts: &Arrived, age: &str| {
        let files = if is_a(race, Kind::HelmRelease) { "chart" } else { "files" };
        let objects = objects_of(race, parts).map(|title| match *title == race.unit.to_string() {
            true => format!("its {age} spec"),
            false => format!("the {age} {title}"),
        });
        prose::list(objects.chain(parts.contains(&Part::Files).then(|| format!("its {age} {files}"))))
    };
    let (new, old) = (describe(arrived, "new"), describe(&(&race.racer.changed - arrived), "old"));
    match race.racer.is_removed {
        true => format!("{} can be synced with {new} before it is removed", race.unit),
        false => format!("{} can be synced with {new} and {old}", race.unit),
    }
}

/// `first` has the parts that are safe in a commit of their own, if any are. `own` is the rule's fix.
pub fn fix(race: &Race, first: Option<&Arrived>, harmful: &[&Arrived], own: Fix) -> Fix {
    let (unit, racer) = (&race.unit, &race.racer);
    let edits = |parts: &Arrived| {
        let files = parts.contains(&Part::Files).then(|| format!("the files that {unit} reads"));
        prose::list(objects_of(race, parts).cloned().chain(files))
    };
    // A pause ends with the new spec, so it only keeps the old one from being synced.
    let can_pause = racer.has_parent && harmful.iter().all(|state| !state.contains(&Part::Spec));
    let mut advice = match (first, pause(race)) {
        (Some(first), _) => format!(
            "Split the change in two. First commit only the edits to {}. Once those are synced, commit the edits to {}.",
            edits(first),
            edits(&(&racer.changed - first))
        ),
        (None, Some(pause)) if can_pause => format!(
            "Split the change in two. First commit only this edit to {unit}: {pause}. Once that is synced, commit the \
             change as it is now{}.",
            if racer.is_removed { "" } else { ", which undoes that edit" }
        ),
        (None, _) if racer.is_removed => return own,
        (None, _) => format!(
            "No part of this change is safe without the rest. First commit only what it adds to {}, beside what that \
             replaces, so that the old and the new files both render what they should. Once that is synced, commit \
             the edits to the files, and take the old settings out last.",
            edits(&(&racer.changed - &[Part::Files].into()))
        ),
    };
    if racer.keeps_old_chart {
        advice += " Flux takes an edited chart only with a new version, so raise that in Chart.yaml too.";
    }
    let mut fix = Fix::default();
    fix.advice = advice;
    fix
}

fn objects_of<'a>(race: &'a Race, parts: &Arrived) -> impl Iterator<Item = &'a String> {
    race.racer.edited.iter().filter(|(part, _)| parts.contains(part)).map(|(_, title)| title)
}

fn pause(race: &Race) -> Option<&'static str> {
    if is_a(race, Kind::Application) {
        Some("take out `syncPolicy.automated`")
    } else if is_a(race, Kind::ResourceSet) {
        Some("annotate it with `fluxcd.controlplane.io/reconcile: disabled`")
    } else if is_a(race, Kind::ApplicationSet) {
        None
    } else {
        Some("set `suspend: true`")
    }
}

fn is_a(race: &Race, kind: Kind) -> bool {
    race.unit.kind == kind.name()
}
