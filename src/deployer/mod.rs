//! What the tools that deploy manifests do with an object. No rule reads a tool's annotation itself.

mod annotation;
mod argo_cd;
mod flux;
mod force;
pub mod helm;
mod hook;
mod kubectl;
mod name;
mod tool;
pub(crate) mod unit;

pub(crate) use annotation::Marker;
pub use argo_cd::application_of;
pub use force::{Force, Forced};
pub use hook::Hook;
pub(crate) use hook::{HookOrder, Occasion, Stage};
pub use name::{Applier, Deployer, UnknownDeployer};
use tool::Tool;
use unit::{Deletes, Options};

use crate::model::{Object, ownership};

/// The tools that may deploy an object: the one that is known, or else each of those that delete things.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deployers {
    named: Option<Deployer>,
    marked: Option<Deployer>,
    pub(crate) options: Options,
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
        self.possible().find_map(|deployer| deployer.tool().force(manifest, live, self.options))
    }

    pub(crate) fn pruning(self, deployed: &Object, live: &Object) -> Pruning {
        let Options { deletes, is_uninstall, .. } = self.options;
        let would =
            |tool: &dyn Tool| if is_uninstall { tool.uninstalls(deployed, live) } else { tool.prunes(deployed, live) };
        let pruners: Vec<_> =
            self.possible().filter(|deployer| deletes > Deletes::Never && would(deployer.tool())).collect();
        if pruners.is_empty() || (self.known().is_none() && self.hook(deployed).is_some()) {
            Pruning::Kept
        } else if deletes == Deletes::OnRequest {
            Pruning::OnRequest
        } else if pruners.len() == self.possible().count() {
            Pruning::Certain
        } else {
            Pruning::Possible(pruners)
        }
    }

    /// What would stop each of these tools from deleting an object.
    pub(crate) fn keep_markers(self) -> impl Iterator<Item = (Deployer, Marker)> {
        let marker =
            move |tool: &dyn Tool| if self.options.is_uninstall { tool.uninstall_marker() } else { tool.keep_marker() };
        self.possible().filter_map(move |deployer| Some((deployer, marker(deployer.tool())?)))
    }

    /// Whether a live object is somebody else's work so far.
    pub(crate) fn adopts(self, live: &Object) -> bool {
        let Some(tool) = self.known().map(Deployer::tool) else { return false };
        match ownership::managers(live).as_slice() {
            [] => !tool.tracks(live),
            managers => !managers.iter().any(|manager| tool.is_own_manager(manager)),
        }
    }

    /// The name under which the deployer applies server-side: as the live object shows it, or else its usual one.
    pub fn field_manager(self, live: Option<&Object>) -> String {
        let recorded = live.and_then(|live| ownership::main_applier(live, |manager| self.may_manage(manager)));
        recorded.unwrap_or_else(|| {
            self.known().map_or("statewarden", |deployer| deployer.tool().field_manager()).to_owned()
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
        self.known().is_none_or(|deployer| deployer.tool().is_own_manager(manager))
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
