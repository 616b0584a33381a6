use std::fmt;

use super::{Engine, KnownImage, compatibility::Compatibility};
use crate::model::{Image, Process, Version};

/// One version of an engine, whether a container or an operator runs it.
#[derive(Clone, Copy)]
pub(crate) struct Server<'a> {
    pub engine: &'static Engine,
    pub version: Option<Version>,
    /// None where an operator picks it.
    pub image: Option<Image<'a>>,
    pub(super) upgrades_itself: bool,
    /// None under an operator.
    pub(super) process: Option<&'a Process<'a>>,
}

impl<'a> Server<'a> {
    /// None unless the table has an engine of this title.
    pub fn under_operator(title: &str, version: Option<Version>, image: Option<Image<'a>>) -> Option<Self> {
        let engine = KnownImage::called(&title.to_ascii_lowercase())?.engine;
        Some(Self { engine, version, image, upgrades_itself: false, process: None })
    }

    pub(super) fn compatibility(self) -> Option<&'static Compatibility> {
        self.engine.compatibility.as_ref()
    }

    pub fn series(self) -> Option<Version> {
        Some(self.compatibility()?.series_of(self.version?))
    }

    /// The newest version of its engine that the table knows.
    pub fn newest_known(self) -> Option<Version> {
        Some(self.compatibility()?.newest)
    }

    pub fn is_too_new(self) -> bool {
        self.newest_known().zip(self.version).is_some_and(|(newest, version)| newest.precedes(version))
    }

    /// Whether a version that a user wrote is this one's, and not also that of `other`.
    pub fn is_named_by(self, text: &str, other: Self) -> bool {
        let Some(compatibility) = self.compatibility() else { return false };
        let Some(named) = compatibility.version_in(text) else { return false };
        let tells_apart = |named: Version| {
            let covers = |server: Self| server.version.is_some_and(|version| version.overlaps(named));
            (covers(self) || self.version.is_none()) && !(covers(other) && other.engine.id == self.engine.id)
        };
        tells_apart(named) || tells_apart(compatibility.series_of(named))
    }
}

/// Such as "PostgreSQL 16.4", or the image where its tag gives no version.
impl fmt::Display for Server<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.version, self.image) {
            (Some(version), _) => write!(f, "{} {version}", self.engine.title),
            (None, Some(image)) => image.fmt(f),
            (None, None) => write!(f, "a version of {} that it does not name", self.engine.title),
        }
    }
}
