//! The record of a migration, in a Secret of its namespace. It is also the lock.
//!
//! A run saves the journal before each write, and each save holds only for the version that it saved last. So a run
//! that has been taken over stops at its next write. A live run saves every few seconds, which is how another tells it
//! from a dead one without trusting any clock but its own.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use statewarden::Kind;
use statewarden::migration::{Migration, Verb, Write};

use crate::live::{Writer, Written};
use crate::terminal::replace_line;

pub const NAME: &str = "statewarden-migration";
const TYPE: &str = "statewarden/migration";
const VERSION: &str = "1";

const HEARTBEAT: Duration = Duration::from_secs(2);
const LEASE: Duration = Duration::from_secs(6);

pub struct Journal<'a> {
    pub migration: Migration,
    writer: Writer<'a>,
    /// The Secret's uid and version as last seen. Null until it is created.
    seen: Value,
    /// Counts the saves of the run that holds it. None if no run does.
    beat: Option<u64>,
    saved_plan: String,
    saved_at: Instant,
}

impl<'a> Journal<'a> {
    /// One that is not in the cluster yet.
    pub fn new(writer: Writer<'a>, migration: Migration) -> Self {
        Self { migration, writer, seen: Value::Null, beat: None, saved_plan: String::new(), saved_at: Instant::now() }
    }

    pub fn read(writer: Writer<'a>, namespace: &str) -> Result<Option<Self>> {
        let read = || {
            let Some(secret) = writer.secret(namespace, NAME)? else { return Ok(None) };
            let entry = |key: &str| {
                let encoded = secret["data"][key].as_str().with_context(|| format!("it has no key {key:?}"))?;
                anyhow::Ok(String::from_utf8(BASE64_STANDARD.decode(encoded)?)?)
            };
            let version = entry("version")?;
            ensure!(
                version == VERSION,
                "its format has version {version:?}: use the statewarden that wrote it, or a newer one"
            );
            let plan = entry("plan")?;
            // The parser's own message may quote the plan, which holds pod templates.
            let migration =
                Migration::read(&plan, namespace, entry("done")?.parse()?).ok().context("its plan is damaged")?;
            let (seen, beat) = (preconditions(&secret["metadata"]), entry("beat")?.parse().ok());
            Ok(Some(Self { seen, beat, saved_plan: plan, ..Self::new(writer, migration) }))
        };
        read().with_context(|| format!("cannot read the journal, Secret {namespace}/{NAME}"))
    }

    /// Whether a run is at work on it, or died at it.
    pub fn is_held(&self) -> bool {
        self.beat.is_some()
    }

    /// Takes it from a run that shows no sign of life, and fails if that one does.
    pub fn take(&mut self) -> Result<()> {
        if self.is_held() {
            replace_line("Waiting to see whether the last run is still alive...");
            thread::sleep(LEASE);
            replace_line("");
        }
        self.save()
    }

    pub fn save(&mut self) -> Result<()> {
        self.beat = Some(self.beat.map_or(0, |beat| beat + 1));
        self.store()
    }

    pub fn keep_alive(&mut self) -> Result<()> {
        if self.saved_at.elapsed() < HEARTBEAT { Ok(()) } else { self.save() }
    }

    /// Lets the next run begin at once.
    pub fn release(&mut self) -> Result<()> {
        self.beat = None;
        self.store()
    }

    pub fn remove(&self) -> Result<()> {
        self.send(&write(Verb::Delete, json!({"preconditions": self.seen}))).map(drop)
    }

    /// The write that would store it now.
    pub fn storing(&self) -> Result<(Write, String)> {
        let plan = serde_json::to_string(&self.migration)?;
        let beat = self.beat.map(|beat| beat.to_string()).unwrap_or_default();
        let mut data = json!({"version": VERSION, "done": self.migration.done().to_string(), "beat": beat});
        if plan != self.saved_plan {
            data["plan"] = plan.as_str().into();
        }
        let write = match &self.seen {
            Value::Null => write(Verb::Create, json!({"metadata": {"name": NAME}, "type": TYPE, "stringData": data})),
            seen => write(Verb::Patch, json!({"metadata": seen, "stringData": data})),
        };
        Ok((write, plan))
    }

    fn store(&mut self) -> Result<()> {
        let (write, plan) = self.storing()?;
        self.seen = preconditions(&self.send(&write)?);
        (self.saved_plan, self.saved_at) = (plan, Instant::now());
        Ok(())
    }

    fn send(&self, write: &Write) -> Result<Value> {
        let namespace = self.migration.namespace();
        match self.writer.send(namespace, write)? {
            Written::Taken(metadata) => Ok(metadata),
            Written::Outdated(_) => bail!("another run is at work in namespace {namespace}, so this one has stopped"),
            Written::Refused(reason) => bail!("cannot {write}: {reason}"),
        }
    }
}

fn write(verb: Verb, body: Value) -> Write {
    Write { verb, kind: Kind::Secret, name: NAME.to_owned(), body }
}

fn preconditions(metadata: &Value) -> Value {
    json!({"uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"]})
}
