use crate::{
    release::{grouped, or_empty},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "competing-operators",
    policy: Policy::RecreateLoop,
    summary: "Two prometheus-operators manage the same resources",
    explanation: "Each operator rewrites the StatefulSet with its own defaults, so the pods are replaced over and \
        over. The second operator is often a stray release, or one that came with the platform.",
    remedy: "Remove one, or keep them apart with `--namespaces`, `--deny-namespaces` or `--controller-id`.",
    leaves_alone: "Operators with different controller ids or instance selectors, with no namespace in common, scaled to 0, \
        or whose scope comes from an environment variable.",
    errors: &[ErrorText::OPERATOR_RECREATES.sometimes()],
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Deployment)],
    reads: &[Kind::Deployment],
    lists: &[Kind::Deployment],
    ..Rule::DEFAULTS
};

const SELECTOR: &str = "prometheus-instance-selector";

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(object) = change.after() else { return };
    let Some(operator) = Operator::of(object) else { return };
    let Some(deployments) = cx.list(Kind::Deployment, None) else { return };
    let by_scope = cx.release().memo("operators", "", || {
        let operators =
            deployments.iter().zip(0usize..).filter_map(|(it, position)| Some((Operator::of(it)?, position)));
        grouped(operators.flat_map(|(it, position)| it.scopes().into_iter().map(move |scope| (scope, position))))
    });
    let competes = |position: &&usize| {
        let other = deployments.get(**position).filter(|other| other.id() != object.id());
        other.and_then(Operator::of).is_some_and(|other| operator.competes_with(&other))
    };
    let competitors = operator
        .competing_scopes()
        .into_iter()
        .filter_map(|scope| or_empty(by_scope.get(&scope)).iter().find(competes));
    let Some(competitor) = competitors.min().map(|position| &deployments[*position]) else { return };

    let message = format!(
        "{object} and {competitor} are both prometheus-operator and watch the same namespaces, so they will keep \
         replacing each other's pods"
    );
    let finding =
        cx.finding(object, "metadata.name", message).related(competitor, "metadata.name", "the other operator");
    cx.report(
        finding.advice("Remove one, or keep them apart with --namespaces, --deny-namespaces or --controller-id."),
    );
}

/// A controller id, an instance selector and a namespace. An empty one leaves out nothing; none stands for whichever.
type Scope = (String, Option<String>, Option<String>);

struct Operator<'a> {
    arguments: Vec<&'a str>,
}

impl<'a> Operator<'a> {
    fn of(deployment: &'a Object) -> Option<Self> {
        let workload = Workload::of(deployment).filter(|workload| workload.replicas() > 0)?;
        let container = workload.main_containers().find(|container| is_operator_image(container.at("image")))?;
        let arguments = ["command", "args"].into_iter().flat_map(|key| container.at(key).items());
        Some(Self { arguments: arguments.filter_map(Json::text).collect() })
    }

    /// Go's flags take one dash or two, and their value after `=` or as the next argument.
    fn flag(&self, name: &str) -> &'a str {
        let value = self.arguments.iter().enumerate().rev().find_map(|(position, argument)| {
            match argument.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => self.arguments.get(position + 1).copied(),
                rest => rest.strip_prefix('='),
            }
        });
        value.unwrap_or_default()
    }

    fn names_in(&self, flag: &str) -> Vec<&'a str> {
        self.flag(flag).split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }

    /// The namespaces in which it looks for Prometheus resources. Empty means all.
    fn namespaces(&self) -> Vec<&'a str> {
        let own = self.names_in("prometheus-instance-namespaces");
        if own.is_empty() { self.names_in("namespaces") } else { own }
    }

    fn watches(&self, namespace: &str) -> bool {
        match self.namespaces().as_slice() {
            [] => !self.names_in("deny-namespaces").contains(&namespace),
            listed => listed.contains(&namespace),
        }
    }

    /// Its keys in the index of operators.
    fn scopes(&self) -> Vec<Scope> {
        let listed = self.namespaces();
        let namespaces = if listed.is_empty() { vec![""] } else { listed };
        self.scopes_of(&[Some(self.flag(SELECTOR)), None], namespaces.into_iter().map(Some).chain([None]))
    }

    /// The keys of the operators that may compete with it.
    fn competing_scopes(&self) -> Vec<Scope> {
        let (selector, listed) = (self.flag(SELECTOR), self.namespaces());
        let selectors = if selector.is_empty() { &[None][..] } else { &[Some(selector), Some("")] };
        let unbounded = if listed.is_empty() { None } else { Some("") };
        self.scopes_of(selectors, listed.into_iter().map(Some).chain([unbounded]))
    }

    fn scopes_of(&self, selectors: &[Option<&str>], namespaces: impl Iterator<Item = Option<&'a str>>) -> Vec<Scope> {
        let id = self.flag("controller-id");
        let scopes = namespaces.filter(|namespace| !namespace.is_some_and(is_variable)).flat_map(|namespace| {
            selectors.iter().map(move |selector| (id.into(), selector.map(String::from), namespace.map(String::from)))
        });
        scopes.collect()
    }

    fn competes_with(&self, other: &Self) -> bool {
        let listed = [self.namespaces(), other.namespaces()].concat();
        let is_shared =
            |namespace: &&str| !is_variable(namespace) && self.watches(namespace) && other.watches(namespace);
        let selectors = [self, other].map(|operator| operator.flag(SELECTOR));
        self.flag("controller-id") == other.flag("controller-id")
            && (selectors[0] == selectors[1] || selectors.contains(&""))
            && (listed.is_empty() || listed.iter().any(is_shared))
    }
}

fn is_variable(namespace: &str) -> bool {
    namespace.contains("$(")
}

/// Mirrors prefix the name, as in `rancher/mirrored-prometheus-operator-prometheus-operator`.
fn is_operator_image(image: &Json) -> bool {
    let name = image.text().and_then(|image| image.split('@').next()?.rsplit('/').next()?.split(':').next());
    name.is_some_and(|name| name.ends_with("prometheus-operator"))
}
