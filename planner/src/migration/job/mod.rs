//! The pods that copy a volume: what they run, where, and as whom.

mod parts;
mod placement;
mod postgresql;
mod security;

use serde_json::json;
use statewarden::{
    Answer, Kind, Object,
    internals::{Claim, Json, normal, succession::Need},
};

pub(super) use self::placement::pinned;
use self::{
    parts::{appended, empty_dir, mount, variable},
    security::Security,
};
use super::{Choices, Halt, view::NamespaceView};

/// Alpine with rsync, for amd64 and arm64.
pub const COPY_IMAGE: &str = "docker.io/instrumentisto/rsync-ssh:alpine3.23-r3\
    @sha256:6cbad37c2fbdca4ac7ad9d1c1bb8990af9efd4dc76321b349935876cbb1e9e4a";

const SOURCE: &str = "source";

/// One volume's way to another.
pub(super) struct Route<'a> {
    /// The old claim, and its volume.
    pub claim: &'a Object,
    pub volume: &'a Object,
    /// The claim of the new volume.
    pub staging: &'a Object,
    pub need: &'a Need,
    /// The specs of the pods that use the data, before the deploy and after it. Null if there are none.
    pub pods: [&'a Json; 2],
}

impl Route<'_> {
    /// The spec of the pod that copies from the claim `source`, without its scripts.
    pub fn pod(&self, source: &str, view: NamespaceView, choices: &Choices) -> Result<Json, Halt> {
        // A pod that runs says more than its template, as admission may have given it a user and resources.
        let running = view.pods_on(self.claim.name())?;
        let pod = running.first().map_or(self.pods[0], |pod| pod.at("spec"));
        let container = container_on(self.claim.name(), pod);
        let security = Security::of(self.claim, pod, container, view, choices)?;
        let image = choices.copy_image.as_deref().unwrap_or(COPY_IMAGE);
        let [has, wanted] =
            [Claim::of(self.claim).and_then(Claim::capacity), Claim::of(self.staging).and_then(Claim::size)];
        let limit = wanted.filter(|_| wanted < has).map(|size| variable("SMALLER_SIZE", &size.to_bytes().to_string()));
        let copier = Json::from(&json!({
            "name": "copy",
            "image": image,
            "env": Vec::from_iter(limit),
            "securityContext": security.container,
            "volumeMounts": [{"name": SOURCE, "mountPath": "/source", "readOnly": true}, mount("target")],
            "resources": if choices.with_workloads_resources { normal::only(&container["resources"], &["requests", "limits"]) } else { resources(view) },
            "terminationMessagePolicy": "FallbackToLogsOnError",
        }));
        let pod = placement::of(self.pods, self.volume, view).merged(&Json::from(&json!({
            "restartPolicy": "Never",
            // A copy may be cut off anywhere.
            "terminationGracePeriodSeconds": 1,
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "securityContext": security.pod,
            "containers": [copier],
            "volumes": [
                // Only this readOnly keeps the kubelet from giving the files to an fsGroup.
                {"name": SOURCE, "persistentVolumeClaim": {"claimName": source, "readOnly": true}},
                {"name": "target", "persistentVolumeClaim": {"claimName": self.staging.name()}},
            ],
        })));
        Ok(match self.need {
            Need::Restore(dump) => postgresql::pod(&pod, dump, self.staging),
            Need::Copy | Need::Modes => pod,
        })
    }

    /// Whether a pod that runs where the new ones will can also run beside the old ones.
    pub fn may_share_node(&self) -> bool {
        placement::may_share_node(self.pods)
    }
}

/// The same pod, to find out whether it would work. It copies nothing, and so needs no scratch volume.
pub(super) fn as_trial(pod: &Json) -> Json {
    let pod = each_container(pod, |container| appended(container, "env", [variable("TRIAL", "true")]));
    let volume = |volume: &Json| match volume.get("ephemeral") {
        Some(_) => empty_dir(volume["name"].text().unwrap_or_default()),
        None => volume.clone(),
    };
    pod.with("volumes", pod["volumes"].items().iter().map(volume).collect::<Json>())
}

