//! The `helmCharts` of a kustomization. They are rendered first, and given to kustomize as resources.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Collector;
use crate::{
    data::{self, Data},
    error::Misconfiguration,
    paths,
    source::charts::RemoteChart,
    units::{
        address::is_on_the_web,
        recipe::{Defaults, HelmInstall},
    },
};

impl Collector<'_> {
    /// Returns the file that is to hold its output.
    pub(super) fn chart(&mut self, folder: &str, entry: &Value, home: Option<&str>) -> Result<Vec<String>> {
        let (values, defaults) = self.chart_values(folder, entry);
        let name = entry.text("name").context("an entry of helmCharts has no name")?;
        let (url, version) = (entry.text("repo"), entry.scalar("version"));
        let within = match (url, &version) {
            (Some(_), Some(version)) => format!("{name}-{version}/{name}"),
            _ => name.to_owned(),
        };
        let local = paths::join(&paths::join(folder, home.unwrap_or("charts"))?, &within)?;
        let chart = match url {
            Some(url) if !self.tree.is_folder(&local) => {
                self.planner.remote_chart(RemoteChart::new(url, name, version), None, self.recipe)?
            }
            _ => self.planner.local_chart(self.tree, &local, self.recipe)?,
        };
        let [release, namespace] = [("releaseName", "release-name"), ("namespace", "default")]
            .map(|(key, default)| entry.text(key).unwrap_or(default).to_owned());
        let mut install = HelmInstall {
            defaults,
            include_crds: entry.is_true("includeCRDs"),
            with_hooks: !entry.is_true("skipHooks"),
            ..HelmInstall::new(chart, release, namespace, values)
        };
        install.capabilities.set_from(entry);
        let output = format!("statewarden-chart-{}.yaml", self.overlay.charts.len());
        self.overlay.charts.push((self.mounted(&paths::child(folder, &output)), install));
        Ok(vec![output])
    }

    /// kustomize merges `valuesInline` with `valuesFile`, or else with the chart's own values, as a patch: the null of
    /// the stronger one removes a key, and never reaches Helm.
    fn chart_values(&mut self, folder: &str, entry: &Value) -> (Value, Vec<Defaults>) {
        let read = |collector: &mut Self, file: &str| {
            let values = collector.attempt(folder, |it| match is_on_the_web(file) {
                true => it.planner.remote_file(file, it.recipe)?.values("its remote values"),
                false => it.file(&paths::join(folder, file)?)?.values(file),
            });
            values.unwrap_or_else(data::empty_map)
        };
        let patched = |mut weaker: Value, stronger: &Value| {
            json_patch::merge(&mut weaker, stronger);
            weaker
        };
        let (inline, mut defaults) = (&entry["valuesInline"], Vec::new());
        let file = entry.text("valuesFile").map(|file| read(self, file));
        let mut values = match (entry.text("valuesMerge"), file) {
            (_, file) if inline.entries("").next().is_none() => file.unwrap_or_else(data::empty_map),
            (None | Some("override"), file) => patched(file.unwrap_or_else(data::empty_map), inline),
            (Some("merge"), Some(file)) => patched(inline.clone(), &file),
            (Some("merge"), None) => {
                defaults = vec![Defaults::Values(inline.clone()), Defaults::own()];
                data::empty_map()
            }
            (Some("replace"), _) => inline.clone(),
            (Some(_), _) => {
                self.recipe.fail(Misconfiguration("valuesMerge must be merge, override or replace".to_owned()).into());
                data::empty_map()
            }
        };
        for file in entry.texts("additionalValuesFiles") {
            data::merge(&mut values, &read(self, file));
        }
        (values, defaults)
    }
}
