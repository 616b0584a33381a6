//! What a step may ask for.

use std::fmt;

use serde_json::Value;
use statewarden::{Kind, Object, internals::Json};

/// What a migration needs next.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Send this, and ask again.
    Write(Write),
    /// Ask again shortly.
    Wait(Wait),
    /// A step is behind it, perhaps with something that the user should know.
    Done(Option<String>),
    /// It is the user's turn to deploy.
    Deploy,
    /// No step is left.
    End,
}

/// What a migration is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    /// The words that follow "waiting for".
    pub what: String,
    /// A sentence on each thing that will not end by itself.
    pub troubles: Vec<String>,
    /// Where the Jobs that are at work tell of their progress.
    pub logs: Vec<Log>,
}

/// The log of a container that runs. Each second it gets a line `progress STAGE TOTAL DONE`, in bytes, which may end with
/// another number that changes while work is done. A total of 0 is unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is the name of that")]
pub struct Log {
    pub namespace: String,
    pub pod: String,
    pub container: String,
}

/// A request that changes one object. A patch or a deletion holds only for the uid and version that were read.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// What it does.
    pub verb: Verb,
    /// The object's kind.
    pub kind: Kind,
    /// The object's name.
    pub name: String,
    /// The object, a JSON merge patch, or the options of a deletion.
    pub body: Value,
}

/// What a [`Write`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the API's verb of that name")]
pub enum Verb {
    Create,
    Patch,
    Delete,
}

impl Next {
    pub(super) fn wait(what: String) -> Self {
        Self::Wait(Wait { what, troubles: Vec::new(), logs: Vec::new() })
    }
}

impl Write {
    pub(super) fn create(object: &Object) -> Self {
        Self::of(Verb::Create, object, object.json())
    }

    pub(super) fn patch(object: &Object, patch: &Json) -> Self {
        let guard = |patch: Json, (key, value): (&str, &Json)| patch.with(&format!("metadata.{key}"), value.clone());
        Self::of(Verb::Patch, object, &preconditions(object).entries().fold(patch.clone(), guard))
    }

    /// Nothing that a migration deletes may take its pods or claims along.
    pub(super) fn delete(object: &Object) -> Self {
        let policy = if object.is(Kind::StatefulSet) { "Orphan" } else { "Background" };
        let options = Json::map([("preconditions", preconditions(object)), ("propagationPolicy", policy.into())]);
        Self::of(Verb::Delete, object, &options)
    }

    /// The same for whichever object has that name.
    pub(super) fn unconditional(mut self) -> Self {
        if let Some(options) = self.body.as_object_mut() {
            options.remove("preconditions");
        }
        if let Some(metadata) = self.body.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.retain(|key, _| key != "uid" && key != "resourceVersion");
        }
        self
    }

    fn of(verb: Verb, object: &Object, body: &Json) -> Self {
        let kind = object.kind().expect("steps read objects by their kind");
        Self { verb, kind, name: object.name().to_owned(), body: body.to_value() }
    }
}

/// Such as "create StatefulSet db".
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {}", format!("{:?}", self.verb).to_lowercase(), self.kind, self.name)
    }
}

fn preconditions(object: &Object) -> Json {
    Json::map(["uid", "resourceVersion"].map(|key| (key, object.at("metadata")[key].clone())))
}
