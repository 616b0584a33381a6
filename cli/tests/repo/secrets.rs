//! No secret shows in a report, whether by a mistake or by design of the change.

use crate::{Repo, samples::*};

const PASSWORD: &str = "Qv83mTz1Lp";

fn secret(namespace: &str, value: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: login, namespace: {namespace}}}, stringData: {{PASSWORD: '{value}'}}}}"
    )
}

#[track_caller]
fn assert_hidden(repo: &Repo, arguments: &str, cause: &str) {
    for format in ["text", "json", "sarif", "junit", "github", "markdown"] {
        let run = repo.run(&format!("--base main --format {format} {arguments}")).fails(cause);
        assert!(!format!("{run:?}").contains(PASSWORD), "{run:?}");
    }
}

#[test]
fn a_supplied_secret_reaches_no_renderer_and_no_address() {
    let variables = kustomization("apps", "apps") + "  postBuild: {substituteFrom: [{kind: Secret, name: login}]}\n";
    let repo = Repo::with(flux(files([("clusters/prod/apps.yaml", &variables)])));
    repo.write("../with.yaml", &secret("flux-system", PASSWORD));
    repo.write("apps/db.yaml", &format!("{HELM_RELEASE}  values:\n    word: ${{PASSWORD}}\n"));
    // Reversed, it would get past any search for it.
    repo.write("charts/db/templates/tell.yaml", "{{ fail (.Values.word | splitList \"\" | reverse | join \"\") }}");
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    repo.run("--base main --with ../with.yaml").fails(&reversed("unknown-variable-password"));
}

#[test]
fn helms_complaint_is_shown_without_a_secrets_value() {
    let release = format!(
        "{HELM_RELEASE}  valuesFrom: [{{kind: Secret, name: login, valuesKey: PASSWORD, targetPath: password}}]\n"
    );
    let repo = Repo::with(flux(Vec::new()));
    repo.write("apps/db.yaml", &release);
    repo.write("apps/login.yaml", &secret("shop", &format!("a,{PASSWORD}")));
    assert_hidden(&repo, "", "has no value");
}

#[test]
fn kustomizes_complaint_is_shown_without_a_secrets_value() {
    let repo = Repo::with(flux(Vec::new()));
    repo.write("apps/login.env", &format!("{PASSWORD} and more\n"));
    repo.write("apps/patch.json", &format!(r#"[{{"op": "add", "path": "/data/a", "value": "{PASSWORD}"}}]"#));
    for edit in [
        format!("secretGenerator: [{{name: login, literals: ['a={PASSWORD}', b]}}]"),
        format!("patches: [{{patch: '[{{op: add, path: /stringData/a, value: {PASSWORD}}}]'}}]"),
        "patches: [{path: patch.json}]\nsecretGenerator: [{name: login, envs: [login.env]}]".to_owned(),
    ] {
        repo.write("apps/kustomization.yaml", &format!("resources: [nothing.yaml]\n{edit}"));
        assert_hidden(&repo, "", "kustomize failed");
    }
}

#[test]
fn a_password_that_is_no_yaml_is_not_quoted() {
    for (path, text) in [
        ("charts/db/values.yaml", format!("password: *{PASSWORD}\n")),
        ("charts/db/values.yaml", format!("password: {{{{{PASSWORD}}}}}\n")),
        ("charts/db/templates/login.yaml", format!("kind: Secret\nstringData:\n  a: *{PASSWORD}\n")),
        (
            "apps/login.yaml",
            format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData:\n  a: *{PASSWORD}\n"),
        ),
        ("apps/kustomization.yaml", format!("secretGenerator: [{{name: a, envs: ['a={PASSWORD}']}}]")),
    ] {
        assert_hidden(
            Repo::with(flux(files([("apps/db.yaml", HELM_RELEASE)]))).put(path, &text),
            "",
            "was not examined",
        );
    }
}

#[test]
fn a_file_of_variables_that_is_not_utf_8_is_named_and_not_quoted() {
    let repo = Repo::with(flux(Vec::new()));
    std::fs::write(repo.path("apps/login.env"), b"a=caf\xe9").unwrap();
    let run = repo.put("apps/kustomization.yaml", "secretGenerator: [{name: a, envs: [login.env]}]").check();
    assert!(!run.fails("apps/login.env must be saved as UTF-8").stdout.contains("99 97 102"));
}
