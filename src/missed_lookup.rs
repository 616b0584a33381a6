//! What a rule needed to know and could not find out.

use crate::{Change, Finding, Kind, Rule, Unknown, finding::Evidence, prose};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MissedLookup {
    pub kind: Kind,
    /// Words for what was wanted, such as `PersistentVolumeClaim "data"`.
    pub subject: String,
    /// None if the object is known not to exist.
    pub cause: Option<Unknown>,
}

impl MissedLookup {
    /// Whether something is broken, as opposed to an object not being there to read.
    pub fn is_failure(&self) -> bool {
        self.cause.is_some_and(|cause| cause != Unknown::OutsideInput)
    }

    fn reason_and_fix(&self, change: &Change) -> (&'static str, String) {
        let (kind, plural) = (self.kind, self.kind.plural());
        let or_assume = if kind == Kind::Claim { ", or set assume.accessMode" } else { "" };
        match self.cause {
            None if change.has_manifest() => ("not found", format!("Create it, or pass it with --with{or_assume}.")),
            None => ("not found", format!("Create it first{or_assume}.")),
            Some(Unknown::OutsideInput) => {
                ("not in the input", format!("Pass it with --with or use --live{or_assume}."))
            }
            Some(Unknown::NoCluster) => ("no cluster to read", format!("Connect to a cluster{or_assume}.")),
            Some(Unknown::NotGranted) => (
                "access not granted",
                format!(
                    "List {}/{kind} in the policy's contextAwareResources and allow it kubernetes/*.",
                    kind.api_version()
                ),
            ),
            Some(Unknown::Forbidden) => (
                "forbidden by RBAC",
                format!("Grant get, list and watch on {plural} to the account that runs the check."),
            ),
            Some(Unknown::TooMany) => {
                ("too many lookups for one request", "Run `statewarden check --live` to check them all.".to_owned())
            }
            Some(Unknown::Failed) => {
                ("the lookup failed", "Try again; if it persists, check the API server.".to_owned())
            }
        }
    }
}

/// One note for each distinct cause, so that 200 unreadable claims do not make 200 warnings.
pub(crate) fn findings(rule: &'static Rule, change: &Change, mut missed_lookups: Vec<MissedLookup>) -> Vec<Finding> {
    missed_lookups.sort_by_key(|missed| (missed.kind, missed.cause));
    missed_lookups.dedup();
    let finding = |alike: &[MissedLookup]| {
        let (reason, fix) = alike[0].reason_and_fix(change);
        let object = change.object();
        let subjects = prose::list(alike.iter().enumerate().map(|(position, missed)| {
            // The kind is named once, before the first.
            match missed.subject.strip_prefix(missed.kind.name()) {
                Some(name) if position > 0 => name.trim_start(),
                _ => missed.subject.as_str(),
            }
        }));
        let message = format!("{object} could not be checked without {subjects} ({reason})");
        let finding = Finding::new(rule, object, "metadata.name".into(), message);
        finding.advice(fix).key("unchecked").with_evidence(Evidence::Unchecked)
    };
    missed_lookups.chunk_by(|a, b| (a.kind, a.cause) == (b.kind, b.cause)).map(finding).collect()
}
