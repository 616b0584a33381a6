//! A rollback is never blocked.

use crate::{Repo, Run, samples::*};

const FILE: &str = "apps/it.yaml";

/// With a commit for each version but the last, which is in the working tree.
fn going_through(versions: &[&str], more: Files) -> Repo {
    let (repo, (last, earlier)) = (Repo::with(flux(more)), versions.split_last().unwrap());
    for version in earlier {
        repo.put(FILE, version).commit().put("README.md", version).commit();
    }
    repo.write(FILE, last);
    repo
}

fn shared() -> String {
    CLAIM.replace("Once", "Many")
}

#[test]
fn taking_back_a_refused_edit_gets_a_warning_that_names_the_commit() {
    let repo = going_through(
        &[CLAIM, &shared(), &shared().replace("uploads", "uploads\n  labels: {a: b}"), CLAIM],
        Vec::new(),
    );
    let commit = repo.git("rev-parse --short=12 main~3");
    repo.check().finds(&["warning frozen-field-changed apps/it.yaml:6"]).saying(commit.trim()).saying("--live");
}

#[test]
fn a_refused_edit_to_a_storage_class_may_be_taken_back() {
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: a, parameters: {type: hdd}}";
    let edited = class.replace("hdd", "ssd");
    going_through(&[class, &edited], Vec::new()).check().finds(&["error frozen-field-changed apps/it.yaml"]);
    going_through(&[class, &edited, class], Vec::new()).check().finds(&["warning frozen-field-changed apps/it.yaml"]);
}

#[test]
fn an_earlier_refused_edit_may_have_been_made_by_hand() {
    let repo = going_through(&[&CLAIM.replace("Once", "OncePod"), CLAIM, &shared(), CLAIM], Vec::new());
    repo.check().finds(&["warning frozen-field-changed apps/it.yaml:6"]);
}

#[test]
fn any_other_refused_edit_stays_an_error() {
    let found = ["error frozen-field-changed apps/it.yaml:6"];
    going_through(&[&shared(), CLAIM], Vec::new()).check().finds(&found);
    going_through(&[CLAIM, &shared(), CLAIM, &shared()], Vec::new()).check().finds(&found);
    going_through(&[CLAIM, &shared(), &CLAIM.replace("Once", "OncePod")], Vec::new()).check().finds(&found);
}

#[test]
fn an_edit_that_has_stood_for_months_is_taken_to_run() {
    let repo = Repo::with(flux(files([(FILE, CLAIM)])));
    for (text, date) in [(shared(), "2030-01-01T00:00:00Z"), (shared(), "2030-05-01T00:00:00Z")] {
        repo.write(FILE, &text);
        Run::of(repo.command("git").args(["commit", "--allow-empty", "-am", "change"]).env("GIT_COMMITTER_DATE", date));
    }
    repo.put(FILE, CLAIM).check().finds(&["error frozen-field-changed apps/it.yaml:6"]);
}

#[test]
fn a_claim_may_shrink_back_unless_it_is_known_to_have_grown() {
    let small = format!("{CLAIM}  storageClassName: disk\n");
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: a, allowVolumeExpansion: true}";
    for (class, severity) in [(NOTHING, "warning"), (&class.replace("true", "false"), "warning"), (class, "error")] {
        let repo = going_through(
            &[&small, &small.replace("5Gi", "9Gi"), &small],
            files([("clusters/prod/class.yaml", class)]),
        );
        repo.check().finds(&[&format!("{severity} resize-shrink apps/it.yaml:9")]);
    }
    let below = going_through(&[&small, &small.replace("5Gi", "9Gi"), &small.replace("5Gi", "2Gi")], Vec::new());
    below.check().finds(&["error resize-shrink apps/it.yaml:9"]);
}

#[test]
fn a_revert_that_loses_data_stays_an_error() {
    going_through(&[NOTHING, CLAIM, ""], Vec::new()).check().finds(&["error claim-removed apps/it.yaml:4"]);
}

#[test]
fn a_revert_that_only_sets_off_an_old_fault_gets_a_warning() {
    let web = |tag: &str| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  template:\n    spec:\n      \
            volumes: [{{name: a, persistentVolumeClaim: {{claimName: uploads}}}}]\n      \
            containers: [{{name: web, image: 'web:{tag}', volumeMounts: [{{name: a, mountPath: /a}}]}}]\n"
        )
    };
    for (tag, severity) in [("1", "warning"), ("3", "error")] {
        let repo = going_through(&[&web("1"), &web("2"), &web(tag)], files([("apps/claim.yaml", CLAIM)]));
        repo.check().finds(&[&format!("{severity} rwo-rollout-deadlock apps/it.yaml:8")]);
    }
}

