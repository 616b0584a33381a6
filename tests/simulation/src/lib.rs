//! Seeded stories of a migration on a cluster in memory.
//!
//! A seed picks some workloads, a change to them, and what interferes between the migration's writes. Each volume bears
//! a mark of whose data it holds. No marked volume may go, and each replica ends on its own or the run says why not.

mod marks;
mod scenario;
mod story;
mod world;

pub use scenario::NAMESPACES;
pub use story::{Ending, tell};
pub use world::Moment;
