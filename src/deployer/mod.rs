//! What the tools that deploy manifests do with an object. No rule reads a tool's annotation itself.

mod annotation;
mod argo_cd;
mod flux;
mod force;
pub mod helm;
pub(crate) mod helm_release;
mod hook;
pub(crate) mod inventory;
mod kubectl;
mod name;
mod options;
mod put;
mod resource_set;
mod tool;
pub(crate) mod unit;

pub(crate) use annotation::Marker;
pub use argo_cd::application_of;
pub use force::{Force, Forced};
pub use hook::Hook;
pub(crate) use hook::{HookOrder, Occasion, Stage};
pub use name::{Applier, Deployer, UnknownDeployer};
pub(crate) use options::{Deletes, Options};
pub(crate) use put::Put;
use tool::Tool;

use crate::model::{Kind, Object, ownership};

/// The tools that may deploy an object: the one that is known, or else each of those that delete things.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deployers {
    named: Option<Deployer>,
    marked: Option<Deployer>,
    pub(crate) options: Options,
    /// Whether the object is not sent at all, as it is in sync. Then nothing forces or replaces it.
    pub(crate) is_unsent: bool,
}

/// Whether an object that has left the manifests is deleted.
#[derive(Clone, Debug, PartialEq)]
pub enum Pruning {
    /// No tool deletes it.
    Kept,
    /// The deployer is unknown, and a marker stops all but these.
    Possible(Vec<Deployer>),
    /// Its unit does not prune by itself.
    OnRequest,
    /// Another Helm release has adopted it, which only Helm 4.3 and later respect at an uninstall.
    Adopted,
    /// Whichever tool deploys it deletes it.
    Certain,
}

impl Deployer {
    /// How a person stops it from undoing their work. None if it acts only when it is run.
    pub fn pause(self) -> Option<&'static str> {
        self.tool().pause()
    }

    pub(crate) fn tool(self) -> &'static dyn Tool {
        match self {
            Self::Helm => &helm::Helm,
            Self::ArgoCd => &argo_cd::ArgoCd,
            Self::Flux => &flux::Flux,
            Self::Kubectl => &kubectl::Kubectl,
        }
    }
}

