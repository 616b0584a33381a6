//! Argo CD's config management plugins. None is run, but many do no more than turn on a flag of kustomize.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{
    data::{self, Data},
    paths,
    source::Tree,
};

const FLAGS: [&str; 5] =
    [".", "--enable-helm", "--load-restrictor", "LoadRestrictionsNone", "--load-restrictor=LoadRestrictionsNone"];

/// For each plugin that a revision defines, whether every definition is just `kustomize build`.
pub(super) fn defined_in(tree: &Tree) -> BTreeMap<String, bool> {
    let mut plugins = BTreeMap::new();
    for (path, blob) in
        tree.paths().filter(|path| paths::is_yaml(path)).filter_map(|it| Some((it, tree.file(it).ok()?)))
    {
        if blob.text(path).is_ok_and(|text| text.contains("generate:")) {
            blob.documents(path).unwrap_or_default().iter().for_each(|document| search("", document, &mut plugins));
        }
    }
    plugins
}

/// A definition is an object, the text of one in a ConfigMap, or an entry among the values of Argo CD's chart.
fn search(key: &str, value: &Value, plugins: &mut BTreeMap<String, bool>) {
    let (name, spec) =
        if value.kind() == "ConfigManagementPlugin" { (value.name(), &value["spec"]) } else { (key, value) };
    if spec.at("generate.command").is_array() {
        let name = spec.text("name").unwrap_or(name);
        let versioned = spec.scalar("version").map(|version| format!("{name}-{version}"));
        *plugins.entry(versioned.unwrap_or_else(|| name.to_owned())).or_insert(true) &= only_builds(spec);
    } else if let Some(text) = value.as_str().filter(|text| text.contains("generate:") && !key.is_empty()) {
        data::documents(key, text).iter().flatten().for_each(|inner| search("", inner, plugins));
    } else {
        value.entries("").for_each(|(key, inner)| search(key, inner, plugins));
        value.items("").iter().for_each(|item| search("", item, plugins));
    }
}

fn only_builds(spec: &Value) -> bool {
    let words: Vec<_> =
        spec.texts("generate.command").chain(spec.texts("generate.args")).flat_map(str::split_whitespace).collect();
    let command = match &words[..] {
        [shell, "-c", rest @ ..] if ["sh", "bash"].contains(&paths::name(shell)) => rest,
        all => all,
    };
    spec["init"].is_null()
        && matches!(command, ["kustomize", "build", flags @ ..] if flags.iter().all(|flag| FLAGS.contains(flag)))
}
