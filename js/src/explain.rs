//! `explain`

use serde::{Deserialize, Serialize};
use statewarden::Rule;

use crate::{Outcome, input::blame};

#[derive(Deserialize)]
pub struct Arguments {
    rule: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    summary: &'static str,
    explanation: &'static str,
    remedy: &'static str,
    leaves_alone: &'static str,
}

pub fn run(arguments: Arguments) -> Outcome<Explanation> {
    let &Rule { summary, explanation, remedy, leaves_alone, .. } =
        Rule::find(&arguments.rule).map_err(blame("rule"))?;
    Ok(Explanation { summary, explanation, remedy, leaves_alone })
}
