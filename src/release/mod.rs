//! All the changes of one upgrade, indexed for the rules that judge an object by its neighbours.

mod inventory;
mod labels;
mod renames;
mod templates;

use std::{
    any::Any,
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ptr,
    rc::Rc,
    sync::Arc,
};

use self::renames::Renames;
pub(crate) use self::{inventory::Inventory, labels::ByLabel, templates::Templates};
use crate::{
    Change, Cluster, Kind, Object, ObjectId,
    deployer::helm_release,
    model::{ClaimSeries, DataMount, Workload, series},
};

/// A cluster is asked for these. Other workloads count only where the release has them.
const LISTED_WORKLOADS: [Kind; 5] = [Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet, Kind::CronJob, Kind::Job];

/// Empty at admission, where a request comes alone.
pub(crate) struct ReleaseIndex<'a> {
    cluster: &'a dyn Cluster,
    is_upgrade: bool,
    namespaces: BTreeMap<&'a str, Namespace<'a>>,
    /// By the namespace and name in their `claimRef`.
    volumes: OnceCell<Index<String, Object>>,
    /// The new objects that have or mount claims, by their name in any namespace.
    arrivals: OnceCell<Index<String, Object>>,
    going_with: Index<ObjectId, &'a Change>,
    /// By the HelmRelease that uninstalls them if their upgrade fails.
    remediated: Index<ObjectId, &'a Change>,
    memos: RefCell<BTreeMap<String, Rc<dyn Any>>>,
}

/// Each index is built when a rule first asks for it.
#[derive(Default)]
struct Namespace<'a> {
    changes: BTreeMap<&'a str, Vec<&'a Change>>,
    workloads: Vec<&'a Change>,
    added_and_removed: Vec<&'a Change>,
    removed: BTreeMap<Kind, Vec<&'a Object>>,
    users: OnceCell<Index<String, Object>>,
    former_users: OnceCell<Index<String, Position>>,
    removed_users: OnceCell<Index<String, Position>>,
    renames_by_roles: OnceCell<Renames>,
    renames_by_place: OnceCell<Renames>,
    claims_by_stem: OnceCell<Index<String, Object>>,
    sets_by_stem: OnceCell<Index<String, Position>>,
    templates: OnceCell<Templates>,
    relabels: OnceCell<bool>,
    inventory: OnceCell<Option<Inventory>>,
}

/// Which state of an object is meant.
#[derive(Clone, Copy)]
pub enum Side {
    /// As it is deployed.
    Before,
    /// As the upgrade will leave it.
    After,
    /// As another render of the same input has it.
    SecondRender,
}

/// Values by a key that several may share.
pub type Index<K, V> = BTreeMap<K, Vec<V>>;

/// Among a namespace's workloads. A reference in a cell would tie each rule to one lifetime.
type Position = usize;

impl<'a> ReleaseIndex<'a> {
    pub fn empty(cluster: &'a dyn Cluster) -> Self {
        Self {
            cluster,
            is_upgrade: false,
            namespaces: BTreeMap::new(),
            volumes: OnceCell::new(),
            arrivals: OnceCell::new(),
            going_with: Index::new(),
            remediated: Index::new(),
            memos: RefCell::default(),
        }
    }

    pub fn new(changes: &'a [Change], cluster: &'a dyn Cluster) -> Self {
        // A hook outlives a failed install, and an uninstall.
        let is_left_over = |change: &Change| change.deployed().is_none() && change.hook().is_some();
        let is_deployed = |change: &Change| change.before().is_some() && !change.is_skipped() && !is_left_over(change);
        let is_upgrade = changes.iter().any(is_deployed);
        let going_with = grouped(changes.iter().filter_map(|change| Some((change.goes_with.clone()?, change))));
        let remediated = grouped(changes.iter().filter_map(|change| {
            Some((change.unit.as_ref().filter(|unit| helm_release::uninstalls_on_failure(unit))?.id(), change))
        }));
        let mut release = Self { is_upgrade, going_with, remediated, ..Self::empty(cluster) };
        for change in changes {
            let object = change.object();
            let namespace = release.namespaces.entry(object.namespace()).or_default();
            namespace.changes.entry(object.name()).or_default().push(change);
            let Some(kind) = object.kind() else { continue };
            if LISTED_WORKLOADS.contains(&kind) || (kind.is_custom() && kind.traits().pods.is_some()) {
                namespace.workloads.push(change);
            }
            if change.before().is_none() || change.after().is_none() {
                namespace.added_and_removed.push(change);
            }
            if change.after().is_none() {
                namespace.removed.entry(kind).or_default().push(object);
            }
        }
        release
    }

