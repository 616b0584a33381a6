//! Notes on the edits that Argo CD may have kept back before the base, which may then be far from what runs.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use statewarden::{Kind, Object};

use super::ignored_by;
use crate::{
    compare::{
        graph::{BASE, Graph, Pair},
        release::ReleaseDiff,
    },
    units::Unit,
};

impl ReleaseDiff {
    /// One for each unit among its objects that begins to send such edits.
    pub fn notes_on_lifted_holds(&self) -> Vec<String> {
        let is_unit = |object: &&Object| object.is(Kind::Application) || object.is(Kind::ApplicationSet);
        let deployed: HashMap<_, _> = self.before.iter().filter(is_unit).map(|unit| (unit.id(), unit)).collect();
        let note = |new: &Object| {
            let old = deployed.get(&new.id()).filter(|old| **old != new)?;
            let hold = lifted_hold(&old.to_value(), &new.to_value())?;
            Some(format!(
                "{new} now sends any earlier edit that its {hold} kept back, and those were not examined: first try \
                 what it renders with `statewarden check --live`"
            ))
        };
        self.after.iter().filter(is_unit).filter_map(note).collect()
    }

    /// If it drops an object, and its ApplicationSet may never have sent the option that keeps such objects.
    pub(in crate::compare) fn note_on_older_definition(&self, graph: &Graph, pair: &Pair) -> Option<String> {
        let set = &graph.upwards(pair, BASE).nth(1)?.plan.unit;
        if set.updates_units() {
            return None;
        }
        let staying: HashSet<_> = self.after.iter().map(Object::id).collect();
        let holds_data = |object: &&Object| object.kind().is_some_and(Kind::runs_pods_or_holds_data);
        let dropped = self.before.iter().filter(holds_data).find(|object| !staying.contains(&object.id()))?;
        Some(format!(
            "{} drops {dropped}, and was judged as {} would make it now. That updates no Application, so first compare \
             the syncPolicy in the cluster",
            self.title,
            set.title()
        ))
    }
}

fn lifted_hold(old: &Value, new: &Value) -> Option<&'static str> {
    let updates_units = |definition| Unit::defined_by(definition).is_none_or(|unit| unit.updates_units());
    if ignored_by(old).iter().any(|entry| !ignored_by(new).contains(entry)) {
        Some("ignoreDifferences")
    } else {
        (!updates_units(old) && updates_units(new)).then_some("applicationsSync")
    }
}
