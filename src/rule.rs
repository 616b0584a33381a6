use std::fmt;

use crate::{Kind, Object, Operation, Policy, Severity, StepKind};

/// The annotation that waives rules for one object: a comma-separated list of ids.
pub(crate) const WAIVER: &str = "statewarden/ignore";

/// One rule's declaration. Its documentation, webhook rules and RBAC are all generated from this.
#[non_exhaustive]
pub struct Rule {
    /// The name in messages, settings and waivers.
    pub id: &'static str,
    /// The module that holds it.
    pub policy: Policy,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Why that matters, in Markdown.
    pub explanation: &'static str,
    /// What to do about it, in Markdown.
    pub remedy: &'static str,
    /// What looks similar and passes, in Markdown.
    pub leaves_alone: &'static str,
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
    /// Whether it may deny controllers, which are otherwise only warned.
    pub(crate) binds_controllers: bool,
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

/// A kind that a rule judges, and the requests for which it is called.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Watch {
    /// The kind.
    pub kind: Kind,
    /// Empty if the kind is judged only outside admission.
    pub operations: &'static [Operation],
    /// For the `scale` subresource: which replica counts are worth looking up the parent for.
    pub(crate) scale: Option<fn(i64) -> bool>,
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
        action: None,
        severity: None,
        watches: &[],
        reads: &[],
        lists: &[],
        loses_data: false,
        steps: &[],
        binds_controllers: false,
    };

    /// Whether it judges objects of this one's kind, at admission or outside it.
    pub(crate) fn judges(&self, object: &Object) -> bool {
        self.watches.iter().any(|watch| object.is(watch.kind))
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

impl Watch {
    pub(crate) const fn on(kind: Kind, operations: &'static [Operation]) -> Self {
        Self { kind, operations, scale: None }
    }

    pub(crate) const fn writes(kind: Kind) -> Self {
        Self::on(kind, &[Operation::Create, Operation::Update])
    }

    pub(crate) const fn manifests(kind: Kind) -> Self {
        Self::on(kind, &[])
    }

    pub(crate) const fn scale(kind: Kind, matters: fn(i64) -> bool) -> Self {
        Self { kind, operations: &[Operation::Update], scale: Some(matters) }
    }

    /// The resource as a webhook rule names it, such as `deployments/scale`.
    pub fn resource(&self) -> String {
        format!("{}{}", self.kind.plural(), if self.scale.is_some() { "/scale" } else { "" })
    }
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
