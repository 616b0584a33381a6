//! A ResourceSet: `internal/builder/resourceset.go` and `internal/inputs/` in controlplaneio-fluxcd/flux-operator.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    planner::{INPUT_PROVIDER, Planner},
    recipe::{Recipe, RenderStep},
    selector, unknown_fields,
};
use crate::{
    actions,
    budget::{Budget, weight},
    data::{self, Data, ObjectKey},
    error::Misconfiguration,
};

const MAX_PERMUTATIONS: usize = 10_000;

/// What the templates are filled with, once.
#[derive(Clone, Default)]
struct Inputs {
    values: Value,
    /// The keys under which it may have more. An empty one stands for the top.
    open: Vec<Option<String>>,
    is_preview: bool,
}

pub(super) fn is_disabled(object: &Value) -> bool {
    object["metadata"]["annotations"]["fluxcd.controlplane.io/reconcile"] == "disabled"
}

pub(super) fn plan(set: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let (spec, budget) = (&set["spec"], Budget::new("its templates and inputs", 512));
    (recipe.namespace, recipe.metadata) = (set.namespace().to_owned(), spec["commonMetadata"].clone());
    let mut all_inputs = combined(set, providers(set, planner, recipe), &budget)?;
    if all_inputs.is_empty() {
        // Where the providers give none, the operator prunes all that it made.
        all_inputs.extend(spec.items("inputsFrom").is_empty().then(Inputs::default));
    }
    let steps = spec.items("steps").iter().chain([spec]);
    let templates = steps.flat_map(|step| step.items("resources").iter().chain(step.get("resourcesTemplate")));

    let (mut runs, mut jobs) = (Vec::new(), Vec::new());
    for template in templates {
        let in_braces = data::map_texts(template, &mut with_braces);
        for inputs in &all_inputs {
            let parameters = inputs.for_template(&in_braces);
            for text in data::texts_in(template).iter().filter(|text| text.contains("<<")) {
                budget.spend(text.len() + weight(&parameters))?;
                jobs.push(json!({"text": with_braces(text), "parameters": parameters}));
            }
            budget.spend(weight(template))?;
            runs.push((template, inputs.is_preview));
        }
    }
    let mut texts = if jobs.is_empty() { Vec::new() } else { (planner.context.templates)(&jobs)? }.into_iter();
    let (mut objects, mut seen) = (Vec::new(), HashSet::new());
    for (template, is_preview) in runs {
        let made = match template.as_str() {
            Some(text) => data::objects("its resourcesTemplate", &next_for(text, &mut texts))?,
            None => data::objects_among(&[filled(template, &mut texts)?]).cloned().collect(),
        };
        for mut object in made.into_iter().filter(|it| !is_disabled(it) && seen.insert(ObjectKey::of(it))) {
            if object.namespace().is_empty() {
                object["metadata"]["namespace"] = set.namespace().into();
            }
            recipe.previews.extend(is_preview.then(|| data::title_of(&object)));
            objects.push(object);
        }
    }
    recipe.steps.push(RenderStep::Objects(objects));
    Ok(())
}

/// The set's own inputs and then those of each provider, by name.
fn providers(set: &Value, planner: &Planner, recipe: &mut Recipe) -> Vec<(String, Vec<Inputs>)> {
    let mut found = BTreeMap::new();
    for reference in set.items("spec.inputsFrom") {
        if let Some(name) = reference.text("name") {
            found.insert(
                name.to_owned(),
                planner.find(INPUT_PROVIDER, set.namespace(), name, recipe).unwrap_or_default(),
            );
            continue;
        }
        let is_selected = |provider: &Value| {
            ["", set.namespace()].contains(&provider.namespace())
                && selector::selects(&reference["selector"], provider.at("metadata.labels"))
        };
        let selected = planner.find_all(INPUT_PROVIDER, recipe).into_iter().filter(is_selected);
        found.extend(selected.map(|provider| (provider.name().to_owned(), provider)));
    }
    let from = |kind: &str, name: &str, values: &Value| {
        let mut values = if values.is_object() { values.clone() } else { data::empty_map() };
        values["provider"] =
            json!({"apiVersion": set["apiVersion"], "kind": kind, "name": name, "namespace": set.namespace()});
        Inputs { values, ..Inputs::default() }
    };
    let own = set.items("spec.inputs").iter().map(|values| from(set.kind(), set.name(), values)).collect();
    let provided = found.into_iter().map(|(name, provider)| {
        let (mut inputs, kind) =
            (from(INPUT_PROVIDER, &name, provider.at("spec.defaultValues")), provider.text("spec.type"));
        // It is made from the provider's UID.
        inputs.values["id"] = format!("{}-{name}", data::placeholder("id")).into();
        inputs.open.extend((kind != Some("Static")).then_some(None));
        inputs.is_preview = kind.is_some_and(|kind| kind.ends_with("PullRequest") || kind.ends_with("MergeRequest"));
        (name, vec![inputs])
    });
    [(set.name().to_owned(), own)].into_iter().chain(provided).collect()
}

