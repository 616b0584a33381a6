//! Breaks a run of `migrate` off at a chosen request, and watches its writes.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{Api, ControlPlane, Resource, name_of, text, wait_for};

use self::Fault::*;
use super::site::Site;
use crate::cli::relay::{Fate, Relay};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// SIGKILL, once the server has carried a write out and before its answer arrives.
    Kill,
    /// A request of any kind gets a 500.
    Error,
}

/// Stands between `migrate` and the API server.
pub struct Saboteur {
    relay: Relay,
    /// How many more requests go by before the fault, that one included.
    countdown: Arc<AtomicUsize>,
    rash_writes: Arc<Mutex<Vec<String>>>,
}

impl Saboteur {
    pub fn start(site: &Site, fault: Fault) -> Result<Self> {
        let (countdown, rash_writes) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(Vec::new())));
        let (left, rash, api) = (countdown.clone(), rash_writes.clone(), site.namespace.api());
        let judge = move |method: &str, path: &str, body: &[u8]| {
            let body: Value = serde_json::from_slice(body).unwrap_or_default();
            let is_write = method != "GET"
                && !path.contains("dryRun")
                && body["dryRun"].is_null()
                && !path.contains("accessreviews");
            if is_write && !is_careful(api, method, path, &body).is_ok_and(|is_careful| is_careful) {
                rash.lock().unwrap().push(format!("{method} {path}"));
            }
            let is_due =
                (is_write || fault == Error) && left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) == Ok(1);
            match fault {
                Kill if is_due => Fate::Withhold,
                Error if is_due => Fate::Fail,
                _ => Fate::Pass,
            }
        };
        let relay = Relay::judged_by(site.namespace.plane(), site.namespace.name(), Box::new(judge))?;
        Ok(Self { relay, countdown, rash_writes })
    }

    pub fn aim(&self, point: usize) {
        self.countdown.store(point, SeqCst);
    }

    pub fn has_struck(&self) -> bool {
        self.countdown.load(SeqCst) == 0
    }

    /// Whether the command ran to a good end. Nothing but the fault may keep it from that.
    pub fn run(&self, command: &mut Command) -> Result<bool> {
        let (log, was_armed) = (tempfile::NamedTempFile::new()?, !self.has_struck());
        command.arg("--kubeconfig").arg(self.relay.kubeconfig.path());
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.reopen()?).spawn()?;
        let status = wait_for("migrate to end", || {
            if self.relay.is_withholding() {
                child.kill()?;
            }
            Ok(child.try_wait()?)
        })?;
        self.relay.take();
        ensure!(status.success() || (was_armed && self.has_struck()), "{}", std::fs::read_to_string(log)?);
        Ok(status.success())
    }

    pub fn ensure_no_rash_write(&self) -> Result<()> {
        let rash = self.rash_writes.lock().unwrap();
        ensure!(rash.is_empty(), "{rash:?}");
        Ok(())
    }
}

/// Whether a write has both preconditions, and could delete no volume with data.
fn is_careful(api: &Api, method: &str, path: &str, body: &Value) -> Result<bool> {
    let guard = if method == "DELETE" { &body["preconditions"] } else { &body["metadata"] };
    let is_guarded = method == "POST" || (guard["uid"].is_string() && guard["resourceVersion"].is_string());
    let object = path.split('?').next().unwrap_or_default();
    if method != "DELETE" || ["/secrets/", "/pods/", "/jobs/"].iter().any(|kind| object.contains(kind)) {
        return Ok(is_guarded);
    }
    if object.contains("/statefulsets/") {
        return Ok(is_guarded && body["propagationPolicy"] == "Orphan");
    }
    let Some(claim) = api.find(object)?.filter(|claim| claim["spec"]["volumeName"].is_string()) else {
        return Ok(is_guarded);
    };
    let volume = api.get(&Resource::VOLUMES.object("", text(&claim["spec"]["volumeName"])))?;
    let is_empty = || {
        let folder = ControlPlane::shared()?.folder_of(name_of(&volume))?;
        anyhow::Ok(!folder.join("sparse").exists())
    };
    Ok(is_guarded && (volume["spec"]["persistentVolumeReclaimPolicy"] == "Retain" || is_empty()?))
}
