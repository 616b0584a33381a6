//! Standard output and standard error.

use std::borrow::Cow;
use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use annotate_snippets::{Group, Level, Renderer};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

/// Writes to standard output. A reader that leaves early, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    // `always` passes bytes through, and turns on colour in a Windows console. `stdout_renderer` decides on colour.
    let mut out = BufWriter::with_capacity(1 << 16, AutoStream::always(io::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Colours on a terminal, unless `NO_COLOR` is set.
pub fn stdout_renderer() -> Renderer {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Renderer::plain(),
        _ => Renderer::styled(),
    }
}

/// Says on standard error why the run cannot be trusted.
pub fn error(message: impl Display) {
    tell(Level::ERROR, message);
}

/// Says on standard error what the run left undone.
pub fn warning(message: impl Display) {
    tell(Level::WARNING, message);
}

/// Says on standard error what the run did besides reporting.
pub fn note(message: impl Display) {
    tell(Level::NOTE, message);
}

/// Writes over the status line, if standard error is a terminal.
pub fn replace_line(text: &str) {
    if io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb") {
        // A run does not fail for want of a status line.
        let _ = write!(AutoStream::always(io::stderr()), "\r\x1b[K{text}");
    }
}

fn tell(level: Level, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    let text = Renderer::styled().render(&[Group::with_title(level.secondary_title(lines.join("\n")))]);
    // With standard error closed, there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// `text` on one line, with escapes in place of whatever would steer a terminal or a CI runner.
pub fn printable(text: &str) -> Cow<'_, str> {
    let escaped = escape_controls(text, |letter| match letter {
        '[' => letter.escape_unicode().to_string(),
        _ => letter.escape_default().to_string(),
    });
    // GitHub's runner trims a line, and then takes `::` for the start of a workflow command.
    if escaped.trim_start().starts_with("::") { escaped.replacen(':', "\\u{3a}", 1).into() } else { escaped }
}

/// `text` with `escape` applied to control characters, to those that reorder text or that XML forbids, and to the
/// bracket that opens a logging command.
pub fn escape_controls(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    let is_unsafe = |(at, letter): (usize, char)| match letter {
        // GitHub's runner and Azure's agent obey these anywhere in a line.
        '[' => text[..at].ends_with("##") || text[..at].ends_with("##vso"),
        // The renderer of snippets drops this joiner, which would join the halves of a command.
        '\u{200d}' => true,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => letter.is_control(),
    };
    if !text.char_indices().any(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        if is_unsafe((at, letter)) { escaped.push_str(&escape(letter)) } else { escaped.push(letter) }
    }
    escaped.into()
}

/// `1 error` or `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A command of this program, for a shell.
pub fn command(name: &str, arguments: impl IntoIterator<Item = String>) -> String {
    // Only a NUL cannot be quoted, and no argument of a process holds one.
    let quoted = arguments.into_iter().map(|word| format!(" {}", shlex::try_quote(&word).unwrap_or_default()));
    format!("statewarden {name}{}", quoted.collect::<String>())
}
