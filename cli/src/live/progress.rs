//! A status line on standard error while a list is read, if that is a terminal.

use statewarden::Kind;

use crate::terminal::replace_line;

/// Dropping it erases the line.
pub struct Progress(Kind);

impl Progress {
    pub fn of(kind: Kind) -> Self {
        Self(kind)
    }

    pub fn show(&self, read: usize) {
        let so_far = if read == 0 { String::new() } else { format!(" {read}") };
        replace_line(&format!("Reading {}...{so_far}", self.0.plural()));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        replace_line("");
    }
}
