use super::{
    UPDATES, pairs,
    transition::{self, Transition},
};
use crate::{
    engines::FirstStart,
    finding::Evidence,
    model::process::{Value, Visibility},
    release::Side,
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "init-value-changed",
    policy: Policy::DataContinuity,
    summary: "A password, user or database name changes, but the database reads it only on its first start",
    explanation: "Most database images apply [such values](../engines.md) only to an empty data directory. The server \
        keeps the old password, while clients and probes get the new one and can no longer log in.\n\n\
        The rule follows a value through `env`, `envFrom` and `_FILE` variables into the Secrets and ConfigMaps of the \
        input. A module reads no Secret, so admission sees only values written in the workload. When one has changed, \
        `statewarden helm` renders the chart again: a value that differs again is generated at random, which is an \
        error. `helm template` finds nothing with `lookup`, so two such renders differ even where the chart would keep \
        its password. No value is ever printed.",
    remedy: "Keep the old value; most charts take an `existingSecret`. To rotate a password, change it in the database \
        first, and then in the manifest.",
    leaves_alone: "The same value from another source, values that are applied on every start, such as Redis's password, \
        and a data directory that moves. A source that changes and cannot be read gets a note in the CLI.",
    errors: &[
        ErrorText::new("PostgreSQL", "password authentication failed for user").sometimes(),
        ErrorText::new("MySQL", "Access denied for user … (using password: YES)").sometimes(),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: UPDATES,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    for transition in transition::among(&pairs::unless_routine(change, cx)) {
        let Transition { old, new, .. } = &transition;
        if transition.moved().is_some() || old.engine.id != new.engine.id {
            continue;
        }
        let mut unseen = Vec::new();
        for first_start in new.engine.first_start.iter().filter(|value| !(value.is_reapplied)(new.process)) {
            let Some((name, now)) = new.given(first_start) else { continue };
            let was = old.given(first_start).map(|(_, was)| was);
            match was {
                Some(was) if was.text == now.text => {}
                Some(was) if !was.is_known() || !now.is_known() => {
                    unseen.extend(
                        (was.visibility.min(now.visibility) < Visibility::Perhaps).then_some((name, now.field)),
                    );
                }
                // Another image has other defaults, and an empty value is none.
                None if !now.is_known() || old.layout.images != new.layout.images || is_default(&now, first_start) => {}
                _ => cx.report(finding(&transition, first_start, name, now, change, cx)),
            }
        }
        if change.has_manifest()
            && let Some((_, field)) = unseen.first()
        {
            let (object, names) = (transition.object(), prose::list(unseen.iter().map(|(name, _)| name)));
            let message = format!(
                "{object} could not be checked for a change to {names}: the Secret, ConfigMap or file that holds \
                 the value is not in the input"
            );
            let advice = "Pass the Secret or ConfigMap as it is deployed, with --from or --with.";
            cx.report(cx.finding(object, field.clone(), message).with_evidence(Evidence::Unchecked).advice(advice));
        }
    }
}

fn is_default(value: &Value, first_start: &FirstStart) -> bool {
    value.text.is_empty() || value.text == first_start.default
}

fn finding<'a>(
    transition: &Transition,
    first_start: &FirstStart,
    name: &str,
    now: Value,
    change: &'a Change,
    cx: Context<'a>,
) -> Finding {
    let (object, what, title) = (transition.object(), first_start.what, transition.new.engine.title);
    let is_random = second_render(transition, first_start, change, cx).is_some_and(|again| again.text != now.text);
    let (verb, advice) = if is_random {
        let advice = "Pin the value that is deployed now, in the chart's values or through its existingSecret.";
        ("generates a new", advice.to_owned())
    } else {
        let place = transition.new.engine.changed_in;
        ("gets another", format!("Keep the old value. Or make the change in {place} first, and then deploy this."))
    };
    let when = if is_random { " on each render" } else { "" };
    let message = format!("{object} {verb} {what} in {name}{when}, but {title} keeps what it had on its first start");
    let finding = cx.finding(object, now.field, message).label("read only while the data directory is empty");
    let finding = match now.source {
        Some((source, key)) => finding.related(&source, key, "the value is from here"),
        None => finding,
    };
    let finding = finding.key(name).advice(advice);
    if is_random { finding.graded(Severity::Error) } else { finding.advisory() }
}

fn second_render<'a>(
    transition: &Transition,
    first_start: &FirstStart,
    change: &'a Change,
    cx: Context<'a>,
) -> Option<Value> {
    let containers = pairs::resolve(Workload::of(change.second_render()?)?, Side::SecondRender, cx);
    let name = transition.new.process.container.name();
    let same = containers.iter().find(|it| it.process.container.name() == name)?;
    same.engine()?.given(first_start).map(|(_, value)| value).filter(Value::is_known)
}
