//! What an existing volume needs before it is what a manifest now asks for.

use std::{collections::BTreeMap, rc::Rc};

use super::Halt;
use crate::{
    Answer, Change, Kind, Object, Waiver,
    change::States,
    context::Context,
    inspect::class_of,
    model::{Claim, ClassName, Json, is_one_writer},
    replacement::Growth,
    rules::{Dump, engine_step_fails},
};

/// More than to grow, or to be bound to another claim.
#[derive(Clone)]
pub enum Need {
    /// ReadWriteOncePod in place of ReadWriteOnce, or the reverse, or fewer modes. The volume stays, and its claim is made again.
    Modes,
    /// A new volume, with the same files.
    Copy,
    /// A new volume, with the database restored by its new version.
    Restore(Rc<Dump>),
}

/// By the namespace and the name of the claim that has the data.
pub(super) type Dumps = BTreeMap<(String, String), Result<Rc<Dump>, Halt>>;

impl Need {
    /// For a claim whose manifest goes from `was` to `wanted`. What it has always lacked is no need.
    pub(super) fn of(
        (name, state): (&str, &Answer<Object>),
        was: Claim,
        wanted: Claim,
        dump: Option<&Result<Rc<Dump>, Halt>>,
        cx: Context,
    ) -> Result<Option<Self>, Halt> {
        let stored = state.clone().found();
        let actual = stored.as_ref().and_then(Claim::of).unwrap_or(was);
        let refusal = |reason: &str| Err(Halt(format!("PVC {name} {reason}")));
        if wanted.is_block() != actual.is_block() {
            return refusal("cannot change its volumeMode: a file system has no device's bytes, nor a device files.");
        }
        let is_new = |mode: &&Json| !modes(was).contains(mode) && !modes(actual).contains(mode);
        let has_new_mode = modes(wanted).iter().any(|mode| is_new(&mode));
        let is_for_one_node = |claim: Claim| is_one_writer(claim.json().at("spec.accessModes"));
        let needs_volume = changes_class(was, wanted, actual, cx)
            || Growth::of(name.to_owned(), state.clone(), was, wanted, cx).is_err()
            || (has_new_mode && !(is_for_one_node(actual) && is_for_one_node(wanted)));
        let need = match dump {
            Some(dump) => Self::Restore(dump.clone()?),
            None if needs_volume => Self::Copy,
            None if has_new_mode => Self::Modes,
            None => return Ok(None),
        };
        if actual.json().at("status.phase") == "Pending" {
            return refusal(
                "has never had a volume, so there is nothing to keep. Delete it, and deploy. If a StatefulSet would make \
                 it again, first delete that with --cascade=orphan.",
            );
        }
        if !need.is_new_volume() {
            return Ok(Some(need));
        }
        ensure_class_exists(wanted, cx)?;
        if wanted.is_block() {
            return refusal(
                "needs a new volume, and is a block device: migrate copies files, and only the device's own program \
                 knows which bytes matter. Copy it to a PVC with another name yourself.",
            );
        }
        if modes(wanted).iter().all(|mode| mode == "ReadOnlyMany") {
            return refusal("needs a new volume, and no copy could write to that. Give it a mode that writes too.");
        }
        if ["spec.volumeName", "spec.selector"].iter().any(|pin| !wanted.json().at(pin).is_empty()) {
            return refusal(
                "needs a new volume, and its manifest picks one by volumeName or selector. Take that out, so that its \
                 StorageClass makes one.",
            );
        }
        Ok(Some(need))
    }

    /// Set if the data is dumped and restored.
    pub fn dump(&self) -> Option<&Dump> {
        if let Self::Restore(dump) = self { Some(dump) } else { None }
    }

    /// Whether the data goes to another volume.
    pub fn is_new_volume(&self) -> bool {
        !matches!(self, Self::Modes)
    }
}

pub(super) fn ensure_class_exists(claim: Claim, cx: Context) -> Result<(), Halt> {
    match claim.class_name() {
        ClassName::Named(class) if cx.get(Kind::StorageClass, "", class) == Answer::Absent => {
            Err(Halt(format!("{claim} asks for StorageClass {class}, which does not exist. Create that first.")))
        }
        _ => Ok(()),
    }
}

/// Adds those of one workload. `source` tells which claim has the data today, for a claim that it will mount.
pub(super) fn add_dumps(
    dumps: &mut Dumps,
    change: &Change,
    source: impl Fn(&str) -> Option<(String, String)>,
    waivers: &[Waiver],
    cx: Context,
) {
    let workload = change.object();
    if waivers.iter().any(|waiver| waiver.covers_object(engine_step_fails::RULE.id, &workload.id())) {
        return;
    }
    for (claim, dump) in Dump::all_in(change, cx) {
        let Some(source) = source(&claim) else { continue };
        let dump =
            if dumps.contains_key(&source) { Err("another server keeps data there too".to_owned()) } else { dump };
        let refusal =
            |why| Halt(format!("PostgreSQL's data in PVC {} cannot be upgraded for {workload}: {why}.", source.1));
        dumps.insert(source.clone(), dump.map(Rc::new).map_err(refusal));
    }
}

/// Fails if the cluster has a new PostgreSQL already, which has not started on the data of the deployed manifest's.
pub fn ensure_old_server_is_deployed(change: &Change, cx: Context) -> Result<(), Halt> {
    let Some(((live, new), deployed)) = change.updated_workload().zip(change.deployed()) else { return Ok(()) };
    if !live.object.is_stored() || live.is_rolled_out() || new.rolls_from(live) {
        return Ok(());
    }
    let old = live.object.with_json(live.object.json().with("spec.template", deployed.at("spec.template").clone()));
    let earlier = Change { states: States::Update { old, new: new.object.clone() }, ..change.clone() };
    let Some((claim, _)) = Dump::all_in(&earlier, cx).pop() else { return Ok(()) };
    Err(Halt(format!(
        "{} has its new PostgreSQL already, which is not ready, and only the old one can dump PVC {claim}. Roll back to \
         the old manifests, and migrate again. You need not wait for the old pod.",
        live.object
    )))
}

fn modes(claim: Claim<'_>) -> &[Json] {
    claim.json().at("spec.accessModes").items()
}

fn changes_class(was: Claim, wanted: Claim, actual: Claim, cx: Context) -> bool {
    let class = |claim: Claim| match claim.class_name() {
        ClassName::Named(name) => Some(name.to_owned()),
        ClassName::Default => class_of(claim, cx).map(|class| class.name().to_owned()),
        ClassName::None => Some(String::new()),
    };
    was.class_name() != wanted.class_name()
        && class(wanted).zip(class(actual)).is_some_and(|(wanted, has)| wanted != has)
}
