//! The parts of `statewarden repo` that know rules and settings. The rendering is a crate of its own.

mod allow;
mod by_hand;
mod judge;
pub mod list;
pub mod out;
mod race;
mod rollback;
mod settings;
mod split;
mod unknowns;
mod weakening;

pub use allow::Allowances;
pub use judge::Judge;
pub use settings::RepoSettings;
pub use weakening::marks_added;
