//! Plays the scenarios that were run under real operators against the table, for the manual and for a test.

use serde_json::Value;

use super::{
    Kind, Object, Version,
    operators::{EditKind, Fact, Neighbour, Operator, Outcome, ResourceEdit, Surroundings, sheet},
};

/// An edit that a real operator was given.
pub struct Scenario<'a> {
    /// The resource as it was stored.
    pub old: &'a Value,
    /// None if it was deleted.
    pub new: Option<&'a Value>,
    /// Whether it was created again after that.
    pub is_recreated: bool,
    /// Whether the record explains why the table has another outcome than was observed.
    pub differs: bool,
}

/// Each operator's facts, with those marked that the scenarios show.
pub fn operator_sheets(scenarios: &[Scenario]) -> Value {
    let kinds = Kind::ALL.iter().filter_map(|kind| Some((kind.name(), kind.group(), kind.operator()?)));
    sheet::sheets(&Vec::from_iter(kinds), &Vec::from_iter(scenarios.iter().flat_map(Scenario::shown)))
}

impl Scenario<'_> {
    fn facts(&self) -> Option<(&'static Operator, Vec<&'static Fact>)> {
        let operator = Object::from_value(self.old).ok()?.operator()?;
        let old = operator.side(&self.old.into());
        let takes_claims = old.series().iter().any(|series| series.goes_with_owner);
        let edits = match self.new {
            Some(new) => operator.edits(&old, &operator.side(&new.into())),
            None if self.is_recreated && !takes_claims => vec![ResourceEdit::alone(EditKind::Creation, old)],
            None => vec![ResourceEdit::alone(EditKind::Deletion, old)],
        };
        Some((operator, edits.iter().filter_map(|edit| operator.answer(edit, &Lab)).collect()))
    }

    /// Each with the title of its operator.
    fn shown(&self) -> Vec<(&'static str, &'static Fact)> {
        let Some((operator, facts)) = self.facts() else { return Vec::new() };
        let is_shown = |fact: &&Fact| match fact.outcome {
            // These take a live database to see.
            Outcome::Fails | Outcome::Relocates | Outcome::Unknown => false,
            Outcome::Handled => true,
            _ => !self.differs,
        };
        facts.into_iter().filter(is_shown).map(|fact| (operator.title, fact)).collect()
    }
}

/// As the scenarios have them.
struct Lab;

impl Surroundings for Lab {
    fn release(&self) -> Option<Version> {
        None
    }

    fn has(&self, _: Neighbour, _: &ResourceEdit) -> bool {
        false
    }

    fn cannot_expand(&self, edit: &ResourceEdit, _: &Fact) -> bool {
        edit.old.storage().is_some_and(|storage| storage.class.text().is_some_and(|class| class.starts_with("fixed")))
    }

    fn has_old_claims(&self, _: &ResourceEdit) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use statewarden_cases::{RecordedEdit, recorded_edits};

    use super::*;

    /// The record's words, worst first.
    const OUTCOMES: [&str; 8] =
        ["refused", "deletes", "unpersisted", "strands", "stalls", "recreates", "ignored", "handled"];

    fn scenario(recorded: &RecordedEdit) -> Scenario<'_> {
        let RecordedEdit { old, new, is_recreated, differs, .. } = recorded;
        Scenario { old, new: new.as_ref(), is_recreated: *is_recreated, differs: *differs }
    }

    /// What can be seen of it where no database runs.
    fn as_observed(fact: &Fact, recorded: &RecordedEdit) -> &'static str {
        use Outcome::*;
        match fact.outcome {
            Handled if fact.edit == EditKind::Creation => "recreates",
            Handled | LeftToEngine | Risky | Fails | Relocates | Unknown => "handled",
            Refused { is_invalid } if is_invalid == recorded.is_invalid => "refused",
            Stalls { refuses_revert } if refuses_revert == recorded.refuses_revert => "stalls",
            Refused { .. } | Stalls { .. } => "the other kind of refusal or stall",
            Ignored => "ignored",
            Recreates => "recreates",
            Strands => "strands",
            Unpersisted => "unpersisted",
            Deletes => "deletes",
        }
    }

    #[test]
    fn the_table_answers_each_recorded_edit_as_the_operator_did() {
        let differs = |recorded: &RecordedEdit| {
            let outcomes = scenario(recorded).facts().unwrap().1.into_iter().map(|fact| as_observed(fact, recorded));
            let worst =
                outcomes.min_by_key(|outcome| OUTCOMES.iter().position(|word| word == outcome)).unwrap_or("handled");
            (worst != recorded.outcome)
                .then(|| format!("{}: the table has {worst}, not {}", recorded.name, recorded.outcome))
        };
        let failures = Vec::from_iter(recorded_edits().iter().filter_map(differs));
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    #[test]
    fn no_fact_that_a_scenario_shows_is_left_as_inferred() {
        for recorded in recorded_edits() {
            assert!(scenario(&recorded).shown().iter().all(|(_, fact)| !fact.is_inferred), "{}", recorded.name);
        }
    }

    /// The rules go by the claims' own flag, and the manual by the fact.
    #[test]
    fn a_deletion_takes_the_claims_exactly_where_its_fact_says_so() {
        let others = statewarden_cases::operator_edits().into_iter().map(|edit| edit.old);
        for old in recorded_edits().into_iter().map(|recorded| recorded.old).chain(others) {
            let (_, facts) = Scenario { old: &old, new: None, is_recreated: false, differs: false }.facts().unwrap();
            let series = Object::from_value(&old).unwrap().series();
            let takes_claims = series.iter().any(|series| series.goes_with_owner);
            assert!(series.is_empty() || (facts[0].outcome == Outcome::Deletes) == takes_claims, "{old}");
        }
    }
}
