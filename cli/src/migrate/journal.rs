//! The record of a migration, in a Secret of each of its namespaces. It is also the lock.
//!
//! A run saves the journal before each write, and each save holds only for the version that it saved last. So a run
//! that has been taken over stops at its next write. A live run saves every few seconds, which is how another tells it
//! from a dead one without trusting any clock but its own.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use statewarden::Kind;
use statewarden_planner::migration::{Migration, Migrations, Verb, Write};

use crate::live::{Writer, Written};
use crate::terminal::replace_line;

pub const NAME: &str = "statewarden-migration";
const TYPE: &str = "statewarden/migration";
/// The last is the one that is written. Each has only added steps and fields to the plan.
const VERSIONS: [&str; 3] = ["1", "2", "3"];

const HEARTBEAT: Duration = Duration::from_secs(2);
const LEASE: Duration = Duration::from_secs(6);

/// A migration, and the journal of each of its parts.
pub struct Journals<'a> {
    pub migrations: Migrations,
    journals: Vec<Journal<'a>>,
}

/// The Secret in one namespace.
pub struct Journal<'a> {
    writer: Writer<'a>,
    namespace: String,
    /// The Secret's uid and version as last seen. Null until it is created.
    seen: Value,
    /// Counts the saves of the run that holds it. None if no run does.
    beat: Option<u64>,
    plan: String,
    done: usize,
    saved_at: Instant,
}

impl<'a> Journals<'a> {
    /// Writes them all before any step is taken, or else leaves none.
    pub fn create(writer: Writer<'a>, migrations: Migrations) -> Result<Self> {
        let mut journals = Vec::new();
        for part in migrations.parts() {
            let mut journal = Journal::new(writer, part.namespace());
            if let Err(error) = journal.save(part) {
                // One that stays has no step behind it, and says that its sibling is missing.
                journals.iter().for_each(|journal: &Journal| drop(journal.remove()));
                return Err(error.context("nothing was changed"));
            }
            journals.push(journal);
        }
        Ok(Self { migrations, journals })
    }

    /// With those in the other namespaces that this one names, and that name it too.
    pub fn beside(first: Journal<'a>) -> Result<Self> {
        let (own, writer) = (first.migration()?, first.writer);
        let mut all = vec![(own.clone(), first)];
        for namespace in own.siblings() {
            let Some(journal) = Journal::read(writer, namespace)? else { continue };
            let sibling = journal.migration()?;
            if own.belongs_with(&sibling) {
                all.push((sibling, journal));
            }
        }
        // Two runs that begin in different namespaces then contend for the same journal first.
        all.sort_by(|(a, _), (b, _)| a.namespace().cmp(b.namespace()));
        let (parts, journals): (Vec<_>, _) = all.into_iter().unzip();
        Ok(Self { migrations: Migrations::from_iter(parts), journals })
    }

    pub fn is_held(&self) -> bool {
        self.journals.iter().any(Journal::is_held)
    }

    /// Takes them from a run that shows no sign of life, and fails if that one does.
    pub fn take(&mut self) -> Result<()> {
        if self.is_held() {
            await_sign_of_life();
        }
        self.each().try_for_each(|(journal, part)| journal.save(part))
    }

    /// Saves that of the part which is about to write, and any other that is behind.
    pub fn save_for(&mut self, writer: usize) -> Result<()> {
        let mut due =
            self.each().enumerate().filter(|(at, (journal, part))| *at == writer || journal.done != part.done());
        due.try_for_each(|(_, (journal, part))| journal.save(part))
    }

    pub fn keep_alive(&mut self) -> Result<()> {
        let mut due = self.each().filter(|(journal, _)| journal.saved_at.elapsed() >= HEARTBEAT);
        due.try_for_each(|(journal, part)| journal.save(part))
    }

    /// Lets the next run begin at once.
    pub fn release(&mut self) -> Result<()> {
        self.each().try_for_each(|(journal, part)| journal.store(part, None))
    }

    /// Each says first that it has ended, as it may outlast the others.
    pub fn remove(&mut self) -> Result<()> {
        if self.journals.len() > 1 {
            self.save_for(0)?;
        }
        self.journals.iter().try_for_each(Journal::remove)
    }

