//! The edits in `operators.yaml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    fixtures::{build, build_all, layered},
    request::request,
};

/// An edit of an operator's resource, and every finding for it.
pub struct OperatorEdit {
    /// The fixture, and the position among its edits.
    pub name: String,
    /// The resource as it was.
    pub old: Value,
    /// None if it is removed.
    pub new: Option<Value>,
    /// The admission request that makes the edit.
    pub request: Value,
    /// The other objects that are known.
    pub cluster: Vec<Value>,
    /// Whether those include one that admission does not read.
    pub is_beyond_admission: bool,
    /// The severity and the rule of each finding, separated by commas.
    pub finds: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    before: Value,
    edit: Option<Value>,
    with: Vec<Value>,
    release: Option<String>,
    finds: String,
}

/// Every edit of an operator's resource.
pub fn operator_edits() -> Vec<OperatorEdit> {
    let file: BTreeMap<String, Vec<Written>> =
        serde_saphyr::from_str(include_str!("../operators.yaml")).expect("valid edits");
    let case = |fixture: &str, position: usize, written: &Written| {
        let old = build(&json!([fixture, written.before]));
        let new = written.edit.as_ref().map(|edit| layered(&old, edit));
        let mut cluster = build_all(&written.with);
        if cluster.iter().all(|object| object["kind"] != "StorageClass") {
            cluster.push(build(&json!("class")));
        }
        cluster.extend(written.release.iter().map(|image| build(&json!(["operator", {"app.image": image}]))));
        OperatorEdit {
            name: format!("{fixture} {}", position + 1),
            request: request(Some(old.clone()), new.clone()),
            is_beyond_admission: cluster.len() > 1,
            finds: written.finds.clone(),
            old,
            new,
            cluster,
        }
    };
    let edits = file.iter().flat_map(|(fixture, edits)| edits.iter().enumerate().map(move |edit| (fixture, edit)));
    edits.map(|(fixture, (position, written))| case(fixture, position, written)).collect()
}
