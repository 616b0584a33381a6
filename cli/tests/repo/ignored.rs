//! Argo CD's `ignoreDifferences`.

use serde_json::json;

use crate::{Repo, samples::*};

const RESPECT: &str = "RespectIgnoreDifferences=true";
const REFUSED: &[&str] = &["error frozen-field-changed db/db.yaml"];

fn ignoring(option: &str, fields: &str) -> Repo {
    let app = application("db", "db").replace("prune: true}", &format!("prune: true}}, syncOptions: [{option}]"))
        + &format!("  ignoreDifferences: [{{group: apps, kind: 'Stateful*', {fields}}}]\n");
    Repo::with([("argocd/db.yaml", app.as_str()), ("db/db.yaml", DATABASE)])
}

#[test]
fn an_ignored_edit_is_sent_unless_the_application_respects_that() {
    for fields in [
        "jsonPointers: [/spec/volumeClaimTemplates]",
        "jqPathExpressions: ['.spec.volumeClaimTemplates[]?.spec.resources']",
        // The list has no merge key, so it all comes from the live object.
        "jqPathExpressions: ['.spec.volumeClaimTemplates[].apiVersion']",
    ] {
        ignoring(RESPECT, fields).edit("db/db.yaml", "5Gi", "9Gi").check().finds(&[]).saying("does not send the edits");
        ignoring("", fields).edit("db/db.yaml", "5Gi", "9Gi").check().finds(REFUSED);
    }
}

#[test]
fn it_says_when_earlier_edits_are_no_longer_kept_back() {
    let repo = ignoring(RESPECT, "jsonPointers: [/spec/template]");
    repo.edit("argocd/db.yaml", RESPECT, "").check().finds(&[]).saying("its ignoreDifferences kept back");
}

#[test]
fn other_fields_and_objects_are_sent() {
    let repo = ignoring(RESPECT, "name: other, jsonPointers: [/spec/volumeClaimTemplates]");
    repo.edit("db/db.yaml", "5Gi", "9Gi").check().finds(REFUSED);
    let container = ".spec.template.spec.containers[] | select(.name == \"db\")";
    let repo = ignoring(RESPECT, &format!("jqPathExpressions: ['{container} | .env']"));
    repo.edit("db/db.yaml", "16.4", "17.2").check().finds(&["error engine-step-fails db/db.yaml"]);
    repo.edit("argocd/db.yaml", ".env", ".image").git("commit --quiet --message=ignore argocd");
    repo.check().finds(&[]);
}

#[test]
fn an_expression_that_is_more_than_a_path_is_named_and_hides_nothing() {
    let repo = ignoring(RESPECT, "jqPathExpressions: ['repeat(.spec)']");
    repo.edit("db/db.yaml", "5Gi", "9Gi").check().finds(REFUSED).saying("`repeat(.spec)`, which is more than a path");
}

#[test]
fn a_managers_fields_are_known_only_from_the_stored_object() {
    let repo = ignoring(RESPECT, "managedFieldsManagers: [resizer]");
    repo.edit("db/db.yaml", "5Gi", "9Gi").check().finds(REFUSED).saying("which --live shows");
    for (manager, found) in [("resizer", &[][..]), ("other", REFUSED)] {
        let fields = json!([{"manager": manager, "fieldsV1": {"f:spec": {"f:volumeClaimTemplates": {}}}}]);
        let metadata = format!("  name: db\n  namespace: shop\n  uid: a\n  managedFields: {fields}\n");
        repo.write("../stored.yaml", &DATABASE.replacen("  name: db\n", &metadata, 1));
        repo.run("--base main --format json --with ../stored.yaml").finds(found);
    }
}

#[test]
fn a_random_password_that_is_ignored_stays() {
    let app = application("db", "charts/db").replace("true}", &format!("true}}, syncOptions: [{RESPECT}]"))
        + "    helm: {valuesObject: {password: ''}}\n  ignoreDifferences: [{kind: Secret, jsonPointers: [/stringData]}]\n";
    let repo = Repo::with([chart("charts/db", "1.0.0", "16.4"), files([("argocd/db.yaml", &app)])].concat());
    repo.edit("charts/db/values.yaml", "16.4", "16.6").check().finds(&[]);
}

#[test]
fn a_replaced_pvc_keeps_the_volume_that_is_ignored() {
    let app = application("db", "db").replace("true}", &format!("true}}, syncOptions: [Replace=true, {RESPECT}]"))
        + "  ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/spec/volumeName, /spec/storageClassName]}]\n";
    let repo = Repo::with([("argocd/db.yaml", app.as_str()), ("db/claim.yaml", CLAIM), ("db/nothing.yaml", NOTHING)]);
    repo.edit("db/nothing.yaml", "nothing", "other").check().finds(&[]);
    repo.edit("argocd/db.yaml", "/spec/volumeName, ", "").check().saying("frozen-field-changed");
}
