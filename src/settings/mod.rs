//! The settings that the policies, `statewarden.yaml` and the JavaScript package share.

mod read;
mod root;
mod waiver;

use std::{collections::BTreeMap, time::Duration};

pub use read::SettingsError;
pub use root::Root;
use serde::{Deserialize, Serialize};
pub use waiver::Waiver;

use crate::{Action, Deployer, KubeVersion, Quantity, Rule, engines::KnownImage, model::Image};

/// Settings for statewarden's policies and command line.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "a map of settings")]
#[non_exhaustive]
pub struct Settings {
    /// What to do with each rule's findings, by rule id.
    #[serde(deserialize_with = "read::rule_actions")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Action>"))]
    rules: BTreeMap<&'static str, Action>,
    /// The tool that deploys everything. Without it, each object's tracking marks decide.
    pub deployer: Option<Deployer>,
    /// How a rollout that would hang is repaired.
    pub(crate) rollout_fix: RolloutFix,
    /// What to do when a lookup that a rule needs fails.
    pub(crate) on_unknown: OnUnknown,
    /// Stands in for PersistentVolumeClaims (PVCs) that cannot be read.
    #[serde(deserialize_with = "read::map")]
    pub(crate) assume: Assume,
    /// The cluster has one node, so no volume ever has to move.
    pub(crate) single_node: bool,
    /// The API server's version, such as "1.34".
    #[serde(deserialize_with = "read::kube_version")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub kube_version: KubeVersion,
    /// What is never judged.
    #[serde(deserialize_with = "read::map")]
    pub(crate) exempt: Exempt,
    /// Limits on the size of PVCs.
    #[serde(deserialize_with = "read::map")]
    pub(crate) resize: Resize,
    /// When recreations of a StatefulSet count as a loop.
    #[serde(deserialize_with = "read::map")]
    pub(crate) recreate_loop: RecreateLoop,
    /// When waiting counts as being stuck.
    #[serde(deserialize_with = "read::map")]
    pub(crate) stuck: Stuck,
    /// What your own images hold, by repository: an engine, a known image that they are built on, or none.
    #[serde(deserialize_with = "read::engines", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    engines: Vec<(String, &'static str)>,
    /// Findings that pass in the CLI and the npm package. A module ignores this.
    #[serde(deserialize_with = "read::maps")]
    pub waivers: Vec<Waiver>,
    /// Paths that the CLI leaves out of folders and repositories, as in .gitignore. A module ignores this.
    pub exclude: Vec<String>,
    /// For `statewarden repo`, a local copy of each chart, by SOURCE-NAME/CHART or by URL. A module ignores this.
    #[serde(deserialize_with = "read::paths")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    pub charts: Vec<(String, String)>,
    /// For `statewarden repo`, a local clone of a repository or a copy of a file, by URL. A module ignores this.
    #[serde(deserialize_with = "read::paths")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    pub sources: Vec<(String, String)>,
    /// For `statewarden repo`, where the clusters begin. With any, nothing is discovered. A module ignores this.
    #[serde(deserialize_with = "read::maps")]
    pub roots: Vec<Root>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) enum RolloutFix {
    /// Switch to Recreate, under which two pods never use the volume at once.
    #[default]
    Recreate,
    /// Set maxSurge 0 and maxUnavailable 1. This leaves the strategy's type alone, so GitOps tools see no drift.
    NoSurge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) enum OnUnknown {
    /// Allow, with a warning.
    #[default]
    Allow,
    /// Deny, if the rule could have denied.
    Deny,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Assume {
    /// The access mode of a PVC that cannot be read.
    pub access_mode: Option<AccessMode>,
    /// Take it as proven that a volume attaches to one node when nothing shows whether it does.
    pub attaches: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(clippy::enum_variant_names, reason = "these are Kubernetes' names")]
pub(crate) enum AccessMode {
    ReadWriteOnce,
    ReadWriteOncePod,
    ReadWriteMany,
    ReadOnlyMany,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Exempt {
    /// Namespaces, by exact name.
    pub namespaces: Vec<String>,
    /// Users and service accounts, by exact name.
    pub users: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Resize {
    /// A PVC may grow to at most this many times its size in one step.
    #[serde(deserialize_with = "read::at_least::<1, _>")]
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = u32::MAX)))]
    pub max_growth_factor: u32,
    /// Limits by StorageClass name. They replace the driver's known limit.
    #[serde(deserialize_with = "read::maps_by_name")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, ClassLimit>"))]
    pub classes: Vec<(String, ClassLimit)>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ClassLimit {
    /// The largest PVC, such as "2Ti".
    #[serde(deserialize_with = "read::size")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub max_size: Quantity,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct RecreateLoop {
    /// How many StatefulSets of one name make a loop.
    #[serde(deserialize_with = "read::at_least::<2, _>")]
    #[cfg_attr(feature = "schema", schemars(range(min = 2, max = u32::MAX)))]
    pub count: u32,
    /// Within how many seconds they must have been created.
    #[serde(deserialize_with = "read::at_least::<1, _>")]
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = u32::MAX)))]
    pub window_seconds: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Stuck {
    /// How long a PVC or a pod may wait, with no sign of an error, before it counts as stuck.
    #[serde(deserialize_with = "read::at_least::<0, _>")]
    #[cfg_attr(feature = "schema", schemars(range(min = 0, max = u32::MAX)))]
    after_seconds: u32,
}

impl Stuck {
    pub fn is_long(&self, wait: Duration) -> bool {
        wait.as_secs() >= self.after_seconds.into()
    }
}

impl Default for Stuck {
    fn default() -> Self {
        Self { after_seconds: 300 }
    }
}

impl Default for Resize {
    fn default() -> Self {
        Self { max_growth_factor: 100, classes: Vec::new() }
    }
}

impl Default for RecreateLoop {
    fn default() -> Self {
        Self { count: 4, window_seconds: 120 }
    }
}

impl Settings {
    /// What the user chose for a rule. `mutate` asks for no more than the default of a rule that has no repair.
    pub(crate) fn chosen(&self, rule: &Rule) -> Option<Action> {
        match *self.rules.get(rule.id)? {
            Action::Mutate if rule.action == Some(Action::Off) => Some(Action::Warn),
            Action::Mutate => None,
            action => Some(action),
        }
    }

    /// Whether the user has turned a rule off.
    pub fn is_off(&self, rule: &str) -> bool {
        self.rules.get(rule) == Some(&Action::Off)
    }

    /// What a rule does at admission.
    pub(crate) fn action(&self, rule: &Rule) -> Action {
        rule.action.map_or(Action::Off, |default| self.chosen(rule).unwrap_or(default))
    }

    /// The engine that an image holds: as the longest repository in the settings says, or else by its name.
    pub(crate) fn engine_in(&self, image: Image) -> Option<KnownImage> {
        let mapped = self.engines.iter().filter(|(repository, _)| image.ends_with(repository));
        mapped
            .max_by_key(|(repository, _)| repository.len())
            .map_or_else(|| KnownImage::of(image), |(_, name)| KnownImage::called(name))
    }

    /// Whether no object in this namespace is judged.
    pub fn exempts_namespace(&self, namespace: &str) -> bool {
        self.exempt.namespaces.iter().any(|exempt| exempt == namespace)
    }
}
