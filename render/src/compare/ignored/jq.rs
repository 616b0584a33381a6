//! The jq expressions that only pick fields: paths, `|`, `,`, and `select` with a plain condition.
//!
//! jaq parses them. It is not asked to run them, as it has no bound on its work and an expression may be a stranger's.

use jaq_core::{
    load::{
        lex::StrPart,
        parse::{BinaryOp, Term},
    },
    ops::Cmp,
    path::{Opt, Part},
};
use serde_json::Value;

pub(super) const MAX_LENGTH: usize = 400;
/// The parser recurses at each bracket and operator, and so does the evaluation.
const MAX_NESTING: usize = 40;
const MAX_STEPS: usize = 20_000;
const MAX_STEPS_IN_ALL: usize = 5_000_000;

/// The keys and indexes that lead to a field.
pub(super) type Path = Vec<String>;
type Found<'v> = Vec<(Path, &'v Value)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// jq fails on this object, and then Argo CD skips the expression.
    Fails,
    Unsupported,
}

/// An Application's expressions. They share one bound on each object, and one on all its objects.
#[derive(Default)]
pub(super) struct Run {
    steps: usize,
    earlier_steps: usize,
}

impl Run {
    pub fn next_object(&mut self) {
        self.earlier_steps += std::mem::take(&mut self.steps).min(MAX_STEPS);
    }

    /// The fields that an expression picks.
    pub fn paths(&mut self, expression: &str, object: &Value) -> Result<Vec<Path>, Fault> {
        let nests = |letter: char| letter.is_whitespace() || "([{|,-".contains(letter);
        if expression.len() > MAX_LENGTH || expression.split(nests).count() > MAX_NESTING {
            return Err(Fault::Unsupported);
        }
        self.spend(expression.len())?;
        let term = jaq_core::load::parse(expression, |parser| parser.term()).ok_or(Fault::Unsupported)?;
        Ok(self.pick(&term, Path::new(), object)?.into_iter().map(|(path, _)| path).collect())
    }

    fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps += steps;
        if self.steps > MAX_STEPS || self.earlier_steps > MAX_STEPS_IN_ALL { Err(Fault::Unsupported) } else { Ok(()) }
    }

    fn pick<'v>(&mut self, term: &Term<&str>, path: Path, value: &'v Value) -> Result<Found<'v>, Fault> {
        self.spend(1)?;
        match term {
            Term::Id => Ok(vec![(path, value)]),
            Term::Path(start, parts) => {
                parts.0.iter().try_fold(self.pick(start, path, value)?, |found, (part, opt)| {
                    self.each(found, |run, path, value| match (run.step(part, path, value), opt) {
                        (Err(Fault::Fails), Opt::Optional) => Ok(Vec::new()),
                        (found, _) => found,
                    })
                })
            }
            Term::BinOp(left, BinaryOp::Pipe(None), right) => {
                let found = self.pick(left, path, value)?;
                self.each(found, |run, path, value| run.pick(right, path, value))
            }
            Term::BinOp(left, BinaryOp::Comma, right) => {
                Ok([self.pick(left, path.clone(), value)?, self.pick(right, path, value)?].concat())
            }
            Term::Call("select", arguments) if arguments.len() == 1 => {
                Ok(if self.holds(&arguments[0], value)? { vec![(path, value)] } else { Vec::new() })
            }
            _ => Err(Fault::Unsupported),
        }
    }

    fn each<'v>(
        &mut self,
        found: Found<'v>,
        mut next: impl FnMut(&mut Self, Path, &'v Value) -> Result<Found<'v>, Fault>,
    ) -> Result<Found<'v>, Fault> {
        let all: Result<Vec<_>, _> = found.into_iter().map(|(path, value)| next(self, path, value)).collect();
        Ok(all?.concat())
    }

    fn step<'v>(&mut self, part: &Part<Term<&str>>, path: Path, value: &'v Value) -> Result<Found<'v>, Fault> {
        let children: Vec<_> = match (part, value) {
            (Part::Range(None, None), Value::Array(items)) => (0usize..).map(|it| it.to_string()).zip(items).collect(),
            (Part::Range(None, None), Value::Object(entries)) => {
                entries.keys().cloned().zip(entries.values()).collect()
            }
            (Part::Range(None, None), _) => return Err(Fault::Fails),
            (Part::Range(..), _) => return Err(Fault::Unsupported),
            (Part::Index(index), _) => match (literal(index).ok_or(Fault::Unsupported)?, value) {
                (Value::String(key), Value::Object(_) | Value::Null) => vec![(key.clone(), &value[key])],
                (Value::Number(index), Value::Array(_) | Value::Null) => {
                    let index: usize = index.to_string().parse().map_err(|_| Fault::Unsupported)?;
                    vec![(index.to_string(), &value[index])]
                }
                _ => return Err(Fault::Fails),
            },
        };
        self.spend(1 + children.len())?;
        Ok(children.into_iter().map(|(key, child)| ([&path[..], &[key]].concat(), child)).collect())
    }

    fn holds(&mut self, condition: &Term<&str>, value: &Value) -> Result<bool, Fault> {
        match condition {
            Term::BinOp(left, BinaryOp::And, right) => Ok(self.holds(left, value)? && self.holds(right, value)?),
            Term::BinOp(left, BinaryOp::Or, right) => Ok(self.holds(left, value)? || self.holds(right, value)?),
            Term::BinOp(left, BinaryOp::Cmp(comparison @ (Cmp::Eq | Cmp::Ne)), right) => {
                let is_equal = *self.only(left, value)? == literal(right).ok_or(Fault::Unsupported)?;
                Ok(is_equal == matches!(comparison, Cmp::Eq))
            }
            Term::BinOp(left, BinaryOp::Pipe(None), right) => {
                let inner = self.only(left, value)?;
                self.holds(right, inner)
            }
            Term::Call(name @ ("startswith" | "endswith" | "contains"), arguments) if arguments.len() == 1 => {
                let (Some(Value::String(part)), Value::String(text)) = (literal(&arguments[0]), value) else {
                    return Err(Fault::Unsupported);
                };
                Ok(match *name {
                    "startswith" => text.starts_with(&part),
                    "endswith" => text.ends_with(&part),
                    _ => text.contains(&part),
                })
            }
            _ => Ok(!matches!(self.only(condition, value)?, Value::Null | Value::Bool(false))),
        }
    }

    fn only<'v>(&mut self, term: &Term<&str>, value: &'v Value) -> Result<&'v Value, Fault> {
        match self.pick(term, Path::new(), value)?.as_slice() {
            [(_, only)] => Ok(only),
            _ => Err(Fault::Unsupported),
        }
    }
}

