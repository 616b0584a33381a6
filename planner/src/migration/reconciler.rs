//! The objects of Flux and Argo CD that keep putting an object back as Git has it.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Cluster, Kind, Object,
    internals::{Json, NO_COMMAND, application_of, is_one_name, quoted},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reconciler {
    Kustomization {
        namespace: String,
        name: String,
    },
    HelmRelease {
        namespace: String,
        name: String,
    },
    /// As Argo CD names it: `NAMESPACE/NAME`, or `NAME` alone in its own namespace.
    Application(String),
}

impl Reconciler {
    /// By a live object's marks or, as Argo CD's older label is every chart's too, by what Applications say they hold.
    pub fn all_of(object: &Object, cluster: &dyn Cluster) -> Vec<Self> {
        let labelled = |group: &str| {
            let label = |key| Some(object.label(&format!("{group}.toolkit.fluxcd.io/{key}")).text()?.to_owned());
            label("namespace").zip(label("name"))
        };
        let holder = || {
            let applications = cluster.list(Kind::Application, None).found()?;
            applications.iter().find(|application| holds(application, object)).map(qualified_name)
        };
        let found = [
            labelled("kustomize").map(|(namespace, name)| Self::Kustomization { namespace, name }),
            labelled("helm").map(|(namespace, name)| Self::HelmRelease { namespace, name }),
            application_of(object).map(|name| name.replacen('_', "/", 1)).or_else(holder).map(Self::Application),
        ];
        found.into_iter().flatten().collect()
    }

    /// None if it cannot be found. It may well be in another cluster.
    pub fn is_paused(&self, cluster: &dyn Cluster) -> Option<bool> {
        let is_suspended =
            |kind, namespace, name| Some(cluster.get(kind, namespace, name).found()?.at("spec.suspend").is_true());
        match self {
            Self::Kustomization { namespace, name } => is_suspended(Kind::Kustomization, namespace, name),
            Self::HelmRelease { namespace, name } => is_suspended(Kind::HelmRelease, namespace, name),
            Self::Application(name) => {
                let is_named = |found: &&Object| found.name() == name || qualified_name(found) == *name;
                let applications = cluster.list(Kind::Application, None).found()?;
                // A bare name fits one in each namespace, and nothing shows which is Argo CD's own.
                let mut states = applications.iter().filter(is_named).map(is_paused);
                let first = states.next()?;
                states.all(|state| state == first).then_some(first)
            }
        }
    }

    /// Why it must be suspended, and the command for that on a line of its own.
    pub fn objection(&self) -> String {
        let parent = match self {
            Self::Application(_) => {
                ", and any ApplicationSet or Application that would turn it on again, and let any sync end"
            }
            Self::Kustomization { .. } | Self::HelmRelease { .. } => "",
        };
        format!(
            "{self} would undo this. Suspend it first{parent}:\n  {}",
            self.command("suspend", "set", " --sync-policy none")
        )
    }

    /// The command that has it deploy.
    pub fn resumption(&self) -> String {
        self.command("resume", "sync", "")
    }

    /// The command that undoes the one in its objection, and so has it deploy every later change too.
    pub fn release(&self) -> String {
        self.command("resume", "set", " --sync-policy automated")
    }

    /// What to mind when that command is run.
    pub fn caveat(&self) -> Option<&'static str> {
        matches!(self, Self::Application(_))
            .then_some("if you turned its automated sync off, and with any --auto-prune and --self-heal that it had")
    }

    fn command(&self, flux_verb: &str, argo_verb: &str, argo_flags: &str) -> String {
        let flux = |kind, namespace: &str, name: &str| {
            if !is_one_name(name) || !is_one_name(namespace) {
                return NO_COMMAND.to_owned();
            }
            format!("flux {flux_verb} {kind} {} -n {}", quoted(name), quoted(namespace))
        };
        match self {
            Self::Kustomization { namespace, name } => flux("kustomization", namespace, name),
            Self::HelmRelease { namespace, name } => flux("helmrelease", namespace, name),
            Self::Application(name) if !name.splitn(2, '/').all(is_one_name) => NO_COMMAND.to_owned(),
            Self::Application(name) => format!("argocd app {argo_verb} {}{argo_flags}", quoted(name)),
        }
    }
}

/// Whether an Application that deploys to its own cluster lists an object among its resources.
fn holds(application: &Object, object: &Object) -> bool {
    let (destination, id) = (application.at("spec.destination"), object.id());
    let is_it = |listed: &Json| {
        listed["kind"] == id.kind.as_str()
            && listed["namespace"] == object.namespace()
            && listed["name"] == object.name()
    };
    (destination["server"] == "https://kubernetes.default.svc" || destination["name"] == "in-cluster")
        && application.at("status.resources").items().iter().any(is_it)
}

/// Whether an Application syncs only when it is asked to, and is not at it.
fn is_paused(application: &Object) -> bool {
    let automated = application.at("spec.syncPolicy.automated");
    let is_manual = automated.is_null() || automated["enabled"] == Json::Bool(false);
    (is_manual && application.at("operation").is_null())
        || application.annotation("argocd.argoproj.io/skip-reconcile").says_true()
}

fn qualified_name(application: &Object) -> String {
    format!("{}/{}", application.namespace(), application.name())
}

impl fmt::Display for Reconciler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Kustomization { namespace, name } => write!(f, "Flux's Kustomization {namespace}/{name}"),
            Self::HelmRelease { namespace, name } => write!(f, "Flux's HelmRelease {namespace}/{name}"),
            Self::Application(name) => write!(f, "Argo CD's Application {name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_tracking_mark_never_becomes_a_flag() {
        let application = |name: &str| Reconciler::Application(name.into()).resumption();
        let release = |name: &str| Reconciler::HelmRelease { namespace: "shop".into(), name: name.into() }.resumption();
        assert_eq!(application("argocd/shop"), "argocd app sync argocd/shop");
        assert_eq!(release("db"), "flux resume helmrelease db -n shop");
        assert_eq!([application("--project=default"), release("--all")], [NO_COMMAND; 2]);
    }
}
