//! Asks the API server whether it would let a migration through, and changes nothing.

use anyhow::Result;
use statewarden::Kind;
use statewarden_planner::migration::{DryRun, Migration, Migrations, Proposal, Verb, Write};

use super::journal::{self, Journal};
use crate::live::{Writer, Written};

/// What the server would refuse, a sentence each.
pub fn objections(proposal: &Proposal, writer: Writer) -> Result<Vec<String>> {
    let mut objections = missing_permissions(&proposal.migrations, writer)?;
    if !objections.is_empty() {
        return Ok(objections);
    }
    for part in proposal.migrations.parts() {
        let (namespace, (write, _)) = (part.namespace(), Journal::new(writer, part.namespace()).storing(part)?);
        objections.extend(refusal(&DryRun { namespace: namespace.to_owned(), write, has_namesake: false }, writer)?);
    }
    for dry_run in &proposal.dry_runs {
        objections.extend(refusal(dry_run, writer)?.filter(|objection| !objections.contains(objection)));
    }
    Ok(objections)
}

/// Whether the server would refuse the pod of a copy. No label shows a cluster-wide Pod Security level, or a policy.
pub fn refuses_a_pod(proposal: &Proposal, writer: Writer) -> Result<bool> {
    let mut pods = proposal.dry_runs.iter().filter(|it| (it.write.verb, it.write.kind) == (Verb::Create, Kind::Pod));
    pods.try_fold(false, |any, pod| Ok(any || refusal(pod, writer)?.is_some()))
}

/// A sentence for each namespace that lacks any.
pub fn missing_permissions(migrations: &Migrations, writer: Writer) -> Result<Vec<String>> {
    migrations.parts().iter().filter_map(|part| missing_in(part, writer).transpose()).collect()
}

fn missing_in(migration: &Migration, writer: Writer) -> Result<Option<String>> {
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
    if migration.has_jobs() && !writer.may_read_logs(namespace)? {
        missing.push("get pods/log".to_owned());
    }
    Ok((!missing.is_empty())
        .then(|| format!("For namespace {namespace} you also need permission to {}.", missing.join(", "))))
}

/// The server looks for a namesake last, so one that is in the way shows that all else passed.
fn refusal(DryRun { namespace, write, has_namesake }: &DryRun, writer: Writer) -> Result<Option<String>> {
    Ok(match writer.send_dry_run(namespace, write)? {
        Written::Taken(_) | Written::Outdated(_) => None,
        Written::Refused(reason) if *has_namesake && exceeds_quota(&reason) => None,
        // The policy asks for the volume to be retained, which by then it is.
        Written::Refused(reason) if write.verb == Verb::Delete && reason.contains("[claim-delete-loses-data]") => None,
        Written::Refused(reason) => Some(format!("The API server would refuse to {write}: {reason}")),
    })
}

/// A quota goes on counting an object that is made again until a moment after the old one has gone.
pub fn awaits_quota(write: &Write, reason: &str) -> bool {
    write.verb == Verb::Create && exceeds_quota(reason)
}

fn exceeds_quota(reason: &str) -> bool {
    reason.contains("exceeded quota")
}
