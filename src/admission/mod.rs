//! Answers admission requests.

mod lookups;
mod request;
mod verdict;
mod wording;

pub use request::Request;
pub use verdict::{Verdict, admit};
