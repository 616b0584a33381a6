//! A change that has Argo CD send what it kept back before. The base may then be far from what runs.

use std::collections::HashMap;

use serde_json::Value;
use statewarden::{Kind, Object};

use super::ignored_by;
use crate::{compare::release::ReleaseDiff, units::Unit};

impl ReleaseDiff {
    /// A note on each such unit among its objects.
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
}

fn lifted_hold(old: &Value, new: &Value) -> Option<&'static str> {
    let updates_units = |definition| Unit::defined_by(definition).is_none_or(|unit| unit.updates_units());
    if ignored_by(old).iter().any(|entry| !ignored_by(new).contains(entry)) {
        Some("ignoreDifferences")
    } else {
        (!updates_units(old) && updates_units(new)).then_some("applicationsSync")
    }
}
