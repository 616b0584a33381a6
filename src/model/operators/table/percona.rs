//! What Percona's operators have in common.

use super::prelude::*;

pub(super) const VOLUME_SPEC: FieldType = keys! { persistentVolumeClaim: CLAIM_SPEC };

/// The operators for XtraDB and MongoDB pass a template on to a StatefulSet, which refuses most edits of it.
pub(super) const TEMPLATES: &[Fact] = &[
    on(Setting("spec.upgradeOptions.apply"), Unknown)
        .when("to have it pick the version", |edit| {
            let choice = edit.new.at("spec.upgradeOptions.apply").text().map(str::to_ascii_lowercase);
            choice.is_some_and(|choice| !["disabled", "never"].contains(&choice.as_str()))
        })
        .advice("Check which version that picks, and first take a backup."),
    on(BlockedGrowth, Ignored).effect("writes the old size back into the resource"),
    on(Growth, Handled),
    IMMUTABLE.inferred(),
    IMMUTABLE.also(OtherTemplate).inferred(),
    UNCHANGEABLE
        .also(MadePersistent)
        .inferred()
        .advice("Undo that edit. To move the data, restore a backup into a new resource."),
    on(MadeEphemeral, Unpersisted)
        .effect("fails on the missing template, and the pods start empty if their StatefulSet is ever made again"),
];

/// The claim wins over an `emptyDir` or a `hostPath` beside it.
pub(super) fn storage(
    template: &str,
    set: &str,
    members: &FieldValue,
    volume: &FieldValue,
    goes: bool,
) -> Option<Storage> {
    let claim = volume.then("persistentVolumeClaim");
    let series = ClaimSeries::new(template, format!("{template}-{set}"), volume.field.clone());
    let series = series.numbered(0, &members["size"]).deleted_by_operator(goes);
    claim.is_map().then(|| Storage::of_spec(series, &claim))
}

pub(super) fn has_finalizer(resource: &Json, name: &str) -> bool {
    resource.at("metadata.finalizers").contains(name)
}

/// Whether the resource is written for an earlier release. The operator is no older than that.
pub(super) fn predates(resource: &Json, release: &str) -> bool {
    let written_for = resource.at("spec.crVersion").text().and_then(Version::leading);
    written_for.is_some_and(|version| version.precedes(v(release)))
}

/// Whether the operator checks the number of members, which it corrected by itself before the release `since`.
pub(super) fn checks_size(edit: &ResourceEdit, flag: &str, since: &str) -> bool {
    let spec = edit.new.at("spec");
    let is_off = [&spec["unsafeFlags"][flag], &spec["allowUnsafeConfigurations"], &spec["pause"]];
    !is_off.into_iter().any(Json::is_true) && !predates(&edit.new.json, since)
}
