//! The generators of an ApplicationSet: `applicationset/generators/` in argoproj/argo-cd.

use std::collections::{BTreeMap, btree_map::Entry};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{
    element::{Element, flattened},
    template,
};
use crate::{
    budget::{Budget, weight},
    data::{self, Data, UNKNOWN},
    error::Misconfiguration,
    units::{planner::Planner, recipe::Recipe, selector},
};

/// A matrix of two long lists would have a render for each pair.
pub(super) const MAX_APPLICATIONS: usize = 10_000;

const OF_PULL_REQUEST: &str = "number title branch branch_slug target_branch target_branch_slug head_sha \
    head_short_sha head_short_sha_7 author";
const OF_REPOSITORY: &str =
    "organization repository repository_id url branch branchNormalized sha short_sha short_sha_7";

const NO_PART_OF_A_QUERY: [&str; 3] = ["values", "template", "requeueAfterSeconds"];

pub(super) struct Generators<'a> {
    pub planner: &'a Planner<'a>,
    /// The ApplicationSet's.
    pub namespace: &'a str,
    pub is_go: bool,
    pub budget: Budget,
}

impl Generators<'_> {
    /// A generator that fails gives one element with no parameters, so that the template still shows what may be read.
    pub fn run(&self, generator: &Value, recipe: &mut Recipe) -> Vec<Element> {
        let elements = recipe.attempt(|recipe| self.elements(generator, recipe));
        elements.unwrap_or_else(|| vec![Element::of(data::empty_map())])
    }

    /// Each value with its parameters put in. After an error, those that are not known become placeholders.
    pub fn fill(&self, jobs: &[(&Value, &Element)], recipe: &mut Recipe) -> Result<Vec<Value>> {
        let mut completed = Vec::new();
        for (value, element) in jobs {
            self.budget.spend(weight(&element.parameters))?;
            completed.push((*value, element.for_template(value, self.is_go)));
        }
        let fill = |engine| template::filled(&completed, self.is_go, engine, &self.budget);
        if recipe.error.is_none()
            && let Some(exact) = recipe.attempt(|_| fill(Some(self.planner.context.templates)))
        {
            return Ok(exact);
        }
        fill(None)
    }

    fn elements(&self, generator: &Value, recipe: &mut Recipe) -> Result<Vec<Element>> {
        let Some((kind, options)) = kind_of(generator) else { return Ok(Vec::new()) };
        let mut elements = match kind {
            "list" => {
                let written = data::documents("elementsYaml", options.text("elementsYaml").unwrap_or_default())?;
                let all = options.items("elements").iter().chain(written.iter().flat_map(|list| list.items("")));
                all.map(|element| Element::of(self.shaped(element))).collect()
            }
            "git" => self.git(options, recipe)?,
            "clusters" => self.clusters(options, recipe),
            "matrix" => self.matrix(options.items("generators"), recipe)?,
            "merge" => self.merge(options, recipe)?,
            "pullRequest" => vec![Element { is_preview: true, ..Element::unknown(OF_PULL_REQUEST, "labels") }],
            "scmProvider" => vec![Element::unknown(OF_REPOSITORY, "labels")],
            "clusterDecisionResource" | "plugin" => vec![Element::unknown("", "")],
            _ => bail!("the {kind} generator is not supported"),
        };
        if !matches!(kind, "matrix" | "merge") && elements.iter().any(|it| it.is_unknown && !it.is_preview) {
            let asked = options.entries("").filter(|(key, _)| !NO_PART_OF_A_QUERY.contains(&key.as_str()));
            recipe.queries.insert(json!([kind, BTreeMap::from_iter(asked), generator["selector"]]).to_string());
        }
        if options["values"].is_object() {
            let values = self.fill(&Vec::from_iter(elements.iter().map(|it| (&options["values"], it))), recipe)?;
            for (element, values) in elements.iter_mut().zip(values) {
                data::merge(&mut element.parameters, &self.shaped(&json!({"values": values})));
            }
        }
        if options.is_true("flatList") {
            let clusters: Value = elements.into_iter().map(|element| element.parameters).collect();
            elements = vec![Element::of(self.shaped(&json!({"clusters": clusters})))];
        }
        if recipe.error.is_none() {
            elements.retain(|element| is_selected(element, &generator["selector"]));
        }
        Ok(elements)
    }

    fn matrix(&self, generators: &[Value], recipe: &mut Recipe) -> Result<Vec<Element>> {
        let [first, second] = generators else { bail!("a matrix needs exactly two generators") };
        let firsts = self.run(first, recipe);
        // A generator's `values` are filled later, from its own parameters too.
        let (mut bare, (kind, _)) = (second.clone(), kind_of(second).context("a generator is empty")?);
        let values = bare[kind].as_object_mut().and_then(|options| options.remove("values"));
        let seconds = self.fill(&firsts.iter().map(|element| (&bare, element)).collect::<Vec<_>>(), recipe)?;
        let mut product = Vec::new();
        for (first, mut second) in firsts.iter().zip(seconds) {
            if let Some(values) = &values {
                data::set(
                    &mut second,
                    &[kind, "values"],
                    template::partly_filled(values, first, self.is_go, &self.budget)?,
                );
            }
            for element in self.run(&second, recipe).into_iter().map(|element| element.merged(first)) {
                self.budget.spend(weight(&element.parameters))?;
                product.push(element);
            }
            ensure!(product.len() <= MAX_APPLICATIONS, "it has more than the limit of {MAX_APPLICATIONS} Applications");
        }
        Ok(product)
    }

    /// The first generator's elements, each with the parameters of the later ones that have the same merge keys.
    fn merge(&self, options: &Value, recipe: &mut Recipe) -> Result<Vec<Element>> {
        let keys: Vec<_> = options.texts("mergeKeys").collect();
        let runs: Vec<_> = options.items("generators").iter().map(|inner| self.run(inner, recipe)).collect();
        if recipe.error.is_some() {
            return Ok(runs.concat());
        }
        let ([first, later @ ..], [_, ..]) = (&runs[..], &keys[..]) else {
            bail!(merge_error("lacks keys or generators"))
        };
        let key_of = |element: &Element| Vec::from_iter(keys.iter().map(|key| element.parameters[key].scalar("")));
        let by_key = |elements: &[Element]| {
            let mut all = BTreeMap::new();
            for element in elements {
                let Entry::Vacant(entry) = all.entry(key_of(element)) else {
                    bail!(merge_error("has two elements with the same keys"))
                };
                entry.insert(element.clone());
            }
            Ok(all)
        };
        let mut merged = by_key(first)?;
        for (base, other) in
            first.iter().filter(|it| it.is_unknown).flat_map(|it| later.iter().flatten().map(move |other| (it, other)))
        {
            self.budget.spend(weight(&base.parameters))?;
            if let Some(guess) = with_keys_of(base, other, &keys) {
                merged.entry(key_of(&guess)).or_insert(guess);
            }
        }
        // There may be none but those.
        for rest in merged.values_mut().filter(|it| it.is_unknown && it.guesses.is_empty()) {
            rest.guesses.push("others".to_owned());
        }
        let mut variants = Vec::new();
        for (number, overrides) in (2..).zip(later) {
            for (key, other) in by_key(overrides)? {
                let Some(base) = merged.get_mut(&key) else { continue };
                let mut overridden = base.clone().merged(&other);
                // Unknown keys fit some of the elements that it stands for, and not the rest.
                if key.iter().flatten().any(|value| value.contains(UNKNOWN)) && other.is_unknown {
                    overridden.guesses = vec![format!("generator-{number}")];
                    variants.push(overridden);
                } else {
                    *base = overridden;
                }
            }
        }
        Ok(merged.into_values().chain(variants).collect())
    }

    pub(super) fn shaped(&self, parameters: &Value) -> Value {
        if self.is_go && parameters.is_object() { parameters.clone() } else { flattened(parameters) }
    }
}

