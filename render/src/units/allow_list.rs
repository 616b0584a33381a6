//! What a kustomization may hold. kustomize is given only what is listed here, written anew with each file checked.
//!
//! From `api/types/` and `api/internal/builtins/` in kubernetes-sigs/kustomize.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use crate::data::Data;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// kustomize reads no file for anything in it.
    Plain,
    File,
    /// One of variables.
    EnvFile,
    /// `PATH` or `KEY=PATH`.
    KeyedFile,
    /// A patch, or the path of one.
    PatchOrFile,
    List(&'static Shape),
    /// Keys with spaces between them, for each shape.
    Map(&'static [(&'static str, Shape)]),
}

use Shape::{EnvFile, File, KeyedFile, List, Map as Keys, PatchOrFile, Plain};

const PATCH: Shape = Keys(&[("patch target options", Plain), ("path", File)]);
const GENERATOR: Shape = Keys(&[
    ("name namespace behavior type literals options", Plain),
    ("files", List(&KeyedFile)),
    ("envs", List(&EnvFile)),
    ("env", EnvFile),
]);
const REPLACEMENTS: Shape = List(&Keys(&[("source sourceValue targets", Plain), ("path", File)]));

/// The keys that bring in other kustomizations, plugins or charts, which the caller follows.
const FOLLOWED: &str = "resources bases components generators transformers validators helmCharts helmGlobals";

const KUSTOMIZATION: &[(&str, Shape)] = &[
    (FOLLOWED, Plain),
    ("apiVersion kind metadata namespace namePrefix nameSuffix commonLabels commonAnnotations labels", Plain),
    ("images imageTags replicas vars generatorOptions buildMetadata sortOptions", Plain),
    ("patches patchesJson6902", List(&PATCH)),
    ("patchesStrategicMerge", List(&PatchOrFile)),
    ("configMapGenerator secretGenerator", List(&GENERATOR)),
    ("replacements", REPLACEMENTS),
    ("crds configurations", List(&File)),
    ("openapi", Keys(&[("version", Plain), ("path", File)])),
];

const PLUGINS: &[(&str, Shape)] = &[
    ("AnnotationsTransformer", Keys(&[("annotations fieldSpecs", Plain)])),
    ("LabelTransformer", Keys(&[("labels fieldSpecs", Plain)])),
    ("NamespaceTransformer", Keys(&[("fieldSpecs unsetOnly setRoleBindingSubjects", Plain)])),
    ("PrefixSuffixTransformer PrefixTransformer SuffixTransformer", Keys(&[("prefix suffix fieldSpecs", Plain)])),
    ("ImageTagTransformer", Keys(&[("imageTag fieldSpecs", Plain)])),
    ("ReplicaCountTransformer", Keys(&[("replica fieldSpecs", Plain)])),
    ("HashTransformer", Keys(&[])),
    ("PatchTransformer", PATCH),
    ("PatchJson6902Transformer", Keys(&[("target jsonOp", Plain), ("path", File)])),
    ("PatchStrategicMergeTransformer", Keys(&[("patches", Plain), ("paths", List(&PatchOrFile))])),
    ("ReplacementTransformer", Keys(&[("replacements", REPLACEMENTS)])),
    ("ValueAddTransformer", Keys(&[("value targets", Plain), ("targetFilePath", File)])),
    ("ConfigMapGenerator SecretGenerator", GENERATOR),
];

/// Copies what is named into the build, and returns the path by which kustomize finds the copy.
pub(super) trait Copier {
    fn file(&mut self, entry: &str) -> Result<String>;
    fn utf8_file(&mut self, entry: &str) -> Result<String>;
    fn text(&mut self, text: &str) -> String;
}

/// A key of a kustomization as it is spelt here. kustomize reads it in any case.
pub(super) fn spelling_of(key: &str) -> Option<&'static str> {
    find(KUSTOMIZATION, key).map(|(key, _)| key)
}

/// The value of a key of a kustomization.
pub(super) fn entry(key: &str, value: &Value, copier: &mut dyn Copier) -> Result<Value> {
    checked(find(KUSTOMIZATION, key).with_context(|| unsupported(key))?.1, value, copier)
        .with_context(|| format!("under {key}"))
}

/// The configuration of a plugin that is built into kustomize.
pub(super) fn plugin(configuration: &Value, copier: &mut dyn Copier) -> Result<Value> {
    let kind = configuration.kind();
    let (_, shape) = find(PLUGINS, kind).with_context(|| format!("the built-in plugin {kind:?} is not supported"))?;
    let (header, own): (Map<_, _>, Map<_, _>) = (configuration.entries(""))
        .map(|(key, value)| (key.clone(), value.clone()))
        .partition(|(key, _)| ["apiVersion", "kind", "metadata"].contains(&key.as_str()));
    let mut checked = checked(shape, &own.into(), copier)?;
    header.into_iter().for_each(|(key, value)| checked[key] = value);
    Ok(checked)
}

/// Goes on past an error, so that the copier learns of every file, and then returns the first.
fn checked(shape: Shape, value: &Value, copier: &mut dyn Copier) -> Result<Value> {
    Ok(match (shape, value) {
        (Plain, _) | (_, Value::Null) => value.clone(),
        (File | EnvFile | KeyedFile, Value::String(entry)) if entry.is_empty() => value.clone(),
        (PatchOrFile, Value::String(text)) if text.contains('\n') || text.starts_with('{') => copier.text(text).into(),
        (KeyedFile, Value::String(entry)) => match entry.split_once('=') {
            Some((key, path)) => format!("{key}={}", copier.file(path)?).into(),
            None => copier.file(entry)?.into(),
        },
        (EnvFile, Value::String(entry)) => copier.utf8_file(entry)?.into(),
        (File | PatchOrFile, Value::String(entry)) => copier.file(entry)?.into(),
        (List(shape), Value::Array(items)) => {
            let items: Vec<_> = items.iter().map(|item| checked(*shape, item, copier)).collect();
            items.into_iter().collect::<Result<_>>()?
        }
        (Keys(keys), Value::Object(entries)) => {
            let entry = |(key, inner): (&String, &Value)| {
                let (key, shape) = find(keys, key).with_context(|| unsupported(key))?;
                Ok((key, checked(shape, inner, copier)?))
            };
            entries.iter().map(entry).collect::<Vec<Result<_>>>().into_iter().collect::<Result<_>>()?
        }
        (List(_), _) => bail!("a list was expected"),
        (Keys(_), _) => bail!("a map was expected"),
        (File | EnvFile | KeyedFile | PatchOrFile, _) => bail!("a path was expected"),
    })
}

fn find(table: &[(&'static str, Shape)], key: &str) -> Option<(&'static str, Shape)> {
    table.iter().find_map(|(keys, shape)| Some((keys.split(' ').find(|own| own.eq_ignore_ascii_case(key))?, *shape)))
}

fn unsupported(key: &str) -> String {
    format!("the key {key:?} is not supported")
}
