//! Fixes are followed as they are printed, and the change is checked again.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use statewarden_cases::{build_all, operator_edits};

use crate::{Folder, Run, faulty};

const CHECK: &str = "check new.yaml --from deployed.yaml --with cluster.yaml";

/// The YAML in a report, from its comment to the end of its block.
#[track_caller]
fn printed(report: &str) -> String {
    let lines = report.lines().skip_while(|line| !line.starts_with("# Merge into "));
    let block = lines.take_while(|line| !line.is_empty() && !line.starts_with("```"));
    let yaml: String = block.map(|line| format!("{line}\n")).collect();
    assert!(!yaml.is_empty(), "{report}");
    yaml
}

#[test]
fn the_printed_lines_are_pasted_as_they_are() {
    let folder = Folder::with(&[("new.yaml", &faulty()), ("deployed.yaml", &faulty().replace("web:1", "web:0"))]);
    for arguments in ["check new.yaml", "check new.yaml --from deployed.yaml"] {
        folder.write("new.yaml", faulty());
        let yaml = printed(&folder.run(arguments).stdout);
        folder.write("new.yaml", faulty().replace("spec:\n  replicas", &format!("{yaml}  replicas")));
        assert_eq!(folder.run(arguments).stdout, "Checked 2 objects: no findings.\n", "{yaml}");
    }
}

