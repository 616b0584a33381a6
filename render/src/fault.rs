//! Why something could not be rendered.

use std::fmt;

/// A mistake in the repository, on which its deployer fails too. Any other error is a limit of statewarden or this job.
#[derive(Debug)]
pub(crate) struct Mistake(pub String);

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mistake {}