#[test]
fn a_shallow_clone_says_that_it_could_not_look_back() {
    let repo = going_through(&[CLAIM, &shared(), CLAIM], Vec::new());
    repo.commit().git(&format!("clone --quiet --depth=2 file://{} ../shallow", repo.path("").display()));
    let run = repo.run("../shallow --base HEAD~1 --format json").finds(&["error frozen-field-changed apps/it.yaml:6"]);
    run.saying("cannot read the base's history").saying("git fetch --unshallow");
}

#[test]
fn a_change_that_fixes_the_base_is_judged_from_the_last_commit_that_renders() {
    let broken = DATABASE.replace("  name: db\nspec", "\tname: db\nspec");
    let fixed =
        |text: &str| going_through(&[DATABASE, &broken, &broken.replace("16.4", "17.2"), text], Vec::new()).check();
    fixed(DATABASE).finds(&[]).saying("does not render at the base").accounts(FILE, "judged");
    fixed(&DATABASE.replace("16.4", "17.2")).finds(&["error engine-step-fails apps/it.yaml:13"]);
    going_through(&[&broken, DATABASE], Vec::new()).check().finds(&[]);
}

#[test]
fn a_base_that_only_statewarden_cannot_render_is_not_passed_over() {
    let repo = Repo::with([("README.md", "")]);
    repo.put("app.yaml", &(application("db", "db") + "    plugin: {}\n")).put("db/db.yaml", DATABASE).commit();
    repo.edit("app.yaml", "    plugin: {}\n", "")
        .edit("db/db.yaml", "16.4", "17.2")
        .check()
        .fails("at the base, it is rendered by a plugin");
}

#[test]
fn a_file_is_followed_back_through_a_move() {
    let repo = going_through(&[CLAIM, &shared(), &shared()], Vec::new());
    repo.git("mv apps/it.yaml apps/moved.yaml");
    repo.commit().put("apps/moved.yaml", CLAIM).check().finds(&["warning frozen-field-changed apps/moved.yaml:6"]);
}

#[test]
fn what_a_mistake_kept_from_being_deployed_may_be_reverted() {
    let repo = Repo::with(flux(files([("apps/kustomization.yaml", "resources: [nothing.yaml]")])));
    repo.put("apps/kustomization.yaml", "resources: [nothing.yaml, clam.yaml]").put("apps/claim.yaml", CLAIM).commit();
    repo.git("revert --no-commit HEAD");
    repo.check().finds(&[]);
}

const QUEUE: &str = "apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata: {name: queue, namespace: shop}
spec:
  replicas: 3
  persistence: {storage: 10Gi}
";

#[test]
fn taking_back_an_edit_on_which_an_operator_stalls_gets_a_warning() {
    let (ephemeral, grown) = (QUEUE.replace("10Gi", "0"), QUEUE.replace("10Gi", "20Gi"));
    for stalled in [&ephemeral, &grown] {
        let run = going_through(&[QUEUE, stalled, QUEUE], Vec::new()).check();
        run.finds(&["warning operator-stalls apps/it.yaml:6"]).saying("probably stalled on");
    }
    going_through(&[&grown, QUEUE], Vec::new()).check().finds(&["error operator-stalls apps/it.yaml:6"]);
}

#[test]
fn taking_back_an_operators_upgrade_gets_a_warning() {
    let [old, new] = ["16.9", "17.5"].map(|version| {
        let head = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db, namespace: shop}";
        format!("{head}\nspec:\n  imageName: postgresql:{version}\n")
    });
    let run = going_through(&[&old, &new, &old], Vec::new()).check();
    run.finds(&["warning operator-refuses apps/it.yaml:5"]).saying("may have failed");
    going_through(&[&new, &old], Vec::new()).check().finds(&["error operator-refuses apps/it.yaml:5"]);
}

#[test]
fn an_edit_of_an_unknown_operators_storage_gets_a_note() {
    let old = QUEUE.replace("rabbitmq.com", "example.com");
    going_through(&[&old, &old.replace("10Gi", "5Gi")], Vec::new())
        .check()
        .finds(&[])
        .saying("changes spec.persistence.storage");
}
