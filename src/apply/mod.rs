//! Predicts the request that applying a manifest will send to the API server.

mod merge;
mod owned;
mod put;
mod server;

use crate::{
    Applier, Change, Cluster, Deployer, Kind, KubeVersion, Object, Settings,
    change::{Origin, States},
    deployer::{Deletes, Deployers, Options, Pruning, unit},
    model::{Json, LiveRead, ownership},
};

/// One run of a deployer, which turns manifests into [`Change`]s.
#[derive(Clone, Copy)]
pub struct Deploy<'a> {
    cluster: &'a dyn Cluster,
    deployer: Option<Deployer>,
    applier: Applier,
    version: KubeVersion,
    options: Options,
}

/// What [`Deploy::interest_in`] answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// No rule judges or reads it.
    Nothing,
    /// What the input says of it.
    Written,
    /// Its state in the cluster too.
    Live,
}

impl<'a> Deploy<'a> {
    /// By the deployer in the settings or else by each object's marks. `cluster` supplies the default StorageClass.
    pub fn new(cluster: &'a dyn Cluster, settings: &Settings) -> Self {
        Self {
            cluster,
            deployer: settings.deployer,
            applier: Applier::Auto,
            version: settings.kube_version,
            options: Options::default(),
        }
    }

    /// Names the deployer, above the settings. None changes nothing.
    #[must_use]
    pub fn by(self, deployer: Option<Deployer>) -> Self {
        Self { deployer: deployer.or(self.deployer), ..self }
    }

    /// As a Flux Kustomization or HelmRelease, or an Argo CD Application, says: by its tool, and with its options.
    #[must_use]
    pub fn under(self, unit: &Object) -> Self {
        Self { options: Options::of(unit), ..self.by(unit::deployer_of(unit)) }
    }

    /// As under Helm's `--take-ownership`.
    #[must_use]
    pub fn taking_ownership(self) -> Self {
        Self { options: Options { takes_ownership: Some(true), ..self.options }, ..self }
    }

    /// Says how manifests are applied, where that is not the deployer's usual way.
    #[must_use]
    pub fn applying(self, applier: Applier) -> Self {
        Self { applier, ..self }
    }

    /// Where neither the deployer nor its way is known, a live object that nobody has applied server-side shows the way.
    pub fn as_seen_on(self, live: Option<&Object>) -> Self {
        let is_unknown =
            self.applier == Applier::Auto && Deployers::marking(live).or_named(self.deployer).known().is_none();
        let was_patched = live.is_some_and(|live| !ownership::is_applied_by(live, |_| true));
        if is_unknown && was_patched { self.applying(Applier::Client) } else { self }
    }

    /// How much the rules need to know of a manifest's object.
    pub fn interest_in(self, manifest: &Object) -> Interest {
        let Some(kind) = manifest.kind() else {
            return if manifest.is_custom() { Interest::Written } else { Interest::Nothing };
        };
        let hook = || Deployers::default().or_named(self.deployer).hook(manifest);
        match kind.traits().live_read {
            LiveRead::Always => Interest::Live,
            _ if hook().is_some_and(|hook| !hook.is_deleted_before_each_run) => Interest::Live,
            LiveRead::AsHook => Interest::Written,
            LiveRead::OnlyAsHook => Interest::Nothing,
        }
    }

    /// What applying `manifest` will do, given the manifest that is `deployed` and the `live` object, where known.
    ///
    /// Without a live object, one is predicted from the deployed manifest.
    pub fn apply(self, manifest: &Object, deployed: Option<&Object>, live: Option<&Object>) -> Change {
        let filled = manifest.filled_from(deployed).filled_from(live);
        let deployed = deployed.map(|deployed| deployed.filled_from(Some(&filled)));
        let mut change = self.apply_filled(&filled, deployed.as_ref(), live);
        if let Origin::Manifest { placeholders, .. } = &mut change.origin {
            *placeholders = manifest.placeholders();
        }
        change
    }

    fn apply_filled(self, manifest: &Object, deployed: Option<&Object>, live: Option<&Object>) -> Change {
        let existing = live.or(deployed);
        // The output of `kubectl get`.
        if existing.is_none() && manifest.is_stored() {
            return Change::stored(manifest.clone()).or_by(self.deployer);
        }
        let mut deployers = Deployers::marking(live.into_iter().chain(deployed)).or_named(self.deployer);
        deployers.options = self.options;
        deployers.is_unsent =
            self.options.applies_only_changes && deployed == Some(manifest) && deployers.hook(manifest).is_none();
        let tool = deployers.known().map(Deployer::tool);
        let applier = match self.applier {
            Applier::Auto => deployers.applier(manifest, existing),
            chosen => chosen,
        };
        // A hook that is only known from a render may never have run.
        let is_made_anew = |old| {
            deployers.hook(manifest).is_some()
                || (live.is_none() && deployers.hook(old).is_some())
                || manifest.at("metadata.name").is_empty()
        };
        let states = match existing {
            _ if tool.is_some_and(|tool| tool.skips(manifest, existing)) => {
                States::Skip(existing.unwrap_or(manifest).clone())
            }
            None => States::Create(manifest.clone()),
            Some(old) if is_made_anew(old) => States::Replace { old: old.clone(), new: manifest.clone(), force: None },
            Some(old) => {
                let owned = owned::fields(old, deployed, applier, deployers);
                let old = server::as_stored(old, self.cluster);
                States::Update { new: written_over(&old, &owned, manifest, applier), old }
            }
        };
        let origin = Origin::Manifest {
            manifest: manifest.json().clone(),
            deployed: deployed.cloned(),
            is_live: live.is_some(),
            applier,
            second_render: None,
            vanished: None,
            placeholders: Vec::new(),
        };
        self.with_force(Change { states, origin, deployers, goes_with: None, unit: None }, manifest)
    }

