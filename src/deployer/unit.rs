//! The objects that have a tool deploy others: Flux's Kustomization and HelmRelease, Argo CD's Application and its set.

use super::{annotation::items, name::Deployer};
use crate::model::{Kind, Object};

/// What a unit says for all its objects.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub deletes: Deletes,
    /// Whether the unit itself is going, which tools guard against with other markers than a prune.
    pub is_uninstall: bool,
    /// Flux's `force`.
    pub forces: bool,
    /// Argo CD's `Replace=true`.
    pub replaces: bool,
    pub is_server_side: bool,
    /// Every unit's controller does, Flux's for Helm too.
    pub forces_conflicts: bool,
    pub creates_namespace: bool,
}

/// When it deletes what it no longer has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Deletes {
    Never,
    /// When someone asks for a sync with pruning.
    OnRequest,
    #[default]
    Always,
}

pub(crate) fn deployer_of(unit: &Object) -> Option<Deployer> {
    match unit.kind()? {
        Kind::Kustomization => Some(Deployer::Flux),
        Kind::HelmRelease => Some(Deployer::Helm),
        Kind::Application | Kind::ApplicationSet => Some(Deployer::ArgoCd),
        _ => None,
    }
}

impl Options {
    /// While the unit stays.
    pub fn of(unit: &Object) -> Self {
        let (spec, policy) = (unit.at("spec"), unit.at("spec.syncPolicy"));
        let has_option = |option| policy["syncOptions"].items().iter().flat_map(items).any(|named| named == option);
        let deletes = match unit.kind() {
            Some(Kind::Kustomization) => spec["prune"].is_true().into(),
            Some(Kind::Application) if has_option("Prune=false") => Deletes::Never,
            Some(Kind::Application) => {
                let is_off = policy.at("automated.enabled").scalar().is_some_and(|enabled| enabled == "false");
                Deletes::from(policy.at("automated.prune").is_true() && !is_off).max(Deletes::OnRequest)
            }
            Some(Kind::ApplicationSet) => {
                (!matches!(policy["applicationsSync"].text(), Some("create-only" | "create-update"))).into()
            }
            _ => Deletes::Always,
        };
        Self {
            deletes,
            is_uninstall: false,
            forces: unit.is(Kind::Kustomization) && spec["force"].is_true(),
            replaces: has_option("Replace=true"),
            is_server_side: has_option("ServerSideApply=true"),
            forces_conflicts: true,
            creates_namespace: has_option("CreateNamespace=true") || spec.at("install.createNamespace").is_true(),
        }
    }

    /// Once it is deleted, or uninstalls what it had.
    pub fn of_removed(unit: &Object) -> Self {
        let spec = unit.at("spec");
        let deletes = match unit.kind() {
            _ if spec["suspend"].is_true() => false,
            Some(Kind::Kustomization) => match spec["deletionPolicy"].text().unwrap_or("MirrorPrune") {
                "MirrorPrune" => spec["prune"].is_true(),
                policy => policy != "Orphan",
            },
            Some(Kind::Application) => {
                let mut finalizers = unit.at("metadata.finalizers").items().iter().filter_map(|name| name.text());
                finalizers.any(|name| name.starts_with("resources-finalizer.argocd.argoproj.io"))
                    && !spec.at("syncPolicy.syncOptions").contains("Delete=false")
            }
            _ => true,
        };
        Self { deletes: deletes.into(), is_uninstall: true, ..Self::default() }
    }
}

impl From<bool> for Deletes {
    fn from(deletes: bool) -> Self {
        if deletes { Self::Always } else { Self::Never }
    }
}
