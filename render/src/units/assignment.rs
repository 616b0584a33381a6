//! Single values that are set by their paths, in the notation of `helm --set`: `pkg/strvals` in helm/helm.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    budget::{Budget, weight},
    data,
    error::Misconfiguration,
};

const MAX_DEPTH: usize = 30;
const MAX_INDEX: usize = 65_536;

pub(super) struct Assignment {
    pub path: Vec<Segment>,
    pub value: Value,
}

pub(super) enum Segment {
    Key(String),
    Index(usize),
}

impl Assignment {
    /// Reads `a.b[0]=1,c={x,y}`. With `is_text` no value becomes a number, a boolean or null.
    ///
    /// No error quotes the text, which may be from a Secret.
    pub fn parse_all(mut rest: &str, is_text: bool) -> Result<Vec<Self>> {
        let typed = |text: String| if is_text { text.into() } else { typed(text) };
        let mut all = Vec::new();
        while !rest.is_empty() {
            let path = take_path(&mut rest).context(invalid(
                "a key is malformed or has no value, as after a comma that is not written as `\\,`",
            ))?;
            let value = if let Some(items) = rest.strip_prefix('{') {
                rest = items;
                let mut list = Vec::new();
                loop {
                    let (item, end) = take_until(&mut rest, &[',', '}']);
                    list.push(typed(item));
                    if end.context(invalid("its list is never closed"))? == '}' {
                        break;
                    }
                }
                rest = rest.strip_prefix(',').unwrap_or(rest);
                list.into()
            } else {
                typed(take_until(&mut rest, &[',']).0)
            };
            all.push(Self { path, value });
        }
        Ok(all)
    }

    /// A text just as it is.
    pub fn literal(path: &str, text: &str) -> Result<Self> {
        let path = take_path(&mut format!("{path}=").as_str()).context(invalid("that is no path of a value"))?;
        Ok(Self { path, value: text.into() })
    }

    pub fn apply(&self, values: &mut Value, budget: &Budget) -> Result<()> {
        let mut place = values;
        for segment in &self.path {
            budget.spend(size_of::<Value>())?;
            if place.is_null() {
                *place = if let Segment::Key(_) = segment { data::empty_map() } else { Value::Array(Vec::new()) };
                budget.spend(weight(place))?;
            }
            place = match (segment, place) {
                (Segment::Key(key), Value::Object(entries)) => entries.entry(key).or_insert(Value::Null),
                (Segment::Index(index), Value::Array(items)) => {
                    budget.spend((index + 1).saturating_sub(items.len()) * size_of::<Value>())?;
                    items.resize(items.len().max(index + 1), Value::Null);
                    &mut items[*index]
                }
                _ => return Err(invalid("its path leads through a value of another type").into()),
            };
        }
        place.clone_from(&self.value);
        Ok(())
    }

    /// The flag that sets it again, if it is an integer that `values` still has. Helm reads a file's numbers as floats,
    /// which a template prints as `1e+06`.
    pub fn integer_flag(&self, values: &Value) -> Option<String> {
        let kept = self.path.iter().try_fold(values, |value, segment| segment.of(value))?;
        let spell = |segment: &Segment| match segment {
            Segment::Key(key) => {
                key.chars().fold(".".to_owned(), |text, letter| text + "\\" + letter.encode_utf8(&mut [0; 4]))
            }
            Segment::Index(index) => format!("[{index}]"),
        };
        let path: String = self.path.iter().map(spell).collect();
        (kept.is_i64() && *kept == self.value).then(|| format!("--set={}={kept}", &path[1..]))
    }
}

impl Segment {
    pub fn of<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

fn invalid(problem: &str) -> Misconfiguration {
    Misconfiguration(problem.to_owned())
}

/// Takes a path and the `=` after it.
fn take_path(rest: &mut &str) -> Option<Vec<Segment>> {
    let mut path = Vec::new();
    while path.len() <= MAX_DEPTH {
        let (key, mut end) = take_until(rest, &['.', '[', '=', ',']);
        path.push(Segment::Key(key));
        while end == Some('[') && path.len() <= MAX_DEPTH {
            let index = take_until(rest, &[']']).0.parse().ok().filter(|index| *index <= MAX_INDEX)?;
            path.push(Segment::Index(index));
            end = rest.chars().next();
            *rest = rest.strip_prefix(['.', '[', '='])?;
        }
        match end? {
            '=' => return Some(path),
            '.' => {}
            _ => return None,
        }
    }
    None
}

/// Takes the text up to one of some letters, and that letter. A backslash makes the next one ordinary.
fn take_until(rest: &mut &str, ends: &[char]) -> (String, Option<char>) {
    let (mut text, mut letters) = (String::new(), rest.chars());
    let end = loop {
        match letters.next() {
            Some('\\') => text.extend(letters.next()),
            Some(letter) if !ends.contains(&letter) => text.push(letter),
            end => break end,
        }
    };
    *rest = letters.as_str();
    (text, end)
}

fn typed(text: String) -> Value {
    match text.to_ascii_lowercase().as_str() {
        "true" => true.into(),
        "false" => false.into(),
        "null" => Value::Null,
        "0" => 0.into(),
        _ if text.starts_with('0') => text.into(),
        _ => text.parse::<i64>().map_or_else(|_| text.into(), Value::from),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn set(text: &str, mut values: Value) -> Result<Value> {
        let budget = Budget::new("the values", 8);
        Assignment::parse_all(text, false)?.iter().try_for_each(|it| it.apply(&mut values, &budget))?;
        Ok(values)
    }

    #[test]
    fn paths_and_values_are_read_as_helm_reads_them() {
        for (text, expected) in [
            (r"a.b\.c=x\,y", json!({"a": {"b.c": "x,y"}})),
            (
                "a=TRUE,b=null,c=007,d=-12,e=1.5,f=",
                json!({"a": true, "b": null, "c": "007", "d": -12, "e": "1.5", "f": ""}),
            ),
            ("a={1,x},b=c=d", json!({"a": [1, "x"], "b": "c=d"})),
            ("a[1].b=0,c[0][0]=x", json!({"a": [null, {"b": 0}], "c": [["x"]]})),
        ] {
            assert_eq!(set(text, json!({})).unwrap(), expected, "{text}");
        }
        assert_eq!(set("a[0].b=x", json!({"a": [{"c": 1}, 2]})).unwrap(), json!({"a": [{"b": "x", "c": 1}, 2]}));
    }

    #[test]
    fn what_helm_refuses_or_what_would_fill_the_memory_is_an_error_that_quotes_nothing() {
        let (deep, wide) = ("a.".repeat(99) + "a=1", format!("a{}=1", "[65536]".repeat(9)));
        for text in ["a=x,hunter2", "a={hunter2", "a[hunter2]=1", "a[99999]=1", "a[0]b=1", "text.a=1", &deep, &wide] {
            let error = set(text, json!({"text": "hunter2"})).unwrap_err();
            assert!(!format!("{error:#}").contains("hunter2"), "{text}");
        }
    }
}
