//! A namespace's pod templates before and after an upgrade, as a Service's selector finds them.

use super::ByLabel;
use crate::{
    Change, Object,
    model::{Json, Workload, series},
};

const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";

/// Controllers put these on pods, so no template has them.
const ADDED_LABELS: [&str; 6] = [
    POD_NAME,
    "apps.kubernetes.io/pod-index",
    "controller-revision-hash",
    "pod-template-generation",
    "pod-template-hash",
    "rollouts-pod-template-hash",
];

pub(crate) struct Templates {
    all: Vec<Template>,
    before: ByLabel,
    after: ByLabel,
}

/// One workload.
pub(crate) struct Template {
    before: Option<Object>,
    /// A workload that is no longer rendered stays, unless its deployer is sure to delete it.
    after: Option<Object>,
}

impl Templates {
    pub(super) fn new(changes: &[&Change], outside: impl Iterator<Item = Object>) -> Self {
        let own = changes.iter().map(|change| Template {
            before: change.before().cloned(),
            after: (!change.is_deletion()).then(|| change.object().clone()),
        });
        let others = outside.map(|object| Template { before: Some(object.clone()), after: Some(object) });
        let (with_data, rest): (Vec<_>, Vec<_>) =
            own.chain(others).partition(|template| template.with_data().is_some());
        let all: Vec<_> = with_data.into_iter().chain(rest).collect();
        let [before, after] = [Template::before, Template::after].map(|side| {
            ByLabel::new(all.iter().enumerate().filter_map(|(position, it)| Some((position, side(it)?.pod_labels()))))
        });
        Self { all, before, after }
    }

    /// The workloads whose pods a selector matches so far, those with data first.
    pub fn selected_before<'a>(&'a self, selector: &'a Json) -> impl Iterator<Item = &'a Template> {
        let candidates = self.candidates(&self.before, selector);
        candidates.filter(|template| template.before().is_some_and(|old| old.is_selected_by(selector)))
    }

    /// Those whose pods it will match.
    pub fn selected_after<'a>(&'a self, selector: &'a Json) -> impl Iterator<Item = &'a Template> {
        let candidates = self.candidates(&self.after, selector);
        candidates.filter(|template| template.after().is_some_and(|new| new.is_selected_by(selector)))
    }

    /// Whether a template has a label with this key, or Kubernetes adds one.
    pub fn know(&self, key: &str) -> bool {
        ADDED_LABELS.contains(&key) || self.before.has_key(key) || self.after.has_key(key)
    }

    fn candidates<'a>(&'a self, side: &'a ByLabel, selector: &'a Json) -> impl Iterator<Item = &'a Template> {
        let written = selector.entries().filter(|(key, _)| !ADDED_LABELS.contains(key));
        side.candidates(written).iter().map(|position| &self.all[*position])
    }
}

impl Template {
    pub fn before(&self) -> Option<Workload<'_>> {
        Workload::of(self.before.as_ref()?)
    }

    pub fn after(&self) -> Option<Workload<'_>> {
        Workload::of(self.after.as_ref()?)
    }

    /// The workload as it is, if it keeps data for good.
    pub fn with_data(&self) -> Option<Workload<'_>> {
        self.before().filter(|workload| workload.is_long_running() && workload.has_claims())
    }
}

impl Workload<'_> {
    /// Whether a Service's selector can match its pods.
    pub(crate) fn is_selected_by(self, selector: &Json) -> bool {
        selector.entries().all(|entry| self.has_pod_label(entry))
    }

    pub(crate) fn has_pod_label(self, (key, value): (&str, &Json)) -> bool {
        match key {
            POD_NAME => value.text().and_then(series::split).is_some_and(|(set, _)| set == self.object.name()),
            _ => ADDED_LABELS.contains(&key) || self.pod_labels()[key].scalar() == value.scalar(),
        }
    }
}
