//! The examples, grown to the largest sizes that a cluster can present.

use anyhow::Result;
use serde_json::{Value, json};
use statewarden::Policy;

use crate::{
    examples::{Example, HOOK_CLAIM, MULTI_ATTACH, RECREATE_LOOP},
    host::{Host, InMemory, Module},
};

/// The largest review that policy-server reads.
pub const BODY_LIMIT: usize = 2 << 20;

/// A request and the cluster in which it is made.
pub struct Sample {
    /// A bare request.
    pub request: Value,
    /// Everything that exists.
    pub cluster: Vec<Value>,
}

impl Sample {
    /// An example at its own size.
    pub fn of(example: &Example) -> Result<Self> {
        Ok(Self { request: example.request()?, cluster: example.cluster()? })
    }

    /// The bundle, in this cluster.
    pub fn host(&self) -> Host {
        Host::new(Module::built(Policy::All)).backend(InMemory::new(self.cluster.clone()))
    }
}

/// The multi-attach Deployment, mounting one claim for each of these access modes. The first holds its data.
pub fn deployment_with_claims(access_modes: &[&str]) -> Result<Sample> {
    let mut sample = Sample::of(&MULTI_ATTACH)?;
    let (mut volumes, mut mounts) = (Vec::new(), Vec::new());
    for (index, mode) in access_modes.iter().enumerate() {
        let name = format!("data-{index:03}");
        volumes.push(json!({ "name": name, "persistentVolumeClaim": { "claimName": name } }));
        let path = if index == 0 { "/var/lib/grafana".to_owned() } else { format!("/{name}") };
        mounts.push(json!({ "name": name, "mountPath": path }));
        sample.cluster.push(json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim",
            "metadata": { "name": name, "namespace": sample.request["namespace"] },
            "spec": {
                "accessModes": [mode], "storageClassName": "standard-rwo",
                "resources": { "requests": { "storage": "1Gi" } },
            },
        }));
    }
    for side in ["object", "oldObject"] {
        let pod = &mut sample.request[side]["spec"]["template"]["spec"];
        pod["volumes"] = json!(volumes);
        pod["containers"][0]["volumeMounts"] = json!(mounts);
    }
    Ok(sample)
}

/// Adds environment variables to a workload until its request is just within [`BODY_LIMIT`].
pub fn at_the_body_limit(mut sample: Sample) -> Sample {
    let variable = |index: usize| json!({ "name": format!("SETTING_{index:06}"), "value": "a value of no interest" });
    let room = BODY_LIMIT - sample.request.to_string().len() - 1024;
    let count = room / 2 / (variable(0).to_string().len() + ",".len());

    for side in ["object", "oldObject"] {
        sample.request[side]["spec"]["template"]["spec"]["containers"][0]["env"] = (0..count).map(variable).collect();
    }
    sample
}

/// The hook-claim example, among this many pods that hold other claims.
pub fn among_pods(count: usize) -> Result<Sample> {
    among(&HOOK_CLAIM, count, |pod, name| {
        pod["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"] = json!(name);
    })
}

/// The recreate-loop example, among this many Events about other StatefulSets.
pub fn among_events(count: usize) -> Result<Sample> {
    among(&RECREATE_LOOP, count, |event, name| {
        event["involvedObject"]["name"] = json!(name);
        event["involvedObject"]["uid"] = json!(name);
    })
}

/// Surrounds an example's objects with copies of the first one, each made unrelated to the request.
fn among(example: &Example, count: usize, make_unrelated: impl Fn(&mut Value, &str)) -> Result<Sample> {
    let Sample { request, cluster: related } = Sample::of(example)?;
    let bystander = |index| {
        let name = format!("bystander-{index}");
        let mut object = related[0].clone();
        object["metadata"]["name"] = json!(name);
        make_unrelated(&mut object, &name);
        object
    };
    let mut cluster: Vec<Value> = (0..count).map(bystander).collect();
    cluster.splice(count / 2..count / 2, related);
    Ok(Sample { request, cluster })
}
