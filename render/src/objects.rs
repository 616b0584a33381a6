//! Turns rendered data into the objects that rules judge, without what is unknown or random.

use std::collections::HashMap;

use serde_json::Value;
use statewarden::{Malformed, Object, Segment};

use crate::{
    UNKNOWN,
    data::{self, Data},
    units::title_of,
};

/// A field is left out where SOPS hides it, and where an unknown variable makes it unreadable.
pub(crate) fn readable(rendered: &Value) -> Result<Object, Malformed> {
    let mut value = rendered.clone();
    if value.get("sops").is_some() {
        for payload in ["data", "stringData"].into_iter().filter(|key| rendered[key].is_object()) {
            // The key stays, with nothing that could be compared.
            value[payload] = rendered
                .entries(payload)
                .map(|(key, text)| (key, if data::is_encrypted(text) { &Value::Null } else { text }.clone()))
                .collect();
        }
    }
    loop {
        let malformed = match Object::from_value(&value) {
            Err(malformed) => malformed,
            object => return object,
        };
        let faulty = malformed.field.segments().iter().try_fold(&mut value, |value, segment| match segment {
            Segment::Key(key) => value.get_mut(key),
            Segment::Index(index) => value.get_mut(index),
        });
        match faulty
            .filter(|faulty| data::is_encrypted(faulty) || faulty.as_str().is_some_and(|text| text.contains(UNKNOWN)))
        {
            Some(faulty) => *faulty = Value::Null,
            None => return Err(malformed),
        }
    }
}

/// `new`, with what differs in a second render as it was in `old`, and the titles of the Secrets that had such a value.
///
/// In a cluster a chart can find its earlier value with `lookup`, which shows nothing here.
pub(crate) fn without_random_values(new: &[Value], again: &[Value], old: &[Value]) -> (Vec<Value>, Vec<String>) {
    let [again, old]: [HashMap<_, _>; 2] =
        [again, old].map(|objects| objects.iter().map(|object| (title_of(object), object)).collect());
    let (mut steady, mut secrets) = (new.to_vec(), Vec::new());
    for object in &mut steady {
        let title = title_of(object);
        let Some((again, old)) = again.get(&title).zip(old.get(&title)).filter(|(again, _)| **again != object) else {
            continue;
        };
        restore(object, again, old);
        secrets.extend((object.kind() == "Secret").then_some(title));
    }
    (steady, secrets)
}

fn restore(value: &mut Value, again: &Value, old: &Value) {
    match value {
        _ if value == again => {}
        Value::Object(entries) => entries.iter_mut().for_each(|(key, inner)| restore(inner, &again[key], &old[key])),
        Value::Array(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                let namesake =
                    old.items("").iter().find(|earlier| item.get("name").is_some_and(|name| earlier["name"] == *name));
                restore(item, &again[position], namesake.unwrap_or(&old[position]));
            }
        }
        _ => *value = old.clone(),
    }
}
