//! The objects that have a tool deploy others: Flux's Kustomization, HelmRelease and ResourceSet, and Argo CD's
//! Application and its set.

use super::{
    annotation::items,
    flux, helm_release,
    name::Deployer,
    options::{Deletes, Options},
    resource_set,
};
use crate::model::{Kind, Object};

pub(crate) fn deployer_of(unit: &Object) -> Option<Deployer> {
    deployer_for(unit.kind()?)
}

pub(crate) fn is_unit(kind: Kind) -> bool {
    deployer_for(kind).is_some()
}

fn deployer_for(kind: Kind) -> Option<Deployer> {
    match kind {
        Kind::Kustomization | Kind::ResourceSet => Some(Deployer::Flux),
        Kind::HelmRelease => Some(Deployer::Helm),
        Kind::Application | Kind::ApplicationSet => Some(Deployer::ArgoCd),
        _ => None,
    }
}

impl Options {
    /// While the unit stays.
    pub fn of(unit: &Object) -> Self {
        let (spec, policy) = (unit.at("spec"), unit.at("spec.syncPolicy"));
        let common = Self { forces_conflicts: true, ..Self::default() };
        match unit.kind() {
            Some(Kind::Kustomization) => {
                Self { deletes: spec["prune"].is_true().into(), forces: spec["force"].is_true(), ..common }
            }
            Some(Kind::ResourceSet) => {
                Self { is_resource_set: true, forces: flux::find(unit, resource_set::FORCE).is_some(), ..common }
            }
            Some(Kind::HelmRelease) => Self {
                replaces: spec.at("upgrade.force").is_true(),
                is_server_side: helm_release::upgrades_server_side(unit),
                installs_server_side: spec.at("install.serverSideApply").scalar().map(|flag| flag == "true"),
                takes_ownership: Some(!spec.at("upgrade.disableTakeOwnership").is_true()),
                creates_namespace: spec.at("install.createNamespace").is_true(),
                ..common
            },
            Some(Kind::Application) => {
                let is_off = policy.at("automated.enabled").scalar().is_some_and(|enabled| enabled == "false");
                let has_option = |option| sync_options(unit).any(|named| named == option);
                Self {
                    deletes: Deletes::from(policy.at("automated.prune").is_true() && !is_off).max(Deletes::OnRequest),
                    keeps_by_default: is_turned_off(unit, "Prune="),
                    orphans: has_option("PrunePropagationPolicy=orphan"),
                    replaces: has_option("Replace=true"),
                    applies_only_changes: has_option("ApplyOutOfSyncOnly=true"),
                    is_server_side: Some(has_option("ServerSideApply=true")),
                    creates_namespace: has_option("CreateNamespace=true"),
                    ..common
                }
            }
            Some(Kind::ApplicationSet) => {
                let keeps = matches!(policy["applicationsSync"].text(), Some("create-only" | "create-update"));
                Self { deletes: (!keeps).into(), ..common }
            }
            _ => common,
        }
    }

    /// For one of its objects, once it is deleted or uninstalls what it had.
    pub fn of_removed(unit: &Object, live: Option<&Object>) -> Self {
        let spec = unit.at("spec");
        let deletes = match unit.kind() {
            _ if spec["suspend"].is_true() => Deletes::Never,
            Some(Kind::Kustomization) => match spec["deletionPolicy"].text().unwrap_or("MirrorPrune") {
                "MirrorPrune" => spec["prune"].is_true().into(),
                policy => (policy != "Orphan").into(),
            },
            Some(Kind::ResourceSet) => flux::find(unit, resource_set::NO_RECONCILE).is_none().into(),
            Some(Kind::Application) => {
                let mut finalizers = unit.at("metadata.finalizers").items().iter().filter_map(|name| name.text());
                finalizers.any(|name| name.starts_with("resources-finalizer.argocd.argoproj.io")).into()
            }
            Some(Kind::HelmRelease) if live.is_some_and(|live| helm_release::may_spare(unit, live)) => {
                Deletes::WithOlderHelm
            }
            _ => Deletes::Always,
        };
        Self {
            deletes,
            keeps_by_default: is_turned_off(unit, "Delete="),
            is_uninstall: true,
            is_resource_set: unit.is(Kind::ResourceSet),
            orphans: helm_release::orphans(unit),
            ..Self::default()
        }
    }
}

fn sync_options(application: &Object) -> impl Iterator<Item = &str> {
    application.at("spec.syncPolicy.syncOptions").items().iter().flat_map(items)
}

fn is_turned_off(application: &Object, prefix: &str) -> bool {
    sync_options(application).find_map(|option| option.strip_prefix(prefix)) == Some("false")
}
