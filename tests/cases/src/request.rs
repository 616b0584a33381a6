use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    RuleFile, check_text,
    fixtures::{build, build_all, layered},
};

/// An admission request, and what one rule must make of it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The rule and what the case shows.
    pub name: String,
    /// The rule's id.
    pub rule: String,
    /// The name of the rule's policy.
    pub policy: String,
    /// The AdmissionReview.
    pub review: Value,
    /// Every other object in the cluster.
    pub cluster: Vec<Value>,
    /// The policy's settings.
    pub settings: Value,
    written: Written,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Expected {
    /// Without a word from this rule.
    Allow,
    Warn,
    Deny,
    Mutate,
}

/// `new` alone is a CREATE and `old` alone a DELETE. With both, `new` is layered on `old`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    name: String,
    old: Option<Value>,
    new: Option<Value>,
    /// Makes it a request to the `scale` subresource of `old`, which is put in the cluster.
    scale: Option<i64>,
    /// Layers over the request itself.
    #[serde(default)]
    request: Value,
    cluster: Option<Vec<Value>>,
    settings: Option<Value>,
    expect: Expected,
    /// The layers that turn the object that was sent into the mutated one.
    #[serde(default)]
    patch: Value,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
}

impl Written {
    pub fn case(&self, file: &RuleFile) -> Case {
        let old = self.old.as_ref().map(|layers| layered(&build(layers), &"stored".into()));
        let new = self.new.as_ref().map(|layers| layered(old.as_ref().unwrap_or(&Value::Null), layers));
        let mut cluster = build_all(self.cluster.as_ref().unwrap_or(&file.cluster));
        let request = match (self.scale, old) {
            (Some(replicas), Some(parent)) => {
                cluster.push(parent.clone());
                scale_request(&parent, replicas)
            }
            (_, old) => request(old, new),
        };
        let request = layered(&request, &self.request);
        Case {
            name: format!("{}: {}", file.rule, self.name),
            rule: file.rule.clone(),
            policy: file.policy.clone(),
            review: json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}),
            cluster,
            settings: self.settings.clone().unwrap_or(json!({})),
            written: self.clone(),
        }
    }
}

pub(crate) fn request(old: Option<Value>, new: Option<Value>) -> Value {
    let operation = match (&old, &new) {
        (None, _) => "CREATE",
        (_, None) => "DELETE",
        _ => "UPDATE",
    };
    let object = new.as_ref().or(old.as_ref()).expect("`old` or `new`");
    let api_version = object["apiVersion"].as_str().expect("an apiVersion");
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = object["kind"].as_str().expect("a kind");
    let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
    json!({
        "uid": "request-uid",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": plural},
        "namespace": object["metadata"]["namespace"],
        "name": object["metadata"]["name"],
        "operation": operation,
        "userInfo": {"username": "deployer"},
        "object": new,
        "oldObject": old,
    })
}

fn scale_request(parent: &Value, replicas: i64) -> Value {
    let scale = |replicas: &Value| {
        let metadata = json!({"namespace": parent["metadata"]["namespace"], "name": parent["metadata"]["name"]});
        let spec = if replicas == 0 { json!({}) } else { json!({"replicas": replicas}) };
        json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": spec})
    };
    let mut scaling = request(Some(scale(&parent["spec"]["replicas"])), Some(scale(&replicas.into())));
    scaling["resource"] = request(None, Some(parent.clone()))["resource"].take();
    scaling["subResource"] = "scale".into();
    scaling
}

impl Case {
    /// Compares a verdict, from the rule's policy or from the bundle, with the expected one.
    pub fn verify(
        &self,
        allowed: bool,
        message: Option<&str>,
        warnings: &[String],
        mutated: Option<&Value>,
    ) -> Result<(), String> {
        let tag = format!("[{}] ", self.rule);
        let own: Vec<_> = warnings.iter().filter_map(|warning| warning.strip_prefix(&tag)).collect();
        let outcome = match (allowed, mutated) {
            (false, _) => Expected::Deny,
            (true, Some(_)) => Expected::Mutate,
            (true, None) if own.is_empty() => Expected::Allow,
            (true, None) => Expected::Warn,
        };
        let Written { expect, patch, says, never, .. } = &self.written;
        let is_announced =
            outcome == Expected::Allow || (!own.is_empty() && message.is_none_or(|message| message.contains(&tag)));
        if outcome != *expect || !is_announced {
            return Err(format!("expected {expect:?} from this rule, got {outcome:?}: {message:?} {warnings:#?}"));
        }
        let wanted = layered(&self.review["request"]["object"], patch);
        if let Some(mutated) = mutated.filter(|mutated| **mutated != wanted) {
            return Err(format!(
                "the mutation differs from the expected one by {}",
                json_patch::diff(&wanted, mutated)
            ));
        }
        check_text(&message.map_or_else(|| own.join(" "), str::to_owned), says, never)
    }
}
