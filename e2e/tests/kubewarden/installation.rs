//! Kubewarden, installed from its own three charts, and what its controller has made of the policies.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Resource, items, name_of, run, text, wait_until};

use crate::container::NAMESPACE;
use crate::kubelet::Kubelet;
use crate::{proxy, registry};

pub const POLICIES: Resource = Resource::new("policies.kubewarden.io/v1", "clusteradmissionpolicies");
/// The name of the default PolicyServer's Deployment, Service and ConfigMap.
const POLICY_SERVER: &str = "policy-server-default";
/// What Kubewarden puts before the name of a ClusterAdmissionPolicy.
const PREFIX: &str = "clusterwide-";

pub struct Kubewarden {
    pub plane: &'static ControlPlane,
    pub kubelet: Kubelet,
    /// The address and port of policy-server's Service.
    pub policy_server: String,
}

impl Kubewarden {
    /// Leaves every value at its default, but that the registry has no TLS.
    pub fn install(charts: &Path) -> Result<Self> {
        let plane = ControlPlane::shared()?;
        // No simulated node may take these pods.
        let annotations = json!({"scheduler.alpha.kubernetes.io/node-selector": "test.example.com/pool=none"});
        let namespace = json!({"metadata": {"name": NAMESPACE, "annotations": annotations}});
        plane.api().create(&Resource::NAMESPACES.path(""), &namespace)?;
        let kubelet = Kubelet::start(plane);
        let install = |chart: &str, flags: &[&str]| {
            let mut helm = plane.command("helm")?;
            helm.args(["install", "--namespace", NAMESPACE, chart]).arg(charts.join(chart)).args(flags);
            run(&helm)?.success()
        };

        install("kubewarden-crds", &["--wait"])?;
        install("kubewarden-controller", &[])?;
        proxy::serve(plane, &kubelet, "kubewarden-controller-webhook-service")?;
        wait_until("Kubewarden's controller", || Ok(kubelet.endpoint(&json!({})).is_some()))
            .map_err(|error| error.context(kubelet.last_words()))?;
        install("kubewarden-defaults", &[&format!("--set=policyServer.insecureSources={{{}}}", registry::HOST)])?;
        let policy_server = proxy::serve(plane, &kubelet, POLICY_SERVER)?;
        Ok(Self { plane, kubelet, policy_server })
    }

    /// The webhook that the controller has written for each policy, by the policy's name.
    pub fn webhooks(&self) -> Result<BTreeMap<String, Value>> {
        let configurations = self.plane.api().list(&Resource::WEBHOOKS.path(""))?;
        let of_policy = |configuration: &Value| {
            Some((name_of(configuration).strip_prefix(PREFIX)?.to_owned(), configuration["webhooks"][0].clone()))
        };
        Ok(configurations.iter().filter_map(of_policy).collect())
    }

    /// Waits until just these policies exist, each with a webhook, and policy-server runs them as they are now.
    pub fn wait_until_serving(&self, names: &[&str]) -> Result<()> {
        let wait = || wait_until(&format!("Kubewarden to serve {names:?}"), || self.is_serving(names));
        // policy-server compiles each module as it starts, so each gets a wait of its own.
        names.iter().skip(1).fold(wait(), |waited, _| waited.or_else(|_| wait()))
    }

    fn is_serving(&self, names: &[&str]) -> Result<bool> {
        let api = self.plane.api();
        let policies = api.list(&POLICIES.path(""))?;
        let config = api.get(&Resource::CONFIG_MAPS.object(NAMESPACE, POLICY_SERVER))?;
        let listed: BTreeMap<String, Value> = serde_json::from_str(text(&config["data"]["policies.yml"]))?;
        let pods = api.list(&format!("{}?labelSelector=kubewarden/policy-server", Resource::PODS.path(NAMESPACE)))?;

        let is_listed = |policy: &Value| {
            let entry = listed.get(&format!("{PREFIX}{}", name_of(policy)));
            entry.is_some_and(|entry| entry["module"] == policy["spec"]["module"])
        };
        let is_current = |pod: &Value| {
            pod["metadata"]["labels"]["kubewarden/config-version"] == config["metadata"]["resourceVersion"]
                && items(&pod["status"]["conditions"]).iter().any(|it| it["type"] == "Ready" && it["status"] == "True")
        };
        Ok(policies.iter().map(name_of).eq(names.iter().copied())
            && self.webhooks()?.keys().eq(names)
            && listed.len() == names.len()
            && policies.iter().all(|policy| is_listed(policy) && policy["status"]["policyStatus"] == "active")
            && matches!(&pods[..], [pod] if is_current(pod)))
    }
}