#[test]
fn every_format_has_the_same_yaml() {
    let folder = Folder::with(&[("new.yaml", &faulty())]);
    let report = |format: &str| folder.run(&format!("check new.yaml --format {format}"));
    let yaml = "# Merge into Deployment default/web\nspec:\n  strategy:\n    type: Recreate\n";
    assert_eq!(report("json").json()["findings"][0]["yaml"], yaml);
    let sarif = report("sarif").json()["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().to_owned();
    let github = report("github").stdout.lines().next().unwrap().replace("%0A", "\n");
    let junit = report("junit").stdout.replace("</failure>", "\n\n");
    for text in [report("text").stdout, report("markdown").stdout, sarif, github, junit] {
        assert_eq!(printed(&text), yaml);
    }
}

#[derive(Clone)]
struct Upgrade {
    new: Vec<Value>,
    deployed: Vec<Value>,
    cluster: Vec<Value>,
    settings: Value,
    is_client_side: bool,
}

impl Upgrade {
    fn between(deployed: Value, new: Value) -> Self {
        let [deployed, new, cluster] = [deployed, new, json!(["class"])].map(|it| build_all(it.as_array().unwrap()));
        Self { new, deployed, cluster, settings: json!({"deployer": "helm"}), is_client_side: false }
    }

    fn run(&self, format: &str) -> Run {
        let bystander = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "bystander"}});
        let list = |items: &[Value]| json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        let folder = Folder::with(&[
            ("new.yaml", &list(&[&self.new[..], &[bystander]].concat())),
            ("deployed.yaml", &list(&self.deployed)),
            ("cluster.yaml", &list(&self.cluster)),
            ("statewarden.yaml", &self.settings.to_string()),
        ]);
        let apply = if self.is_client_side { " --apply client" } else { "" };
        folder.run(&format!("{CHECK} --format {format}{apply}"))
    }

    fn findings(&self) -> Vec<Value> {
        self.run("json").json()["findings"].as_array().unwrap().clone()
    }

    /// Merges a finding's YAML into its object, and into the deployed one too if it asks for a deploy of its own.
    fn following(&self, finding: &Value) -> Self {
        let (yaml, mut edited) = (finding["yaml"].as_str().unwrap(), self.clone());
        let patch: Value = serde_saphyr::from_str(yaml).unwrap();
        let earlier = if yaml.contains("a deploy before") { &mut edited.deployed[..] } else { &mut [] };
        let is_named = |it: &&mut Value| it["kind"] == finding["kind"] && it["metadata"]["name"] == finding["name"];
        edited.new.iter_mut().chain(earlier).filter(is_named).for_each(|object| json_patch::merge(object, &patch));
        edited.remount(finding["fix"].as_str().unwrap());
        edited
    }

    fn remount(&mut self, fix: &str) {
        let Some((_, rest)) = fix.split_once("mount the PVC at ") else { return };
        let mount = self.new[0].pointer_mut("/spec/template/spec/containers/0/volumeMounts/0/mountPath");
        *mount.unwrap() = rest.split_once(". ").unwrap().0.into();
    }

    #[track_caller]
    fn assert_passes(&self) {
        let run = self.run("text");
        assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn each_yaml_clears_its_finding_and_brings_no_new_error() {
    let cases = statewarden_cases::upgrades().into_iter().filter(|case| !case.live && !case.is_beyond_check());
    let cases = cases.filter(|case| !case.scan).map(|case| {
        let (new, is_client_side) = (case.render, case.client);
        (
            case.name,
            Upgrade { new, deployed: case.deployed, cluster: case.cluster, settings: case.settings, is_client_side },
        )
    });
    let edits = operator_edits().into_iter().map(|edit| {
        let (new, deployed) = (Vec::from_iter(edit.new), vec![edit.old]);
        (edit.name, Upgrade { new, deployed, cluster: edit.cluster, ..Upgrade::between(json!([]), json!([])) })
    });
    let (mut followed, mut failures) = (BTreeSet::new(), Vec::new());
    for (name, upgrade) in cases.chain(edits) {
        let before = upgrade.findings();
        for finding in before.iter().filter(|finding| finding["yaml"].is_string()) {
            followed.insert(finding["rule"].to_string().replace('"', ""));
            // PVCs that are saved from deletion may still be left behind, which the fix says.
            let may_strand = finding["fix"].as_str().unwrap().contains("Nothing then uses their data");
            let is_new_error =
                |it: &Value| it["severity"] == "error" && before.iter().all(|old| old["rule"] != it["rule"]);
            let left = upgrade.following(finding).findings();
            let left =
                left.iter().filter(|it| it["message"] == finding["message"] || (is_new_error(it) && !may_strand));
            failures.extend(left.map(|it| format!("{name}: {}\n{}", it["message"], finding["yaml"])));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let rules = "engine-step-fails operator-ignores operator-stalls owner-deletes-claims rwo-rollout-deadlock";
    assert!(rules.split(' ').all(|rule| followed.contains(rule)), "{followed:?}");
}

/// A server in a StatefulSet, and one in a Deployment with its PVC.
fn servers(old: &Value, new: &Value) -> [Upgrade; 2] {
    let deployment = json!(["recreating", {"app.volumeMounts.0.mountPath": "/var/lib/postgresql/data"}, {"app.image": "postgres:16.4"}]);
    [
        Upgrade::between(json!([["postgres", old]]), json!([["postgres", old, new]])),
        Upgrade::between(json!([[deployment, old], "claim"]), json!([[deployment, old, new], "claim"])),
    ]
}

#[track_caller]
fn only_error(upgrade: &Upgrade) -> (Value, String) {
    let errors = Vec::from_iter(upgrade.findings().into_iter().filter(|finding| finding["severity"] == "error"));
    assert!(matches!(&errors[..], [only] if only["rule"] == "engine-step-fails"), "{errors:#?}");
    (errors[0].clone(), errors[0]["fix"].as_str().unwrap().to_owned())
}

#[test]
fn each_way_to_a_new_postgresql_ends_in_a_pass() {
    for image in ["postgres:17.2", "postgres:18.0"] {
        for mut upgrade in servers(&json!({}), &json!({"app.image": image})) {
            let (mut finding, mut fix) = only_error(&upgrade);
            assert_eq!(fix.contains("checksums"), image == "postgres:18.0", "{fix}");
            if fix.contains("Then have `statewarden migrate`") {
                upgrade.remount(&fix);
                (finding, fix) = only_error(&upgrade);
            }
            assert!(fix.starts_with("Have `statewarden migrate`") && finding["migrate"].is_string(), "{finding:#}");
            let text = upgrade.run("text").stdout;
            assert!(text.find("statewarden migrate new.yaml --from").unwrap() < text.find("pg_dumpall").unwrap());

            // After `migrate` or pg_upgrade.
            let object = format!("on {} shop/{} ", finding["kind"], finding["name"]).replace('"', "");
            assert!(fix.contains(&object), "{fix}");
            upgrade.following(&finding).assert_passes();

            assert!(fix.contains("keep the image postgres:16.4"), "{fix}");
            Upgrade { new: upgrade.deployed.clone(), ..upgrade.clone() }.assert_passes();

            assert!(fix.contains("a second workload with its own PVC"), "{fix}");
            let second: Vec<Value> = upgrade.new.iter().map(renamed).collect();
            let both = [upgrade.deployed.clone(), second.clone()].concat();
            Upgrade { new: both.clone(), ..upgrade.clone() }.assert_passes();
            // The old server goes, and its PVC stays.
            Upgrade { new: both[1..].to_vec(), deployed: both, ..upgrade }.assert_passes();
        }
    }
}

fn renamed(object: &Value) -> Value {
    let mut object = object.clone();
    let names = [
        "/metadata/name",
        "/spec/selector/matchLabels/app",
        "/spec/template/metadata/labels/app",
        "/spec/template/spec/volumes/0/persistentVolumeClaim/claimName",
    ];
    for pointer in names {
        if let Some(Value::String(name)) = object.pointer_mut(pointer) {
            name.push_str("-next");
        }
    }
    object
}

#[test]
fn migrate_is_not_offered_where_it_would_refuse() {
    let to_17 = json!({"app.image": "postgres:17.2"});
    let patroni = json!({"app.env": [{"name": "PATRONI_SCOPE", "value": "db"}]});
    let cases = [
        (json!({"spec.replicas": 3}), to_17.clone()),
        (patroni, to_17),
        (json!({}), json!({"app.image": "postgres:15.8"})),
    ];
    for (old, new) in cases {
        let text = servers(&old, &new)[0].run("text").stdout;
        assert!(text.contains("pg_dumpall") && !text.contains("migrate"), "{text}");
        assert_eq!(text.contains("pg_upgrade"), text.contains("to PostgreSQL 17"), "{text}");
    }
}

#[test]
fn checksums_are_not_mentioned_where_both_versions_have_them() {
    let asked_for = json!({"app.env": [{"name": "POSTGRES_INITDB_ARGS", "value": "--data-checksums"}]});
    let (_, fix) = only_error(&servers(&asked_for, &json!({"app.image": "postgres:18.0"}))[0]);
    assert!(fix.contains("pg_upgrade") && !fix.contains("checksums"), "{fix}");
}
