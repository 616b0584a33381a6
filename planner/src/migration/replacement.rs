//! Turns the [`Replacement`] of a StatefulSet into steps that leave its pods running.

use statewarden::{
    Applier, Kind, Object,
    internals::{Context, Json, Replacement, ownership, succession::Succession},
};

use super::{
    Halt,
    draft::Draft,
    steps::{Replace, Restart, SpecChange, Volume},
};

pub(super) fn plan(set: &Succession, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let old = set.old.object;
    let Replacement { growth, pod_labels, added_templates, .. } = set.replacement(cx)?;
    check_count(set, draft)?;
    draft.grow(growth);
    let volumes = retain_exposed(old, set.new.object, draft)?;
    if added_templates.is_empty() {
        draft.warn(fate_of_pods(old, &pod_labels, &draft.view.list(Kind::StatefulSet)?));
    } else {
        draft.warn(format!("The pods of {old} restart to get their new PVCs, and again if the deploy changes them."));
        draft.add(Restart { set: old.name().to_owned(), templates: added_templates });
    }
    replace(set, pod_labels, volumes, draft);
    Ok(())
}

/// `volumes` are retained before the old set is deleted.
pub(super) fn replace(set: &Succession, pod_labels: Json, volumes: Vec<Volume>, draft: &mut Draft) {
    let (old, new) = (set.old.object, set.new.object);
    let keys = set.edits.iter().filter_map(|edit| edit.field.keys().get(1).copied());
    let fields = Json::map(keys.map(|key| (key, new.at("spec")[key].clone())));
    if fields.get("serviceName").is_some() {
        draft.warn(format!("The pods of {old} keep their DNS names under the old Service until they next restart."));
    }
    draft.warn(format!("Afterwards {old} refuses its old manifest, so a rollback needs a migration too."));
    let spec_change = SpecChange { fields, pod_labels, omits_replicas: set.arrival.omits_replicas() };
    draft.add(Replace::of(old, Some(spec_change), volumes));
}

/// The garbage collector takes a set's references off its claims, but nothing should rest on that alone. And a deploy
/// that comes while the set is gone makes it with the new policy, and perhaps with fewer replicas.
pub(super) fn retain_exposed(old: &Object, new: &Object, draft: &mut Draft) -> Result<Vec<Volume>, Halt> {
    let deletes =
        |set: &Object| set.at("spec.persistentVolumeClaimRetentionPolicy").entries().any(|(_, when)| *when == "Delete");
    let is_exposed = deletes(old) || deletes(new);
    let mut volumes = Vec::new();
    for claim in draft.note_claims_of(old)? {
        if (is_exposed || !claim.at("metadata.ownerReferences").is_empty())
            && let Some(volume) = draft.volume_of(&claim)?
        {
            volumes.push(draft.retain(&volume, &claim, claim.name()));
        }
    }
    Ok(volumes)
}

fn fate_of_pods(set: &Object, new_labels: &Json, neighbours: &[Object]) -> String {
    if !new_labels.is_empty() {
        return format!(
            "The new selector of {set} misses its pods, so their labels change and they are replaced, as in any rollout. \
             A Service that selects an old label's value loses them until you deploy."
        );
    }
    // A set adopts any orphaned ControllerRevision that it selects, and rolls to one that equals its own but for the name.
    let is_twin = |other: &&Object| other.name() != set.name() && other.at("spec.template") == set.at("spec.template");
    match neighbours.iter().find(is_twin) {
        Some(twin) => format!(
            "{set} has the same pod template as {}, so each may take the other's revision for a new one, and replace its \
             pods as in any rollout.",
            twin.name()
        ),
        None => format!("No pod of {set} restarts."),
    }
}

/// Helm's own merge reads the count in the release's last manifest, which is not this program's to edit.
fn check_count(set: &Succession, draft: &mut Draft) -> Result<(), Halt> {
    let (old, replicas) = (set.old.object, set.old.replicas());
    let is_helms_merge = set.arrival.applier() == Some(Applier::Client) && ownership::last_applied(old).is_none();
    if !(is_helms_merge && set.arrival.omits_replicas() && set.new.replicas() < replicas) {
        return Ok(());
    }
    let fall = format!("The new manifest of {old} drops replicas, so Helm will scale it from {replicas} to 1");
    if set.new.object.deletes_claims_when_scaled() {
        return Err(Halt(format!(
            "{fall}, and whenScaled: Delete will delete the other PVCs. Write replicas: {replicas} there."
        )));
    }
    draft.warn(format!("{fall}. To keep them, write replicas: {replicas} there."));
    Ok(())
}
