//! As whom a copy runs. Only root can keep every file's owner, and some namespaces forbid root.

use serde_json::json;
use statewarden::{
    Kind, Object,
    internals::{Json, normal},
};

use crate::migration::{Choices, Halt, view::NamespaceView};

const CONTEXT: &str = "securityContext";
const IDENTITY: [&str; 3] = ["runAsUser", "runAsGroup", "runAsNonRoot"];
/// What it takes to read any file and to make its like. The Pod Security level baseline allows each.
const CAPABILITIES: [&str; 6] = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "MKNOD", "SETFCAP"];

/// The security contexts of a copy.
pub(super) struct Security {
    pub pod: Json,
    pub container: Json,
}

impl Security {
    /// For a claim that this container of this pod mounts.
    pub fn of(claim: &Object, pod: &Json, user: &Json, view: NamespaceView, choices: &Choices) -> Result<Self, Halt> {
        let own = of_container(pod, user);
        let has_user = own["runAsUser"].int().is_some_and(|user| user != 0);
        let is_confining = |namespace: Object| {
            namespace.label("pod-security.kubernetes.io/enforce") == "restricted"
                || (has_user && !namespace.annotation("openshift.io/sa.scc.uid-range").is_null())
        };
        let container = Json::from(&json!({
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        }));
        if !choices.without_root
            && !view.cluster.get(Kind::Namespace, "", view.namespace).found().is_some_and(is_confining)
        {
            let root = json!({"runAsUser": 0, "runAsGroup": 0, "capabilities": {"add": CAPABILITIES}});
            return Ok(Self {
                pod: normal::only(&pod[CONTEXT], &["seLinuxOptions"]),
                container: container.merged(&Json::from(&root)),
            });
        }
        if !has_user {
            return Err(Halt(format!(
                "Namespace {} forbids a copy as root, and nothing shows which user owns the data in PVC {}. Deploy its \
                 workload with runAsUser first, or allow the Pod Security level baseline for the time of the migration.",
                view.namespace,
                claim.name()
            )));
        }
        let identity = normal::only(&own, &IDENTITY).with("runAsNonRoot", Json::Bool(true));
        Ok(Self { pod: of_pod(pod), container: container.merged(&identity) })
    }
}

/// A pod's context without its user, which each container of a copy has for itself.
pub(super) fn of_pod(pod: &Json) -> Json {
    IDENTITY.iter().fold(pod[CONTEXT].clone(), |context, key| context.without(key))
}

/// A container's context, with the user that it takes from its pod.
pub(super) fn of_container(pod: &Json, container: &Json) -> Json {
    normal::only(&pod[CONTEXT], &IDENTITY).merged(&container[CONTEXT])
}
