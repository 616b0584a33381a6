use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    RuleFile, check_text,
    fixtures::{build, build_all, layered},
};

/// An upgrade, and what one rule must find in it.
#[derive(Clone, Debug)]
pub struct UpgradeCase {
    /// The rule and what the case shows.
    pub name: String,
    /// The rule's id.
    pub rule: String,
    /// The name of the rule's policy.
    pub policy: String,
    /// The deployed render.
    pub deployed: Vec<Value>,
    /// The new render.
    pub render: Vec<Value>,
    /// A second render of the same input.
    pub again: Vec<Value>,
    /// The objects in the cluster.
    pub cluster: Vec<Value>,
    /// Whether those are all of them, as with `--live`, or only some, as with `--with`.
    pub live: bool,
    /// Whether they are scanned, an hour after the layer `stored` made them, in place of any upgrade.
    pub scan: bool,
    /// The `Status` with which the API server answers a dry run, if it is asked.
    pub refusal: Option<Value>,
    /// Whether the render is applied client-side.
    pub client: bool,
    /// Whether it replaces each object whole.
    pub replace: bool,
    /// The Application, Kustomization or HelmRelease that deploys it, as it was and as it will be. Another release
    /// holds that, and prunes it.
    pub unit: [Option<Value>; 2],
    /// The settings.
    pub settings: Value,
    /// The first object of the render once `--fix` has been at it, if the case says.
    pub fixed: Option<Value>,
    written: Written,
}

/// `old` and `new` are short for one object in both renders, with `new` layered on `old`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    name: String,
    old: Option<Value>,
    new: Option<Value>,
    #[serde(default)]
    deployed: Vec<Value>,
    #[serde(default)]
    render: Vec<Value>,
    #[serde(default)]
    again: Vec<Value>,
    cluster: Option<Vec<Value>>,
    #[serde(default)]
    live: bool,
    /// Takes the place of `cluster`. Each object gets the layer `stored` first, and its name as its uid.
    scan: Option<Vec<Value>>,
    refusal: Option<Value>,
    #[serde(default)]
    client: bool,
    #[serde(default)]
    replace: bool,
    /// One that stays as it is, unless `old_unit` is given too. That alone is one that is removed.
    unit: Option<Value>,
    old_unit: Option<Value>,
    settings: Option<Value>,
    /// The severity of each of the rule's findings, separated by spaces, or `nothing`.
    expect: String,
    fix: Option<Value>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
}

impl Written {
    pub fn case(&self, file: &RuleFile) -> UpgradeCase {
        let old = self.old.as_ref().map(build);
        let new = self.new.as_ref().map(|layers| layered(old.as_ref().unwrap_or(&Value::Null), layers));
        let render: Vec<_> = new.into_iter().chain(build_all(&self.render)).collect();
        UpgradeCase {
            name: format!("{}: {}", file.rule, self.name),
            rule: file.rule.clone(),
            policy: file.policy.clone(),
            deployed: old.into_iter().chain(build_all(&self.deployed)).collect(),
            fixed: self.fix.as_ref().map(|layers| layered(&render[0], layers)),
            render,
            again: build_all(&self.again),
            cluster: match &self.scan {
                Some(objects) => objects.iter().map(stored).collect(),
                None => build_all(self.cluster.as_ref().unwrap_or(&file.cluster)),
            },
            live: self.live || self.scan.is_some() || self.refusal.is_some(),
            scan: self.scan.is_some(),
            refusal: self.refusal.clone(),
            client: self.client,
            replace: self.replace,
            unit: [self.old_unit.as_ref().or(self.unit.as_ref()), self.unit.as_ref()].map(|unit| unit.map(build)),
            settings: self.settings.clone().unwrap_or(json!({})),
            written: self.clone(),
        }
    }
}

fn stored(layers: &Value) -> Value {
    let mut object = layered(&build(&"stored".into()), layers);
    object["metadata"]["uid"] = object["metadata"]["name"].clone();
    object
}

impl UpgradeCase {
    /// Whether it says more of how it is deployed than `statewarden check` can be told.
    pub fn is_beyond_check(&self) -> bool {
        self.replace || self.unit.iter().any(Option::is_some)
    }

    /// Compares the severities of the rule's findings, and all their text, with what is expected.
    pub fn verify(&self, severities: &[String], text: &str) -> Result<(), String> {
        let Written { expect, says, never, .. } = &self.written;
        let found = if severities.is_empty() { "nothing".to_owned() } else { severities.join(" ") };
        if found != *expect {
            return Err(format!("expected {expect}, got {found}: {text}"));
        }
        check_text(text, says, never)
    }
}
