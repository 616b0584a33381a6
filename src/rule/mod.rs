mod watch;

use std::fmt;

pub use watch::Watch;
pub(crate) use watch::{and_operators, manifests};

use crate::{Kind, Object, Operation, Policy, Severity, StepKind};

/// The annotation that waives rules for one object: a comma-separated list of ids.
pub(crate) const WAIVER: &str = "statewarden/ignore";

/// One rule's declaration. Its documentation, webhook rules and RBAC are all generated from this.
#[non_exhaustive]
pub struct Rule {
    /// The name in messages, settings and waivers.
    pub id: &'static str,
    /// The policy that it is filed under. Its module runs the rule only if that has an `action`.
    pub policy: Policy,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Why that matters, in Markdown.
    pub explanation: &'static str,
    /// What to do about it, in Markdown.
    pub remedy: &'static str,
    /// What looks similar and passes, in Markdown.
    pub leaves_alone: &'static str,
    /// What other programs print when that happens. [`Rule::error_texts`] adds those of the engines.
    pub(crate) errors: &'static [ErrorText],
    /// The default at admission, or none if the rule cannot run there.
    pub action: Option<Action>,
    /// The default outside admission, or none if the rule cannot run there.
    pub severity: Option<Severity>,
    /// The kinds that it judges.
    pub watches: &'static [Watch],
    /// The kinds that it may get from the cluster.
    pub reads: &'static [Kind],
    /// Those of `reads` that it may also list.
    pub lists: &'static [Kind],
    /// Whether what it finds deletes or strands data.
    pub loses_data: bool,
    /// What the commands and edits of its fixes may do.
    pub steps: &'static [StepKind],
    /// Whether it also judges every custom resource outside admission, even of a kind that no rule knows.
    pub(crate) judges_custom_kinds: bool,
    /// Whether it may deny controllers, which are otherwise only warned.
    pub(crate) binds_controllers: bool,
    /// What its errors do to the deploy, other than by a refusal of the API server.
    pub(crate) fails: Fails,
}

/// What a problem makes fail.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Fails {
    #[default]
    Nothing,
    Deploy,
    /// A deploy that waits for its pods and PVCs.
    Readiness,
}

/// Part of an error that another program prints, letter for letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ErrorText {
    /// The program that prints it.
    pub program: &'static str,
    /// The text. A `…` stands for a part that varies: between quotes, for one name.
    pub text: &'static str,
    /// The `reason` of the Event that carries it, if one does.
    pub event: Option<&'static str>,
    /// Whether what the rule finds is the usual cause of the error, and not just one of several.
    pub is_usual_cause: bool,
}

/// What a rule does with a finding at admission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Do not run the rule.
    Off,
    /// Allow, with a warning.
    Warn,
    /// Deny.
    Deny,
    /// Repair the object where that is safe, and otherwise deny.
    Mutate,
}

impl Rule {
    /// What a declaration may leave out.
    pub(crate) const DEFAULTS: Rule = Rule {
        id: "",
        policy: Policy::All,
        summary: "",
        explanation: "",
        remedy: "",
        leaves_alone: "",
        errors: &[],
        action: None,
        severity: None,
        watches: &[],
        reads: &[],
        lists: &[],
        loses_data: false,
        steps: &[],
        judges_custom_kinds: false,
        binds_controllers: false,
        fails: Fails::Nothing,
    };

    /// Whether it judges objects of this one's kind, at admission or outside it.
    pub(crate) fn judges(&self, object: &Object) -> bool {
        self.watches.iter().any(|watch| object.is(watch.kind)) || (self.judges_custom_kinds && object.is_custom())
    }

    /// Whether a request calls it. `scaled_to` is the count in one to the `scale` subresource.
    pub(crate) fn is_called_by(&self, operation: Operation, object: &Object, scaled_to: Option<i64>) -> bool {
        self.watches.iter().any(|watch| {
            let suits_subresource = match (watch.scale, scaled_to) {
                (Some(matters), Some(replicas)) => matters(replicas),
                (scale, replicas) => scale.is_none() && replicas.is_none(),
            };
            object.is(watch.kind) && watch.operations.contains(&operation) && suits_subresource
        })
    }

    /// Whether the object's `statewarden/ignore` names it.
    pub fn is_waived_on(&self, object: &Object) -> bool {
        object.annotation_list(WAIVER).any(|id| id == self.id)
    }
}

impl ErrorText {
    pub(crate) const fn new(program: &'static str, text: &'static str) -> Self {
        Self { program, text, event: None, is_usual_cause: true }
    }

    pub(crate) const fn event(self, reason: &'static str) -> Self {
        Self { event: Some(reason), ..self }
    }

    /// For a rule that finds only one of the error's causes.
    pub(crate) const fn sometimes(self) -> Self {
        Self { is_usual_cause: false, ..self }
    }
}

/// The errors that several rules declare.
impl ErrorText {
    pub(crate) const MULTI_ATTACH: Self =
        Self::new("kube-controller-manager", "Multi-Attach error").event("FailedAttachVolume");
    pub(crate) const ONE_POD_ONLY: Self =
        Self::new("kube-scheduler", "PersistentVolumeClaim with ReadWriteOncePod access mode")
            .event("FailedScheduling");
    pub(crate) const PROGRESS_DEADLINE: Self =
        Self::new("kubectl rollout status, Argo CD", "exceeded its progress deadline");
    pub(crate) const PVC_STILL_EXISTS: Self =
        Self::new("kube-apiserver", r#"object is being deleted: persistentvolumeclaims "…" already exists"#);
    pub(crate) const PVC_BEING_DELETED: Self =
        Self::new("kube-scheduler", r#"persistentvolumeclaim "…" is being deleted"#).event("FailedScheduling");
    pub(crate) const PVC_NOT_FOUND: Self =
        Self::new("kube-scheduler", r#"persistentvolumeclaim "…" not found"#).event("FailedScheduling");
    pub(crate) const PVC_IMMUTABLE: Self =
        Self::new("kube-apiserver", "is immutable after creation except resources.requests");
    pub(crate) const FIELD_IMMUTABLE: Self = Self::new("kube-apiserver", "field is immutable");
    pub(crate) const STATEFULSET_FORBIDDEN: Self =
        Self::new("kube-apiserver", "updates to statefulset spec for fields other than");
    pub(crate) const RESIZE_FAILED: Self =
        Self::new("external-resizer", r#"resize volume "…" by resizer "…" failed"#).event("VolumeResizeFailed");
    pub(crate) const OPERATOR_RECREATES: Self =
        Self::new("prometheus-operator", "recreating StatefulSet because the update operation wasn't possible");
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.id)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Deny => "deny",
            Self::Mutate => "mutate",
        })
    }
}
