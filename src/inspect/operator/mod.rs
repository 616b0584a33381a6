//! What an operator does with a change to its resource.

mod running;
mod surroundings;

use std::ptr;

pub(crate) use running::{claims_in_use, claims_of, listed_claims_of};

use self::surroundings::Lookups;
use crate::{
    Change, Finding, Object,
    context::Context,
    model::operators::{EditKind, Fact, Operator, Outcome, ResourceEdit},
    prose,
};

/// The parts of a resource in which an edit can lie.
const READ: [&str; 3] = ["spec", "metadata.annotations", "metadata.labels"];

/// An edit, and the fact that holds for it.
pub(crate) struct Reaction {
    pub edit: ResourceEdit,
    pub fact: &'static Fact,
    /// The further edits for which the same fact holds, such as those of the other shards.
    pub alike: Vec<ResourceEdit>,
}

/// The edits that a change makes. A resource that is made anew meets only its old claims, and the data on them.
pub(crate) fn edits(change: &Change, cx: Context) -> Vec<ResourceEdit> {
    let Some((operator, resource)) = change.object().operator().zip(change.after()) else { return Vec::new() };
    let is_same = |old: &Object| READ.iter().all(|path| old.at(path) == resource.at(path));
    if change.is_stored() || change.is_skipped() || change.updated().is_some_and(|(old, _)| is_same(old)) {
        return Vec::new();
    }
    let new = operator.side(resource.json());
    let since = |old: &Object| operator.edits(&operator.side(old.json()), &new);
    if let Some(old) = change.updated().map(|(old, _)| old).or_else(|| cx.release().in_other_group(resource)) {
        return since(old);
    }
    let of_version = change.before().into_iter().flat_map(since).filter(|edit| edit.kind.is_of_version());
    of_version
        .chain([EditKind::Addition, EditKind::Creation].map(|kind| ResourceEdit::alone(kind, new.clone())))
        .collect()
}

/// The reactions to a change that have a wanted outcome. Nothing is looked up for any other.
pub(crate) fn reactions(change: &Change, cx: Context, wanted: fn(Outcome) -> bool) -> Vec<Reaction> {
    let resource = change.object();
    let Some(operator) = resource.operator() else { return Vec::new() };
    // That growth is blocked was told from the claims themselves.
    let is_held_back = |fact: &Fact| {
        matches!(fact.outcome, Outcome::Stalls { .. } | Outcome::Ignored) && fact.edit != EditKind::BlockedGrowth
    };
    let is_way_back =
        |(edit, fact): &(ResourceEdit, &Fact)| is_held_back(fact) && running::is_restored_by(edit, resource, cx);
    let answered = answers(operator, edits(change, cx), Lookups { resource, cx, wanted });
    merged(answered.into_iter().filter(|answer| !is_way_back(answer)))
}

/// The stalls that a stored resource is in, as it asks for something other than what runs.
pub(crate) fn stalls(resource: &Object, cx: Context) -> Vec<Reaction> {
    let Some(operator) = resource.operator() else { return Vec::new() };
    let declared = operator.side(resource.json());
    let mut edits = operator.edits(&running::side(&declared, resource, cx), &declared);
    edits.push(ResourceEdit::alone(EditKind::Status, declared));
    let wanted = |outcome| matches!(outcome, Outcome::Stalls { .. });
    merged(answers(operator, edits, Lookups { resource, cx, wanted }))
}

fn answers(operator: &Operator, edits: Vec<ResourceEdit>, lookups: Lookups) -> Vec<(ResourceEdit, &'static Fact)> {
    let is_wanted = |fact: &&Fact| (lookups.wanted)(fact.outcome);
    let may_matter = edits.into_iter().filter(|edit| operator.candidates(edit).iter().any(is_wanted));
    may_matter.filter_map(|edit| operator.answer(&edit, &lookups).filter(is_wanted).map(|fact| (edit, fact))).collect()
}

fn merged(answers: impl IntoIterator<Item = (ResourceEdit, &'static Fact)>) -> Vec<Reaction> {
    let mut reactions: Vec<Reaction> = Vec::new();
    for (edit, fact) in answers {
        let edit = ResourceEdit { kind: fact.edit, ..edit };
        match reactions.iter_mut().find(|reaction| ptr::eq(reaction.fact, fact)) {
            Some(reaction) => reaction.alike.push(edit),
            None => reactions.push(Reaction { edit, fact, alike: Vec::new() }),
        }
    }
    reactions
}

impl Reaction {
    pub fn edits(&self) -> impl Iterator<Item = &ResourceEdit> {
        [&self.edit].into_iter().chain(&self.alike)
    }

    /// Such as "PVCs data-db-0 and data-db-1": those that the edits give up.
    pub fn claims(&self) -> String {
        let names = self.edits().flat_map(|edit| {
            let kept = if edit.kind == EditKind::ScaleDown { edit.new.replicas().unwrap_or(0) } else { 0 };
            edit.old.series().into_iter().map(move |series| if kept > 0 { series.name(kept) } else { series.first() })
        });
        prose::named("PVC", &Vec::from_iter(names))
    }

    /// The resource and its edit, as the start of a message.
    pub fn subject(&self, resource: &Object) -> String {
        let more = match self.alike.len() {
            0 => String::new(),
            count => format!(" (and {count} more like it)"),
        };
        format!("{resource} {}{more}", self.edit)
    }

    /// `consequence` follows the edit in the message, as in ", which has no effect".
    pub fn finding(&self, resource: &Object, consequence: &str, cx: Context) -> Finding {
        let Self { edit, fact, .. } = self;
        let mut message = self.subject(resource) + consequence;
        if !fact.effect.is_empty() {
            let doubt = if fact.is_inferred { "probably " } else { "" };
            message += &format!(": the operator {doubt}{}", fact.effect);
        }
        if !fact.unless.is_empty() {
            message += &format!("; that is safe only if {}", fact.unless);
        }
        let was = edit.value(&edit.old);
        let advice = match fact.outcome {
            _ if !fact.advice.is_empty() => fact.advice,
            Outcome::Deletes | Outcome::Strands => {
                "Undo that edit, or move the data first. If it is not needed, add a waiver to the settings."
            }
            _ => "Undo that edit.",
        };
        let finding = cx.finding(resource, edit.field(), message).advice(advice).key(format!("{:?}", fact.edit));
        let finding = finding.label(was.map(|was| format!("was {was}")).unwrap_or_default());
        let finding = match fact.remedy {
            Some(remedy) => finding.yaml(remedy.when, &[(remedy.path.into(), remedy.value)]),
            None => finding,
        };
        finding
            .rollback_if(edit.kind == EditKind::Downgrade && !edit.has_old_version_run())
            .advisory_if(!fact.is_certain())
    }
}
