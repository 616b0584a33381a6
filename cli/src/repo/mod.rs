//! The parts of `statewarden repo` that know rules and settings. The rendering is a crate of its own.

mod judge;
mod settings;

pub use judge::judge;
pub use settings::RepoSettings;
