//! Which engine an image holds.

use std::iter;

use super::{Engine, Layout, table};
use crate::model::Image;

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
        let is_it =
            |listed: &&&str| listed.strip_suffix(name).and_then(|rest| rest.strip_suffix('/')) == Some(publisher);
        for engine in table::ENGINES {
            if let Some(listed) = engine.layouts.iter().find_map(|layout| layout.images.iter().find(is_it)) {
                return Some(Self { engine, image: Some(listed) });
            }
        }
        Some(Self { engine: table::ENGINES.iter().find(|engine| engine.names.contains(&name))?, image: None })
    }

    /// What the settings may call one: each engine, then its listed images.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let images = |engine: &'static Engine| engine.layouts.iter().flat_map(|layout| layout.images).copied();
        table::ENGINES.iter().flat_map(move |engine| iter::once(engine.id).chain(images(engine)))
    }

    /// The engine or listed image with one of those names.
    pub fn called(name: &str) -> Option<Self> {
        table::ENGINES.iter().find_map(|engine| {
            let image = engine.layouts.iter().flat_map(|layout| layout.images).copied().find(|image| *image == name);
            (image.is_some() || engine.id == name).then_some(Self { engine, image })
        })
    }

    pub fn upgrades_itself(self) -> bool {
        let is_its_own = |layout: &&Layout| self.image.is_some_and(|image| layout.images.contains(&image));
        self.engine.layouts.iter().find(is_its_own).is_some_and(|layout| layout.upgrades_itself)
    }
}
