//! Tells whether a change brings a container that may convert data, by what its command does.

use crate::model::Container;

/// These change only owners and modes.
const PERMISSIONS: [&str; 4] = ["chown", "chgrp", "chmod", "setfacl"];
/// What scripts use around those. None of it changes what a file holds.
const HARMLESS: [&str; 22] = [
    "[", "[[", "cd", "cut", "done", "echo", "exit", "fi", "find", "for", "grep", "id", "ls", "mkdir", "printf", "set",
    "sleep", "stat", "test", "touch", "true", ":",
];
/// These only lead to the program that runs.
const WRAPPERS: [&str; 19] = [
    "sh", "ash", "bash", "dash", "busybox", "env", "exec", "sudo", "xargs", "pipefail", "if", "then", "else", "elif",
    "do", "!", "{", "}", "{}",
];

/// What a container runs, apart from its image's tag and from changes of owners and modes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Script<'a> {
    /// Only where the image's entrypoint runs.
    image: Option<&'a str>,
    commands: Vec<String>,
    /// The entries of `env` that the commands name.
    variables: Vec<String>,
}

impl<'a> Script<'a> {
    /// None if it can convert nothing.
    pub fn of(container: Container<'a>) -> Option<Self> {
        let arguments = ["command", "args"].into_iter().flat_map(|key| container.at(key).items());
        let script =
            arguments.filter_map(|argument| argument.text()).map(without_comments).collect::<Vec<_>>().join(" ");
        let (permissions, commands): (Vec<_>, Vec<_>) =
            simple_commands(&script).into_iter().partition(|command| PERMISSIONS.contains(&program(command)));
        let image = container.at("command").is_empty().then(|| container.image().name());
        // An entrypoint may do anything, unless its arguments show that it only runs them.
        let is_all_seen = image.is_none() || !permissions.is_empty();
        if is_all_seen && commands.iter().all(|command| is_harmless(command)) {
            return None;
        }
        let variables = container.at("env").items().iter().filter(|entry| {
            entry["name"].text().is_some_and(|name| commands.iter().any(|command| command.contains(name)))
        });
        let variables = variables.map(|entry| entry.to_value().to_string()).collect();
        Some(Self { image, commands, variables })
    }
}

fn without_comments(script: &str) -> String {
    script.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Splits a script at each operator, and takes out what it substitutes.
///
/// Quotes are not followed. A piece of a string then looks like an unknown program, which errs towards a warning.
fn simple_commands(script: &str) -> Vec<String> {
    let mut script = script.replace("\\\n", " ");
    for silence in ["2>&1", ">&2", "&>/dev/null", "> /dev/null", ">/dev/null"] {
        script = script.replace(silence, " ");
    }
    let (mut commands, mut current, mut outer, mut is_in_backticks) = (Vec::new(), String::new(), Vec::new(), false);
    for letter in script.chars() {
        is_in_backticks ^= letter == '`';
        match (letter, is_in_backticks) {
            ('(', _) | ('`', true) => outer.push(std::mem::take(&mut current)),
            (')', _) | ('`', false) => commands.push(std::mem::replace(&mut current, outer.pop().unwrap_or_default())),
            (';' | '&' | '|' | '\n', _) => commands.push(std::mem::take(&mut current)),
            _ => current.push(letter),
        }
    }
    let all = commands.into_iter().chain(outer).chain([current]);
    all.map(|command| command.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty()).collect()
}

/// The name of the program that a simple command runs, or that it has `find` run. Empty if there is none.
fn program(command: &str) -> &str {
    let command = [" -exec ", " -execdir "].iter().find_map(|flag| command.split_once(flag)).map_or(command, |it| it.1);
    let words = command.split(' ').filter(|word| !word.starts_with('-') && !word.contains('='));
    let mut names = words.map(|word| word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default());
    names.find(|name| !name.is_empty() && !WRAPPERS.contains(name)).unwrap_or_default()
}

fn is_harmless(command: &str) -> bool {
    let name = program(command);
    // Kubernetes writes a variable as `$(NAME)`, which a shell would take for a command.
    let is_variable = name == command && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let writes = command.contains('>') || command.contains(" -delete");
    !writes && (name.is_empty() || is_variable || HARMLESS.contains(&name))
}
