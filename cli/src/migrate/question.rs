//! Asks the user before anything is changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

use anyhow::{Result, bail};

/// Whether the answer is yes. Manifests may be coming down standard input, while the terminal is still there.
pub fn ask() -> Result<bool> {
    let mut keyboard: Box<dyn BufRead> = if io::stdin().is_terminal() {
        Box::new(io::stdin().lock())
    } else if io::stderr().is_terminal()
        && let Ok(terminal) = File::open("/dev/tty")
    {
        Box::new(BufReader::new(terminal))
    } else {
        bail!(
            "there is no terminal to ask on, and nothing was changed: pass --yes to go ahead, or --dry-run only to look"
        );
    };
    write!(io::stderr(), "\nGo ahead? [y/N] ")?;
    let mut answer = String::new();
    keyboard.read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
