//! A running cluster, as the rules see it.

mod api;
mod client;
mod discovery;
mod dry_run;
mod login;
mod progress;
mod proxy;
mod resource;
mod target;
mod unread;
mod writer;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Error, Result};
use statewarden::{Answer, Cluster, Kind, KubeVersion, Object, Unknown};
use statewarden_manifests::Index;

pub use target::{Flags, Overrides, Target};
pub use writer::{Writer, Written};

use self::api::{Api, Read, Refusal};
use self::resource::holds_payload;
use self::unread::UnreadKinds;
use crate::output::Report;

/// A kind in one namespace, or in all.
type Collection = (Kind, Option<String>);

/// Reads each object and each list at most once.
///
/// A [`Cluster`] cannot fail, so every report must pass through [`Live::conclude`].
pub struct Live {
    api: Api,
    kubectl: String,
    lookups: Lookups,
    objects: RefCell<HashMap<(Collection, String), Answer<Object>>>,
    lists: RefCell<HashMap<Collection, Answer<Index>>>,
    unread: RefCell<UnreadKinds>,
    failure: RefCell<Option<Error>>,
}

/// How single objects are found.
enum Lookups {
    /// One request each, which suits a release in a cluster of any size.
    ByName,
    /// In the list of their kind, in this namespace or in all, which suits a scan.
    InLists(Option<String>),
}

impl Live {
    /// Reaches the API server, or says why it cannot.
    pub fn connect(target: &Target) -> Result<Self> {
        Ok(Self {
            api: Api::connect(target.config()?)?,
            kubectl: target.kubectl(),
            lookups: Lookups::ByName,
            objects: RefCell::default(),
            lists: RefCell::default(),
            unread: RefCell::default(),
            failure: RefCell::default(),
        })
    }

    /// Answers every lookup from whole lists, of one namespace or of all.
    pub fn listing(self, namespace: Option<&str>) -> Self {
        Self { lookups: Lookups::InLists(namespace.map(str::to_owned)), ..self }
    }

    /// The namespace of the kubeconfig's context.
    pub fn namespace(&self) -> &str {
        self.api.client.namespace()
    }

    /// The token that a credential plugin has given, with which another program need not run it again.
    pub fn plugin_token(&self) -> Option<String> {
        self.api.client.plugin_token()
    }

    pub fn version(&self) -> KubeVersion {
        self.api.version()
    }

    /// Whether a namespace is known not to exist. Its lists would simply be empty.
    pub fn lacks_namespace(&self, name: &str) -> Result<bool> {
        self.api.lacks_namespace(name)
    }

    /// Whether the cluster has a kind at any version, which anyone may ask.
    pub fn serves(&self, kind: Kind) -> bool {
        self.attempt(|| self.api.served_version(kind)).flatten().is_some()
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer(&self.api)
    }

    /// Has `look` read the cluster anew, and fails if any of its requests did.
    pub fn afresh<T>(&self, look: impl FnOnce(&Self) -> T) -> Result<T> {
        self.objects.take();
        self.lists.take();
        let seen = look(self);
        self.failure.take().map_or(Ok(seen), Err)
    }

    /// Fails if any request did, or if an object to judge was forbidden. Otherwise adds what could not be read, and
    /// aims the printed commands at this cluster.
    pub fn conclude(&self, mut report: Report) -> Result<Report> {
        if let Some(failure) = self.failure.take() {
            return Err(failure.context("the check is incomplete"));
        }
        let unread = self.unread.take();
        unread.ensure_judged_were_read()?;
        report.notes.extend(unread.notes());
        for command in report.findings.iter_mut().flat_map(|located| &mut located.finding.fix.commands) {
            if let Some(arguments) = command.strip_prefix("kubectl ") {
                *command = format!("{} {arguments}", self.kubectl);
            }
        }
        Ok(report)
    }

    /// The same for the commands in a text, each on an indented line of its own.
    pub fn aiming(&self, text: &str) -> String {
        text.replace("\n  kubectl ", &format!("\n  {} ", self.kubectl))
    }