    /// What becomes of an object that was `deployed` and is no longer rendered.
    pub fn remove(self, deployed: &Object, live: Option<&Object>) -> Change {
        let origin = Origin::removal(Some(deployed.clone()));
        let mut change = Change::new(States::Delete(live.unwrap_or(deployed).clone()), origin).or_by(self.deployer);
        change.deployers.options = self.options;
        change
    }

    /// The same for an object whose whole unit goes. `unit` removes that, or changes it so that it is installed anew.
    pub fn remove_with(self, unit: &Change, deployed: &Object, live: Option<&Object>) -> Change {
        let old = unit.before().unwrap_or(unit.object());
        let options = unit.options_of_removal(live);
        let change = Self { options, ..self.by(unit::deployer_of(old)) }.remove(deployed, live);
        Change { goes_with: Some(unit.goes_with.clone().unwrap_or_else(|| old.id())), ..change }
    }

    /// What applying `manifest` will do to an object that another unit had, and gives up in `removal`.
    pub fn take_over(self, removal: &Change, manifest: &Object) -> Change {
        let old = removal.object();
        let change = self.apply(manifest, Some(old), Some(old).filter(|old| old.is_stored()));
        if !removal.is_deletion() {
            return change;
        }
        Change { states: States::Replace { old: old.clone(), new: manifest.clone(), force: None }, ..change }
    }

    fn with_force(self, change: Change, manifest: &Object) -> Change {
        let force = change.deployers.known().and_then(|_| change.force(self.version));
        let Some(((old, _), force)) = change.updated().zip(force) else { return change };
        Change { states: States::Replace { old: old.clone(), new: manifest.clone(), force: Some(force) }, ..change }
    }
}

fn written_over(old: &Object, owned: &Json, manifest: &Object, applier: Applier) -> Object {
    if applier == Applier::Replace { put::apply(old, manifest) } else { merge::apply(old, owned, manifest, applier) }
}

impl Change {
    /// Whether the unit that this removes deletes any of what it deployed.
    pub(crate) fn empties_unit(&self) -> bool {
        self.options_of_removal(None).deletes != Deletes::Never
    }

    /// For one of the objects of the unit that this removes or installs anew.
    fn options_of_removal(&self, live: Option<&Object>) -> Options {
        let old = self.before().unwrap_or(self.object());
        let unit_goes = match self.pruning() {
            _ if self.after().is_some() => Deletes::Always,
            // An ApplicationSet's Applications go only as its dependents.
            _ if self.orphans_dependents() && old.is(Kind::ApplicationSet) => Deletes::Never,
            _ if self.is_deletion() => Deletes::Always,
            Pruning::Kept => Deletes::Never,
            Pruning::Adopted => Deletes::WithOlderHelm,
            Pruning::Possible(_) | Pruning::OnRequest | Pruning::Certain => Deletes::OnRequest,
        };
        let options = Options::of_removed(old, live);
        Options { deletes: options.deletes.min(unit_goes), ..options }
    }

    /// What the manifest would make of an object if it were applied like any other, though it is a hook.
    pub fn applied_over(&self, old: &Object) -> Option<Object> {
        Some(self.applied_by(self.applier()?, old))
    }

    /// The same by any applier.
    pub(crate) fn applied_by(&self, applier: Applier, old: &Object) -> Object {
        let owned = owned::fields(old, self.deployed(), applier, self.deployers);
        written_over(old, &owned, &self.as_written(), applier)
    }

    /// The fields of an existing object that a patch removes if the manifest leaves them out, in a manifest's shape.
    pub fn owned_fields(&self, old: &Object) -> Option<Json> {
        Some(owned::fields(old, self.deployed(), self.applier()?, self.deployers))
    }

    /// Short for [`Deploy::apply`] with the default settings.
    pub fn applied(
        manifest: &Object,
        deployed: Option<&Object>,
        live: Option<&Object>,
        applier: Applier,
        cluster: &dyn Cluster,
    ) -> Self {
        Deploy::new(cluster, &Settings::default()).applying(applier).apply(manifest, deployed, live)
    }
}
