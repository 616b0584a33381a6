//! How controllers replace their pods.

use super::{Json, Kind, Object, Workload};

/// Holds Grafana's rollout-operator back from a StatefulSet.
pub(crate) const ROLLOUT_PAUSED: &str = "grafana.com/rollout-paused";

/// How a new pod comes to run beside the one old pod that it replaces.
pub(crate) struct Surge {
    /// The field that says so.
    pub field: &'static str,
    /// Why the old pod stays until the new one is ready. None if it goes without waiting.
    pub cause_of_wait: Option<String>,
}

/// Which of a StatefulSet's pods its controller replaces when the template changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UpdateStrategy {
    OnDelete,
    /// None, but Grafana's rollout-operator deletes them, as long as fewer than so many are not ready.
    ByOperator {
        max_unavailable: i64,
    },
    /// The same while it is told to wait.
    Paused,
    /// All but the first so many.
    RollingUpdate {
        partition: i64,
    },
}

/// The numbers of a Deployment's rolling update, resolved for one replica.
///
/// With more replicas on a single-node claim, no strategy helps.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RollingUpdate {
    pub max_surge: Json,
    pub max_unavailable: Json,
}

impl RollingUpdate {
    /// What the server fills in.
    pub fn default_for(deployment: &Object) -> Self {
        let default = if deployment.api_version() == "extensions/v1beta1" { Json::from(1) } else { Json::from("25%") };
        Self { max_surge: default.clone(), max_unavailable: default }
    }

    pub fn no_surge() -> Self {
        Self { max_surge: 0.into(), max_unavailable: 1.into() }
    }

    /// Nothing for a Deployment that does not roll.
    pub fn of(deployment: &Object) -> Option<Self> {
        let strategy = deployment.at("spec.strategy");
        if strategy["type"].text().is_some_and(|name| name != "RollingUpdate") {
            return None;
        }
        Some(Self::default_for(deployment).with(&strategy["rollingUpdate"]))
    }

    fn with(self, numbers: &Json) -> Self {
        let number = |key, default| Some(&numbers[key]).filter(|set| !set.is_null()).cloned().unwrap_or(default);
        Self {
            max_surge: number("maxSurge", self.max_surge),
            max_unavailable: number("maxUnavailable", self.max_unavailable),
        }
    }

    fn surge(&self, field: &'static str) -> Option<Surge> {
        let cause = || match self.max_unavailable.text() {
            Some(percentage) => format!("with 1 replica, maxUnavailable {percentage} rounds down to 0"),
            None => "maxUnavailable is 0".to_owned(),
        };
        self.surges().then(|| Surge { field, cause_of_wait: self.waits_for_new_pod().then(cause) })
    }

    /// Whether a new pod is started beside the old one. A percentage rounds up.
    fn surges(&self) -> bool {
        self.max_surge.int().or_else(|| percent(&self.max_surge)).is_some_and(|surge| surge > 0)
    }

    /// Whether the old pod stays until the new one is ready. A percentage rounds down, and if both numbers come to 0
    /// the controller lets one pod go.
    fn waits_for_new_pod(&self) -> bool {
        count_of(&self.max_unavailable, 1) == Some(0) && self.surges()
    }

    pub fn to_json(&self) -> Json {
        Json::map([("maxSurge", self.max_surge.clone()), ("maxUnavailable", self.max_unavailable.clone())])
    }
}

impl Surge {
    pub fn of(object: &Object) -> Option<Self> {
        match object.kind()? {
            Kind::Deployment => RollingUpdate::of(object)?.surge("spec.strategy.type"),
            Kind::Rollout => Self::of_rollout(object),
            _ => None,
        }
    }