impl Deployers {
    /// By the marks of the first of these forms of an object that has any. Those of two tools show nothing.
    pub(crate) fn marking<'a>(forms: impl IntoIterator<Item = &'a Object>) -> Self {
        let by_marks = |object| {
            let mut trackers = Deployer::ALL.iter().copied().filter(|deployer| deployer.tool().tracks(object));
            trackers.next().map(|first| trackers.next().is_none().then_some(first))
        };
        Self { marked: forms.into_iter().find_map(by_marks).flatten(), ..Self::default() }
    }

    /// How one of them behaves under the object's unit.
    pub(crate) fn tool(self, deployer: Deployer) -> &'static dyn Tool {
        if self.options.is_resource_set { &resource_set::ResourceSet } else { deployer.tool() }
    }

    /// A name outranks the marks, and an earlier name a later one.
    pub(crate) fn or_named(self, deployer: Option<Deployer>) -> Self {
        Self { named: self.named.or(deployer), ..self }
    }

    /// The one that is named or, failing that, shown by marks.
    pub fn known(self) -> Option<Deployer> {
        self.named.or(self.marked)
    }

    /// That one, or else each that prunes.
    pub fn possible(self) -> impl Iterator<Item = Deployer> + Clone {
        let is_possible = move |deployer: &Deployer| match self.known() {
            Some(known) => known == *deployer,
            None => deployer.tool().keep_marker().is_some(),
        };
        Deployer::ALL.iter().copied().filter(is_possible)
    }

    /// With no deployer known, a hook is taken to be run by the tool whose annotation it has.
    pub fn hook(self, object: &Object) -> Option<Hook> {
        let by_annotation =
            || if object.annotation(argo_cd::HOOK).is_null() { Deployer::Helm } else { Deployer::ArgoCd };
        self.known().unwrap_or_else(by_annotation).tool().hook(object)
    }

    /// What would have one of them delete the object and create it again.
    pub fn force(self, manifest: &Object, live: Option<&Object>) -> Option<Force> {
        self.senders().find_map(|tool| tool.force(manifest, live, self.options))
    }

    /// What would have one of them replace the object with its manifest.
    pub(crate) fn put(self, manifest: &Object, live: &Object) -> Option<Put> {
        self.senders().find_map(|tool| tool.put(manifest, live, self.options))
    }

    /// The force that one of them refuses to apply with.
    pub(crate) fn clash(self, manifest: &Object, live: Option<&Object>) -> Option<Force> {
        self.senders().find_map(|tool| tool.clash(manifest, live, self.options))
    }

    /// Server-side, if the tool is unknown.
    pub(crate) fn applier(self, manifest: &Object, live: Option<&Object>) -> Applier {
        match self.known().map(|deployer| self.tool(deployer).applier(manifest, live, self.options)) {
            Some(Applier::Replace) if self.is_unsent => Applier::Client,
            applier => applier.unwrap_or(Applier::Server),
        }
    }

    fn senders(self) -> impl Iterator<Item = &'static dyn Tool> {
        (!self.is_unsent).then(|| self.possible().map(move |deployer| self.tool(deployer))).into_iter().flatten()
    }

    pub(crate) fn pruning(self, deployed: &Object, live: &Object) -> Pruning {
        let options @ Options { deletes, is_uninstall, .. } = self.options;
        let would = |tool: &dyn Tool| match is_uninstall {
            true => tool.uninstalls(deployed, live, options),
            false => tool.prunes(deployed, live, options),
        };
        let pruners: Vec<_> =
            self.possible().filter(|deployer| deletes > Deletes::Never && would(self.tool(*deployer))).collect();
        if pruners.is_empty() || (self.known().is_none() && self.hook(deployed).is_some()) {
            Pruning::Kept
        } else if deletes == Deletes::OnRequest {
            Pruning::OnRequest
        } else if deletes == Deletes::WithOlderHelm {
            Pruning::Adopted
        } else if pruners.len() == self.possible().count() {
            Pruning::Certain
        } else {
            Pruning::Possible(pruners)
        }
    }

    /// What would stop each of these tools from deleting an object.
    pub(crate) fn keep_markers(self) -> impl Iterator<Item = (Deployer, Marker)> {
        self.possible().filter_map(move |deployer| Some((deployer, self.tool(deployer).keep_marker()?)))
    }

    /// How a person has the change deployed once the cluster is ready for it, as the end of a clause.
    pub(crate) fn retry(self, live: Option<&Object>, unit: Option<&Object>) -> &'static str {
        if unit.is_some_and(|unit| unit.is(Kind::HelmRelease)) || live.is_some_and(helm_release::has_deployed) {
            return helm_release::RETRY;
        }
        self.known().map_or(tool::APPLY_AGAIN, |deployer| self.tool(deployer).retry())
    }

    /// Whether a live object is somebody else's work so far.
    pub(crate) fn adopts(self, live: &Object) -> bool {
        let Some(tool) = self.known().map(|deployer| self.tool(deployer)) else { return false };
        match ownership::managers(live).as_slice() {
            [] => !tool.tracks(live),
            managers => !managers.iter().any(|manager| tool.is_own_manager(manager)),
        }
    }

    /// The name under which the deployer applies server-side: as the live object shows it, or else its usual one.
    pub fn field_manager(self, live: Option<&Object>) -> String {
        let recorded = live.and_then(|live| ownership::main_applier(live, |manager| self.may_manage(manager)));
        recorded.unwrap_or_else(|| {
            self.known().map_or("statewarden", |deployer| self.tool(deployer).field_manager()).to_owned()
        })
    }

    /// Controllers take back what others have changed. Helm and kubectl fail, unless they are given a flag.
    pub fn forces_conflicts(self, manager: &str) -> bool {
        let is_controller = |deployer: Deployer| deployer.tool().pause().is_some();
        self.options.forces_conflicts || self.known().is_some_and(is_controller) || manager.ends_with("-controller")
    }

    /// Whether the deployer creates the namespace itself.
    pub fn creates_namespace(self) -> bool {
        self.options.creates_namespace
    }

    /// Whether a field manager is the deployer's, or may be as that is unknown.
    pub fn may_manage(self, manager: &str) -> bool {
        self.known().is_none_or(|deployer| self.tool(deployer).is_own_manager(manager))
    }
}

impl Object {
    /// Whether its deployer, as its own marks show it, is sure to delete this object once an upgrade no longer renders it.
    pub fn is_pruned_when_dropped(&self) -> bool {
        Deployers::marking([self]).pruning(self, self) == Pruning::Certain
    }
}

/// All that decides whether an object is a hook, and when it runs, for any tool.
pub(crate) fn hook_marks(object: &Object) -> [Option<&str>; 2] {
    [helm::HOOK, argo_cd::HOOK].map(|key| object.annotation(key).text())
}

/// Whether a label or annotation says which release an object is of, or when it is deployed. On a claim that takes
/// another's place it would get that pruned or run as a hook. A marker that keeps an object is none.
pub fn is_tracking_mark(key: &str) -> bool {
    const DOMAINS: [&str; 3] = ["helm.sh", "argoproj.io", "fluxcd.io"];
    let is_marker = |deployer: &Deployer| deployer.tool().keep_marker().is_some_and(|marker| marker.key == key);
    let is_tools = key.split_once('/').is_some_and(|(domain, _)| DOMAINS.iter().any(|own| domain.ends_with(own)));
    is_tools && !Deployer::ALL.iter().any(is_marker)
}
