//! The kinds that a run could not read.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use statewarden::Kind;

use super::Collection;
use super::api::Refusal;

#[derive(Default)]
pub struct UnreadKinds {
    /// By where they are forbidden, in words.
    forbidden: BTreeMap<String, BTreeSet<Kind>>,
    not_installed: BTreeSet<Kind>,
    /// By namespace, the forbidden kinds of the objects that were to be judged against their live state.
    judged: BTreeMap<String, BTreeSet<Kind>>,
}

impl UnreadKinds {
    pub fn record(&mut self, (kind, namespace): &Collection, refusal: Refusal) {
        let kinds = match (refusal, namespace) {
            (Refusal::NotInstalled, _) => &mut self.not_installed,
            (Refusal::Forbidden, Some(name)) => self.forbidden.entry(format!("in namespace {name}")).or_default(),
            (Refusal::Forbidden, None) => self.forbidden.entry("cluster-wide".into()).or_default(),
        };
        kinds.insert(*kind);
    }

    pub fn record_judged(&mut self, kind: Kind, namespace: &str) {
        self.judged.entry(namespace.to_owned()).or_default().insert(kind);
    }

    /// An upgrade that is taken for a first install would pass whatever it changes.
    pub fn ensure_judged_were_read(&self) -> Result<()> {
        let permission = |(namespace, kinds): (&String, &BTreeSet<Kind>)| {
            let resources: Vec<_> = kinds.iter().copied().map(resource).collect();
            format!("get on {} in namespace {namespace}", resources.join(", "))
        };
        ensure!(
            self.judged.is_empty(),
            "the objects to check may not be read, so an upgrade cannot be told from a first install. Grant {}",
            self.judged.iter().map(permission).collect::<Vec<_>>().join("; ")
        );
        Ok(())
    }

    /// One line for each cause and place.
    pub fn notes(&self) -> Vec<String> {
        let forbidden =
            self.forbidden.iter().map(|(place, kinds)| format!("forbidden {place}, so not read: {}", plurals(kinds)));
        let not_installed = Some(&self.not_installed).filter(|kinds| !kinds.is_empty());
        forbidden.chain(not_installed.map(|kinds| format!("not installed, so not read: {}", plurals(kinds)))).collect()
    }
}

fn plurals(kinds: &BTreeSet<Kind>) -> String {
    kinds.iter().map(|kind| kind.plural()).collect::<Vec<_>>().join(", ")
}

/// As `kubectl create role --resource` takes it.
fn resource(kind: Kind) -> String {
    match kind.group() {
        "" => kind.plural().to_owned(),
        group => format!("{}.{group}", kind.plural()),
    }
}
