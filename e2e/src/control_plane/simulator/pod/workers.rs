//! The pods that have been run and still exist.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result};
use serde_json::Value;

use super::worker::Worker;
use crate::containers::Disk;
use crate::control_plane::{Api, is_terminating, name_of, text};

/// A worker for each pod, by its UID. Clones share them.
#[derive(Clone, Default)]
pub struct Workers(Arc<Mutex<BTreeMap<String, Arc<Worker>>>>);

impl Workers {
    /// Runs a pod unless that has been done, and stops it if it is terminating. `disks` are by its volumes' names.
    pub fn sync(&self, api: &Api, pod: &Value, disks: BTreeMap<String, Arc<Disk>>) {
        let mut workers = self.lock();
        let is_new = !workers.contains_key(uid_of(pod));
        let worker = workers.entry(uid_of(pod).to_owned()).or_insert_with(|| Arc::new(Worker::new(pod)));
        if is_terminating(pod) {
            worker.stop();
        }
        if is_new {
            let (api, worker) = (api.clone(), Arc::clone(worker));
            thread::spawn(move || worker.run(&api, disks));
        }
    }

    /// Whether a pod has been run.
    pub fn has(&self, pod: &Value) -> bool {
        self.lock().contains_key(uid_of(pod))
    }

    /// Stops and forgets the pods that are gone.
    pub fn forget(&self, is_gone: impl Fn(&Value) -> bool) {
        for (_, worker) in self.lock().extract_if(.., |_, worker| is_gone(&worker.pod)) {
            worker.stop();
        }
    }

    /// The end of a container's log.
    pub fn log(&self, namespace: &str, pod: &str, container: &str, lines: usize) -> Result<String> {
        let worker = self.of(namespace).into_iter().find(|worker| name_of(&worker.pod) == pod);
        let worker = worker.with_context(|| format!("pod {pod:?} is only simulated, or has not started"))?;
        let containers = worker.containers();
        let waiting = || format!("container {container:?} in pod {pod:?} is waiting to start");
        containers.get(container).with_context(waiting)?.last_lines(lines)
    }

    /// Signals all processes of a pod, or of one of its containers. False if none runs.
    pub fn signal(&self, namespace: &str, pod: &str, only: Option<&str>, signal: &str) -> Result<bool> {
        let mut was_running = false;
        for worker in self.of(namespace).iter().filter(|worker| name_of(&worker.pod) == pod) {
            let mut containers = worker.containers();
            for (_, container) in containers.iter_mut().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
                was_running |= container.exit_code()?.is_none();
                container.signal_all(signal)?;
            }
        }
        Ok(was_running)
    }

    /// The names of a namespace's pods that have been run.
    pub fn pods_in(&self, namespace: &str) -> Vec<String> {
        self.of(namespace).iter().map(|worker| name_of(&worker.pod).to_owned()).collect()
    }

    fn of(&self, namespace: &str) -> Vec<Arc<Worker>> {
        self.lock().values().filter(|worker| worker.pod["metadata"]["namespace"] == namespace).cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Worker>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn uid_of(pod: &Value) -> &str {
    text(&pod["metadata"]["uid"])
}
