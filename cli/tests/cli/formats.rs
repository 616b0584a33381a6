use quick_xml::events::Event;
use serde_json::json;

use crate::{CLAIM, DEPLOYMENT, Folder, Run, faulty};

const FORMATS: [&str; 5] = ["text", "json", "sarif", "junit", "github"];

/// A Deployment's name, as YAML and JSON escape it, that tries to break out of each format.
const HOSTILE: &str = r#"\u001b[2J\u009b\u202e\r\n::error::x %0A <a b=\"c\">&]]>[x](y)"#;

fn hostile() -> String {
    faulty().replacen("name: web", &format!("name: \"{HOSTILE}\""), 1)
}

#[test]
fn text_shows_both_lines_at_fault_the_template_and_the_fix() {
    let rolling = DEPLOYMENT.replace("  selector:", "  strategy:\n    type: RollingUpdate\n  selector:");
    let folder = Folder::with(&[("app.yaml", &format!("{CLAIM}---\n# Source: shop/templates/web.yaml\n{rolling}"))]);
    let text = folder.run("check app.yaml").stdout;
    let starts = [
        "error[rwo-rollout-deadlock]: Deployment default/web ",
        "  --> app.yaml:20:5",
        "20 |     type: RollingUpdate",
        "   |     ^^^^^^^^^^^^^^^^^^^ ",
        "  ::: app.yaml:",
        "   = note: rendered from shop/templates/web.yaml",
        "   = fix: ",
        "Checked 2 objects: 1 error.",
    ];
    let mut lines = text.lines();
    for start in starts {
        assert!(lines.any(|line| line.starts_with(start)), "no {start:?} in\n{text}");
    }
}

#[test]
fn no_format_shows_an_environment_value() {
    let one_line = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {template: {spec: {containers: \
                    [{env: [{name: P, value: hunter2}], volumeMounts: [{name: v}]}], \
                    volumes: [{name: v, persistentVolumeClaim: {claimName: uploads}}]}}}}";
    let folder = Folder::with(&[("app.yaml", &format!("{}---\n{one_line}\n", faulty()))]);
    for format in FORMATS {
        let run = folder.run(&format!("check app.yaml --format {format}"));
        assert!(run.stdout.contains("default/api") && !run.stdout.contains("hunter2"), "{run:?}");
    }
    assert!(folder.run("check app.yaml").stdout.contains("--> app.yaml:36:"));
}

#[test]
fn no_format_lets_a_control_character_through() {
    let text = hostile().replace("spec:\n  replicas", "spec: # \u{202e}\u{85}\n  replicas");
    let folder = Folder::with(&[
        ("overridden.yaml", &hostile().replace("web:1", "web:0")),
        ("\u{9b}.yaml", &text),
        ("\u{9b}.yml", "kind: metadata: ["),
    ]);
    for format in FORMATS {
        let Run { stdout, stderr, .. } = folder.run(&format!("check . --format {format}"));
        assert!(stdout.contains("rwo-rollout-deadlock") && stderr.contains("\\u{9b}.yml"), "{stdout}{stderr}");
        let is_unsafe = |letter: char| (letter.is_control() && letter != '\n') || letter == '\u{202e}';
        assert!(!stdout.contains(is_unsafe) && !stderr.contains(is_unsafe), "{stdout:?}{stderr:?}");
        let mut lines = stdout.lines().chain(stderr.lines());
        assert!(!lines.any(|line| line.trim_start().starts_with("::error::")), "{stdout}{stderr}");
    }
}

#[test]
fn no_name_starts_a_command_of_a_ci_runner() {
    let is_command =
        |line: &str| line.trim_start().starts_with("::stop") || line.contains("##[") || line.contains("##vso[");
    for name in
        ["a\n::stop-commands::b", "a\n\u{a0} ::stop-commands::b", "a##[error]b", "#\u{200d}#[error]", "##vso[a]"]
    {
        // The name is in the message, in the line of source, and in a note and an error on standard error.
        let manifest = format!("{}  storageClassName: null\n", CLAIM.replace("uploads", &json!(name).to_string()));
        let folder = Folder::with(&[
            ("old.yaml", &format!("{manifest}---\n{DEPLOYMENT}")),
            ("new/web.yaml", DEPLOYMENT),
            (&format!("new/{name}/templates/a.yaml"), "{{ .Values.a }}"),
            (&format!("new/{name}/Chart.yaml"), "name: a"),
            (&format!("broken/{name}.yaml"), "kind: metadata: ["),
        ]);
        for format in ["text", "github", "junit"] {
            let run = folder.run(&format!("check new --from old.yaml --with broken --format {format}"));
            assert!(run.stdout.contains("claim-removed") && run.stderr.contains("skipped"), "{run:?}");
            assert!(!run.stdout.lines().chain(run.stderr.lines()).any(is_command), "{run:?}");
        }
    }
}