    /// Sends nothing more after a failure, so that a lost server costs one timeout.
    fn attempt<T>(&self, request: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.failure.borrow().is_some() {
            return None;
        }
        request().map_err(|failure| self.failure.replace(Some(failure))).ok()
    }

    /// A kind that is not installed has no objects.
    fn ask<T>(&self, collection: &Collection, request: impl FnOnce() -> Result<Read<T>>) -> Answer<T> {
        match self.attempt(request) {
            None => Answer::Unknown(Unknown::Failed),
            Some(Read::Done(found)) => Answer::Found(found),
            Some(Read::Refused(refusal)) => {
                self.unread.borrow_mut().record(collection, refusal);
                if refusal == Refusal::Forbidden { Answer::Unknown(Unknown::Forbidden) } else { Answer::Absent }
            }
        }
    }

    /// Between them, these field selectors take what the rules need of a kind.
    fn selectors(&self, kind: Kind) -> &'static [&'static str] {
        const ABOUT_SETS: &str = "involvedObject.kind=StatefulSet";
        match (kind, &self.lookups) {
            (Kind::Event, Lookups::ByName) => &[ABOUT_SETS],
            (Kind::Event, Lookups::InLists(_)) => &[ABOUT_SETS, "involvedObject.kind!=StatefulSet,type=Warning"],
            _ => &[""],
        }
    }

    fn get_by_name(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        let collection = collection(kind, Some(namespace));
        let fetch = || match self.ask(&collection, || self.api.get(kind, namespace, name)) {
            Answer::Unknown(cause) => Answer::Unknown(cause),
            answer => answer.found().flatten().map_or(Answer::Absent, Answer::Found),
        };
        self.objects.borrow_mut().entry((collection.clone(), name.to_owned())).or_insert_with(fetch).clone()
    }

    fn in_list<T>(&self, kind: Kind, namespace: Option<&str>, find: impl FnOnce(&Index) -> Answer<T>) -> Answer<T> {
        let fetch = |collection: &Collection| {
            let mut objects = Vec::new();
            for selector in self.selectors(kind) {
                match self.ask(collection, || self.api.list(kind, collection.1.as_deref(), selector)) {
                    Answer::Unknown(cause) => return Answer::Unknown(cause),
                    answer => objects.extend(answer.found().unwrap_or_default()),
                }
            }
            Answer::Found(Index::from_iter(objects))
        };
        match self.lists.borrow_mut().entry(collection(kind, namespace)).or_insert_with_key(fetch) {
            Answer::Found(index) => find(index),
            Answer::Absent => Answer::Absent,
            Answer::Unknown(cause) => Answer::Unknown(*cause),
        }
    }
}

impl Cluster for Live {
    fn now(&self) -> Option<SystemTime> {
        Some(SystemTime::now())
    }

    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        match &self.lookups {
            Lookups::ByName => self.get_by_name(kind, namespace, name),
            Lookups::InLists(scope) => {
                match self.in_list(kind, scope.as_ref().and(Some(namespace)), |index| index.get(kind, namespace, name))
                {
                    // Most readers may not list Secrets. One note says so, where rules would add one for each workload.
                    Answer::Unknown(Unknown::Forbidden) if holds_payload(kind) => {
                        Answer::Unknown(Unknown::OutsideInput)
                    }
                    answer => answer,
                }
            }
        }
    }

    fn get_judged(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        let answer = self.get(kind, namespace, name);
        if answer == Answer::Unknown(Unknown::Forbidden) {
            self.unread.borrow_mut().record_judged(kind, namespace);
        }
        answer
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        let from = |fetched| self.in_list(kind, fetched, |index| index.list(kind, namespace));
        match &self.lookups {
            Lookups::ByName => from(namespace),
            Lookups::InLists(None) => from(None),
            // An account that is confined to its namespace still learns what that namespace shows, and gets a note.
            Lookups::InLists(Some(own)) => match from(namespace) {
                Answer::Unknown(Unknown::Forbidden) if namespace.is_none() => from(Some(own)),
                answer => answer,
            },
        }
    }
}

fn collection(kind: Kind, namespace: Option<&str>) -> Collection {
    (kind, if kind.is_namespaced() { namespace.map(str::to_owned) } else { None })
}
