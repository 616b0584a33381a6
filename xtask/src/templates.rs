//! Renders the files in xtask/templates.

use anyhow::Result;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, path_loader, syntax::SyntaxConfig};

pub fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_loader(path_loader(crate::repository().join("xtask/templates")));
    environment
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("quote", quote);
    environment.add_filter("code", code);
    environment.add_filter("cell", cell);
    environment.add_filter("spell_out_pvc", spell_out_pvc);
    Ok(environment)
}

/// A string for YAML or JSON.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Markdown inline code.
fn code(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

/// Writes the first PVC as "PersistentVolumeClaim (PVC)", unless it is in code, which quotes another program.
pub fn spell_out_pvc(text: &str) -> String {
    let is_prose = |at: &usize| text[..*at].matches('`').count().is_multiple_of(2);
    let Some(at) = text.match_indices("PVC").map(|(at, _)| at).find(is_prose) else { return text.to_owned() };
    let (before, after) = (&text[..at], &text[at + "PVC".len()..]);
    match after.strip_prefix('s') {
        Some(after) => format!("{before}PersistentVolumeClaims (PVCs){after}"),
        None => format!("{before}PersistentVolumeClaim (PVC){after}"),
    }
}

/// A Markdown table cell.
fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}
