use serde::{Deserialize, Deserializer, de::Error};

use crate::{Deployer, model::Json};

/// A place in a repository where a cluster begins.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Root {
    /// A file, folder, overlay, chart or helmfile. With wildcards, each match is a root.
    pub path: String,
    /// A chart's files of values, the strongest last. With wildcards in one, each match is a root.
    #[serde(default)]
    pub values: Vec<String>,
    /// Values for ${NAME} in its manifests and in Flux's postBuild, or a helmfile's environment variables.
    #[serde(default, deserialize_with = "variables")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, String>"))]
    pub variables: Vec<(String, String)>,
    /// Its name in reports. Roots with the same name are judged together.
    pub cluster: Option<String>,
    /// A helmfile's environment. Without it, each one is a cluster.
    pub environment: Option<String>,
    /// The tool that deploys it.
    pub deployer: Option<Deployer>,
}

fn variables<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<(String, String)>, D::Error> {
    let map = Json::deserialize(map)?;
    if !map.is_map() {
        return Err(D::Error::custom("must be a map from a name to its value"));
    }
    let entry = |(name, value): (&str, &Json)| match value.text() {
        Some(text) => Ok((name.to_owned(), text.to_owned())),
        None => Err(D::Error::custom(format!("put the value of {name} in quotes: as a number, 00 reads as 0"))),
    };
    map.entries().map(entry).collect()
}
