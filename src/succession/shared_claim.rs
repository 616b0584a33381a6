//! The claims that keep their names and belong to no StatefulSet, and that cannot stay as they are.

use std::collections::BTreeSet;

use super::{
    Halt,
    need::{self, Dumps, Need},
    pairing::{Pairing, has_other_source},
};
use crate::{
    Answer, Applier, Change, Deployer, Kind, Object,
    context::Context,
    model::{Claim, Json, ownership},
    release::Side,
};

/// A claim that has to be made again under its name. Any number of workloads may mount it.
pub struct SharedClaim<'a> {
    /// As it is.
    pub claim: Object,
    /// What the deploy does to it. None if it is not the release's own.
    pub change: Option<&'a Change>,
    /// What it is to become.
    pub wanted: Object,
    /// What that takes, unless it cannot be done.
    pub need: Result<Need, Halt>,
}

impl<'a> SharedClaim<'a> {
    /// Those of an upgrade.
    pub fn all(changes: &[&'a Change], pairing: &Pairing, cx: Context<'a>) -> Vec<Self> {
        let mut dumps = Dumps::new();
        for (change, workload) in changes.iter().filter_map(|change| Some((change, change.workload()?))) {
            let namespace = workload.object.namespace();
            let source = |claim: &str| {
                workload.mounts().any(|mount| mount.claim == claim).then(|| (namespace.to_owned(), claim.to_owned()))
            };
            if workload.mounts().next().is_some() {
                need::add_dumps(&mut dumps, change, source, &pairing.waivers, cx);
            }
        }
        let rendered = changes.iter().map(|change| change.object()).filter(|object| object.is(Kind::Claim));
        let restored = dumps.keys().map(|(namespace, name)| (namespace.as_str(), name.as_str()));
        let names: BTreeSet<_> = rendered.map(|claim| (claim.namespace(), claim.name())).chain(restored).collect();
        names.into_iter().filter_map(|(namespace, name)| Self::of(namespace, name, &dumps, cx)).collect()
    }

    fn of(namespace: &str, name: &str, dumps: &Dumps, cx: Context<'a>) -> Option<Self> {
        let change = cx.release().change(Kind::Claim, namespace, name).filter(|change| !change.is_skipped());
        let claim = cx.release().object(Kind::Claim, namespace, name, Side::Before)?;
        // Only kubectl's record shows whether some other manifest names its volume.
        let pin = ownership::last_applied(&claim).unwrap_or_default().at("spec.volumeName").clone();
        let unpinned = || {
            claim.with_json(claim.json().without("status").patched(&Json::Null.with("spec.volumeName", pin.clone())))
        };
        let (was, wanted) = match change {
            None => (unpinned(), unpinned()),
            Some(change) if change.hook().is_some() || change.after().is_none() => return None,
            Some(change) => (change.deployed().unwrap_or(&claim).clone(), change.as_written()),
        };
        let dump = dumps.get(&(namespace.to_owned(), name.to_owned()));
        // A deployer may be told to leave a field alone, and a new source is to bring other data.
        let keeps_spec = change.and_then(Change::updated).is_some_and(|(old, new)| old.at("spec") == new.at("spec"));
        if (keeps_spec && dump.is_none()) || has_other_source(was.at("spec"), wanted.at("spec")) {
            return None;
        }
        let state = Answer::Found(claim.clone());
        let modes = |claim: &Object| {
            BTreeSet::from_iter(claim.at("spec.accessModes").items().iter().filter_map(Json::text)).len()
        };
        let drops_mode = modes(&wanted) < modes(&was).min(modes(&claim));
        let need = Need::of((name, &state), Claim::of(&was)?, Claim::of(&wanted)?, dump, cx).transpose();
        let need = need.or(drops_mode.then_some(Ok(Need::Modes)))?;
        let need = need
            .and_then(|need| change.map_or(Ok(()), |change| ensure_no_field_is_cleared(&claim, change)).map(|()| need));
        Some(Self { claim, change, wanted, need })
    }
}

/// Helm's own merge clears what the release's last manifest had, whatever has become of the claim since.
fn ensure_no_field_is_cleared(claim: &Object, change: &Change) -> Result<(), Halt> {
    let is_helms_merge = change.applier() == Some(Applier::Client) && ownership::last_applied(claim).is_none();
    let Some(deployed) =
        change.deployed().filter(|_| is_helms_merge && change.deployers().known() == Some(Deployer::Helm))
    else {
        return Ok(());
    };
    let is_dropped = |key: &&str| !deployed.at("spec")[key].is_null() && change.as_written().at("spec")[key].is_null();
    match ["volumeName", "storageClassName"].into_iter().find(is_dropped) {
        None => Ok(()),
        Some(key) => Err(Halt(format!(
            "The manifest of {claim} drops its {key}, which Helm would clear on the new PVC too, and be refused. Give the \
             PVC a new name as well{}.",
            if key == "volumeName" { "" } else { ", or name the class" }
        ))),
    }
}
