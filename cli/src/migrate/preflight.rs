//! Asks the API server whether it would let a migration through, and changes nothing.

use anyhow::Result;
use statewarden::Kind;
use statewarden::migration::{Migration, Proposal, Verb, Write};

use super::journal::{self, Journal};
use crate::live::{Writer, Written};

/// What the server would refuse, a sentence each.
pub fn objections(proposal: &Proposal, writer: Writer) -> Result<Vec<String>> {
    let mut objections = Vec::new();
    for migration in &proposal.migrations {
        objections.extend(missing_permissions(migration, writer)?);
    }
    if !objections.is_empty() {
        return Ok(objections);
    }
    for migration in &proposal.migrations {
        let (creation, _) = Journal::new(writer, migration.clone()).storing()?;
        objections.extend(refusal(migration.namespace(), &creation, writer)?);
    }
    for (namespace, write) in &proposal.rehearsal {
        objections.extend(refusal(namespace, write, writer)?);
    }
    Ok(objections)
}

pub fn missing_permissions(migration: &Migration, writer: Writer) -> Result<Option<String>> {
    let namespace = migration.namespace();
    // RBAC cannot confine a creation to a name.
    let for_journal = ["create", "get", "patch", "delete"]
        .map(|verb| (verb, Kind::Secret, (verb != "create").then_some(journal::NAME)));
    let mut missing = Vec::new();
    for (verb, kind, name) in
        migration.permissions().into_iter().map(|(verb, kind)| (verb, kind, None)).chain(for_journal)
    {
        if !writer.may(verb, kind, namespace, name)? {
            missing.push(format!("{verb} {}", kind.plural()));
        }
    }
    Ok((!missing.is_empty())
        .then(|| format!("For namespace {namespace} you also need permission to {}.", missing.join(", "))))
}

/// The server looks for a namesake last, so one that is in the way shows that all else passed.
fn refusal(namespace: &str, write: &Write, writer: Writer) -> Result<Option<String>> {
    Ok(match writer.rehearse(namespace, write)? {
        Written::Taken(_) | Written::Outdated(_) => None,
        Written::Refused(reason) if awaits_quota(write, &reason) => None,
        Written::Refused(reason) => Some(format!("The API server would refuse to {write}: {reason}")),
    })
}

/// A quota goes on counting a StatefulSet that is replaced until a moment after it has gone.
pub fn awaits_quota(write: &Write, reason: &str) -> bool {
    (write.verb, write.kind) == (Verb::Create, Kind::StatefulSet) && reason.contains("exceeded quota")
}
