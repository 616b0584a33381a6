//! `statewarden rules`

use std::io::{self, Write};

use anyhow::Result;
use statewarden::Rule;

use crate::{Status, terminal};

pub fn run() -> Result<Status> {
    let (at_admission, others): (Vec<_>, Vec<_>) = Rule::all().partition(|rule| rule.action.is_some());
    let (in_scan, in_ci): (Vec<_>, Vec<_>) = others.into_iter().partition(|rule| rule.is_scan_only());
    terminal::print(|out| {
        writeln!(out, "At admission, in a Kubewarden policy, and in the CLI unless that column has a dash:")?;
        write_table(out, ["RULE", "POLICY", "ADMISSION", "CLI", "FINDS"], &at_admission, |rule| {
            let action = rule.action.map(|action| action.to_string()).unwrap_or_default();
            [rule.id.into(), rule.policy.to_string(), action, severity(rule), rule.summary.into()]
        })?;
        for (title, rules) in [
            ("In CI (`check`, `helm` and `repo`), and never at admission:", in_ci),
            ("Only in `scan`, for what is already wrong in a cluster:", in_scan),
        ] {
            writeln!(out, "\n{title}")?;
            write_table(out, ["RULE", "CLI", "FINDS"], &rules, |rule| {
                [rule.id.into(), severity(rule), rule.summary.into()]
            })?;
        }
        Ok(())
    })?;
    Ok(Status::Clean)
}

fn write_table<const N: usize>(
    out: &mut dyn Write,
    heading: [&str; N],
    rules: &[&Rule],
    row: fn(&Rule) -> [String; N],
) -> io::Result<()> {
    let rows: Vec<_> = std::iter::once(heading.map(String::from)).chain(rules.iter().copied().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or_default();
    for row in &rows {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}

fn severity(rule: &Rule) -> String {
    rule.severity.map_or("-".into(), |severity| severity.to_string())
}
