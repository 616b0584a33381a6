//! The hand-written pages keep up with the things that they list.

use std::{collections::BTreeSet, fs, path::PathBuf};

use serde_json::Value;
use statewarden::Policy;

use crate::{
    helm::render,
    support::{items, path, read, text, yaml},
};

/// The dotted paths of a schema's keys, down to those that have no keys of their own.
fn keys(schema: &Value, opaque: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        let inner_paths = if name == opaque { Vec::new() } else { keys(inner, opaque) };
        if inner_paths.is_empty() {
            paths.push(name.clone());
        }
        paths.extend(inner_paths.iter().map(|inner_path| format!("{name}.{inner_path}")));
    }
    paths
}

/// The cells of each table row on a page.
fn rows(page: &str) -> impl Iterator<Item = Vec<&str>> {
    page.lines().filter_map(|line| line.strip_prefix("| ")).map(|row| row.split(" | ").collect())
}

fn code_in(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

fn assert_has_a_row_for_each(page: &str, names: impl IntoIterator<Item = String>) {
    let markdown = read(page);
    let listed: Vec<&str> = rows(&markdown).flat_map(|row| code_in(row[0])).collect();
    for name in names {
        let is_listed = listed.iter().any(|key| *key == name || key.starts_with(&format!("{name}.")));
        assert!(is_listed, "{page} leaves out `{name}`");
    }
}

#[test]
fn every_setting_value_and_input_is_listed() {
    let schema = |file| serde_json::from_str::<Value>(&read(file)).unwrap();
    assert_has_a_row_for_each("docs/settings.md", keys(&schema("statewarden.schema.json"), "rules"));
    let values = keys(&schema("chart/values.schema.json"), "settings");
    assert_has_a_row_for_each("docs/install.md", values.into_iter().filter(|value| value != "global"));
    assert_has_a_row_for_each("docs/ci.md", yaml(&read("action.yml"))["inputs"].as_object().unwrap().keys().cloned());
}

#[test]
fn the_access_page_lists_the_default_role() {
    let page = read("docs/access.md");
    let grants = rows(&page).filter(|row| row[1].starts_with("get"));
    let listed: BTreeSet<_> =
        grants.flat_map(|row| code_in(row[0]).map(move |resource| (resource, row[1].to_owned()))).collect();

    let render = render("");
    let verbs = |rule: &Value| items(&rule["verbs"]).iter().map(text).collect::<Vec<_>>().join(", ");
    let rules = items(&render.only("ClusterRole")["rules"]);
    assert_eq!(listed, rules.iter().map(|rule| (text(&rule["resources"][0]), verbs(rule))).collect());
}

#[test]
fn a_policys_page_says_which_of_its_rules_it_does_not_run() {
    for policy in Policy::ALL {
        let page = read(&format!("policies/{policy}/README.md"));
        let (run, not_run) = page.split_once("## Related rules that it does not run").unwrap_or((&page, ""));
        for rule in policy.rules() {
            let row = format!("| [`{}`]", rule.id);
            assert_eq!((run.contains(&row), not_run.contains(&row)), (rule.action.is_some(), rule.action.is_none()));
        }
    }
}

fn pages() -> Vec<PathBuf> {
    let mut pages: Vec<_> = Policy::ALL.iter().map(|policy| path(&format!("policies/{policy}/README.md"))).collect();
    for folder in ["docs", "docs/rules"] {
        pages.extend(fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path()));
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages
}

/// As GitHub names them.
fn anchors(markdown: &str) -> Vec<String> {
    let headings =
        markdown.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' ']));
    let anchor = |heading: &str| heading.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "");
    headings.map(|heading| anchor(heading).to_lowercase()).collect()
}

#[test]
fn links_between_pages_lead_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let markdown = fs::read_to_string(&page).unwrap();
        let links = markdown.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.to_owned());
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
