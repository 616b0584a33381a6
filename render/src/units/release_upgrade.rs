//! What a HelmRelease's upgrade takes from the release that is deployed: `internal/action/` in fluxcd/helm-controller.

use serde_json::Value;

use super::recipe::{Chart, Defaults, HelmInstall, Recipe, RenderStep};
use crate::{
    data::Data,
    paths,
    source::{Blob, archive, charts::ChartFetcher},
};

/// From its definition and its recipe at each revision. None if the earlier release makes no difference.
pub(super) fn recipe(was: (&Value, &Recipe), now: (&Value, &Recipe), charts: &ChartFetcher) -> Option<Recipe> {
    let (old_definition, definition) = (was.0, now.0);
    let (old, new) = (was.1.installs().next()?, now.1.installs().next()?);
    let [old_storage, storage] =
        [old_definition, definition].map(|it| it.text("spec.storageNamespace").unwrap_or(it.namespace()));
    let may_rename_chart = definition.at("spec.upgrade.chartNameChangeStrategy") == "InPlaceUpdate";
    if (&old.release, &old.namespace, old_storage) != (&new.release, &new.namespace, storage)
        || !(may_rename_chart || have_one_name(&old.chart, &new.chart, charts))
    {
        return Some(Recipe { reinstalls: true, ..now.1.clone() });
    }

    let [preserved, preserves] = [old_definition, definition].map(|it| it.is_true("spec.upgrade.preserveValues"));
    if !(preserved || preserves) || (old == new && preserved == preserves) {
        return None;
    }
    let mut recipe = now.1.clone();
    if preserves {
        // It is Helm's `--reuse-values`, under which the new chart's defaults do not count at all.
        let (values, defaults) = (reused(&old.values, &new.values), vec![Defaults::Release(old.clone().into())]);
        recipe.steps = vec![RenderStep::Helm(HelmInstall { values, defaults, ..new.clone() }.into())];
    }
    if preserved {
        recipe.unknown.insert("the values that upgrade.preserveValues has kept from before the base".to_owned());
    }
    Some(recipe)
}

/// Flux goes by `Chart.yaml`. A mirror in a registry may have any other name, so a chart that moves is downloaded.
fn have_one_name(old: &Chart, new: &Chart, charts: &ChartFetcher) -> bool {
    if let (Chart::Remote(old), Chart::Remote(new)) = (old, new)
        && (&old.url, &old.name) == (&new.url, &new.name)
    {
        return true;
    }
    let name = |chart: &Chart| {
        let inner = match chart {
            Chart::Remote(remote) if remote.url.starts_with("oci://") => {
                charts.fetch(remote).and_then(|path| archive::chart_name(&Blob::on_disk(path), &remote.name)).ok()
            }
            _ => None,
        };
        // A download that fails here fails the render too.
        inner.unwrap_or_else(|| paths::name(chart.name()).to_owned())
    };
    name(old) == name(new)
}

/// New values over old ones. A null only takes its key out of these, and so the old value is back as a default.
fn reused(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let mut values = old.clone();
    for (key, value) in new {
        match old.get(key) {
            Some(earlier) if value.is_null() && !earlier.is_null() => values.remove(key),
            earlier => values.insert(key.clone(), reused(earlier.unwrap_or(&Value::Null), value)),
        };
    }
    values.into()
}
