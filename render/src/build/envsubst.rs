//! The language of Flux's variables: `envsubst/` in fluxcd/pkg. It looks like Bash's, and differs in many corners.

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use statewarden_manifests::limits;

use crate::budget::Budget;

const DEFAULTS: [&str; 5] = [":=", ":-", ":?", ":+", "="];
/// Each comes before those that it starts with.
const OTHERS: [&str; 15] = ["^^", ",,", "^,", ",^", "^", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"];

/// How a variable is used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// `${NAME}`
    Plain,
    WithDefault,
    Other,
}

pub(super) enum Found {
    Value(String),
    /// It stands for the whole expression.
    Placeholder(String),
}

type Lookup<'a> = &'a dyn Fn(&str, Form) -> Result<Found>;

struct Reader<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
    budget: &'a Budget,
    depth: usize,
}

pub(super) fn expand(text: &str, lookup: Lookup, budget: &Budget) -> Result<String> {
    let (mut reader, mut expanded) = (Reader { rest: text, lookup, budget, depth: 0 }, String::new());
    while !reader.rest.is_empty() {
        expanded += &reader.piece(&[], &["$$"])?;
    }
    Ok(expanded)
}

impl Reader<'_> {
    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// One expression, or else text up to the next or to one of `ends`. An escape stands for its second character.
    fn piece(&mut self, ends: &[char], escapes: &[&str]) -> Result<String> {
        if self.take("${") {
            self.depth += 1;
            ensure!(self.depth < limits::NESTING, "its variables are nested too deeply");
            let value = self.expression()?;
            self.depth -= 1;
            return Ok(value);
        }
        let mut text = String::new();
        while let Some(letter) =
            self.rest.chars().next().filter(|it| !ends.contains(it) && !self.rest.starts_with("${"))
        {
            match escapes.iter().find(|escape| self.rest.starts_with(**escape)) {
                Some(escape) => (text += &escape[1..], self.rest = &self.rest[2..]),
                None => (text.push(letter), self.rest = &self.rest[letter.len_utf8()..]),
            };
        }
        ensure!(!text.is_empty(), malformed());
        Ok(text)
    }

    /// What follows `${`.
    fn expression(&mut self) -> Result<String> {
        let is_length = self.take("#");
        let end = self.rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(self.rest.len());
        let name = &self.rest[..end];
        ensure!(!name.is_empty(), "a ${{...}} names no variable: write $${{ to keep it as it is");
        self.rest = &self.rest[end..];
        let mut signs = DEFAULTS.into_iter().chain(OTHERS).filter(|_| !is_length);
        let sign = signs.find(|sign| self.take(sign)).unwrap_or_default();
        let arguments = self.arguments(sign)?;
        ensure!(self.take("}"), malformed());

        let form = match sign {
            "" if !is_length => Form::Plain,
            _ if DEFAULTS.contains(&sign) => Form::WithDefault,
            _ => Form::Other,
        };
        let value = match (self.lookup)(name, form)? {
            Found::Placeholder(placeholder) => return Ok(placeholder),
            Found::Value(value) => value,
        };
        self.budget.spend(value.len())?;
        match form {
            Form::WithDefault if value.is_empty() => Ok(arguments.concat()),
            _ if is_length => Ok(value.len().to_string()),
            _ => transform(&value, sign, &arguments, self.budget),
        }
    }

    /// Only a default may mix text and expressions.
    fn arguments(&mut self, sign: &str) -> Result<Vec<String>> {
        const ESCAPES: [&str; 3] = ["$$", r"\/", r"\\"];
        let mut arguments = Vec::new();
        if DEFAULTS.contains(&sign) {
            while !self.rest.starts_with('}') {
                arguments.push(self.piece(&['}'], &[])?);
            }
        } else if sign.starts_with(['#', '%']) {
            arguments.push(self.piece(&['}'], &[])?);
        } else if sign == ":" {
            arguments.push(self.piece(&[':', '}'], &[])?);
            if self.take(":") {
                self.rest = self.rest.trim_start_matches(':');
                arguments.push(self.piece(&['}'], &[])?);
            }
        } else if sign.starts_with('/') {
            arguments.push(self.piece(&['/'], &ESCAPES)?);
            ensure!(self.take("/"), malformed());
            self.rest = self.rest.trim_start_matches('/');
            if !self.rest.starts_with('}') {
                arguments.push(self.piece(&['}'], &ESCAPES)?);
            }
        }
        Ok(arguments)
    }
}

fn malformed() -> &'static str {
    "a ${ is never closed, or has a form that Flux refuses: write $${ to keep it as it is"
}

fn transform(value: &str, sign: &str, arguments: &[String], budget: &Budget) -> Result<String> {
    let (first, others) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let [from, to] = [0, 1].map(|position| arguments.get(position).map_or("", String::as_str));
    budget.spend(match sign {
        "//" => value.matches(from).count().saturating_mul(to.len()),
        // A pattern is tried at each position.
        "#" | "##" | "%" | "%%" => value.len().saturating_mul(value.len() + from.len()) / 8 + 1000 + 100 * from.len(),
        _ => 0,
    })?;
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    Ok(match (sign, arguments.len()) {
        ("^^", _) => value.to_uppercase(),
        ("^", _) => first.to_uppercase() + others,
        (",,", _) => value.to_lowercase(),
        (",", _) => first.to_lowercase() + others,
        ("#" | "##", _) => without_start(value, from, sign == "##").to_owned(),
        // Flux reverses the pattern too, brackets and all.
        ("%" | "%%", _) => reversed(without_start(&reversed(value), &reversed(from), sign == "%%")),
        ("//", _) => value.replace(from, to),
        ("/", _) => value.replacen(from, to, 1),
        ("/#", 2) => value.strip_prefix(from).map_or(value.to_owned(), |rest| format!("{to}{rest}")),
        ("/%", 2) => value.strip_suffix(from).map_or(value.to_owned(), |rest| format!("{rest}{to}")),
        (":", _) => substring(value, arguments)?,
        _ => value.to_owned(),
    })
}

