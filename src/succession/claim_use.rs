//! A place where a workload keeps data, before a deploy or after it.

use std::collections::{BTreeMap, BTreeSet};

use super::mapping::Reference;
use crate::{
    Answer, Change, Kind, Object,
    context::Context,
    inspect::claims_in,
    model::{Claim, ClaimSeries, Container, Workload},
    release::Side,
};

/// An image's publisher and name, which a new tag or a mirror leaves as they are. Many a name is only `server`.
type Program<'a> = (&'a str, &'a str);

/// One workload's use of a claim, or one of its claim templates.
#[derive(Clone)]
pub struct ClaimUse<'a> {
    /// What the deploy does to the workload.
    pub change: &'a Change,
    /// As it is on this side of the deploy.
    pub workload: Workload<'a>,
    /// Its name in the pod.
    pub volume: String,
    /// The claim's name, or that of the first.
    pub claim: String,
    /// Set where each pod has its own claim.
    pub series: Option<ClaimSeries>,
    /// The claim's manifest, or the template. None for a claim that nothing makes.
    pub declared: Option<Object>,
    /// Each program that mounts it, with its path.
    pub places: BTreeSet<(Program<'a>, &'a str)>,
}

impl<'a> ClaimUse<'a> {
    /// Those of a long-running workload as it is, or as it will be.
    pub fn all_of(change: &'a Change, side: Side, cx: Context) -> Vec<Self> {
        let object = if matches!(side, Side::Before) { change.before() } else { change.after() };
        let Some(workload) = object.and_then(Workload::of).filter(|workload| workload.is_long_running()) else {
            return Vec::new();
        };
        if change.hook().is_some() {
            return Vec::new();
        }
        let (namespace, places) = (workload.object.namespace(), places_by_volume(workload));
        let usage = |volume: &str, claim, series, declared| {
            let places = places.get(volume).cloned().unwrap_or_default();
            Self { change, workload, volume: volume.to_owned(), claim, series, declared, places }
        };
        let shared = workload.mounts().map(|mount| {
            usage(mount.volume, mount.claim.to_owned(), None, manifest_of(mount.claim, namespace, side, cx))
        });
        let own = Claim::templates_in(workload.object).zip(workload.object.series()).map(|(template, series)| {
            let declared = Object::of_kind(Kind::Claim, template.json().with("metadata.namespace", namespace));
            usage(template.name(), series.first(), Some(series), Some(declared))
        });
        shared.chain(own).collect()
    }

    /// That of its workload.
    pub fn namespace(&self) -> &'a str {
        self.workload.object.namespace()
    }

    /// What it has in common with each other use of the same claims.
    pub(crate) fn source(&self) -> (&'a str, bool, &str) {
        (self.namespace(), self.series.is_some(), self.series.as_ref().map_or(&self.claim, |series| &series.stem))
    }

    /// What tells one of its claims from all others.
    pub(super) fn key(&self, claim: &str) -> (String, String) {
        (self.namespace().to_owned(), claim.to_owned())
    }

    /// Its manifest or template, as a claim.
    pub fn declared(&self) -> Option<Claim<'_>> {
        Claim::of(self.declared.as_ref()?)
    }

    /// Whether the same programs use both at the same paths. Either may have a sidecar more.
    pub(crate) fn is_same_place(&self, other: &Self) -> bool {
        self.places.is_subset(&other.places) || other.places.is_subset(&self.places)
    }

    /// Whether this is its claim, or could be one of its template's.
    pub fn has_claim(&self, name: &str) -> bool {
        self.series.as_ref().map_or(self.claim == name, |series| series.ordinal_of(name).is_some())
    }

    pub(crate) fn is_named_by(&self, reference: &Reference) -> bool {
        let object = self.workload.object;
        reference.is_in(self.namespace())
            && match reference.kind {
                Kind::Claim => self.has_claim(&reference.name),
                kind => object.is(kind) && object.name() == reference.name,
            }
    }

    /// Its claims that exist or cannot be seen, each with its name. Those of scaled-down replicas too.
    pub fn claims(&self, cx: Context) -> Vec<(String, Answer<Object>)> {
        let Some(series) = &self.series else {
            let claim = cx.release().object(Kind::Claim, self.namespace(), &self.claim, Side::Before);
            let claim = claim.map_or_else(|| cx.get(Kind::Claim, self.namespace(), &self.claim), Answer::Found);
            return Vec::from_iter((claim != Answer::Absent).then(|| (self.claim.clone(), claim)));
        };
        let members = claims_in(series, self.namespace(), cx).claims;
        members.into_iter().map(|(ordinal, claim)| (series.name(ordinal), claim)).collect()
    }

    /// Whether it has a claim that is not known to be Pending.
    pub fn may_hold_data(&self, cx: Context) -> bool {
        let is_empty = |claim: Answer<Object>| claim.found().is_some_and(|claim| claim.at("status.phase") == "Pending");
        self.claims(cx).into_iter().any(|(_, claim)| !is_empty(claim))
    }
}

fn manifest_of(claim: &str, namespace: &str, side: Side, cx: Context) -> Option<Object> {
    let manifest = cx.release().change(Kind::Claim, namespace, claim).and_then(|change| match side {
        Side::Before => change.deployed().cloned(),
        Side::After | Side::SecondRender => change.after().map(|_| change.as_written()),
    });
    manifest.or_else(|| cx.release().object(Kind::Claim, namespace, claim, side))
}

/// An init container only prepares a volume, and often runs the same image whatever the program is. A volume that no
/// container mounts is left for an injected one, and has only its name to go by.
fn places_by_volume<'a>(workload: Workload<'a>) -> BTreeMap<&'a str, BTreeSet<(Program<'a>, &'a str)>> {
    let first = workload.main_containers().next().map(program).unwrap_or_default();
    let names =
        workload.mounts().map(|mount| mount.volume).chain(Claim::templates_in(workload.object).map(Claim::name));
    let mut places: BTreeMap<_, _> = names.map(|volume| (volume, BTreeSet::from([(first, volume)]))).collect();
    let mounted = |containers: &mut dyn Iterator<Item = Container<'a>>| {
        let mut mounted = BTreeMap::<_, BTreeSet<_>>::new();
        for container in containers {
            for point in container.mount_points() {
                mounted.entry(point.volume).or_default().insert((program(container), point.path));
            }
        }
        mounted
    };
    places.extend(mounted(&mut workload.init_containers()));
    places.extend(mounted(&mut workload.main_containers()));
    places
}

fn program(container: Container<'_>) -> Program<'_> {
    (container.image().publisher(), container.image().name())
}
