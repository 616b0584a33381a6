//! Matches the containers of a workload with those that it had.

use std::{collections::BTreeMap, rc::Rc};

use crate::{
    engines::{Instance, KnownImage},
    model::{Container, Process},
    release::Side,
    rules::prelude::*,
};

/// A container as it will be, and as it was unless it is new.
pub(super) struct Pair<'a> {
    pub old: Option<ResolvedContainer<'a>>,
    pub new: ResolvedContainer<'a>,
}

/// A container with its variables resolved, and its image if that is a known engine's.
pub(super) struct ResolvedContainer<'a> {
    pub process: Process<'a>,
    pub known_image: Option<KnownImage>,
}

impl<'a> Pair<'a> {
    /// The old and the new one, unless the container is new.
    pub fn processes(&self) -> Option<(&Process<'a>, &Process<'a>)> {
        Some((&self.old.as_ref()?.process, &self.new.process))
    }
}

impl ResolvedContainer<'_> {
    pub fn engine(&self) -> Option<Instance<'_>> {
        Instance::new(&self.process, self.known_image?)
    }
}

/// None for a Job, and none unless the workload has an engine or had a claim.
pub(super) fn of<'a>(change: &'a Change, cx: Context<'a>) -> Vec<Pair<'a>> {
    let Some(new) = change.workload().filter(|new| new.is_long_running()) else { return Vec::new() };
    let before = change.before().and_then(Workload::of);
    let has_engine = new.main_containers().any(|container| cx.settings().engine_in(container.image()).is_some());
    let old = if has_engine {
        before.or_else(|| predecessor(new, cx))
    } else {
        // Of any other program only the mounts and the user are known.
        let differs = |old: &Workload<'a>| old.has_claims() && (mounts_differ(*old, new) || users_differ(*old, new));
        let Some(old) = before.filter(differs) else { return Vec::new() };
        Some(old)
    };
    matched(old.map_or_else(Vec::new, |old| resolve(old, Side::Before, cx)), resolve(new, Side::After, cx))
}

/// The same, but none for a request that changes nothing but an engine's patch version.
pub(super) fn unless_routine<'a>(change: &'a Change, cx: Context<'a>) -> Vec<Pair<'a>> {
    let is_patch = |(old, new): (Container, Container)| {
        let (from, to) = (old.image(), new.image());
        old.is_but_for_image(new)
            && (from == to || cx.settings().engine_in(to).is_some_and(|known_image| known_image.is_patch(from, to)))
    };
    let is_routine = |(old, new): (Workload, Workload)| {
        let (was, now) = (old.pod_spec(), new.pod_spec());
        was.equals_but_for(now, "containers")
            && was["containers"].items().len() == now["containers"].items().len()
            && old.main_containers().zip(new.main_containers()).all(is_patch)
    };
    // Five rules ask, and a request holds only one update, so the key is empty.
    let is_routine = |update| *cx.release().memo("routine", "", || is_routine(update));
    // In a release, what a variable refers to may change too.
    if !change.has_manifest() && change.updated_workload().is_some_and(is_routine) {
        Vec::new()
    } else {
        of(change, cx)
    }
}

/// A request comes without its Secrets, and no module reads them.
pub(super) fn resolve<'a>(workload: Workload<'a>, side: Side, cx: Context<'a>) -> Vec<ResolvedContainer<'a>> {
    let sources = move |kind, name: &str| cx.release().object(kind, workload.object.namespace(), name, side);
    let resolved = |process: Process<'a>| ResolvedContainer {
        known_image: cx.settings().engine_in(process.container.image()),
        process,
    };
    Process::all_in(workload, &(Rc::new(sources) as _)).into_iter().map(resolved).collect()
}

fn mounts_differ<'a>(old: Workload<'a>, new: Workload<'a>) -> bool {
    let mounts = |container: Container<'a>| container.at("volumeMounts");
    let templates = "spec.volumeClaimTemplates";
    !old.main_containers().map(mounts).eq(new.main_containers().map(mounts))
        || old.pod_spec()["volumes"] != new.pod_spec()["volumes"]
        || old.object.at(templates).items().len() != new.object.at(templates).items().len()
}

fn users_differ<'a>(old: Workload<'a>, new: Workload<'a>) -> bool {
    let user = |container: Container<'a>| container.user().map(|(user, _)| user);
    !old.main_containers().map(user).eq(new.main_containers().map(user))
}

/// The workload that the release removes, and that had one of this one's claims.
fn predecessor<'a>(new: Workload<'a>, cx: Context<'a>) -> Option<Workload<'a>> {
    new.mounts().find_map(|mount| cx.release().removed_user_of(new.object.namespace(), mount.claim))
}

/// By name, then by what their images hold, and finally any engine with any other.
fn matched<'a>(old: Vec<ResolvedContainer<'a>>, new: Vec<ResolvedContainer<'a>>) -> Vec<Pair<'a>> {
    let keys = |ResolvedContainer { process, known_image }: &ResolvedContainer<'a>| {
        let engine = known_image.map(|known_image| known_image.engine.id);
        [Some(process.container.name()), engine.or(Some(process.container.image().name())), engine.and(Some(""))]
    };
    let mut old: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|new| Pair { old: None, new }).collect();
    for pass in 0..3 {
        let mut positions = BTreeMap::new();
        for (position, resolved) in old.iter().enumerate().rev() {
            positions.extend(resolved.as_ref().and_then(|resolved| keys(resolved)[pass]).map(|key| (key, position)));
        }
        for pair in pairs.iter_mut().filter(|pair| pair.old.is_none()) {
            pair.old = keys(&pair.new)[pass].and_then(|key| old[*positions.get(key)?].take());
        }
    }
    pairs
}