    /// What `work` gives, worked out once for a `topic` and a `subject`, however many changes ask for it.
    ///
    /// A lookup that fails in `work` would be reported only for the first of them, so make lookups beforehand.
    pub fn memo<T: Any>(&self, topic: &str, subject: &str, work: impl FnOnce() -> T) -> Rc<T> {
        let key = [topic, ": ", subject].concat();
        let known = self.memos.borrow().get(&key).cloned();
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let result = Rc::new(work());
            self.memos.borrow_mut().insert(key, result.clone());
            result
        })
    }

    pub fn change(&self, kind: Kind, namespace: &str, name: &str) -> Option<&'a Change> {
        self.namespaces.get(namespace)?.changes.get(name)?.iter().copied().find(|change| change.is_of(kind))
    }

    /// In the order of their names.
    pub fn changes_in(&self, namespace: &str) -> impl Iterator<Item = &'a Change> {
        self.namespaces.get(namespace).into_iter().flat_map(|index| index.changes.values().flatten().copied())
    }

    /// An object of the release, or one that exists beside it. None at admission, which may read no Secret.
    pub fn object(&self, kind: Kind, namespace: &str, name: &str, side: Side) -> Option<Object> {
        self.namespaces.get(namespace)?;
        let Some(change) = self.change(kind, namespace, name) else {
            return self.cluster.get(kind, namespace, name).found();
        };
        let forms = [change.before(), change.deployed()];
        let before = forms.into_iter().flatten().find(|form| form.shows_payload()).or(change.before());
        let object = match side {
            Side::Before => before,
            Side::After if change.is_deletion() => None,
            Side::After => change.after().or(before),
            Side::SecondRender => change.second_render(),
        };
        object.cloned()
    }

    /// Whether the release renders an object. If one unit gives it up, it is handed over to another.
    pub fn renders(&self, object: &Object) -> bool {
        self.named_like(object).any(|change| change.after().is_some_and(|new| new.id() == object.id()))
    }

    /// The object's own kind and name in another API group of its operator, which the release moves it from or to.
    pub fn in_other_group(&self, object: &Object) -> Option<&'a Object> {
        let is_alias = |other: &&Object| {
            other.kind() != object.kind() && other.operator().zip(object.operator()).is_some_and(|(a, b)| ptr::eq(a, b))
        };
        self.named_like(object).map(Change::object).find(is_alias)
    }

    fn named_like(&self, object: &Object) -> impl Iterator<Item = &'a Change> {
        or_empty(self.namespaces.get(object.namespace()).and_then(|index| index.changes.get(object.name())))
            .iter()
            .copied()
    }

    /// The removals that follow from that of a unit.
    pub fn going_with(&self, unit: &Object) -> &[&'a Change] {
        or_empty(self.going_with.get(&unit.id()))
    }

    /// The changes that a HelmRelease applies, if it answers their failure with an uninstall.
    pub fn uninstalled_on_failure_of(&self, unit: &Object) -> &[&'a Change] {
        or_empty(self.remediated.get(&unit.id()))
    }

    /// The objects of a kind that are deployed or known to exist, in one namespace or in all. None at admission.
    pub fn existing(&self, kind: Kind, namespace: Option<&str>) -> Vec<Object> {
        if self.namespaces.is_empty() {
            return Vec::new();
        }
        let indexes: Vec<_> = match namespace {
            Some(namespace) => self.namespaces.get(namespace).into_iter().collect(),
            None => self.namespaces.values().collect(),
        };
        let removed = indexes.into_iter().flat_map(|index| or_empty(index.removed.get(&kind)).iter().copied());
        let remaining = self.remaining(kind, namespace);
        let is_new = |object: &&Object| {
            self.change(kind, object.namespace(), object.name()).is_some_and(|change| change.before().is_none())
        };
        removed.chain(remaining.iter().filter(|object| !is_new(object))).cloned().collect()
    }

    /// Those that there will be after the release. None at admission.
    pub fn remaining(&self, kind: Kind, namespace: Option<&str>) -> Arc<[Object]> {
        if self.namespaces.is_empty() {
            Arc::default()
        } else {
            self.cluster.list(kind, namespace).found().unwrap_or_default()
        }
    }

    /// Whether any of the release is deployed already.
    pub fn is_upgrade(&self) -> bool {
        self.is_upgrade
    }

    /// The new object that takes the place of a removed one of its kind, whose claims play the same parts.
    pub fn successor_of(&self, old: &Object) -> Option<&Object> {
        let group_of = |object: &Object| {
            let roles: BTreeSet<_> = object.series().into_iter().map(|series| series.role).collect();
            (!roles.is_empty()).then(|| format!("{:?} {roles:?}", object.kind()))
        };
        let (group, index) = (group_of(old)?, self.namespaces.get(old.namespace())?);
        let renames = || Renames::new(&index.added_and_removed, |change| group_of(change.object()));
        index.renames_by_roles.get_or_init(renames).successor_of(old, &group)
    }

    /// The new objects in any namespace that have or mount claims, and the kind and name of a removed one. Those with
    /// claims of their own run its program too.
    pub fn namesakes_of(&self, old: &Object) -> &[Object] {
        let key = |object: &Object| {
            let templates: BTreeSet<_> = object.series().into_iter().map(|series| series.role).collect();
            let mut containers = Workload::of(object).into_iter().flat_map(Workload::main_containers);
            let user = containers.find(|it| it.mount_points().any(|point| templates.contains(point.volume)));
            format!("{:?} {} {}", object.kind(), object.name(), user.map_or("", |container| container.image().name()))
        };
        let index = self.arrivals.get_or_init(|| {
            let changes = self.namespaces.values().flat_map(|index| &index.added_and_removed);
            let added = changes.filter_map(|change| change.after()).filter(|new| {
                !new.series().is_empty() || Workload::of(new).is_some_and(|new| new.mounts().next().is_some())
            });
            grouped(added.map(|new| (key(new), new.clone())))
        });
        or_empty(index.get(&key(old)))
    }

    /// The new long-running workload that takes the place of a removed one, with a data mount in the same place.
    pub fn successor_at(&self, data_mount: &DataMount) -> Option<&Object> {
        let places = |change: &Change| -> BTreeSet<_> {
            let workload = Workload::of(change.object()).filter(|it| it.is_long_running() && change.hook().is_none());
            workload.into_iter().flat_map(Workload::data_mounts).map(|data_mount| data_mount.place()).collect()
        };
        let old = data_mount.workload.object;
        let index = self.namespaces.get(old.namespace())?;
        let renames = index.renames_by_place.get_or_init(|| Renames::new(&index.added_and_removed, places));
        renames.successor_of(old, &data_mount.place())
    }

    /// The workloads that will mount a claim: first those outside the release, then its own, with Jobs last.
    pub fn users_of(&self, namespace: &str, claim: &str) -> &[Object] {
        let Some(index) = self.namespaces.get(namespace) else { return &[] };
        or_empty(index.users.get_or_init(|| self.index_users(namespace, &index.workloads)).get(claim))
    }

    /// The release's workloads, as they will be.
    pub fn workloads(&self, namespace: &str) -> impl Iterator<Item = Workload<'a>> {
        or_empty(self.namespaces.get(namespace).map(|index| &index.workloads))
            .iter()
            .filter_map(|change| change.workload())
    }

    /// The changes to the release's workloads that have mounted a claim so far.
    pub fn former_users_of(&self, namespace: &str, claim: &str) -> impl Iterator<Item = &'a Change> {
        let index = self.namespaces.get(namespace);
        index.into_iter().flat_map(move |index| index.workloads_by(&index.former_users, claim, former_claims))
    }

    /// The first of those that is a long-running workload and is removed.
    pub fn removed_user_of(&self, namespace: &str, claim: &str) -> Option<Workload<'a>> {
        let claims = |change: &Change| {
            let leaves =
                change.after().is_none() && Workload::of(change.object()).is_some_and(Workload::is_long_running);
            if leaves { former_claims(change) } else { Vec::new() }
        };
        let index = self.namespaces.get(namespace)?;
        Workload::of(index.workloads_by(&index.removed_users, claim, claims).next()?.before()?)
    }

    /// The claims that are named like those of a series, and are known to exist. None at admission, which may not list them.
    pub fn claims_named_like(&self, namespace: &str, series: &ClaimSeries) -> &[Object] {
        let Some(index) = self.namespaces.get(namespace) else { return &[] };
        let claims = index.claims_by_stem.get_or_init(|| {
            let claims = self.cluster.list(Kind::Claim, Some(namespace)).found().unwrap_or_default();
            grouped(claims.iter().filter_map(|claim| Some((series::split(claim.name())?.0.to_owned(), claim.clone()))))
        });
        or_empty(claims.get(&series.stem))
    }

    /// Those of them that are its own.
    pub fn claims_of<'s>(&'s self, namespace: &str, series: &'s ClaimSeries) -> impl Iterator<Item = &'s Object> {
        self.claims_named_like(namespace, series).iter().filter(|claim| series.holds(claim))
    }

    /// The release's StatefulSet that has this claim for one of its ordinals, in use or not.
    pub fn set_of(&self, claim: &Object) -> Option<&'a Object> {
        let index = self.namespaces.get(claim.namespace())?;
        let stems = |change: &Change| change.object().series().into_iter().map(|series| series.stem).collect();
        let sets = index.workloads_by(&index.sets_by_stem, series::split(claim.name())?.0, stems);
        sets.map(Change::object).find(|set| claim.is_claim_of(set))
    }

    /// Whether a volume's `claimRef` holds it for this claim. Never at admission, which may not list volumes.
    pub fn has_volume_for(&self, namespace: &str, claim: &str) -> bool {
        // A reference with a uid is to one claim that has been, and to no later one of that name.
        self.volumes_of(namespace, claim).iter().any(|volume| volume.at("spec.claimRef.uid").is_empty())
    }

    /// The volumes that are, were or will be bound to a claim of this name. None at admission.
    pub fn volumes_of(&self, namespace: &str, claim: &str) -> &[Object] {
        if !self.namespaces.contains_key(namespace) {
            return &[];
        }
        let index = self.volumes.get_or_init(|| {
            let volumes = self.cluster.list(Kind::Volume, None).found().unwrap_or_default();
            grouped(volumes.iter().filter_map(|volume| {
                let (namespace, name) = volume.claim_reference()?;
                Some(([namespace, name].join("/"), volume.clone()))
            }))
        });
        or_empty(index.get(&[namespace, claim].join("/")))
    }

    /// Whether the release removes a workload from a namespace, or changes the labels of its pods.
    pub fn relabels(&self, namespace: &str) -> bool {
        let relabels = |change: &&Change| {
            let [old, new] = [change.before(), change.after()].map(|side| side.and_then(Workload::of));
            old.is_some_and(|old| new.is_none_or(|new| new.pod_labels() != old.pod_labels()))
        };
        let index = self.namespaces.get(namespace);
        index.is_some_and(|index| *index.relabels.get_or_init(|| index.workloads.iter().any(relabels)))
    }

    /// The pod templates of a namespace, the release's and others. None at admission.
    pub fn templates(&self, namespace: &str) -> Option<&Templates> {
        let index = self.namespaces.get(namespace)?;
        Some(index.templates.get_or_init(|| {
            let others = self.listed_workloads(namespace).into_iter().filter(|workload| !self.holds(workload));
            Templates::new(&index.workloads, others)
        }))
    }

    /// The Services of a namespace that the release does not hold.
    pub fn other_services(&self, namespace: &str) -> Vec<Object> {
        let services = self.cluster.list(Kind::Service, Some(namespace)).found().unwrap_or_default();
        services.iter().filter(|service| !self.holds(service)).cloned().collect()
    }

    /// What runs in a namespace now. None if its pods cannot be read.
    pub fn inventory(&self, namespace: &str) -> Option<&Inventory> {
        self.namespaces.get(namespace)?.inventory.get_or_init(|| Inventory::take(self.cluster, namespace)).as_ref()
    }

    fn holds(&self, object: &Object) -> bool {
        object.kind().is_some_and(|kind| self.change(kind, object.namespace(), object.name()).is_some())
    }

    fn listed_workloads(&self, namespace: &str) -> Vec<Object> {
        let lists = LISTED_WORKLOADS.iter().filter_map(|kind| self.cluster.list(*kind, Some(namespace)).found());
        lists.collect::<Vec<_>>().concat()
    }

    fn index_users(&self, namespace: &str, changes: &[&Change]) -> Index<String, Object> {
        let listed = self.listed_workloads(namespace);
        let outside = listed.iter().filter(|object| !self.renders(object));
        let own = changes.iter().filter_map(|change| change.after());
        let (jobs, others): (Vec<_>, Vec<_>) = own.partition(|object| object.is(Kind::Job) || object.is(Kind::CronJob));

        let workloads = outside.chain(others).chain(jobs).filter_map(Workload::of);
        grouped(
            workloads.flat_map(|user| user.mounts().map(move |mount| (mount.claim.to_owned(), user.object.clone()))),
        )
    }
}

impl<'a> Namespace<'a> {
    fn workloads_by<'s>(
        &'s self,
        index: &'s OnceCell<Index<String, Position>>,
        key: &str,
        keys_of: fn(&Change) -> Vec<String>,
    ) -> impl Iterator<Item = &'a Change> + use<'a, 's> {
        let entries =
            |(position, change): (Position, &&'a Change)| keys_of(change).into_iter().map(move |key| (key, position));
        let index = index.get_or_init(|| grouped(self.workloads.iter().enumerate().flat_map(entries)));
        or_empty(index.get(key)).iter().map(|position| self.workloads[*position])
    }
}

fn former_claims(change: &Change) -> Vec<String> {
    let mounts = change.before().and_then(Workload::of).into_iter().flat_map(Workload::mounts);
    mounts.map(|mount| mount.claim.to_owned()).collect()
}

/// Keeps the order within each group.
pub fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> Index<K, V> {
    let mut groups = Index::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// What an [`Index`] has under a key that it may lack.
pub fn or_empty<T>(items: Option<&Vec<T>>) -> &[T] {
    items.map_or(&[], Vec::as_slice)
}
