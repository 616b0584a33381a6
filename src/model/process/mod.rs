//! A container as it will run: what its variables hold, and where its files end up.

mod environment;
mod files;

use std::{collections::BTreeMap, rc::Rc};

pub(crate) use environment::{EACH_POD, Value, Visibility};
pub(crate) use files::{Mounted, Place, is_within};

use super::{Container, Kind, Object, Workload};

/// Finds a Secret or ConfigMap in the workload's namespace, if it is at hand.
pub(crate) type Sources<'a> = Rc<dyn Fn(Kind, &str) -> Option<Object> + 'a>;

#[derive(Clone)]
pub(crate) struct Process<'a> {
    pub container: Container<'a>,
    sources: Sources<'a>,
    /// By their paths, which are clean.
    mounts: BTreeMap<String, Mounted<'a>>,
}

impl<'a> Process<'a> {
    /// One for each of a workload's containers but its init containers.
    pub fn all_in(workload: Workload<'a>, sources: &Sources<'a>) -> Vec<Self> {
        let volumes = files::volumes(workload);
        let process =
            |container| Self { container, sources: sources.clone(), mounts: files::mounts(container, &volumes) };
        workload.main_containers().map(process).collect()
    }

    pub fn object(&self) -> &'a Object {
        self.container.workload.object
    }
}
