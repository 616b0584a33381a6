//! `waivers` and `exclude` in the settings.

use serde_json::json;

use crate::{CLAIM, Folder};

const OTHER: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}";
const REMOVAL: &str = "check new.yaml --from old.yaml";

fn removing_a_claim(settings: &str) -> Folder {
    Folder::with(&[("old.yaml", CLAIM), ("new.yaml", OTHER), ("statewarden.yaml", settings)])
}

#[test]
fn a_waived_finding_passes_and_is_counted_and_listed() {
    let folder = removing_a_claim(
        "waivers:\n- {rule: claim-removed, object: PersistentVolumeClaim/up*, reason: a cache, until: 2999-01-01}",
    );
    let run = folder.run(REMOVAL);
    assert_eq!((run.status, run.stdout.as_str()), (0, "Checked 1 object: no findings, 1 waived.\n"));
    let waived = &folder.run(&format!("{REMOVAL} --format json")).json()["waived"][0];
    assert_eq!([&waived["name"], &waived["reason"]], ["uploads", "a cache"]);
}

#[test]
fn the_formats_for_ci_carry_notes_and_waived_findings() {
    let folder = removing_a_claim(
        "waivers:
        - {rule: claim-removed, object: PersistentVolumeClaim/uploads, reason: a cache}
        - {rule: claim-removed, object: PersistentVolumeClaim/logs, reason: gone}",
    );
    let run = |format| folder.run(&format!("{REMOVAL} --fail-on warning --format {format}"));
    let note = "the waiver of claim-removed on PersistentVolumeClaim/logs matches no finding";
    assert!(run("github").stdout.starts_with(&format!("::notice title=statewarden::{note}\n")));

    let sarif = &run("sarif").json()["runs"][0];
    let invocation = &sarif["invocations"][0];
    assert_eq!((&sarif["results"], &invocation["executionSuccessful"]), (&json!([]), &json!(true)));
    assert_eq!(invocation["toolExecutionNotifications"], json!([{"level": "note", "message": {"text": note}}]));
    let waived = invocation["toolConfigurationNotifications"][0]["message"]["text"].as_str().unwrap();
    assert!(
        waived.starts_with("claim-removed is waived (a cache): PersistentVolumeClaim default/uploads "),
        "{waived}"
    );

    let junit = run("junit");
    let parts = [
        r#"tests="3" failures="0" errors="0" skipped="2""#,
        r#"<skipped message="waived: a cache">"#,
        &format!(r#"<skipped message="{note}">"#),
    ];
    assert!(junit.status == 0 && parts.iter().all(|part| junit.stdout.contains(part)), "{junit:?}");
}

#[test]
fn an_expired_waiver_and_one_for_something_else_say_so() {
    let waivers = "waivers:
        - {rule: claim-removed, object: PersistentVolumeClaim/default/uploads, reason: a cache, until: 2020-01-31}
        - {rule: claim-removed, object: PersistentVolumeClaim/shop/uploads, reason: a cache}";
    let run = removing_a_claim(waivers).run(REMOVAL);
    assert!(run.status == 1 && run.stdout.contains("its waiver ended on 2020-01-31"), "{run:?}");
    assert!(run.stderr.contains("claim-removed on PersistentVolumeClaim/shop/uploads matches no finding"), "{run:?}");
}

#[test]
fn an_excluded_folder_is_left_out_of_both_checkouts() {
    let typo = CLAIM.replace("1Gi", "100m");
    let folder = Folder::with(&[
        ("deploy/other.yaml", OTHER),
        ("deploy/archive/claim.yaml", &typo),
        ("before/deploy/other.yaml", OTHER),
        ("before/deploy/archive/claim.yaml", &typo),
        ("statewarden.yaml", "exclude: [deploy/archive/**]"),
    ]);
    assert_eq!(folder.run("check deploy --from before/deploy").stdout, "Checked 1 object: no findings.\n");
    assert_eq!(folder.run("check deploy/archive/claim.yaml").status, 1, "a file that is named is always read");
}
