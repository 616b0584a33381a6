//! Turns rendered data into the objects that rules judge, without what is unknown or random.

use serde_json::Value;
use statewarden::{Field, Malformed, Object, Segment};

use crate::data::{self, Data, ObjectKey, UNKNOWN};

/// Where SOPS or an unknown variable makes a field unreadable, it is as in the `other` revision, or else left out.
///
/// An object that is not deployed may still have the variables that its deployer would fill in.
pub(super) fn readable(rendered: &Value, other: Option<&Value>, is_deployed: bool) -> Result<Object, Malformed> {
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
    let is_unknown =
        |value: &Value| data::is_encrypted(value) || value.as_str().is_some_and(|text| text.contains(UNKNOWN));
    let mut filled = Vec::new();
    loop {
        let read = if is_deployed { Object::from_value(&value) } else { Object::with_placeholders(&value) };
        let malformed = match read {
            Err(malformed) => malformed,
            object => return object,
        };
        let pointer = pointer_to(&malformed.field);
        let Some(faulty) = value.pointer_mut(&pointer) else { return Err(malformed) };
        if filled.contains(&pointer) && !faulty.is_null() {
            *faulty = Value::Null;
        } else if is_unknown(faulty) {
            *faulty = other.and_then(|other| other.pointer(&pointer)).cloned().unwrap_or_default();
            filled.push(pointer);
        } else {
            return Err(malformed);
        }
    }
}

pub(super) fn pointer_to(field: &Field) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Segment::Index(index) => format!("/{index}"),
    };
    field.segments().iter().map(step).collect()
}

/// `new`, with what differs in a second render as it was in `old`, and the titles of the Secrets that had such a value.
///
/// In a cluster a chart can find its earlier value with `lookup`, which shows nothing here.
pub(super) fn without_random_values(new: &[Value], again: &[Value], old: &[Value]) -> (Vec<Value>, Vec<String>) {
    let in_order = if again.len() == new.len() { again } else { &[] };
    let [again, old] = [again, old].map(data::by_key);
    let (mut steady, mut secrets) = (new.to_vec(), Vec::new());
    for (position, object) in steady.iter_mut().enumerate() {
        let key = ObjectKey::of(object);
        // A Job whose name is random, or has the release's revision in it, is a new one.
        if let Some(next) = in_order.get(position).filter(|next| next.kind() == "Job" && object.kind() == "Job")
            && !again.contains_key(&key)
        {
            object.clone_from(next);
            continue;
        }
        let (Some(again), Some(old)) = (again.get(&key), old.get(&key)) else { continue };
        if *again != object && key.kind == "Secret" {
            secrets.push(key.to_string());
        }
        restore(object, again, old);
    }
    (steady, secrets)
}

fn restore(value: &mut Value, again: &Value, old: &Value) {
    match value {
        _ if value == again => {}
        Value::Object(entries) => entries.iter_mut().for_each(|(key, inner)| restore(inner, &again[key], &old[key])),
        Value::Array(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                let same_name =
                    old.items("").iter().find(|earlier| item.get("name").is_some_and(|name| earlier["name"] == *name));
                restore(item, &again[position], same_name.unwrap_or(&old[position]));
            }
        }
        _ => *value = old.clone(),
    }
}