    fn each(&mut self) -> impl Iterator<Item = (&mut Journal<'a>, &Migration)> {
        self.journals.iter_mut().zip(self.migrations.parts())
    }
}

impl<'a> Journal<'a> {
    /// One that is not in the cluster yet.
    pub fn new(writer: Writer<'a>, namespace: &str) -> Self {
        let (namespace, saved_at) = (namespace.to_owned(), Instant::now());
        Self { writer, namespace, seen: Value::Null, beat: None, plan: String::new(), done: 0, saved_at }
    }

    pub fn read(writer: Writer<'a>, namespace: &str) -> Result<Option<Self>> {
        let read = || {
            let Some(secret) = writer.secret(namespace, NAME)? else { return Ok(None) };
            let entry = |key: &str| String::from_utf8(secret.data.as_ref()?.get(key)?.0.clone()).ok();
            let version = entry("version").context("it has no key \"version\"")?;
            ensure!(
                VERSIONS.contains(&version.as_str()),
                "its format has version {version:?}: use the statewarden that wrote it, or a newer one"
            );
            let (plan, done) = entry("plan").zip(entry("done").and_then(|done| done.parse().ok())).unwrap_or_default();
            let (seen, beat) =
                (preconditions(&json!(secret.metadata)), entry("beat").and_then(|beat| beat.parse().ok()));
            Ok(Some(Self { seen, beat, plan, done, ..Self::new(writer, namespace) }))
        };
        read().with_context(|| format!("cannot read the journal, Secret {namespace}/{NAME}"))
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn migration(&self) -> Result<Migration> {
        // The parser's own message may quote the plan, which holds pod templates.
        Migration::read(&self.plan, &self.namespace, self.done).ok().with_context(|| {
            format!("the journal, Secret {}/{NAME}, is damaged: to drop it, pass --forget", self.namespace)
        })
    }

    /// Removes it unless a run is at work on it.
    pub fn forget(&self) -> Result<()> {
        if self.is_held() {
            await_sign_of_life();
        }
        self.remove()
    }

    /// The write that would store a migration now, and its plan.
    pub fn storing(&self, migration: &Migration) -> Result<(Write, String)> {
        let plan = serde_json::to_string(migration)?;
        let beat = self.beat.map(|beat| beat.to_string()).unwrap_or_default();
        let mut data = json!({"done": migration.done().to_string(), "beat": beat});
        if plan != self.plan {
            (data["plan"], data["version"]) = (plan.as_str().into(), VERSIONS[VERSIONS.len() - 1].into());
        }
        let write = match &self.seen {
            Value::Null => write(Verb::Create, json!({"metadata": {"name": NAME}, "type": TYPE, "stringData": data})),
            seen => write(Verb::Patch, json!({"metadata": seen, "stringData": data})),
        };
        Ok((write, plan))
    }

    /// Whether a run is at work on it, or died at it.
    fn is_held(&self) -> bool {
        self.beat.is_some()
    }

    fn save(&mut self, migration: &Migration) -> Result<()> {
        self.store(migration, Some(self.beat.map_or(0, |beat| beat + 1)))
    }

    fn store(&mut self, migration: &Migration, beat: Option<u64>) -> Result<()> {
        self.beat = beat;
        let (write, plan) = self.storing(migration)?;
        self.seen = preconditions(&self.send(&write)?);
        (self.plan, self.done, self.saved_at) = (plan, migration.done(), Instant::now());
        Ok(())
    }

    fn remove(&self) -> Result<()> {
        self.send(&write(Verb::Delete, json!({"preconditions": self.seen}))).map(drop)
    }

    fn send(&self, write: &Write) -> Result<Value> {
        let namespace = &self.namespace;
        match self.writer.send(namespace, write)? {
            Written::Taken(metadata) => Ok(metadata),
            Written::Outdated(_) => bail!("another run is at work in namespace {namespace}, so this one has stopped"),
            Written::Refused(reason) => bail!("cannot {write}: {reason}"),
        }
    }
}

fn await_sign_of_life() {
    replace_line("Waiting to see whether the last run is still alive...");
    thread::sleep(LEASE);
    replace_line("");
}

fn write(verb: Verb, body: Value) -> Write {
    Write { verb, kind: Kind::Secret, name: NAME.to_owned(), body }
}

fn preconditions(metadata: &Value) -> Value {
    json!({"uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"]})
}
