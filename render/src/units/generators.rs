//! The generators of an ApplicationSet: `applicationset/generators/` in argoproj/argo-cd.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::GlobBuilder;
use serde_json::{Map, Value, json};

use super::{planner::Planner, recipe::Recipe, template, wildcards::wildcards};
use crate::{
    budget::{Budget, weight},
    data::{self, Data},
    paths,
    source::Tree,
};

/// A matrix of two long lists would have a render for each pair.
const MAX_APPLICATIONS: usize = 10_000;

pub(super) struct Generators<'a> {
    pub planner: &'a Planner<'a>,
    pub is_go: bool,
    pub budget: Budget,
}

impl Generators<'_> {
    /// The parameters of each Application. Outside Go templates they are flat, with dots in their keys.
    ///
    /// A generator that fails gives one element without any, so that the template still shows what may be read.
    pub fn run(&self, generator: &Value, recipe: &mut Recipe) -> Vec<Value> {
        recipe.attempt(|recipe| self.elements(generator, recipe)).unwrap_or_else(|| vec![data::empty_map()])
    }

    /// Each value with its parameters put in. After an error, those that are not known become placeholders.
    pub fn fill(&self, jobs: &[(&Value, &Value)], recipe: &mut Recipe) -> Result<Vec<Value>> {
        let fill = |engine| template::filled(jobs, self.is_go, engine, &self.budget);
        if recipe.error.is_none()
            && let Some(exact) = recipe.attempt(|_| fill(Some(self.planner.context.templates)))
        {
            return Ok(exact);
        }
        fill(None)
    }

    fn elements(&self, generator: &Value, recipe: &mut Recipe) -> Result<Vec<Value>> {
        let (kind, options) =
            generator.entries("").find(|(key, _)| *key != "selector").context("a generator is empty")?;
        let mut elements = match kind.as_str() {
            "list" => {
                let written = data::documents("elementsYaml", options.text("elementsYaml").unwrap_or_default())?;
                let all = options.items("elements").iter().chain(written.iter().flat_map(|list| list.items("")));
                all.map(|element| self.shaped(element)).collect()
            }
            "git" => self.git(options, recipe)?,
            "matrix" => self.matrix(options.items("generators"), recipe)?,
            _ => {
                recipe.fail(anyhow!("the {kind} generator is not supported, only list, git and matrix"));
                let inner: Vec<_> =
                    options.items("generators").iter().flat_map(|inner| self.run(inner, recipe)).collect();
                if inner.is_empty() { vec![data::empty_map()] } else { inner }
            }
        };
        if recipe.error.is_none() {
            elements.retain(|element| selects(&generator["selector"], &flattened(element)));
        }
        Ok(elements)
    }

    fn matrix(&self, generators: &[Value], recipe: &mut Recipe) -> Result<Vec<Value>> {
        let [first, second] = generators else { bail!("a matrix needs exactly two generators") };
        let firsts = self.run(first, recipe);
        // A git generator's `values` are filled later, from its own parameters.
        let mut bare = second.clone();
        let values = bare.get_mut("git").and_then(Value::as_object_mut).and_then(|git| git.remove("values"));
        let seconds = self.fill(&firsts.iter().map(|parameters| (&bare, parameters)).collect::<Vec<_>>(), recipe)?;
        let mut product = Vec::new();
        for (parameters, mut second) in firsts.iter().zip(seconds) {
            if let Some(values) = &values {
                data::set(&mut second, &["git", "values"], values.clone());
            }
            for mut element in self.run(&second, recipe) {
                data::merge(&mut element, parameters);
                self.budget.spend(weight(&element))?;
                product.push(element);
            }
            ensure!(product.len() <= MAX_APPLICATIONS, "it has more than the limit of {MAX_APPLICATIONS} Applications");
        }
        Ok(product)
    }

    fn git(&self, options: &Value, recipe: &mut Recipe) -> Result<Vec<Value>> {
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
                elements.push(element);
            }
        }
        let values =
            self.fill(&elements.iter().map(|element| (&options["values"], element)).collect::<Vec<_>>(), recipe)?;
        for (element, values) in elements.iter_mut().zip(values).filter(|(_, values)| values.is_object()) {
            data::merge(element, &self.shaped(&json!({"values": values})));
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

    fn shaped(&self, parameters: &Value) -> Value {
        if self.is_go && parameters.is_object() { parameters.clone() } else { flattened(parameters) }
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

fn flattened(value: &Value) -> Value {
    fn add(prefix: &str, value: &Value, flat: &mut Map<String, Value>) {
        let mut below = |key: &str, inner| {
            add(&if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") }, inner, flat)
        };
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, inner)| below(key, inner)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(position, item)| below(&position.to_string(), item))
            }
            _ => flat.extend(value.scalar("").map(|text| (prefix.to_owned(), text.into()))),
        }
    }
    let mut flat = Map::new();
    add("", value, &mut flat);
    flat.into()
}

fn normalized(name: &str) -> String {
    let letters = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "-");
    letters.trim_matches(['-', '.']).to_owned()
}

fn selects(selector: &Value, flat: &Value) -> bool {
    let holds = |expression: &Value| {
        let value = flat[expression.text("key").unwrap_or_default()].as_str();
        let is_listed = expression.texts("values").any(|listed| Some(listed) == value);
        match expression.text("operator") {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => value.is_some(),
            _ => value.is_none(),
        }
    };
    selector.entries("matchLabels").all(|(key, value)| flat[key].scalar("") == value.scalar(""))
        && selector.items("matchExpressions").iter().all(holds)
}
