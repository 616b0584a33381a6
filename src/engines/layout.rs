//! How one publisher's images of an engine arrange its files, and which images those are.

use std::ops::Range;

use super::{
    Engine, table,
    version::{Exact, since},
};
use crate::model::{Image, Process, process::Value};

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
    /// The configuration files, or their folders, that may move it.
    pub(super) configuration: &'static [&'static str],
    /// Where well-known charts move it to, in such a file or in a command.
    pub(super) configured: &'static [&'static str],
    /// What the image says on finding data or a mount where its predecessors had them.
    pub misplaced: &'static str,
    /// The image's own `VOLUME` around the directory.
    pub(super) volume: Option<&'static str>,

    /// The user that the server runs as.
    pub user: Option<i64>,
    pub(super) alpine_user: Option<i64>,
    /// Whether it starts as root, gives the data to that user and then becomes it.
    pub takes_ownership: bool,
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
        configuration: &[],
        configured: &[],
        misplaced: "",
        volume: None,
        user: None,
        alpine_user: None,
        takes_ownership: false,
        needs_ownership: false,
        upgrades_itself: false,
    };

    /// Whether other versions of the same images have another.
    pub fn has_versions(&self) -> bool {
        self.versions != Self::DEFAULTS.versions
    }

    pub(super) const BITNAMI: Self = Self { user: Some(1001), ..Self::DEFAULTS };

    /// What most of Docker's official images do.
    pub(super) const OFFICIAL: Self = Self { user: Some(999), takes_ownership: true, ..Self::DEFAULTS };
}

/// What an image's name says that it holds.
#[derive(Clone, Copy)]
pub(crate) struct KnownImage {
    pub engine: &'static Engine,
    /// The listed image that it is. Without one it has the engine's versions, but maybe none of its layouts.
    pub image: Option<&'static str>,
}

impl KnownImage {
    pub fn of(image: Image) -> Option<Self> {
        // Bitnami's images have moved between these.
        let publisher = match image.publisher() {
            "bitnamilegacy" | "bitnamisecure" => "bitnami",
            publisher => publisher,
        };
        let name = image.name();
        let is_it = |listed: &&&str| {
            listed.len() == publisher.len() + 1 + name.len()
                && listed.starts_with(publisher)
                && listed.ends_with(name)
                && listed.as_bytes()[publisher.len()] == b'/'
        };
        for engine in table::ENGINES {
            if let Some(listed) = engine.layouts.iter().find_map(|layout| layout.images.iter().find(is_it)) {
                return Some(Self { engine, image: Some(listed) });
            }
        }
        Some(Self { engine: table::ENGINES.iter().find(|engine| engine.names.contains(&name))?, image: None })
    }

    /// The engine or listed image that the settings call by one of [`NAMES`].
    pub fn called(name: &str) -> Option<Self> {
        table::ENGINES.iter().find_map(|engine| {
            let image = engine.layouts.iter().flat_map(|layout| layout.images).copied().find(|image| *image == name);
            (image.is_some() || engine.id == name).then_some(Self { engine, image })
        })
    }

    /// Whether an image is a later patch release of another, with no version between them that the table marks.
    pub fn is_patch(self, old: Image, new: Image) -> bool {
        let Some(compatibility) = &self.engine.compatibility else { return false };
        let Some((from, to)) = compatibility.version_in(old.tag).zip(compatibility.version_in(new.tag)) else {
            return false;
        };
        let [was, now] = [old, new].map(|image| image.tag.chars().filter(|c| !c.is_ascii_digit()));
        let incompatibilities = compatibility
            .incompatibilities
            .iter()
            .flat_map(|incompatibility| [&incompatibility.written_by, &incompatibility.opened_by]);
        let mut ranges = self.engine.layouts.iter().map(|layout| &layout.versions).chain(incompatibilities);
        old.repository == new.repository
            && was.eq(now)
            && from.precedes(to)
            && compatibility.series_of(from) == compatibility.series_of(to)
            && ranges.all(|range| range.contains(&from.lowest()) == range.contains(&to.highest()))
    }

    pub fn upgrades_itself(self) -> bool {
        let is_its_own = |layout: &&Layout| self.image.is_some_and(|image| layout.images.contains(&image));
        self.engine.layouts.iter().find(is_its_own).is_some_and(|layout| layout.upgrades_itself)
    }
}

/// Each engine, then its listed images. Apart from the table, so that a module can check settings without holding that.
pub(crate) static NAMES: &[&str] = &names::<{ names::<0>().1 }>().0;

/// The first `N` names, and how many there are.
const fn names<const N: usize>() -> ([&'static str; N], usize) {
    const fn add<const N: usize>((names, count): &mut ([&'static str; N], usize), mut more: &[&'static str]) {
        while let [name, rest @ ..] = more {
            if *count < N {
                names[*count] = name;
            }
            (*count, more) = (*count + 1, rest);
        }
    }
    let (mut found, mut engines) = (([""; N], 0), table::ENGINES);
    while let [engine, rest @ ..] = engines {
        add(&mut found, &[engine.id]);
        let mut layouts = engine.layouts;
        while let [layout, rest @ ..] = layouts {
            add(&mut found, layout.images);
            layouts = rest;
        }
        engines = rest;
    }
    found
}
