use std::fs;

use crate::{CLAIM, DEPLOYMENT, Folder, faulty};

/// Server-side apply would refuse a switch to `Recreate` on a Deployment that already exists.
fn fixed(text: &str) -> String {
    let strategy = "  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n";
    text.replace("  selector:", &format!("{strategy}  selector:"))
}

#[test]
fn a_fix_changes_only_the_lines_at_fault_and_only_once() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = Folder::with(&[("app.yaml", &windows(&faulty()))]);
    let first = folder.run("check app.yaml --fix");
    assert_eq!((first.status, &*first.stderr), (0, "note: fixed 1 finding in app.yaml\n"));
    assert_eq!(folder.read("app.yaml"), windows(&fixed(&faulty())));

    let second = folder.run("check app.yaml --fix");
    assert_eq!((second.status, &*second.stderr), (0, ""));
    assert_eq!(folder.read("app.yaml"), windows(&fixed(&faulty())));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn the_fix_for_a_deployed_rollout_is_itself_a_clean_upgrade() {
    let folder = Folder::with(&[("old.yaml", &faulty()), ("new.yaml", &faulty().replace("web:1", "web:2"))]);
    assert_eq!(folder.run("check new.yaml --from old.yaml").status, 1);
    let run = folder.run("check new.yaml --from old.yaml --fix --format json");
    assert_eq!((run.status, run.findings()), (0, vec![]));
    assert_eq!(folder.read("old.yaml"), faulty());
}

#[test]
fn what_is_left_is_reported_at_its_new_line() {
    let folder = Folder::with(&[]);
    folder.write("app.yaml", format!("{DEPLOYMENT}---\n{}", CLAIM.replace("1Gi", "10")));
    assert_eq!(folder.run("check app.yaml --fix --format json").findings(), ["error claim-size-typo app.yaml:38"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real/app.yaml", &faulty())]);
    fs::set_permissions(folder.path("real/app.yaml"), fs::Permissions::from_mode(0o664)).unwrap();
    symlink("real/app.yaml", folder.path("link.yaml")).unwrap();

    assert_eq!(folder.run("check link.yaml --fix").status, 0);
    assert!(folder.path("link.yaml").is_symlink());
    assert_eq!(folder.read("real/app.yaml"), fixed(&faulty()));
    assert_eq!(fs::metadata(folder.path("real/app.yaml")).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn helms_output_and_standard_input_are_left_alone() {
    let rendered = format!("{CLAIM}---\n# Source: shop/templates/web.yaml\n{DEPLOYMENT}");
    let folder = Folder::with(&[("app.yaml", &rendered)]);
    let run = folder.run("check app.yaml --fix");
    assert!(run.status == 1 && run.stderr.contains("change the chart"), "{run:?}");
    assert_eq!(folder.read("app.yaml"), rendered);
    folder.pipe(&faulty(), "check - --fix").assert_could_not_run("--fix edits files");
}

#[test]
fn a_file_that_is_not_utf_8_or_is_read_only_stays_as_it_was() {
    let folder = Folder::with(&[("locked.yaml", &faulty())]);
    let latin1 = [b"# caf\xe9\n", faulty().as_bytes()].concat();
    folder.write("latin1.yaml", &latin1);
    folder.run("check latin1.yaml --fix").assert_could_not_run("not UTF-8");
    assert_eq!(fs::read(folder.path("latin1.yaml")).unwrap(), latin1);

    let mut permissions = fs::metadata(folder.path("locked.yaml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.yaml"), permissions).unwrap();
    folder.run("check locked.yaml --fix").assert_could_not_run("read-only");
    assert_eq!(folder.read("locked.yaml"), faulty());
}

#[test]
fn nothing_is_fixed_on_incomplete_input() {
    let folder = Folder::with(&[("app.yaml", &faulty())]);
    folder.run("check app.yaml --from absent.yaml --fix").assert_could_not_run("nothing was fixed");
    assert_eq!(folder.read("app.yaml"), faulty());
}
