//! The git generator: `applicationset/generators/git.go` in argoproj/argo-cd.

use std::collections::BTreeSet;

use anyhow::Result;
use globset::GlobBuilder;
use serde_json::{Value, json};

use super::{
    element::{Element, flattened, normalized},
    generators::Generators,
};
use crate::{
    budget::weight,
    data::{self, Data},
    paths,
    source::Tree,
    units::{recipe::Recipe, wildcards::wildcards},
};

impl Generators<'_> {
    pub(super) fn git(&self, options: &Value, recipe: &mut Recipe) -> Result<Vec<Element>> {
        let is_files = options.items("directories").is_empty();
        let patterns = options.items(if is_files { "files" } else { "directories" });
        let first = patterns.first().and_then(|first| first.text("path")).unwrap_or_default();
        let folder = paths::parent(first.split(['*', '?', '[', '{']).next().unwrap_or_default());
        let tree =
            self.planner.checkout(options.text("repoURL"), options.scalar("revision").as_deref(), folder, recipe)?;

        let mut elements = Vec::new();
        for path in matching(&tree, patterns, is_files)? {
            let contents = if is_files {
                match recipe.attempt(|recipe| Ok(recipe.read(&tree, path)?.documents(path)?.first().cloned())).flatten()
                {
                    Some(Value::Array(items)) => items,
                    content => vec![content.unwrap_or_else(data::empty_map)],
                }
            } else {
                vec![data::empty_map()]
            };
            let (folder, file) = if is_files { (paths::parent(path), Some(paths::name(path))) } else { (path, None) };
            for content in contents {
                let mut element = self.shaped(&content);
                data::merge(&mut element, &self.path_parameters(folder, file, options.text("pathParamPrefix")));
                self.budget.spend(weight(&element))?;
                elements.push(Element::of(element));
            }
        }
        Ok(elements)
    }

    fn path_parameters(&self, folder: &str, file: Option<&str>, prefix: Option<&str>) -> Value {
        let (name, segments) = (paths::name(folder), folder.split('/'));
        let mut path = json!({"basename": name, "basenameNormalized": normalized(name)});
        if let Some(file) = file {
            data::merge(&mut path, &json!({"filename": file, "filenameNormalized": normalized(file)}));
        }
        let parameters = if self.is_go {
            data::merge(&mut path, &json!({"path": folder, "segments": segments.collect::<Value>()}));
            json!({"path": path})
        } else {
            let numbered = segments.enumerate().map(|(position, segment)| (format!("path[{position}]"), segment));
            let mut flat = flattened(&json!({"path": path}));
            data::merge(&mut flat, &numbered.chain([("path".to_owned(), folder)]).collect());
            flat
        };
        self.shaped(&if let Some(prefix) = prefix { json!({prefix: parameters}) } else { parameters })
    }
}

/// An exclusion wins wherever it stands. For files a `*` crosses folders, as it does for git.
fn matching<'a>(tree: &'a Tree, patterns: &[Value], is_files: bool) -> Result<BTreeSet<&'a str>> {
    let mut globs = Vec::new();
    for pattern in patterns {
        let path = pattern.text("path").unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(&wildcards(path)).literal_separator(!is_files).build()?;
        globs.push((glob.compile_matcher(), pattern.is_true("exclude")));
    }
    let folders =
        tree.paths().flat_map(paths::ancestors).filter(|folder| !folder.is_empty() && !paths::is_hidden(folder));
    let candidates: BTreeSet<_> = if is_files { tree.paths().collect() } else { folders.collect() };
    let verdict =
        |path: &str| globs.iter().filter(|(glob, _)| glob.is_match(path)).map(|(_, excludes)| *excludes).max();
    Ok(candidates.into_iter().filter(|path| verdict(path) == Some(false)).collect())
}