/// By bytes. With an argument that is no number, it is the whole value.
fn substring(value: &str, arguments: &[String]) -> Result<String> {
    let Ok(numbers) = arguments.iter().map(|it| it.parse()).collect::<Result<Vec<i64>, _>>() else {
        return Ok(value.to_owned());
    };
    let (size, start) = (i64::try_from(value.len())?, *numbers.first().context(malformed())?);
    let start = if start < 0 { (size + start).max(0) } else { start };
    let end = numbers.get(1).map_or(size, |length| start.saturating_add(*length));
    if end < size && end < start {
        bail!("a substring has a negative length, on which Flux fails");
    }
    let [start, end] = [start, end].map(|position| usize::try_from(position.min(size)).unwrap_or_default());
    Ok(String::from_utf8_lossy(&value.as_bytes()[start..end]).into_owned())
}

/// Cuts off the shortest or the longest start that fits a pattern and is not empty.
fn without_start<'a>(value: &'a str, pattern: &str, is_longest: bool) -> &'a str {
    let Some(pattern) = as_regex(pattern) else { return value };
    let ends = value.char_indices().map(|(position, letter)| position + letter.len_utf8());
    let mut fitting = ends.filter(|end| pattern.is_match(&value[..*end]));
    &value[if is_longest { fitting.next_back() } else { fitting.next() }.unwrap_or(0)..]
}

/// None if it is malformed, and so fits nothing.
fn as_regex(pattern: &str) -> Option<Regex> {
    let (mut expression, mut letters) = ("(?s)^".to_owned(), pattern.chars().peekable());
    let literal = |letter: char| format!(r"\u{{{:x}}}", u32::from(letter));
    while let Some(letter) = letters.next() {
        expression += &match letter {
            '*' => ".*".to_owned(),
            '?' => ".".to_owned(),
            '\\' => literal(letters.next()?),
            '[' => {
                let mut class = if letters.next_if_eq(&'^').is_some() { "[^" } else { "[" }.to_owned();
                loop {
                    class += &match letters.next()? {
                        '-' | ']' => return None,
                        '\\' => literal(letters.next()?),
                        other => literal(other),
                    };
                    if letters.next_if_eq(&']').is_some() {
                        break class + "]";
                    }
                    class.extend(letters.next_if_eq(&'-'));
                }
            }
            other => literal(other),
        };
    }
    Regex::new(&(expression + "$")).ok()
}

#[cfg(test)]
mod tests {
    use std::{
        io::{Seek, Write},
        path::Path,
        process::Command,
    };

    use super::*;

    const VALUES: [(&str, &str); 4] = [("a", "db/Data-1.db/x"), ("b", "db"), ("n", "2"), ("e", "")];

    /// The output of the real program, which reads line by line and stops at an error.
    fn flux(text: &str) -> Option<String> {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(text.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut flux = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/gitops/bin/flux"));
        let done =
            flux.arg("envsubst").env_clear().envs(VALUES).stdin(input).output().expect("`make test` installs it");
        done.status.success().then(|| String::from_utf8_lossy(&done.stdout).into_owned())
    }

    fn generated(random: &mut fastrand::Rng, depth: usize) -> String {
        let mut pick = |words: &'static str| random.choice(words.split(' ').collect::<Vec<_>>()).unwrap();
        let (start, name) = (pick("${ ${ ${ ${ ${ ${# $${ $$${ $ x${"), pick("a a a b n e u position"));
        let sign = pick("    : : :- := :? :+ = - ^ ^^ , ,, ,^ # ## % %% / // /# /%");
        let mut text = format!("{start}{name}{sign}");
        for _ in 0..random.usize(..4) {
            let words = r"db d D x 1 3 -2 99 / / / : : * ? . [a-d] [^d] ]d[ [ \/ \\ \ $$ $ } { - position".split(' ');
            text += &match random.u8(..8) {
                0 if depth < 2 => generated(random, depth + 1),
                _ => random.choice(words.collect::<Vec<_>>()).unwrap().to_owned(),
            };
        }
        text + if random.u8(..20) == 0 { "" } else { "}" }
    }

    #[test]
    fn generated_text_is_expanded_or_refused_as_by_flux() {
        let (mut random, budget) = (fastrand::Rng::with_seed(1), Budget::new("they", 1024));
        let lookup = |name: &str, _| {
            Ok(Found::Value(VALUES.iter().find(|(own, _)| *own == name).map_or("", |(_, value)| value).to_owned()))
        };
        let texts =
            (0..20_000).map(|_| generated(&mut random, 0)).map(|text| (expand(&text, &lookup, &budget).ok(), text));
        let (accepted, refused): (Vec<_>, Vec<_>) = texts.partition(|(ours, _)| ours.is_some());
        assert!(accepted.len() > 5000 && refused.len() > 5000);
        for batch in accepted.chunks(1000) {
            let Some(theirs) = flux(&batch.iter().map(|(_, text)| format!("{text}\n")).collect::<String>()) else {
                panic!("Flux refuses {:?}", batch.iter().find(|(_, text)| flux(text).is_none()))
            };
            assert_eq!(theirs.lines().count(), batch.len());
            batch
                .iter()
                .zip(theirs.lines())
                .for_each(|((ours, text), theirs)| assert_eq!(ours.as_deref(), Some(theirs), "{text}"));
        }
        // Each takes a run of its own.
        for (_, text) in refused.iter().take(200) {
            assert_eq!(flux(text), None, "{text}");
        }
    }
}
