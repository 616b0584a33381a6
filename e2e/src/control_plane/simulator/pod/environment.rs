//! A container's variables, and `$(NAME)` in its variables and command.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::control_plane::{Api, Resource, items, text};

type Variables = BTreeMap<String, String>;

/// Its `envFrom`, and then its `env`.
pub fn of(api: &Api, namespace: &str, container: &Value) -> Result<Variables> {
    let mut variables = Variables::new();
    for source in items(&container["envFrom"]) {
        let data = match source.get("secretRef") {
            Some(reference) => data_of(api, Resource::SECRETS, namespace, reference)?,
            None => data_of(api, Resource::CONFIG_MAPS, namespace, &source["configMapRef"])?,
        };
        variables.extend(data.into_iter().map(|(key, value)| (format!("{}{key}", text(&source["prefix"])), value)));
    }
    for variable in items(&container["env"]) {
        let value = match variable.get("valueFrom") {
            Some(source) => value_from(api, namespace, source)?,
            None => Some(expand(text(&variable["value"]), &variables)),
        };
        variables.extend(value.map(|value| (text(&variable["name"]).to_owned(), value)));
    }
    Ok(variables)
}

/// Replaces `$(NAME)` where that is defined, and `$$` with `$`.
pub fn expand(mut rest: &str, variables: &Variables) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        if let Some((name, after)) = after.strip_prefix('(').and_then(|after| after.split_once(')')) {
            expanded += &variables.get(name).cloned().unwrap_or_else(|| format!("$({name})"));
            rest = after;
        } else {
            expanded.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    expanded + rest
}

fn value_from(api: &Api, namespace: &str, source: &Value) -> Result<Option<String>> {
    let (resource, reference) = match (source.get("secretKeyRef"), source.get("configMapKeyRef")) {
        (Some(reference), _) => (Resource::SECRETS, reference),
        (_, Some(reference)) => (Resource::CONFIG_MAPS, reference),
        _ => bail!("the simulated kubelet takes no value from {source}"),
    };
    let (name, key) = (text(&reference["name"]), text(&reference["key"]));
    let value = data_of(api, resource, namespace, reference)?.remove(key);
    ensure!(value.is_some() || reference["optional"] == true, "couldn't find key {key} in {namespace}/{name}");
    Ok(value)
}

fn data_of(api: &Api, resource: Resource, namespace: &str, reference: &Value) -> Result<Variables> {
    let name = text(&reference["name"]);
    let object = api.find(&resource.object(namespace, name))?;
    let object = object.or_else(|| (reference["optional"] == true).then_some(Value::Null));
    let object = object.with_context(|| format!("{} {name:?} not found", resource.plural.trim_end_matches('s')))?;
    let decode = |value: &str| match resource {
        Resource::SECRETS => anyhow::Ok(String::from_utf8(BASE64_STANDARD.decode(value)?)?),
        _ => Ok(value.to_owned()),
    };
    let data = object["data"].as_object().into_iter().flatten();
    data.map(|(key, value)| Ok((key.clone(), decode(text(value))?))).collect()
}
