//! Reads settings as people write them, and words the errors.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use super::Settings;
use crate::{
    Action, Field, KubeVersion, Quantity, Rule, Segment,
    engines::KnownImage,
    model::{Image, Json},
    prose,
};

/// Settings that cannot be used. The message names the key and, for a misspelling, the nearest valid one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct SettingsError {
    /// The key at fault.
    pub field: Field,
    message: String,
}

impl Settings {
    /// Reads settings. A null, which is what YAML makes of a key with nothing after it, leaves the default.
    pub fn from_value(value: &Value) -> Result<Self, SettingsError> {
        match value {
            Value::Null => Ok(Self::default()),
            Value::Object(_) => serde_path_to_error::deserialize(without_nulls(value)).map_err(|error| {
                let field: Field = error.path().iter().map(segment).collect();
                SettingsError { message: format!("{field}: {}", reworded(&error.inner().to_string())), field }
            }),
            _ => Err(SettingsError { field: Field::default(), message: "settings must be a map".to_owned() }),
        }
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().filter(|(_, inner)| !inner.is_null()).map(|(key, inner)| (key, without_nulls(inner))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

fn segment(segment: &serde_path_to_error::Segment) -> Segment {
    match segment {
        serde_path_to_error::Segment::Seq { index } => Segment::Index(*index),
        key => Segment::Key(key.to_string()),
    }
}

/// Serde says "unknown field `a`, expected one of `b`, `c`", or "invalid type: null, expected a sequence".
fn reworded(message: &str) -> String {
    let is_from_serde = ["invalid ", "unknown field", "unknown variant"].iter().any(|start| message.starts_with(start));
    let (true, Some((complaint, expected))) = (is_from_serde, message.rsplit_once(", expected ")) else {
        return message.to_owned();
    };
    let (noun, word) = match (complaint.split_once(" `"), expected) {
        (Some(("unknown field", word)), _) => ("key", word),
        (Some(("unknown variant", word)), _) => ("value", word),
        (_, "a sequence") => return "must be a list".to_owned(),
        (_, "string or map" | "map with a single key" | "unit") => return "must be a string".to_owned(),
        _ => return format!("must be {expected}"),
    };
    let word = word.trim_end_matches('`');
    format!("unknown {noun} `{word}`; did you mean `{}`?", prose::nearest(word, expected.split('`').skip(1).step_by(2)))
}

/// A struct, from a map alone. Serde would also fill its fields from a list, so that `stuck: [60]` meant something.
struct Map<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Map<T> {
    fn deserialize<D: Deserializer<'de>>(map: D) -> Result<Self, D::Error> {
        struct MapVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for MapVisitor<T> {
            type Value = T;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }
        map.deserialize_map(MapVisitor(PhantomData)).map(Self)
    }
}

pub(super) fn map<'de, D: Deserializer<'de>, T: Deserialize<'de>>(map: D) -> Result<T, D::Error> {
    Map::deserialize(map).map(|Map(fields)| fields)
}

pub(super) fn maps<'de, D: Deserializer<'de>, T: Deserialize<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::deserialize(list)?.into_iter().map(|Map(fields)| fields).collect())
}

pub(super) fn maps_by_name<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    map: D,
) -> Result<Vec<(String, T)>, D::Error> {
    Ok(BTreeMap::deserialize(map)?.into_iter().map(|(name, Map(fields))| (name, fields)).collect())
}

pub(super) fn rule_actions<'de, D: Deserializer<'de>>(map: D) -> Result<BTreeMap<&'static str, Action>, D::Error> {
    Ok(BTreeMap::deserialize(map)?.into_iter().map(|(RuleId(id), ActionOrFalse(action))| (id, action)).collect())
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleId(&'static str);

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(id: D) -> Result<Self, D::Error> {
        Rule::find(&String::deserialize(id)?).map(|rule| Self(rule.id)).map_err(D::Error::custom)
    }
}

/// Helm and kubectl read an unquoted `off` as false.
struct ActionOrFalse(Action);

impl<'de> Deserialize<'de> for ActionOrFalse {
    fn deserialize<D: Deserializer<'de>>(action: D) -> Result<Self, D::Error> {
        match Value::deserialize(action)? {
            Value::Bool(false) => Ok(Self(Action::Off)),
            name @ Value::String(_) => Action::deserialize(name).map(Self).map_err(D::Error::custom),
            _ => Err(D::Error::custom("must be mutate, deny, warn or off")),
        }
    }
}

pub(super) fn engines<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<(String, &'static str)>, D::Error> {
    const NONE: &str = "none";
    let map = Json::deserialize(map)?;
    if !map.is_map() {
        return Err(D::Error::custom("must be a map from an image's repository to an engine"));
    }
    let entry = |(repository, name): (&str, &Json)| {
        let name = name.scalar().unwrap_or_default();
        if repository.is_empty() || Image::parse(repository).repository != repository {
            return Err(format!("`{repository}` must be a repository, without a tag or digest"));
        }
        let names = || KnownImage::names().chain([NONE]);
        let unknown =
            || format!("unknown engine or image `{name}`; did you mean `{}`?", prose::nearest(&name, names()));
        Ok((repository.to_owned(), names().find(|known| *known == name).ok_or_else(unknown)?))
    };
    map.entries().map(entry).collect::<Result<_, _>>().map_err(D::Error::custom)
}

pub(super) fn paths<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<(String, String)>, D::Error> {
    let paths = BTreeMap::<String, String>::deserialize(map)?;
    if paths.values().any(String::is_empty) {
        return Err(D::Error::custom("must have a path for each key"));
    }
    Ok(paths.into_iter().collect())
}

pub(super) fn kube_version<'de, D: Deserializer<'de>>(version: D) -> Result<KubeVersion, D::Error> {
    let version = Json::deserialize(version)?;
    let text = version.scalar().unwrap_or_default();
    if matches!(version, Json::Number(_)) && text.len() == "1.3".len() {
        return Err(D::Error::custom(format!("put the version in quotes: as a number, {text}0 reads as {text}")));
    }
    text.parse().map_err(D::Error::custom)
}

pub(super) fn size<'de, D: Deserializer<'de>>(size: D) -> Result<Quantity, D::Error> {
    match Json::deserialize(size)?.scalar().unwrap_or_default().parse().map_err(D::Error::custom)? {
        size if size > Quantity::ZERO => Ok(size),
        _ => Err(D::Error::custom("must be more than 0")),
    }
}

pub(super) fn at_least<'de, const MIN: u32, D: Deserializer<'de>>(number: D) -> Result<u32, D::Error> {
    let number = Json::deserialize(number)?.int().and_then(|number| u32::try_from(number).ok());
    number
        .filter(|number| *number >= MIN)
        .ok_or_else(|| D::Error::custom(format!("must be a whole number, at least {MIN}")))
}
