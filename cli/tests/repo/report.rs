//! The settings that a change may edit, and what the report looks like.

use std::fs;

use crate::{Repo, samples::*};

fn removing_a_claim() -> Repo {
    let repo = Repo::with(flux(files([("apps/claim.yaml", CLAIM)])));
    fs::remove_file(repo.path("apps/claim.yaml")).unwrap();
    repo
}

#[test]
fn a_finding_shows_the_edited_line_and_the_rendered_field() {
    let repo =
        Repo::with(flux(files([("apps/db.yaml", &format!("{HELM_RELEASE}  values:\n    tag: \"16.4\" # pinned\n"))])));
    repo.edit("apps/db.yaml", "16.4", "17.2");
    for format in ["text", "markdown"] {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(format, repo.run(&format!("--base main --format {format}")).stdout);
        });
    }
    repo.run("apps --base main --format github").saying("::error file=apps/db.yaml,line=12,");
    repo.run("--base main --format sarif").saying("\"uri\": \"apps/db.yaml\"");
}

#[test]
fn the_report_lists_the_waivers_and_exclusions_that_the_change_adds() {
    let repo = removing_a_claim();
    repo.write(
        "statewarden.yaml",
        "waivers: [{rule: claim-removed, object: PersistentVolumeClaim/uploads, reason: a cache}]",
    );
    let run = repo
        .run("--base main")
        .saying("This change adds a waiver of claim-removed on PersistentVolumeClaim/uploads: a cache");
    assert!(run.status == 0 && run.stdout.ends_with("no findings, 1 waived.\n"), "{run:?}");

    repo.write("statewarden.yaml", "exclude: [apps/]\nrules: {rwo-replicas: 'off'}");
    repo.check().finds(&[]).saying("This change excludes apps/").saying("This change edits rules");
    repo.write("../own.yaml", "{}");
    repo.run("--base main --format json --config ../own.yaml").finds(&["error claim-removed apps/claim.yaml:4"]);
}

#[test]
fn in_markdown_a_strangers_text_stays_in_its_block() {
    let repo = removing_a_claim();
    let reason = "```\\n# @everyone <img src=x> [link](https://example.com)";
    repo.write(
        "statewarden.yaml",
        &format!("waivers: [{{rule: claim-removed, object: PersistentVolumeClaim/*, reason: \"{reason}\"}}]"),
    );
    let markdown = repo.run("--base main --format markdown").stdout;
    let outside: String = markdown.split("````").step_by(2).collect();
    assert!(markdown.contains("@everyone") && !outside.contains(['@', '<', '[', '`']), "{markdown}");
}
