use super::{
    UPDATES, engine_step_fails, operated, pairs,
    transition::{self, Transition},
    upgrade_advice::{Servers, sentences},
};
use crate::{
    engines::{Direction, Risk, VersionChange},
    model::operators::Outcome,
    rule::{ErrorText, and_operators},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "engine-step-risky",
    policy: Policy::DataContinuity,
    summary: "A database's new version cannot be rolled back, needs preparation, or may refuse the data",
    explanation: "Many engines convert their data on the first start of a new major or minor version. From then on \
        `helm rollback`, `--atomic` and a revert all bring back a version that cannot read it.\n\n\
        The rule also reports what [`engine-step-fails`](engine-step-fails.md) cannot be sure of: a downgrade, which \
        may be the revert of an upgrade that never started; an upgrade that is unsupported but may work; a floating \
        tag; and a version newer than [those known](../engines.md). For PostgreSQL it reports a change of C library \
        too, also where a tag without a suffix has moved to another Debian release. Of [an operator](../operators.md) that upgrades the data itself, it reports an upgrade that stops the cluster.",
    remedy: "Take a backup that the old version can restore, and do what the finding says before you deploy. \
        `statewarden/data-version` with the new version silences it for that version.",
    leaves_alone: "Patch releases, upgrades that can be rolled back, and containers without a PVC.",
    errors: &[
        ErrorText::new("MySQL", "Invalid MySQL server downgrade"),
        ErrorText::new("etcd", "cluster cannot be downgraded"),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: and_operators!(*UPDATES, &[Operation::Update], Outcome::LeftToEngine | Outcome::Risky),
    ..Rule::DEFAULTS
};

const BACK_UP: &str = "First take a backup that the old version can restore.";

pub(crate) fn check(change: &Change, cx: Context) {
    for transition in transition::among(&pairs::unless_routine(change, cx)) {
        if engine_step_fails::failing_step(&transition).is_some() {
            continue;
        }
        let (Transition { old, new, claim }, object) = (&transition, transition.object());
        let report = |message, advice| {
            let finding = cx.finding(object, transition.image_field(), message).key(claim).advice(advice);
            cx.report(finding.label(format!("was {}", old.process.container.image())).advisory());
        };
        if let Some((risk, advice)) =
            transition.version_change().and_then(|step| risk(Servers::of(&transition), claim, &step))
        {
            report(format!("{object} goes from {old} to {new}, {risk}"), advice);
        } else if new.server().series() == old.server().series()
            && let Some(caution) = new.caution_after(old)
        {
            let image = new.process.container.image();
            report(format!("{object} moves to the image {image}, which {}", caution.effect), caution.advice);
        }
    }
    check_resource(change, cx);
}

fn check_resource(change: &Change, cx: Context) {
    let resource = change.object();
    for reaction in operated::reactions(change, cx, |outcome| outcome == Outcome::Risky) {
        cx.report(reaction.finding(resource, "", cx).advisory());
    }
    for reaction in operated::reactions(change, cx, |outcome| outcome == Outcome::LeftToEngine) {
        let Some((servers, step)) = operated::step(&reaction).filter(|(_, step)| !operated::fails(&reaction, step))
        else {
            continue;
        };
        let Some((risk, advice)) = risk(servers, &operated::claim(&reaction), &step) else { continue };
        let message = format!("{resource} goes from {} to {}, {risk}", servers.old, servers.new);
        let finding = cx.finding(resource, reaction.edit.field(), message).label(format!("was {}", servers.old));
        cx.report(finding.advice(advice).advisory());
    }
}

/// The end of the message, and the advice.
fn risk(servers: Servers, claim: &str, step: &VersionChange) -> Option<(String, String)> {
    let Servers { old, new } = servers;
    let data = format!("the data in PVC {claim:?}");
    let title = new.engine.title;
    Some(match (step.risk, step.direction) {
        (Risk::Safe, _) => return None,
        (Risk::OneWay, _) => {
            (format!("after which a rollback may find {data} unreadable"), sentences([BACK_UP, step.preparation]))
        }
        (Risk::Unreadable, _) => (
            format!("and the tags do not show whether the new version can open {data}"),
            format!("Use a tag that names the version of {title}, so that the change can be checked. {BACK_UP}"),
        ),
        (Risk::TooNew, _) => (
            format!("which may not open {data}: statewarden knows {title} up to {}", new.newest_known()?),
            if step.stops.is_empty() {
                format!("Read its upgrade notes. {BACK_UP}")
            } else {
                sentences(["Read its upgrade notes.", &servers.upgrade_path(step)])
            },
        ),
        (Risk::Doubtful | Risk::Refused, Direction::Down) => (
            format!(
                "which {} open {data} if {old} has run on it",
                if step.risk == Risk::Refused { "cannot" } else { "may not" }
            ),
            sentences([
                "If this reverts an upgrade that never started, go ahead. Otherwise keep the newer image.",
                step.transfer,
            ]),
        ),
        (Risk::Doubtful, Direction::Up) if !step.unless.is_empty() => (
            format!("which cannot open {data} unless {}, and the input does not show that", step.unless),
            step.transfer.to_owned(),
        ),
        (Risk::Doubtful, Direction::Up) if !step.condition.is_empty() => (
            format!("which cannot open {data} if that was written {}", step.condition),
            format!("If so, keep {} for now. {}", servers.old_setting(), step.transfer),
        ),
        (Risk::Doubtful | Risk::Refused, Direction::Up) => {
            (format!("which may refuse {data}"), sentences([&servers.pin(), &servers.upgrade_path(step)]))
        }
    })
}
