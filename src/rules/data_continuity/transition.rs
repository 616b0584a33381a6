//! An engine that has kept its data on a claim, and what gets that claim next.

use std::collections::BTreeSet;

use super::{conversion::Script, pairs::Pair};
use crate::{
    engines::{Directory, Instance, VersionChange},
    model::{Container, Process},
    rules::prelude::*,
};

/// The annotation that says for which version the data has been prepared.
pub(super) const DATA_VERSION: &str = "statewarden/data-version";
/// The one that says where in its claim a migration has restored it.
pub(super) const DATA_DIRECTORY: &str = "statewarden/data-directory";

pub(super) struct Transition<'a> {
    pub old: Instance<'a>,
    pub new: Instance<'a>,
    pub claim: &'a str,
}

/// One for each place with data. Where a sidecar of the same image shares it, only the server is reported.
pub(super) fn among<'a>(pairs: &'a [Pair<'a>]) -> Vec<Transition<'a>> {
    let all = pairs.iter().filter_map(Transition::of);
    let (scripted, plain): (Vec<_>, Vec<_>) = all.partition(|transition| transition.old.has_own_command);
    let mut seen = BTreeSet::new();
    let is_first = |Transition { old, claim, .. }: &Transition| {
        seen.insert(format!("{claim}{}", old.directory.as_ref().map_or("", |directory| &directory.place.inner)))
    };
    plain.into_iter().chain(scripted).filter(is_first).collect()
}

impl<'a> Transition<'a> {
    pub fn of(pair: &'a Pair<'a>) -> Option<Self> {
        let (old, new) = (pair.old.as_ref()?.engine()?, pair.new.engine()?);
        let claim = old.likely_claim()?;
        new.process.claim_mounts().any(|(_, mounted)| mounted == claim).then_some(Self { old, new, claim })
    }

    pub fn object(&self) -> &'a Object {
        self.new.process.object()
    }

    pub fn image_field(&self) -> Field {
        self.new.process.container.field().key("image")
    }

    /// The change of version, unless the data is left behind for another PVC or a dump, or is annotated as ready.
    pub fn version_change(&self) -> Option<VersionChange> {
        let stays = self.new.data_claim().is_none_or(|claim| claim == self.claim) && !self.is_imported();
        if stays && !self.is_declared() { VersionChange::between(self.old.server(), self.new.server()) } else { None }
    }

    /// Charts often let users annotate only the pods. A migration annotates the workload that is about to be replaced.
    pub fn is_declared(&self) -> bool {
        let on_pods = self.new.process.container.workload.pod_annotation(DATA_VERSION);
        [self.object().annotation(DATA_VERSION), on_pods, self.old.process.object().annotation(DATA_VERSION)]
            .iter()
            .filter_map(|version| version.scalar())
            .any(|version| self.new.server().is_named_by(version.trim(), self.old.server()))
    }

    /// Whether a migration has restored the data for the new container: in its directory, and as its user.
    pub fn is_restored(&self) -> bool {
        let restored = self.old.process.object().annotation(DATA_DIRECTORY);
        let is_there = |new: &Directory| new.claim() == Some(self.claim) && restored == new.place.inner.as_str();
        self.is_declared() && self.new.directory.as_ref().is_some_and(is_there)
    }

    /// Whether the new container is sent to another directory, and told to fill that from a dump.
    pub fn is_imported(&self) -> bool {
        (self.new.engine.imports)(self.new.process) && self.moved().is_some_and(|(_, to)| to.claim().is_some())
    }

    /// Where the data is and where the new container will look, if those are known to differ.
    pub fn moved(&self) -> Option<(&Directory<'a>, &Directory<'a>)> {
        let (old, new) = self.old.directory.as_ref().zip(self.new.directory.as_ref())?;
        (old.claim().is_some() && !new.reaches(old)).then_some((old, new))
    }

    /// Whether the old version passes a readiness probe, which it would not on data that is not its own.
    pub fn is_old_version_ready(&self) -> bool {
        let old = self.old.process.container;
        old.at("readinessProbe").is_map() && old.workload.is_rolled_out()
    }

    /// The new init containers that mount the claim.
    pub fn init_containers(&self) -> impl Iterator<Item = Container<'a>> {
        init_containers_on(self.new.process, self.claim)
    }

    /// An init container on the claim that may convert the data, with a command that none on the claim has run so far.
    pub fn converting_init_container(&self) -> Option<Container<'a>> {
        let earlier: BTreeSet<_> = init_containers_on(self.old.process, self.claim).filter_map(Script::of).collect();
        self.init_containers().find(|init| runs_new_script(*init, &earlier))
    }

    /// The same for the release's Jobs, its hooks included. Names do not count, as many hold a version.
    pub fn converting_job(&self, cx: Context) -> Option<Object> {
        let (release, namespace) = (cx.release(), self.object().namespace());
        let first = || {
            let users = release.users_of(namespace, self.claim).iter().filter(|user| user.is(Kind::Job));
            let jobs: Vec<_> = users.filter_map(|job| release.change(Kind::Job, namespace, job.name())).collect();
            let former = release.former_users_of(namespace, self.claim).filter_map(Change::before);
            let former = former.chain(jobs.iter().filter_map(|job| job.vanished())).filter(|old| old.is(Kind::Job));
            let earlier = former.flat_map(|job| containers_on(job, self.claim)).filter_map(Script::of).collect();
            let is_new =
                |job: &&Object| containers_on(job, self.claim).any(|container| runs_new_script(container, &earlier));
            jobs.iter().filter_map(|job| job.after()).find(is_new).cloned()
        };
        Option::clone(&release.memo("converting job", &[namespace, self.claim].join("/"), first))
    }
}

fn runs_new_script<'a>(container: Container<'a>, earlier: &BTreeSet<Script<'a>>) -> bool {
    Script::of(container).is_some_and(|script| !earlier.contains(&script))
}

pub(super) fn init_containers_on<'a>(
    process: &Process<'a>,
    claim: &str,
) -> impl Iterator<Item = Container<'a>> + use<'a> {
    let mounts = process.mounts().filter(|(_, mounted)| mounted.claim() == Some(claim));
    let volumes: Vec<_> = mounts.map(|(_, mounted)| mounted.volume).collect();
    let init_containers = process.container.workload.init_containers();
    init_containers.filter(move |init| init.mount_points().any(|point| volumes.contains(&point.volume)))
}

pub(super) fn containers_on<'a>(job: &'a Object, claim: &'a str) -> impl Iterator<Item = Container<'a>> {
    Workload::of(job).into_iter().flat_map(move |job| {
        let volume = job.mounts().find(|mount| mount.claim == claim).map(|mount| mount.volume);
        job.containers().filter(move |container| container.mount_points().any(|point| Some(point.volume) == volume))
    })
}
