//! Runs `git`, `helm` and `kustomize`.

use std::{
    io,
    num::NonZero,
    path::Path,
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, anyhow, bail};

/// Returns what it printed, or fails with its last complaint.
pub(crate) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_start(command, &error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let cause = complaint.rfind("Error: ").map_or(&*complaint, |start| &complaint[start + "Error: ".len()..]);
    // Helm 4 gives a template's place on one line, and what went wrong there on the next few.
    let lines: Vec<_> = cause.trim().lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    let cause = match lines[..] {
        [] => "it gave no reason".to_owned(),
        [only] => only.to_owned(),
        [first, .., last] => format!("{first}: {last}"),
    };
    bail!("{} failed: {cause}", command.get_program().display())
}

pub(crate) fn text(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?).into_owned())
}

pub(crate) fn cannot_start(command: &Command, error: &io::Error) -> anyhow::Error {
    let program = command.get_program().display();
    match error.kind() {
        io::ErrorKind::NotFound => anyhow!("{program} is not on PATH: install it, as with `brew install {program}`"),
        _ => anyhow!("cannot run {program}: {error}"),
    }
}

/// The results of `work` for each item in order, from a thread for each core.
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|position| *position < items.len());
    let worker = || std::iter::from_fn(take).map(|position| (position, work(&items[position]))).collect::<Vec<_>>();
    let count = thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// An error with paths as they are in the repository, and not in the temporary copy.
pub(crate) fn without_folder(error: &anyhow::Error, scratch: &Path) -> anyhow::Error {
    anyhow!(error.to_string().replace(&format!("{}/", scratch.display()), ""))
}

/// A URL without the user and password that may be in it.
pub(crate) fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}
