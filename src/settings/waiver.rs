use std::fmt;

use serde::{Deserialize, Deserializer, de::Error};

use crate::{Finding, ObjectId, Rule};

/// Lets one rule's findings on some objects pass, outside admission.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waiver {
    /// The rule's id.
    #[serde(deserialize_with = "rule")]
    pub rule: String,
    /// Kind/namespace/name, or Kind/name in any namespace. A * stands for any part of a name.
    #[serde(deserialize_with = "object")]
    #[cfg_attr(feature = "schema", schemars(regex(pattern = "^[^/]+/[^/]+(/[^/]+)?$")))]
    pub object: String,
    /// Why the finding does not matter.
    #[serde(deserialize_with = "reason")]
    #[cfg_attr(feature = "schema", schemars(regex(pattern = "[A-Za-z0-9]|[^\\x00-\\xff]")))]
    pub reason: String,
    /// The last day on which it holds, such as 2027-01-31.
    #[serde(default, deserialize_with = "day")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", regex(pattern = DAY)))]
    pub until: Option<String>,
}

#[cfg(feature = "schema")]
const DAY: &str = "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$";

impl Waiver {
    /// Whether it is for this finding, whatever the date.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.covers_object(finding.rule.id, &finding.object)
    }

    /// Whether it is for a rule's findings on an object, whatever the date.
    pub fn covers_object(&self, rule: &str, id: &ObjectId) -> bool {
        let fits = match self.object.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => fits(kind, &id.kind) && fits(name, &id.name),
            [kind, namespace, name] => fits(kind, &id.kind) && fits(namespace, &id.namespace) && fits(name, &id.name),
            _ => false,
        };
        fits && self.rule == rule
    }

    /// `today` is written as `until` is.
    pub fn has_expired(&self, today: &str) -> bool {
        self.until.as_deref().is_some_and(|until| until < today)
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} on {}", self.rule, self.object)
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|inner| inner.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}

fn rule<'de, D: Deserializer<'de>>(id: D) -> Result<String, D::Error> {
    Rule::find(&String::deserialize(id)?).map(|rule| rule.id.to_owned()).map_err(D::Error::custom)
}

fn object<'de, D: Deserializer<'de>>(object: D) -> Result<String, D::Error> {
    let object = String::deserialize(object)?;
    let is_whole = matches!(object.split('/').count(), 2 | 3) && !object.split('/').any(str::is_empty);
    if is_whole { Ok(object) } else { Err(D::Error::custom("must be Kind/namespace/name, or Kind/name")) }
}

fn reason<'de, D: Deserializer<'de>>(reason: D) -> Result<String, D::Error> {
    Some(String::deserialize(reason)?)
        .filter(|reason| !reason.trim().is_empty())
        .ok_or_else(|| D::Error::custom("is empty"))
}

/// Any day up to the 31st is taken, as the schema that guards the modules can tell no more.
fn day<'de, D: Deserializer<'de>>(day: D) -> Result<Option<String>, D::Error> {
    let Some(day) = Option::<String>::deserialize(day)? else { return Ok(None) };
    let number = |text: &str, digits| {
        if text.len() == digits && !text.starts_with('+') { text.parse::<u32>().ok() } else { None }
    };
    match day.split('-').zip([4, 2, 2, 0]).map(|(text, digits)| number(text, digits)).collect::<Vec<_>>()[..] {
        [Some(_), Some(1..=12), Some(1..=31)] => Ok(Some(day)),
        _ => Err(D::Error::custom("must be a day such as 2027-01-31")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_part_of_a_name() {
        let patterns = ["data-db-0", "*", "data-*", "*-0", "data-*-0", "d*-*b*0", "data-db-0*"];
        assert!(patterns.iter().all(|pattern| fits(pattern, "data-db-0")));
        assert!(!["data", "db*", "*-1", "data-db*db-0", "*x*"].iter().any(|pattern| fits(pattern, "data-db-0")));
    }
}
