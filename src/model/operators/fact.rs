//! How the table writes down what an operator does with an edit.

use super::edit::{EditKind, ResourceEdit};
use crate::model::{Json, Version};

#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub edit: EditKind,
    /// When it holds, in words, as in "under `deleteClaim: true`". Empty for every other edit of its kind.
    #[cfg_attr(not(feature = "schema"), expect(dead_code, reason = "only the manual shows it"))]
    pub condition: &'static str,
    applies: fn(&ResourceEdit) -> bool,
    /// Whether it holds for a release of the operator. Such a fact needs the release to be known.
    releases: Option<fn(Version, &ResourceEdit) -> bool>,
    /// One that must be there.
    neighbour: Option<Neighbour>,
    pub outcome: Outcome,
    /// What follows "the operator". May be empty.
    pub effect: &'static str,
    /// What no manifest shows, and would make the edit harmless. With that, the finding is a warning.
    pub unless: &'static str,
    /// What to do, in sentences, where that is more than to undo the edit.
    pub advice: &'static str,
    /// The edit that the advice names, to show as YAML.
    pub remedy: Option<Remedy>,
    /// Whether it only follows from the source, and is not written there. That is enough for a warning.
    pub is_inferred: bool,
}

/// A field of the resource to set.
#[derive(Clone, Copy)]
pub(crate) struct Remedy {
    pub path: &'static str,
    /// As YAML.
    pub value: &'static str,
    /// Such as "in a deploy before this one". Empty if it goes with the change.
    pub when: &'static str,
}

/// Another resource of the same database cluster.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    /// In the API group and the namespace of the edited resource.
    pub kind: &'static str,
    /// Whether one counts that only comes with this change.
    pub may_be_new: bool,
    /// The name of the cluster that either resource belongs to.
    pub cluster_of: fn(&Json) -> &str,
    pub fits: fn(&Json, &ResourceEdit) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Handled,
    /// The image is rolled out unchecked, so the table of engines decides.
    LeftToEngine,
    /// The version changes, at a price.
    Risky,
    /// The new version will not run on the data, and the operator does not check that.
    Fails,
    /// By its webhook or a rule of its CRD. A deployer's force answers only a refusal as Invalid.
    Refused {
        is_invalid: bool,
    },
    Ignored,
    /// The database goes down, or later edits stop applying.
    Stalls {
        refuses_revert: bool,
    },
    /// All the pods are deleted at once.
    Recreates,
    /// The pods look in another folder of their claims.
    Relocates,
    /// The claims stay, and nothing uses them.
    Strands,
    /// The pods run without claims.
    Unpersisted,
    /// The claims are deleted.
    Deletes,
    Unknown,
}

/// What some facts need to know beyond the resource. Each is asked only when it decides.
pub(crate) trait Surroundings {
    fn release(&self) -> Option<Version>;

    fn has(&self, neighbour: Neighbour, edit: &ResourceEdit) -> bool;

    /// Whether the claims that `edit` grows are known to have a class that cannot expand. `fact` is the one that asks.
    fn cannot_expand(&self, edit: &ResourceEdit, fact: &Fact) -> bool;

    /// Whether claims that a new resource will use are left from before.
    fn has_old_claims(&self, edit: &ResourceEdit) -> bool;
}

pub(super) const INVALID: Outcome = Outcome::Refused { is_invalid: true };
pub(super) const FORBIDDEN: Outcome = Outcome::Refused { is_invalid: false };
pub(super) const STALLS: Outcome = Outcome::Stalls { refuses_revert: false };
pub(super) const STALLS_FOR_GOOD: Outcome = Outcome::Stalls { refuses_revert: true };

/// These hold where the table has nothing, so that no edit to storage or to a version passes in silence.
pub(super) const FALLBACKS: &[Fact] = {
    use EditKind::*;
    use Outcome::Unknown;
    &[
        on(Upgrade, Unknown),
        on(Downgrade, Unknown),
        on(OtherImage, Unknown),
        on(Growth, Unknown),
        on(Shrinking, Unknown),
        on(OtherClass, Unknown),
        on(OtherTemplate, Unknown),
        on(OtherMountPath, Unknown),
        on(StorageAdded, Unknown),
        on(StorageRenamed, Unknown),
        on(StorageRemoved, Unknown),
        on(MadeEphemeral, Unknown),
        on(MadePersistent, Unknown),
        on(GroupRemoved, Unknown),
        on(ScaleDown, Unknown),
        on(Unreadable, Unknown),
    ]
};

/// A fact that holds for every edit of its kind that no earlier one covers.
pub(super) const fn on(edit: EditKind, outcome: Outcome) -> Fact {
    Fact {
        edit,
        condition: "",
        applies: |_| true,
        releases: None,
        neighbour: None,
        outcome,
        effect: "",
        unless: "",
        advice: "",
        remedy: None,
        is_inferred: false,
    }
}

impl Fact {
    pub(super) const fn when(self, condition: &'static str, applies: fn(&ResourceEdit) -> bool) -> Self {
        Self { condition, applies, ..self }
    }

    pub(super) const fn in_releases(self, releases: fn(Version, &ResourceEdit) -> bool) -> Self {
        Self { releases: Some(releases), ..self }
    }

    pub(super) const fn beside(self, neighbour: Neighbour) -> Self {
        Self { neighbour: Some(neighbour), ..self }
    }

    pub(super) const fn effect(self, effect: &'static str) -> Self {
        Self { effect, ..self }
    }

    pub(super) const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    pub(super) const fn advice(self, advice: &'static str) -> Self {
        Self { advice, remedy: None, ..self }
    }

    pub(super) const fn sets(self, path: &'static str, value: &'static str) -> Self {
        self.sets_when(path, value, "")
    }

    pub(super) const fn sets_first(self, path: &'static str, value: &'static str) -> Self {
        self.sets_when(path, value, "in a deploy before this one")
    }

    pub(super) const fn sets_when(self, path: &'static str, value: &'static str, when: &'static str) -> Self {
        Self { remedy: Some(Remedy { path, value, when }), ..self }
    }

    pub(super) const fn inferred(self) -> Self {
        Self { is_inferred: true, ..self }
    }

    /// The same for another kind of edit.
    pub(super) const fn also(self, edit: EditKind) -> Self {
        Self { edit, ..self }
    }

    pub(super) fn concerns(&self, edit: &ResourceEdit) -> bool {
        let kind = if self.edit == EditKind::BlockedGrowth { EditKind::Growth } else { self.edit };
        kind == edit.kind && (self.applies)(edit)
    }

    pub(super) fn needs_surroundings(&self) -> bool {
        self.releases.is_some()
            || self.neighbour.is_some()
            || matches!(self.edit, EditKind::BlockedGrowth | EditKind::Creation)
    }

    pub(super) fn holds_in(&self, surroundings: &dyn Surroundings, edit: &ResourceEdit) -> bool {
        let is_of_release = self.releases.is_none_or(|holds| surroundings.release().is_some_and(|it| holds(it, edit)));
        is_of_release
            && self.neighbour.is_none_or(|neighbour| surroundings.has(neighbour, edit))
            && match self.edit {
                EditKind::BlockedGrowth => surroundings.cannot_expand(edit, self),
                EditKind::Creation => surroundings.has_old_claims(edit),
                _ => true,
            }
    }

    /// Whether a finding from it can be more than a warning.
    pub fn is_certain(&self) -> bool {
        !self.is_inferred && self.unless.is_empty()
    }
}