fn literal(term: &Term<&str>) -> Option<Value> {
    let piece = |part: &StrPart<&str, _>| match part {
        StrPart::Str(text) => Some((*text).to_owned()),
        StrPart::Char(letter) => Some(letter.to_string()),
        StrPart::Term(_) => None,
    };
    match term {
        Term::Str(None, parts) => parts.iter().map(piece).collect::<Option<String>>().map(Value::from),
        Term::Num(text) | Term::Call(text @ ("true" | "false" | "null"), _) => text.parse().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn picked(expression: &str) -> Result<String, Fault> {
        let object = json!({"a": [{"name": "db", "on": true}, {"name": "db-init", "n": 2}], "b/c": 1});
        Ok(Run::default().paths(expression, &object)?.iter().map(|path| path.join(".")).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn paths_and_selections_pick_fields() {
        for (expression, expected) in [
            (r#".["b/c"], ."b/c""#, "b/c b/c"),
            (".a[].name", "a.0.name a.1.name"),
            (".a[1] | (.n, .name)", "a.1.n a.1.name"),
            (".none[]?.name", ""),
            (r#".a[] | select(.name == "db") | .on"#, "a.0.on"),
            (r#".a[] | select(.name != "db" and .n == 2 or .none).n"#, "a.1.n"),
            (r#".a[] | select(.name | endswith("init"))"#, "a.1"),
            (".a[] | select(.on)", "a.0"),
        ] {
            assert_eq!(picked(expression), Ok(expected.to_owned()), "{expression}");
        }
        assert_eq!(picked(".none[].name"), Err(Fault::Fails));
    }

    #[test]
    fn what_could_read_or_run_without_end_is_not_run() {
        let (doubling, deep) = ("(.,.)|".repeat(13) + ".", |depth| "(".repeat(depth) + "." + &")".repeat(depth));
        for expression in [
            "env.HOME",
            "$ENV",
            "input",
            "def f: f; f",
            "repeat(.)",
            "..",
            ".[",
            &doubling,
            &deep(199),
            &"-".repeat(399),
            &"try ".repeat(99),
            &(".=".repeat(199) + "."),
        ] {
            assert_eq!(picked(expression), Err(Fault::Unsupported), "{expression}");
        }
        assert_eq!(picked(&deep(MAX_NESTING - 1)), Ok(String::new()));
    }

    #[test]
    fn many_objects_share_a_bound() {
        let (mut run, expression) = (Run::default(), format!(".{}", "a".repeat(398)));
        let read = (0..20_000).take_while(|_| {
            run.next_object();
            run.paths(&expression, &Value::Null).is_ok()
        });
        assert!((10_000..15_000).contains(&read.count()));
    }
}
