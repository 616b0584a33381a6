//! Takes one pod from its first init container to its last exit code.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use super::container_spec;
use super::status::{self, State, States, now};
use super::volumes::Volumes;
use crate::containers::{Container, Disk, Image};
use crate::control_plane::{Api, items, name_of, text};

const POLL: Duration = Duration::from_millis(20);
/// Between tries to start a container, and after an error.
const BACK_OFF: Duration = Duration::from_secs(1);
/// The kubelet's limits on a termination message, and on a log that stands in for one.
const MESSAGE_BYTES: usize = 4096;
const FALLBACK_BYTES: usize = 2048;
const FALLBACK_LINES: usize = 80;

pub struct Worker {
    pub pod: Value,
    containers: Mutex<BTreeMap<String, Container>>,
    is_stopping: AtomicBool,
}

impl Worker {
    pub fn new(pod: &Value) -> Self {
        Self { pod: pod.clone(), containers: Mutex::default(), is_stopping: AtomicBool::new(false) }
    }

    /// Those that have been started, by name. One that has ended is kept for its log.
    pub fn containers(&self) -> MutexGuard<'_, BTreeMap<String, Container>> {
        self.containers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has its containers killed, without a grace period.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    /// Returns once the pod has ended and its status says so. `disks` are by the names of its volumes.
    pub fn run(&self, api: &Api, disks: BTreeMap<String, Arc<Disk>>) {
        // A pod that is deleted before it starts must not touch its volumes.
        let volumes = LazyCell::new(|| Volumes::set_up(&self.pod, disks));
        let (mut states, mut published) = (States::new(), None);
        let mut next_try = Instant::now();
        let mut step = || -> Result<bool> {
            let is_stopping = self.is_stopping.load(Ordering::Relaxed);
            self.observe(&mut states, is_stopping)?;
            if !is_stopping && Instant::now() >= next_try && !self.start_due(api, &volumes, &mut states) {
                next_try = Instant::now() + BACK_OFF;
            }
            let phase = status::phase(&self.pod, &states, is_stopping);
            let latest = Some((states.clone(), phase));
            if published != latest && status::publish(api, &self.pod, &states, phase)? {
                published.clone_from(&latest);
            }
            Ok(published == latest && matches!(phase, "Succeeded" | "Failed"))
        };
        loop {
            match step() {
                Ok(true) => return,
                Ok(false) => thread::sleep(POLL),
                Err(error) => {
                    eprintln!("simulator: pod {}: {error:#}", name_of(&self.pod));
                    thread::sleep(BACK_OFF);
                }
            }
        }
    }

    fn specs(&self, list: &str) -> &[Value] {
        items(&self.pod["spec"][list])
    }

    /// Notes which containers have ended.
    fn observe(&self, states: &mut States, is_stopping: bool) -> Result<()> {
        let mut containers = self.containers();
        for spec in self.specs("initContainers").iter().chain(self.specs("containers")) {
            let name = text(&spec["name"]);
            let (Some(container), Some(State::Running { since })) = (containers.get_mut(name), states.get(name)) else {
                continue;
            };
            if is_stopping {
                container.signal_all("KILL")?;
            }
            if let Some(exit_code) = container.exit_code()? {
                let message = termination_message(spec, container, exit_code)?;
                let state = State::Terminated { since: since.clone(), until: now(), exit_code, message };
                states.insert(name.to_owned(), state);
            }
        }
        Ok(())
    }

    /// Starts the next init container or, after the last, the others. False if one could not be started.
    fn start_due(&self, api: &Api, volumes: &Result<Volumes>, states: &mut States) -> bool {
        let is_done = |spec: &&Value| states.get(text(&spec["name"])).and_then(State::exit_code) == Some(0);
        let next = self.specs("initContainers").iter().find(|spec| !is_done(spec));
        for spec in next.map_or(self.specs("containers"), std::slice::from_ref) {
            let name = text(&spec["name"]);
            if matches!(states.get(name), None | Some(State::Waiting { .. })) {
                let state = match self.start(api, volumes, spec) {
                    Ok(container) => {
                        self.containers().insert(name.to_owned(), container);
                        State::Running { since: now() }
                    }
                    Err(waiting) => waiting,
                };
                states.insert(name.to_owned(), state);
            }
        }
        !states.values().any(|state| matches!(state, State::Waiting { .. }))
    }

    fn start(&self, api: &Api, volumes: &Result<Volumes>, spec: &Value) -> Result<Container, State> {
        let waiting = |reason, error: &anyhow::Error| State::Waiting { reason, message: format!("{error:#}") };
        let volumes = volumes.as_ref().map_err(|error| waiting("ContainerCreating", error))?;
        let image = Image::named(text(&spec["image"])).ok_or_else(|| State::Waiting {
            reason: "ImagePullBackOff",
            message: format!("Back-off pulling image {}", spec["image"]),
        })?;
        let spec = container_spec::of(api, &self.pod, spec, image, volumes)
            .map_err(|error| waiting("CreateContainerConfigError", &error))?;
        Container::start(&spec).map_err(|error| waiting("CreateContainerError", &error))
    }
}

fn termination_message(spec: &Value, container: &Container, exit_code: i32) -> Result<String> {
    let end_of = |text: &str, bytes| text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].to_owned();
    let written = container.termination_message()?;
    if written.is_empty() && exit_code != 0 && spec["terminationMessagePolicy"] == "FallbackToLogsOnError" {
        return Ok(end_of(&container.last_lines(FALLBACK_LINES)?, FALLBACK_BYTES));
    }
    Ok(end_of(&written, MESSAGE_BYTES))
}
