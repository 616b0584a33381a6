//! `cargo xtask generate` writes every file that follows from the rule declarations and the settings type.

mod engines;
mod facts;
mod files;
mod keys;
mod needs;
mod operators;
mod schema;
mod sync;
mod templates;

use std::{env, path::Path};

use anyhow::{Result, bail, ensure};

const USAGE: &str = "usage: cargo xtask generate|check [FOLDER]

  generate  write the generated files into FOLDER, by default the repository
  check     fail if any of them is out of date";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (command, folder) = match arguments.as_slice() {
        [command] => (command, repository()),
        [command, folder] => (command, Path::new(folder)),
        _ => bail!(USAGE),
    };
    match command.as_str() {
        "generate" => generate(folder),
        "check" => check(folder),
        _ => bail!(USAGE),
    }
}

fn generate(folder: &Path) -> Result<()> {
    for update in sync::updates(folder, files::all()?)? {
        update.apply(folder)?;
        println!("{update}");
    }
    Ok(())
}

fn check(folder: &Path) -> Result<()> {
    let updates: Vec<String> = sync::updates(folder, files::all()?)?.iter().map(ToString::to_string).collect();
    ensure!(
        updates.is_empty(),
        "generated files are out of date; run `cargo xtask generate` to\n{}",
        updates.join("\n")
    );
    Ok(())
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
