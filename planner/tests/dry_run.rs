//! What is sent for each deployer. The control-plane tests hold the patches against the real tools' own.

use std::cell::RefCell;

use serde_json::{Value, json};
use statewarden::{Deployer, Object, Settings};
use statewarden_manifests::Upgrade;
use statewarden_planner::dry_run::{Reply, Request, Server, ServerCheck};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";

/// It has one object, refuses each patch to it, and keeps the last.
struct Refusing {
    live: Object,
    refusal: Value,
    patch: RefCell<Value>,
}

impl Server for Refusing {
    fn read(&self, _: &Object) -> Reply {
        Reply::Done(Some(self.live.clone()))
    }

    fn send_dry_run(&self, _: &Object, request: &Request) -> Reply {
        let Request::Patch { patch, .. } = request else { return Reply::Refused(json!({"reason": "AlreadyExists"})) };
        self.patch.replace(patch.clone());
        Reply::Refused(self.refusal.clone())
    }
}

fn object(api_version: &str, kind: &str, annotations: Value, spec: Value) -> Value {
    let metadata = json!({"name": "web", "namespace": "shop", "annotations": annotations});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

/// The patch, and the message of each finding.
fn ask(deployer: Deployer, new: &Value, mut live: Value, message: &str) -> (Value, Vec<String>) {
    live["metadata"]["uid"] = json!("1");
    let server = Refusing {
        live: Object::from_value(&live).unwrap(),
        refusal: json!({"code": 422, "reason": "Invalid", "details": {"causes": [{"field": "spec", "message": message}]}}),
        patch: RefCell::default(),
    };
    let (new, mut settings) = ([Object::from_value(new).unwrap()], Settings::default());
    settings.deployer = Some(deployer);
    let findings = ServerCheck::new(&server).add_to(Vec::new(), &[Upgrade::new(&new)], |_| true, &settings);
    (server.patch.take(), findings.into_iter().map(|finding| finding.message).collect())
}

#[test]
fn argo_cd_removes_what_it_last_applied_but_not_its_own_mark() {
    let service = |annotations, port: u16| object("v1", "Service", annotations, json!({"ports": [{"port": port}]}));
    let id = "shop:/Service:shop/web";
    let applied = service(json!({TRACKING_ID: id, "old": "a"}), 80);
    let live = service(json!({TRACKING_ID: id, "old": "a", "by-hand": "b", LAST_APPLIED: applied.to_string()}), 8080);

    let (patch, _) = ask(Deployer::ArgoCd, &service(Value::Null, 81), live, "no");
    let record = format!("{}\n", Object::from_value(&service(json!({TRACKING_ID: id}), 81)).unwrap().to_value());
    let spec =
        json!({"$setElementOrder/ports": [{"port": 81}], "ports": [{"port": 81}, {"$patch": "delete", "port": 80}]});
    assert_eq!(patch, json!({"metadata": {"annotations": {"old": null, LAST_APPLIED: record}}, "spec": spec}));
}

#[test]
fn force_gets_past_a_clash_in_silence_only_where_no_data_goes() {
    for (api_version, kind, findings) in
        [("v1", "Service", 0), ("apps/v1", "StatefulSet", 1), ("example.com/v1", "Database", 1)]
    {
        let forced = object(api_version, kind, json!({"argocd.argoproj.io/sync-options": "Force=true"}), json!({}));
        assert_eq!(ask(Deployer::ArgoCd, &forced, forced.clone(), "Duplicate value").1.len(), findings, "{kind}");
    }
}

#[test]
fn a_secrets_earlier_value_is_hidden_too() {
    let secret = |annotations, password: &str| {
        let mut secret = object("v1", "Secret", annotations, Value::Null);
        secret["stringData"] = json!({"password": password});
        secret
    };
    let live = object("v1", "Secret", json!({LAST_APPLIED: secret(json!({}), "hunter2").to_string()}), Value::Null);
    let (_, messages) = ask(Deployer::Kubectl, &secret(json!({}), "hunter3"), live, "hunter3 is too like hunter2");
    assert!(matches!(&messages[..], [only] if only.contains("<hidden> is too like <hidden>")), "{messages:?}");
}