fn kind_of(generator: &Value) -> Option<(&str, &Value)> {
    generator.entries("").find(|(key, _)| *key != "selector").map(|(kind, options)| (kind.as_str(), options))
}

fn merge_error(problem: &str) -> Misconfiguration {
    Misconfiguration(format!("its merge generator {problem}"))
}

/// An unknown element as it would be if another's merge keys fitted it.
fn with_keys_of(unknown: &Element, other: &Element, keys: &[&str]) -> Option<Element> {
    let mut guess = unknown.clone();
    for key in keys {
        let value = other.parameters[key].scalar("")?;
        match guess.parameters[key].scalar("") {
            Some(own) if own == value => continue,
            Some(own) if own.starts_with(UNKNOWN) => {
                guess.parameters = data::with_value(&guess.parameters, &own, &value)
            }
            None if guess.may_have(key) => guess.parameters[key] = value.clone().into(),
            _ => return None,
        }
        guess.guesses.push(value);
    }
    Some(guess)
}

fn is_selected(element: &Element, selector: &Value) -> bool {
    let mut flat = flattened(&element.parameters);
    for key in selector::keys(selector).filter(|key| element.may_have(key)) {
        if flat[key].is_null() {
            flat[key] = UNKNOWN.into();
        }
    }
    selector::selects(selector, &flat)
}
