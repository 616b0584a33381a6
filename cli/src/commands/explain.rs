//! `statewarden explain`

use std::io::{self, Write};

use anyhow::{Result, bail};
use statewarden::Rule;

use crate::error_search::{Fit, fits, resembles_an_id};
use crate::{Status, terminal};

const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, or an error that Kubernetes, Helm, Argo CD, Flux or a database printed, whole or in part
    #[arg(value_name = "RULE|ERROR", required = true, allow_hyphen_values = true)]
    rule: Vec<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let text = args.rule.join(" ");
    // Messages put the id in brackets, and people paste it with them.
    let id = text.trim().trim_matches(['[', ']']);
    match Rule::find(id) {
        Ok(rule) => terminal::print(|out| write(out, rule))?,
        Err(unknown) if resembles_an_id(id) => bail!(unknown),
        Err(_) => {
            let fits = fits(&text);
            let Some(best) = fits.first() else {
                bail!("no rule has that id or knows that error. `statewarden rules` lists what the rules find.")
            };
            terminal::print(|out| write_fits(out, &fits).and_then(|()| write(out, best.rule)))?;
        }
    }
    Ok(Status::Clean)
}

fn write_fits(out: &mut dyn Write, fits: &[Fit]) -> io::Result<()> {
    match fits.len() {
        1 => writeln!(out, "One rule fits that error:")?,
        count => writeln!(out, "{count} rules fit that error. The likeliest comes first, and is explained below:")?,
    }
    let width = fits.iter().map(|fit| fit.rule.id.len()).max().unwrap_or_default();
    for Fit { rule, .. } in fits {
        writeln!(out, "  {:width$}  {}", rule.id, rule.summary)?;
    }
    if !fits.iter().any(|fit| fit.is_usual_cause) {
        writeln!(out, "The error also has causes that no rule finds.")?;
    }
    writeln!(out)
}

fn write(out: &mut dyn Write, rule: &Rule) -> io::Result<()> {
    let not_run = || "does not run".to_owned();
    writeln!(out, "{}: {}\n", rule.id, rule.summary)?;
    if rule.action.is_some() {
        writeln!(out, "Policy:     {}", rule.policy)?;
    }
    writeln!(out, "Admission:  {}", rule.action.map_or_else(not_run, |action| action.to_string()))?;
    let only_scan = if rule.is_scan_only() { ", only in `scan`" } else { "" };
    writeln!(out, "CLI:        {}{only_scan}", rule.severity.map_or_else(not_run, |severity| severity.to_string()))?;
    writeln!(out, "Waiver:     the annotation statewarden/ignore: \"{}\"", rule.id)?;
    let sections =
        [("Why it matters", rule.explanation), ("What to do", rule.remedy), ("Left alone", rule.leaves_alone)];
    for (heading, markdown) in sections.iter().filter(|(_, markdown)| !markdown.is_empty()) {
        writeln!(out, "\n{heading}")?;
        write_wrapped(out, markdown)?;
    }
    let errors = rule.error_texts();
    if !errors.is_empty() {
        writeln!(out, "\nErrors that you may see")?;
    }
    errors.iter().try_for_each(|error| writeln!(out, "  {}: {}", error.program, error.text))
}

/// Wraps prose, and leaves code blocks as they are so that they can be pasted.
fn write_wrapped(out: &mut dyn Write, markdown: &str) -> io::Result<()> {
    let prose = textwrap::Options::new(WIDTH)
        .initial_indent("  ")
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut in_code = false;
    for line in markdown.trim().lines() {
        if line.starts_with("```") {
            in_code = !in_code;
        } else if in_code {
            writeln!(out, "    {line}")?;
        } else {
            writeln!(out, "{}", textwrap::fill(line, &prose).trim_end())?;
        }
    }
    Ok(())
}
