//! How one publisher's images of an engine arrange its files.

use std::ops::Range;

use crate::model::program_version::{Exact, Version, since};
use crate::model::{Process, process::Value};

#[derive(Clone)]
pub(crate) struct Layout {
    /// Each as `publisher/name`.
    pub images: &'static [&'static str],
    pub(super) versions: Range<Exact>,
    /// A word that the tag must have.
    pub(super) variant: &'static str,

    /// What names the data directory, from the strongest: a flag, a variable, `derived`, then `directory`.
    pub flags: &'static [&'static str],
    pub variables: &'static [&'static str],
    pub(super) derived: fn(&Process) -> Option<Value>,
    /// Empty if the image has no default. `{major}` stands for the version's first number.
    pub directory: &'static str,
    /// The image's working directory, if the engine takes a relative path from there.
    pub(super) working_directory: &'static str,
    /// The configuration files, or their folders, that may move it.
    pub(super) configuration: &'static [&'static str],
    /// Variables that may put the data elsewhere in a way that is not followed, as by naming such a file.
    pub(super) overrides: &'static [&'static str],
    /// Where well-known charts move it to, in such a file or in a command.
    pub(super) configured: &'static [&'static str],
    /// Where it also looks for an older version's data, which it then moves to `directory`.
    pub(super) adopts: Option<&'static str>,
    /// The folder beside the data directory from which the image copies settings.
    pub settings: Option<&'static str>,
    /// What the image says on finding data or a mount where its predecessors had them.
    pub misplaced: &'static str,
    /// The image's own `VOLUME` around the directory.
    pub(super) volume: Option<&'static str>,

    /// The user that the server runs as.
    pub user: Option<i64>,
    pub(super) alpine_user: Option<i64>,
    /// Whether it starts as root, gives the data to that user and then becomes it.
    pub takes_ownership: bool,
    /// Whether it becomes that user if it starts as root, and leaves the data as it is.
    pub(super) only_drops_root: bool,
    /// The variable that names another user for it to become.
    pub(super) user_variable: Option<&'static str>,
    /// Whether the server must own its files, so that `fsGroup` is not enough.
    pub needs_ownership: bool,
    /// Whether it converts older data by itself.
    pub upgrades_itself: bool,
}

impl Layout {
    pub(super) const DEFAULTS: Self = Self {
        images: &[],
        versions: since("0"),
        variant: "",
        flags: &[],
        variables: &[],
        derived: |_| None,
        directory: "",
        working_directory: "",
        configuration: &[],
        overrides: &[],
        configured: &[],
        adopts: None,
        settings: None,
        misplaced: "",
        volume: None,
        user: None,
        alpine_user: None,
        takes_ownership: false,
        only_drops_root: false,
        user_variable: None,
        needs_ownership: false,
        upgrades_itself: false,
    };

    /// Whether other versions of the same images have another.
    pub fn has_versions(&self) -> bool {
        self.versions != Self::DEFAULTS.versions
    }

    /// Whether it may be that of an image, which is given by its listed name if it has one.
    pub(super) fn fits(&self, image: Option<&str>, tag: &str, version: Option<Version>) -> bool {
        image.is_none_or(|image| self.images.contains(&image))
            && tag.contains(self.variant)
            && version.is_none_or(|version| self.versions.contains(&version.highest()))
    }

    pub(super) fn drops_root(&self) -> bool {
        self.takes_ownership || self.only_drops_root
    }

    pub(super) const LINUXSERVER: Self =
        Self { user: Some(911), user_variable: Some("PUID"), takes_ownership: true, ..Self::DEFAULTS };

    pub(super) const BITNAMI: Self = Self { user: Some(1001), ..Self::DEFAULTS };

    /// What most of Docker's official images do.
    pub(super) const OFFICIAL: Self = Self { user: Some(999), takes_ownership: true, ..Self::DEFAULTS };
}
