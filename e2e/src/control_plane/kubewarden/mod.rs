//! Stands in for a Kubewarden installation: puts the built modules behind the API server, as the chart asks.

mod chart;
mod policy_server;
mod test_host;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Account, ControlPlane, Namespace, Resource, Webhook, items, name_of, run, wait_until};
use crate::process::Server;
use chart::{PolicyResource, RenderedChart};

/// Where the chart expects policy-server's service account.
const NAMESPACE: &str = "kubewarden";

/// One release of the chart, in protect mode. It sees no request until it is told to guard a namespace.
pub struct Kubewarden {
    policies: Vec<PolicyResource>,
    webhook: Webhook,
    _policy_server: Option<Server>,
}

impl Kubewarden {
    /// Renders the chart with further `--set` values, applies its RBAC, and serves its policies.
    ///
    /// They run in `policy-server` if that is on `PATH`, else in the test host, and read the cluster as
    /// `service_account`.
    pub fn install(plane: &ControlPlane, release: &str, service_account: &str, values: &[&str]) -> Result<Self> {
        plane.api().ensure(&Resource::NAMESPACES.path(""), &json!({"metadata": {"name": NAMESPACE}}))?;
        let account = plane.service_account(NAMESPACE, service_account)?;
        let RenderedChart { policies, rbac } = RenderedChart::render(plane, release, values)?;
        grant(plane, &account, &rbac)?;

        if policy_server::is_installed(plane)? {
            let (webhook, server) = policy_server::start(plane, release, &account, &policies)?;
            return Ok(Self { policies, webhook, _policy_server: Some(server) });
        }
        let webhook = test_host::start(plane, &account, &policies)?;
        Ok(Self { policies, webhook, _policy_server: None })
    }

    /// Sends this namespace's requests to the policies, and returns once the API server does so.
    pub fn guard(&self, namespace: &Namespace) -> Result<()> {
        let entries: Vec<_> = self.policies.iter().map(|policy| self.entry(policy, namespace.name())).collect();
        Webhook::register(namespace.plane(), namespace.name(), &entries)?;

        // A rule that decides without reading the cluster, so that this works when RBAC is missing too.
        let typo = json!({
            "metadata": {"name": "probe"},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100m"}}},
        });
        let path = format!("{}?dryRun=All", Resource::CLAIMS.path(namespace.name()));
        wait_until("the API server to call the policies", || {
            let reply = namespace.api().send("POST", &path, &typo)?;
            if reply.message().contains("[claim-size-typo]") { Ok(true) } else { reply.success().map(|_| false) }
        })
    }

    /// What Kubewarden's controller would register, narrowed to one namespace.
    fn entry(&self, policy: &PolicyResource, namespace: &str) -> Value {
        let id = policy.id();
        let mut entry =
            self.webhook.entry(&format!("{id}.kubewarden.admission"), &format!("/validate/{id}"), &policy.spec.rules);
        let mut requirements = items(&policy.spec.namespace_selector["matchExpressions"]).to_vec();
        requirements.push(json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [namespace]}));
        entry["namespaceSelector"] = json!({"matchExpressions": requirements});
        entry
    }
}

fn grant(plane: &ControlPlane, account: &Account, rbac: &[Value]) -> Result<()> {
    if rbac.is_empty() {
        return Ok(());
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": rbac});
    let file = plane.scratch.write(&format!("{}.json", name_of(&rbac[0])), list.to_string())?;
    run(plane.command("kubectl")?.args(["create", "--filename"]).arg(file))?.success()?;
    let any_claim = Resource::CLAIMS.object("default", "any");
    wait_until("the chart's RBAC to take effect", || Ok(account.api.send("GET", &any_claim, &Value::Null)?.code == 404))
}
