//! What was not read is said in every format. The kinds of slip are in the tests of `manifests/`.

use crate::{CLAIM, DEPLOYMENT, Folder};

#[test]
fn manifests_that_run_together_are_a_warning_in_every_format() {
    let folder = Folder::with(&[("app.yaml", &format!("{DEPLOYMENT}{CLAIM}"))]);
    let run = folder.run("check app.yaml");
    assert_eq!((run.status, run.stdout.as_str()), (0, "Checked 1 object: 1 warning.\n"));
    assert!(run.stderr.starts_with("warning: app.yaml:24:1: a second manifest starts with no"), "{run:?}");
    assert_eq!(folder.run("check app.yaml --fail-on warning").status, 1);
    assert_eq!(folder.run("check app.yaml --format json").json()["warnings"][0]["line"], 24);
    for format in ["sarif", "junit", "github", "markdown"] {
        let run = folder.run(&format!("check app.yaml --format {format}"));
        assert!(run.stdout.contains("a second manifest starts with no"), "{run:?}");
    }
}

#[test]
fn a_shrink_that_a_missing_namespace_hides_is_found_as_the_note_says() {
    let existing = CLAIM.replace("uploads", "uploads\n  namespace: shop").replace("1Gi", "5Gi");
    let folder = Folder::with(&[("new.yaml", CLAIM), ("cluster.yaml", &existing)]);
    let run = folder.run("check new.yaml --with cluster.yaml");
    assert!(run.stderr.contains(r#"they are in "shop""#) && run.stderr.contains("pass it with -n"), "{run:?}");

    let run = folder.run("check new.yaml --with cluster.yaml -n shop --format json");
    assert_eq!((run.findings(), run.stderr.as_str()), (vec!["error resize-shrink new.yaml:10".to_owned()], ""));
}

#[test]
fn other_objects_in_the_assumed_namespace_do_not_hide_that() {
    let namesake = CLAIM.replace("uploads", "uploads\n  namespace: shop");
    let bystander = CLAIM.replace("uploads", "logs\n  namespace: default");
    let folder = Folder::with(&[("new.yaml", CLAIM), ("cluster.yaml", &[namesake, bystander].join("\n---\n"))]);
    let run = folder.run("check new.yaml --with cluster.yaml");
    assert!(run.stderr.contains(r#"they are in "shop", and"#), "{run:?}");
}

#[test]
fn values_in_place_of_a_render_are_named() {
    let folder = Folder::with(&[("values.yaml", "replicaCount: 1\n"), ("new.yaml", CLAIM)]);
    for arguments in ["check values.yaml", "check new.yaml --from values.yaml", "check -"] {
        folder.pipe("replicaCount: 1\n", arguments).assert_could_not_run("this looks like a chart's values.yaml");
    }
}

#[test]
fn a_name_that_no_namespace_can_have_is_refused() {
    for arguments in ["check -n Prod", "check --from a --from-namespace prod-", "scan -n a_b"] {
        Folder::with(&[]).run(arguments).assert_could_not_run("cannot be a namespace's name");
    }
}
