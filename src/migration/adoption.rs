//! Plans a release's adoption of a claim that has been a hook.

use super::{
    Halt,
    draft::Draft,
    steps::{Bind, Mark},
};
use crate::{Change, Deployer, Kind, deployer::Hook, plan::FixAction};

/// The hook that the live claim is, if its manifest is one no more.
pub(super) fn former_hook(change: &Change) -> Option<Hook> {
    let live = change.before().filter(|live| live.is(Kind::Claim) && live.is_stored() && change.after().is_some())?;
    change.deployers.hook(live).filter(|_| change.hook().is_none())
}

pub(super) fn plan(change: &Change, hook: &Hook, draft: &mut Draft) -> Result<(), Halt> {
    let Some(live) = change.before() else { return Ok(()) };
    let mut patch = FixAction::Unhook { annotations: hook.annotations.clone() }.merge_patch().unwrap_or_default();
    if hook.runner == Deployer::Helm {
        patch = patch.merged(&draft.release_marks(&change.as_written(), live)?);
    }
    // Rolling back to the hook prunes the claim, and deploying the hook deletes it.
    if let Some(volume) = draft.volume_of(live)? {
        draft.retain(&volume, live, live.name());
        draft.add(Bind::keeping(&volume, live, &patch));
    }
    draft.add(Mark::of(live, patch, "an ordinary claim of its release".to_owned()));
    draft.warn(format!(
        "After the last step, a rollback to a revision in which {live} is a hook deletes it and its data."
    ));
    draft.heirs.get_or_insert_default();
    draft.touched.push(live.clone());
    Ok(())
}
