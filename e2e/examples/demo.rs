//! Runs examples/ through the built modules and shows what each one answers. `make demo` calls it.

use anstream::println;
use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use json_patch::PatchOperation;
use serde_json::Value;
use statewarden_e2e::{
    examples::{Decision, EXAMPLES, Example},
    host::Response,
};
use textwrap::{Options, WordSplitter::NoHyphenation};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const INDENT: &str = "           ";
const WIDTH: usize = 110;

fn main() -> Result<()> {
    EXAMPLES.iter().try_for_each(run)
}

fn run(example: &Example) -> Result<()> {
    let Example { name, failure, policy, .. } = example;
    let host = example.host()?;
    let mut request = example.request()?;

    println!("\n{BOLD}{failure}{BOLD:#}");
    println!("{DIM}examples/{name}/request.json → dist/{}.wasm{DIM:#}", policy.name());
    let response = host.validate(&request)?.response;
    show(&describe(&request), &response);
    example.verify(&response)?;

    if let Some(repaired) = response.mutated(&request) {
        request["object"] = repaired;
        let response = host.validate(&request)?.response;
        show("the same request, once repaired", &response);
        ensure!(Decision::of(&response) == Decision::Allowed, "{name} should be allowed once it is repaired");
    }
    Ok(())
}

fn describe(request: &Value) -> String {
    let text = |pointer| request.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    format!("{} {} {}/{}", text("/operation"), text("/kind/kind"), text("/namespace"), text("/name"))
}

fn show(subject: &str, response: &Response) {
    let decision = Decision::of(response);
    let style = colour(decision).on_default().bold();
    println!("  {style}{decision:<8}{style:#} {subject}");

    // A denial's warnings only repeat its message.
    let texts = response.status.message.as_ref().map_or(&*response.warnings, std::slice::from_ref);
    texts.iter().flat_map(|text| text.lines()).for_each(show_line);
    for operation in response.patch.iter().flat_map(|patch| patch.iter()) {
        println!("{INDENT}{DIM}{}{DIM:#}", describe_edit(operation));
    }
}

/// Prose is wrapped. Commands, which a message indents, are left whole so that they can be copied.
fn show_line(line: &str) {
    let layout = Options::new(WIDTH).initial_indent(INDENT).subsequent_indent(INDENT).word_splitter(NoHyphenation);
    match line.strip_prefix("  ") {
        Some(command) => println!("{INDENT}{DIM}$ {command}{DIM:#}"),
        None => println!("{}", textwrap::fill(line, layout)),
    }
}

fn describe_edit(operation: &PatchOperation) -> String {
    match operation {
        PatchOperation::Add(add) => format!("+ {}: {}", add.path, add.value),
        PatchOperation::Replace(replace) => format!("~ {}: {}", replace.path, replace.value),
        PatchOperation::Remove(remove) => format!("- {}", remove.path),
        other => other.to_string(),
    }
}

fn colour(decision: Decision) -> AnsiColor {
    match decision {
        Decision::Allowed => AnsiColor::Green,
        Decision::Warned => AnsiColor::Yellow,
        Decision::Mutated => AnsiColor::Cyan,
        Decision::Denied => AnsiColor::Red,
    }
}
