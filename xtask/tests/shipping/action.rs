//! How the GitHub Action passes its inputs to the CLI. A stand-in for the CLI prints its arguments.
#![cfg(unix)]

use std::{
    fs,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{items, path, read, text, yaml};

fn steps() -> Vec<Value> {
    items(&yaml(&read("action.yml"))["runs"]["steps"]).to_vec()
}

/// Runs the last step of action.yml as a runner would.
fn run_action(inputs: &[(&str, &str)]) -> (Output, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let programs = folder.path().join("statewarden/bin");
    fs::create_dir_all(&programs).unwrap();
    std::os::unix::fs::symlink(path("xtask/tests/shipping/print-arguments"), programs.join("statewarden")).unwrap();

    let step = steps().pop().unwrap();
    let mut command = Command::new("bash");
    command.args(["-c", text(&step["run"])]).current_dir(&folder);
    command.env("RUNNER_TEMP", folder.path()).env("GITHUB_ACTION_PATH", path(""));
    for (variable, expression) in step["env"].as_object().unwrap() {
        let given = inputs.iter().find(|(name, _)| *expression == format!("${{{{ inputs.{name} }}}}"));
        command.env(variable, given.map_or("", |(_, value)| value));
    }
    (command.output().unwrap(), folder)
}

fn lines(output: &Output) -> Vec<&str> {
    str::from_utf8(&output.stdout).unwrap().lines().collect()
}

#[test]
fn every_input_reaches_the_cli_under_its_own_name() {
    let action = yaml(&read("action.yml"));
    for name in
        action["inputs"].as_object().unwrap().keys().filter(|name| !["paths", "output"].contains(&name.as_str()))
    {
        let (output, _) = run_action(&[("paths", "new.yaml"), (name, "value")]);
        let command = if name == "base" { "repo" } else { "check" };
        assert_eq!(lines(&output), [command, &format!("--{name}=value"), "--", "new.yaml"]);
    }
}

#[test]
fn the_base_alone_judges_the_whole_repository() {
    let (output, _) = run_action(&[("base", "origin/main")]);
    assert_eq!(lines(&output), ["repo", "--base=origin/main", "--"]);
}

#[test]
fn each_line_is_one_path_and_stays_text() {
    let (output, _) = run_action(&[("paths", "my app/$HOME *.yaml\r\n\n  --fix \n"), ("from", "a.yaml\nb.yaml")]);
    assert_eq!(lines(&output), ["check", "--from=a.yaml", "--from=b.yaml", "--", "my app/$HOME *.yaml", "--fix"]);
}

#[test]
fn a_report_goes_to_its_file_and_findings_still_fail_the_step() {
    let (output, folder) = run_action(&[("paths", "new.yaml"), ("output", "report.txt")]);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(fs::read_to_string(folder.path().join("report.txt")).unwrap(), "check\n--\nnew.yaml\n");
}

#[test]
fn no_paths_is_an_error() {
    let (output, _) = run_action(&[("paths", " \n")]);
    assert_eq!(output.status.code(), Some(2));
    assert!(lines(&output)[0].starts_with("::error::The input 'paths' is empty"));
}

#[test]
fn no_expression_is_written_into_a_shell_script() {
    for script in steps().iter().filter_map(|step| step["run"].as_str()) {
        assert!(!script.contains("${{"), "{script}");
    }
}
