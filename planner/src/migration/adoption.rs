//! Plans a release's adoption of a claim that has been a hook.

use statewarden::{Change, Deployer, Kind, internals::Hook};

use super::{
    Halt,
    draft::Draft,
    steps::{Bind, Mark},
};

/// The hook that the live claim is, if its manifest is one no more.
pub(super) fn former_hook(change: &Change) -> Option<Hook> {
    let live = change.before().filter(|live| live.is(Kind::Claim) && live.is_stored() && change.after().is_some())?;
    if change.hook().is_some() { None } else { change.deployers().hook(live) }
}

pub(super) fn plan(change: &Change, hook: &Hook, draft: &mut Draft) -> Result<(), Halt> {
    let Some(live) = change.before() else { return Ok(()) };
    let mut patch = hook.removal_patch();
    if hook.runner == Deployer::Helm {
        patch = patch.merged(&draft.release_marks(&change.as_written(), live)?);
    }
    // Rolling back to the hook prunes the claim, and deploying the hook deletes it.
    if let Some(volume) = draft.volume_of(live)? {
        draft.retain(&volume, live, live.name());
        draft.add(Bind::keeping(&volume, live, &patch));
    }
    draft.add(Mark::of(live, patch, "an ordinary PVC of its release".to_owned()));
    draft.warn(format!(
        "After the last step, a rollback to a revision in which {live} is a hook deletes it and its data."
    ));
    draft.successors.get_or_insert_default();
    draft.touched.push(live.clone());
    Ok(())
}
