//! The changes of image that are routine, so that nothing else need be read.

use super::{KnownImage, VersionChange, compatibility::ListedImage};
use crate::model::Image;

impl KnownImage {
    /// Whether an image is a later patch release of another, with nothing between them that the table marks.
    pub fn is_patch(self, old: Image, new: Image) -> bool {
        let Some(compatibility) = &self.engine.compatibility else { return false };
        let Some((from, to)) = compatibility.version_in(old.tag).zip(compatibility.version_in(new.tag)) else {
            return false;
        };
        let [was, now] = [old, new].map(|image| image.tag.chars().filter(|c| !c.is_ascii_digit()));
        let mut ranges = self.engine.layouts.iter().map(|layout| &layout.versions);
        let listed = |tag, version| {
            let layout = self.engine.layouts.iter().find(|layout| layout.fits(self.image, tag, Some(version)))?;
            Some(ListedImage { name: self.image?, layout, tag })
        };
        let both = listed(old.tag, from).zip(listed(new.tag, to));
        old.repository == new.repository
            && was.eq(now)
            && VersionChange::is_plain_patch(compatibility, from, to)
            && ranges.all(|range| range.contains(&from.lowest()) == range.contains(&to.highest()))
            && both.is_none_or(|(old, new)| (compatibility.caution)(old, new).is_none())
    }
}