    /// `utils/replicaset/canary.go` and `rollout/bluegreen.go` in argoproj/argo-rollouts.
    fn of_rollout(rollout: &Object) -> Option<Self> {
        let waiting = |field, cause: &str| Some(Self { field, cause_of_wait: Some(cause.to_owned()) });
        let canary = rollout.at("spec.strategy.canary");
        if rollout.at("spec.strategy.blueGreen").is_map() {
            return waiting("spec.strategy.blueGreen", "blue and green run side by side");
        }
        if !canary.is_map() {
            return None;
        }
        if canary["trafficRouting"].is_map() {
            return waiting("spec.strategy.canary.trafficRouting", "traffic moves only to a canary that is ready");
        }
        // Argo Rollouts reads any string as a percentage.
        let spelt = |number: Json| match number.text() {
            Some(text) if !text.ends_with('%') => format!("{text}%").as_str().into(),
            _ => number,
        };
        let RollingUpdate { max_surge, max_unavailable } = RollingUpdate::default_for(rollout).with(canary);
        let rolling = RollingUpdate { max_surge: spelt(max_surge), max_unavailable: spelt(max_unavailable) };
        let runs_both = |step: &Json| {
            let is_partial = step["setWeight"].int().is_some_and(|weight| (1..100).contains(&weight));
            step["experiment"].is_map() || (is_partial && rolling.surges())
        };
        if canary["steps"].items().iter().any(runs_both) {
            return waiting("spec.strategy.canary.steps", "a step runs a canary beside the stable pod");
        }
        rolling.surge("spec.strategy.canary")
    }
}

impl UpdateStrategy {
    pub fn of(set: &Object) -> Self {
        let default = if set.api_version() == "apps/v1beta1" { "OnDelete" } else { "RollingUpdate" };
        match set.at("spec.updateStrategy.type").text().unwrap_or(default) {
            "OnDelete" if set.label("rollout-group").is_null() => Self::OnDelete,
            // `updateStatefulSetPods` in grafana/rollout-operator
            "OnDelete" if set.annotation(ROLLOUT_PAUSED) == "true" => Self::Paused,
            "OnDelete" => {
                let (limit, replicas) = (set.annotation("rollout-max-unavailable"), set.at("spec.replicas").int());
                let limit = limit.scalar().and_then(|it| it.parse().ok()).or_else(|| count_of(limit, replicas?));
                Self::ByOperator { max_unavailable: limit.unwrap_or(1).max(1) }
            }
            _ => Self::RollingUpdate {
                partition: set.at("spec.updateStrategy.rollingUpdate.partition").int().unwrap_or(0),
            },
        }
    }
}

impl Workload<'_> {
    /// How many of its pods a new template replaces.
    pub(crate) fn rolled_pods(self) -> i64 {
        match UpdateStrategy::of(self.object) {
            UpdateStrategy::OnDelete | UpdateStrategy::Paused => 0,
            UpdateStrategy::ByOperator { .. } => self.replicas().max(0),
            UpdateStrategy::RollingUpdate { partition } => self.replicas().saturating_sub(partition).max(0),
        }
    }

    /// How many of them a Deployment or a StatefulSet may stop at once, and the field that says so.
    pub(crate) fn pods_down_at_once(self) -> (i64, &'static str) {
        let (object, all) = (self.object, self.rolled_pods());
        let (count, field) = match RollingUpdate::of(object) {
            _ if object.at("spec.updateStrategy.type") == "Recreate" => (Some(all), "spec.updateStrategy.type"),
            _ if let UpdateStrategy::ByOperator { max_unavailable } = UpdateStrategy::of(object) => {
                (Some(max_unavailable), "metadata.annotations.rollout-max-unavailable")
            }
            _ if object.is(Kind::StatefulSet) => {
                let field = "spec.updateStrategy.rollingUpdate.maxUnavailable";
                (count_of(object.at(field), self.replicas()), field)
            }
            Some(rolling) => (count_of(&rolling.max_unavailable, all), "spec.strategy.rollingUpdate.maxUnavailable"),
            None => (Some(all), "spec.strategy.type"),
        };
        (count.unwrap_or(1).min(all), field)
    }
}

/// A number of pods, or a percentage of them rounded down.
fn count_of(number: &Json, replicas: i64) -> Option<i64> {
    number.int().or_else(|| Some(percent(number)?.saturating_mul(replicas) / 100))
}

pub(super) fn percent(json: &Json) -> Option<i64> {
    json.text()?.strip_suffix('%')?.parse().ok()
}