fn combined(set: &Value, providers: Vec<(String, Vec<Inputs>)>, budget: &Budget) -> Result<Vec<Inputs>> {
    if set.at("spec.inputStrategy.name") != "Permute" {
        return Ok(providers.into_iter().flat_map(|(_, inputs)| inputs).collect());
    }
    let mut product = vec![(Vec::new(), Inputs::default())];
    for (name, all) in providers.iter().filter(|(_, all)| !all.is_empty()) {
        let key = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let key = key.collect::<Vec<_>>().join("_");
        let too_many = Misconfiguration(format!("it has more than {MAX_PERMUTATIONS} permutations of its inputs"));
        ensure!(product.len() * all.len() <= MAX_PERMUTATIONS, too_many);
        for (picks, earlier) in std::mem::take(&mut product) {
            for (position, inputs) in all.iter().enumerate() {
                let mut next = Inputs { is_preview: earlier.is_preview || inputs.is_preview, ..earlier.clone() };
                next.values[&key] = inputs.values.clone();
                next.open.extend(inputs.open.iter().map(|_| Some(key.clone())));
                budget.spend(weight(&next.values))?;
                product.push(([&picks[..], &[format!("{key}={position}")]].concat(), next));
            }
        }
    }
    product.retain(|(picks, _)| !picks.is_empty());
    let with_id = |(picks, mut inputs): (Vec<String>, Inputs)| {
        inputs.values["id"] = adler2::adler32_slice(picks.join("/").as_bytes()).to_string().into();
        inputs
    };
    Ok(product.into_iter().map(with_id).collect())
}

impl Inputs {
    fn for_template(&self, template: &Value) -> Value {
        let mut parameters = json!({"inputs": self.values});
        if self.open.is_empty() {
            return parameters;
        }
        for (keys, value) in unknown_fields::named_in(template) {
            let is_open = |key: &Option<String>| key.is_none() || key.as_ref() == keys.get(1);
            if keys.len() > 1 && keys[0] == "inputs" && self.open.iter().any(is_open) {
                unknown_fields::add(&mut parameters, &keys, value);
            }
        }
        parameters
    }
}

/// The same template with Go's usual delimiters, and with a parameter for the function `inputs`.
fn with_braces(text: &str) -> String {
    let literal = |text: &str| text.replace('{', r#"{{"{"}}"#);
    let (mut translated, mut end) = (String::new(), 0);
    for action in actions::IN_ANGLES.find_iter(text) {
        let words = actions::tokens(&text[action.start() + 2..action.end() - 2]).map(|word| match word {
            "slugify" => "slugify 63".to_owned(),
            _ if word.split('.').next() == Some("inputs") => format!("$.{word}"),
            _ => word.to_owned(),
        });
        translated += &format!("{}{{{{{}}}}}", literal(&text[end..action.start()]), words.collect::<String>());
        end = action.end();
    }
    translated + &literal(&text[end..])
}

fn next_for(text: &str, texts: &mut impl Iterator<Item = String>) -> String {
    if text.contains("<<") { texts.next().unwrap_or_default() } else { text.to_owned() }
}

/// The operator fills a resource as YAML text. So what a plain scalar becomes is read as YAML, and may be a number.
fn filled(template: &Value, texts: &mut impl Iterator<Item = String>) -> Result<Value> {
    Ok(match template {
        Value::String(text) if text.contains("<<") => {
            let is_quoted = text.contains(": ") || text.contains(" #") || text.contains('\n');
            let filled = next_for(text, texts);
            if is_quoted || text.starts_with(|first| "!&*-?{[#|>@`\"'% ".contains(first)) {
                return Ok(filled.into());
            }
            data::map_in("a filled resource", &format!("value: {filled}")).context("in its resources")?["value"].take()
        }
        Value::Array(items) => items.iter().map(|item| filled(item, texts)).collect::<Result<_>>()?,
        Value::Object(entries) => entries
            .iter()
            .map(|(key, inner)| Ok((next_for(key, texts), filled(inner, texts)?)))
            .collect::<Result<_>>()?,
        other => other.clone(),
    })
}
