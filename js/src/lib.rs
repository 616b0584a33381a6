//! statewarden's rules for JavaScript. The public API is in `lib/`, which calls these functions.
//!
//! Each takes its arguments as one JSON text, and returns `{"Ok": answer}` or `{"Err": [problem]}`.

mod check;
mod evaluate;
mod explain;
mod input;

use serde::{Serialize, de::DeserializeOwned};
use statewarden_manifests::InputError;
use wasm_bindgen::prelude::wasm_bindgen;

/// An answer, or everything that is wrong with the input.
type Outcome<T> = Result<T, Vec<InputError>>;

/// Judges an upgrade.
#[wasm_bindgen]
pub fn check(arguments: &str) -> String {
    call(check::run, arguments)
}

/// Answers an admission request.
#[wasm_bindgen]
pub fn evaluate(arguments: &str) -> String {
    call(evaluate::run, arguments)
}

/// Says what a rule finds, and why.
#[wasm_bindgen]
pub fn explain(arguments: &str) -> String {
    call(explain::run, arguments)
}

fn call<A: DeserializeOwned, T: Serialize>(function: fn(A) -> Outcome<T>, arguments: &str) -> String {
    let outcome = serde_json::from_str(arguments).map_err(input::blame("arguments")).and_then(function);
    serde_json::to_string(&outcome).expect("every map in an answer has string keys")
}
