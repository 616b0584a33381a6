//! The declarations, in the shape that the templates read.

use serde::Serialize;
use statewarden::{Action, Policy, Rule};

use crate::needs::Needs;

#[derive(Serialize)]
pub struct Project {
    version: &'static str,
    license: &'static str,
    keywords: &'static [&'static str],
    /// Where the Artifact Hub files say that the modules are. Set it before publishing them.
    registry: &'static str,
    /// Artifact Hub's date for this version.
    released: &'static str,
    pub bundle: Module,
    pub policies: Vec<Module>,
}

#[derive(Serialize)]
pub struct Module {
    pub name: &'static str,
    title: String,
    is_bundle: bool,
    summary: &'static str,
    pub rules: Vec<RuleFacts>,
    /// With every rule on.
    needs: Needs,
    /// With the default settings.
    default_needs: Needs,
    example: Example,
}

#[derive(Serialize)]
pub struct RuleFacts {
    pub id: &'static str,
    policy: &'static str,
    pub summary: &'static str,
    explanation: &'static str,
    remedy: &'static str,
    leaves_alone: &'static str,
    errors: Vec<ErrorFacts>,
    /// `admission`, or else `ci` or `scan`.
    runs_in: &'static str,
    action: Option<String>,
    /// The actions that make a difference to it.
    choices: &'static [&'static str],
    severity: Option<String>,
    needs: Needs,
}

#[derive(Serialize)]
struct ErrorFacts {
    text: &'static str,
    program: &'static str,
    event: Option<&'static str>,
}

/// A folder under examples/, and the optional files that it has.
#[derive(Serialize)]
struct Example {
    folder: String,
    has_settings: bool,
    has_replay: bool,
}

impl Project {
    pub fn gather() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            license: env!("CARGO_PKG_LICENSE"),
            keywords: &["storage", "statefulset", "persistentvolumeclaim", "helm", "upgrade"],
            registry: "registry.example.com/statewarden",
            released: "2026-12-25T00:00:00Z",
            bundle: Module::of(Policy::All),
            policies: Policy::ALL.iter().copied().filter(|policy| *policy != Policy::All).map(Module::of).collect(),
        }
    }
}

impl Module {
    fn of(policy: Policy) -> Self {
        let is_bundle = policy == Policy::All;
        Self {
            name: policy.name(),
            title: if is_bundle { "statewarden".to_owned() } else { format!("statewarden: {}", policy.name()) },
            is_bundle,
            summary: policy.summary(),
            rules: policy.rules().map(RuleFacts::of).collect(),
            needs: Needs::of(policy.rules()),
            default_needs: Needs::of(policy.rules().filter(|rule| rule.action != Some(Action::Off))),
            example: Example::of(policy),
        }
    }
}

impl RuleFacts {
    fn of(rule: &'static Rule) -> Self {
        let can_repair = rule.action == Some(Action::Mutate);
        let errors = rule.error_texts().into_iter();
        Self {
            id: rule.id,
            policy: rule.policy.name(),
            summary: rule.summary,
            explanation: rule.explanation.trim(),
            remedy: rule.remedy.trim(),
            leaves_alone: rule.leaves_alone.trim(),
            errors: errors.map(|it| ErrorFacts { text: it.text, program: it.program, event: it.event }).collect(),
            runs_in: match rule.action {
                Some(_) => "admission",
                None if rule.is_scan_only() => "scan",
                None => "ci",
            },
            action: rule.action.map(|action| action.to_string()),
            choices: if can_repair { &["mutate", "deny", "warn", "off"] } else { &["deny", "warn", "off"] },
            severity: rule.severity.map(|severity| severity.to_string()),
            needs: Needs::of([rule]),
        }
    }
}

impl Example {
    fn of(policy: Policy) -> Self {
        let name = match policy {
            Policy::HookClaims => "hook-claim",
            Policy::FrozenFields => "frozen-statefulset",
            Policy::ClaimResize => "stalled-resize",
            Policy::RecreateLoop => "recreate-loop",
            Policy::ClaimProtection => "protected-claim",
            Policy::DataContinuity => "postgres-major",
            _ => "multi-attach",
        };
        let folder = format!("examples/{name}");
        let has = |file| crate::repository().join(&folder).join(file).exists();
        Self { has_settings: has("settings.yaml"), has_replay: has("replay.yaml"), folder }
    }
}