/// For a trial that cannot mount the old volume while the workload has it.
pub(super) fn without_source(pod: &Json) -> Json {
    let others = |list: &Json| list.items().iter().filter(|entry| entry["name"] != SOURCE).cloned().collect::<Json>();
    let pod = each_container(pod, |container| container.with("volumeMounts", others(&container["volumeMounts"])));
    pod.with("volumes", others(&pod["volumes"]))
}

/// The scripts stay out of the journal, where each replica would repeat them.
pub(super) fn with_scripts(pod: &Json) -> Json {
    macro_rules! script {
        ($($file:literal),*) => { concat!($(include_str!(concat!("scripts/", $file, ".sh"))),*) };
    }
    each_container(pod, |container| {
        let (shell, script) = match container["name"].text() {
            Some("prepare") => ("sh", script!("reporting", "files", "prepare")),
            Some("old") => ("bash", script!("reporting", "server", "serve")),
            Some("new") => ("bash", script!("reporting", "server", "compare", "settings", "restore")),
            _ => ("sh", script!("reporting", "files", "copy")),
        };
        container.with("command", [shell, "-c", script].into_iter().map(Json::from).collect::<Json>())
    })
}

fn each_container(pod: &Json, edit: impl Fn(&Json) -> Json) -> Json {
    let lists = ["initContainers", "containers"].into_iter().filter(|list| pod.get(list).is_some());
    lists.fold(pod.clone(), |pod, list| pod.with(list, pod[list].items().iter().map(&edit).collect::<Json>()))
}

/// The first that mounts the claim, or else the first. In a set's template, a volume has only its claim's first words.
fn container_on<'a>(claim: &str, pod: &'a Json) -> &'a Json {
    let volume = pod["volumes"].items().iter().find(|volume| volume.at("persistentVolumeClaim.claimName") == claim);
    let is_of_claim = |mount: &Json| match volume {
        Some(volume) => volume["name"] == mount["name"],
        None => mount["name"].text().is_some_and(|name| claim.starts_with(&format!("{name}-"))),
    };
    let containers = pod["containers"].items();
    let mounts = |container: &&Json| container["volumeMounts"].items().iter().any(is_of_claim);
    containers.iter().find(mounts).or(containers.first()).unwrap_or(&Json::Null)
}

/// A limit would only slow the copy down, but a quota on limits admits no pod without one.
fn resources(view: NamespaceView) -> Json {
    let quotas = view.cluster.list(Kind::Quota, Some(view.namespace));
    let is_limited = |(resource, _): &(&str, &str)| {
        let key = format!("limits.{resource}");
        matches!(&quotas, Answer::Found(quotas) if quotas.iter().any(|quota| quota.at("spec.hard").get(&key).is_some()))
    };
    let limits = [("cpu", "1"), ("memory", "1Gi")].into_iter().filter(is_limited).map(|(key, most)| (key, most.into()));
    Json::from(&json!({"requests": {"cpu": "10m", "memory": "64Mi"}, "limits": Json::map(limits)}))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kubelet reads `$$` as `$`, and `$(NAME)` as a variable of the container.
    #[test]
    fn the_kubelet_expands_nothing_in_a_script() {
        let containers = ["copy", "prepare", "old", "new"].map(|name| json!({"name": name}));
        for container in with_scripts(&Json::from(&json!({"containers": containers})))["containers"].items() {
            let script = container["command"].items()[2].text().unwrap();
            let is_variable = |rest: &str| rest.starts_with(|first: char| first.is_ascii_uppercase());
            assert!(
                !script.contains("$$")
                    && !script.split("$(").skip(1).any(|rest| is_variable(rest) && !rest.starts_with("PGDATABASE="))
            );
        }
    }
}