#[test]
fn no_name_makes_a_link_or_a_placeholder_in_sarif() {
    let cases = [("[a](b)", r"\[a\](b)"), (r"[a\](b)", r"\[a\\\](b)"), ("a{0}", "a{{0}}"), ("a[0]", "a[0]")];
    for (name, escaped) in cases {
        let folder = Folder::with(&[("app.yaml", &faulty().replacen("name: web", &format!("name: '{name}'"), 1))]);
        let log = folder.run("check app.yaml --format sarif").json();
        let text = log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
        assert!(text.starts_with(&format!("Deployment default/{escaped} ")), "{text}");
    }
}

#[test]
fn colour_must_be_asked_for_in_a_pipe_and_no_color_wins() {
    let folder = Folder::with(&[("app.yaml", &faulty())]);
    let is_coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(folder.command("check app.yaml").envs(variables), "").stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn json_keeps_the_users_text_exactly() {
    let finding = &Folder::with(&[("app.yaml", &hostile())]).run("check app.yaml --format json").json()["findings"][0];
    let name: String = serde_json::from_str(&format!("\"{HOSTILE}\"")).unwrap();
    let keys = ["rule", "severity", "kind", "namespace", "name", "file", "line", "fixable"];
    let expected = json!(["rwo-rollout-deadlock", "error", "Deployment", "default", name, "app.yaml", 16, true]);
    assert_eq!(json!(keys.map(|key| &finding[key])), expected);
    assert!(["field", "message", "fix"].iter().all(|key| finding[key].is_string()), "{finding}");
}

#[test]
fn sarif_has_rules_results_and_the_runs_failure() {
    let log = Folder::with(&[("my#app.yaml", &faulty())]).run("check my#app.yaml absent.yaml --format sarif").json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(log["version"], "2.1.0");
    assert!(run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
    let place = json!({"artifactLocation": {"uri": "my%23app.yaml"}, "region": {"startLine": 16, "startColumn": 1}});
    assert_eq!((&result["level"], &result["locations"][0]["physicalLocation"]), (&json!("error"), &place));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

/// The names of the elements in `xml`, which must be well formed.
fn elements(xml: &str) -> String {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut names = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.attributes().all(|it| it.is_ok()) => {
                names.push(tag.name().0.escape_ascii().to_string())
            }
            Event::Eof => return names.join(" "),
            _ => {}
        }
    }
}

#[test]
fn junit_fails_the_cases_that_fail_the_run() {
    let risky = format!("{CLAIM}  storageClassName: null\n");
    let folder = Folder::with(&[("bad.yaml", &hostile()), ("good.yaml", CLAIM), ("risky.yaml", &risky)]);
    let cases = [
        ("bad.yaml absent.yaml", "testcase failure testcase error", r#"tests="2" failures="1" errors="1""#),
        ("good.yaml", "testcase system-out", r#"tests="1" failures="0" errors="0""#),
        ("risky.yaml", "testcase system-out", r#"tests="1" failures="0" errors="0""#),
        ("risky.yaml --fail-on warning", "testcase failure", r#"tests="1" failures="1" errors="0""#),
    ];
    for (arguments, expected, totals) in cases {
        let xml = folder.run(&format!("check {arguments} --format junit")).stdout;
        assert_eq!(elements(&xml), format!("testsuites testsuite {expected}"));
        assert!(xml.contains(totals), "{xml}");
    }
}

#[test]
fn github_gets_one_escaped_command_for_each_finding() {
    let stdout = Folder::with(&[("a,b.yaml", &hostile())]).run("check a,b.yaml --format github").stdout;
    let [command, _summary] = stdout.lines().collect::<Vec<_>>()[..] else { panic!("{stdout}") };
    assert!(command.starts_with("::error file=a%2Cb.yaml,line=16,col=1,title=rwo-rollout-deadlock::"), "{command}");
    assert!(command.contains("x %250A") && command.contains("%0Afix: "), "{command}");
}
