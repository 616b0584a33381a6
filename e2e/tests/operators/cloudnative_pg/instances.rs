//! Stands in for the instance manager in each pod, without which the operator never gets past the first instance.
//!
//! Every instance says that it is healthy and in step with the others, whatever its image and volumes.

use std::io::BufReader;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Api, ControlPlane, Namespace, Resource, Webhook, name_of, text};
use statewarden_e2e::http::{Request, respond};

use crate::view::View;

pub const CLUSTERS: Resource = Resource::new("postgresql.cnpg.io/v1", "clusters");
const STATUS_PORT: u16 = 8000;

#[derive(Clone)]
struct Instance {
    api: Api,
    namespace: String,
    cluster: String,
    name: String,
}

/// The operator calls each pod at its address. So as the kubelet reports one, this swaps it for one on loopback, and
/// listens there.
pub fn answer_for_all(plane: &ControlPlane) -> Result<()> {
    let api = plane.api().clone();
    let webhook = Webhook::serve(plane, move |_, review| {
        let pod = &review["request"]["object"];
        let mut response = json!({"uid": review["request"]["uid"], "allowed": true});
        if let Some(rest) = text(&pod["status"]["podIP"]).strip_prefix("10.") {
            let address = format!("127.{rest}");
            Instance::of(&api, pod).listen(&address)?;
            let patch = json!([
                {"op": "add", "path": "/status/podIP", "value": address},
                {"op": "add", "path": "/status/podIPs", "value": [{"ip": address}]},
            ]);
            response["patchType"] = "JSONPatch".into();
            response["patch"] = BASE64_STANDARD.encode(patch.to_string()).into();
        }
        Ok(json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
    })?;
    let rules =
        json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods/status"]}]);
    let mut entry = webhook.entry("instances.test.example.com", "/", &rules);
    entry["objectSelector"] = json!({"matchLabels": {"cnpg.io/podRole": "instance"}});
    Webhook::register(plane, "instances", &[entry])
}

/// The instance that the operator has chosen reports that it is now the primary.
pub fn promote(namespace: &Namespace, view: &View) -> Result<()> {
    let (status, target) = (&view.resource["status"], &view.resource["status"]["targetPrimary"]);
    if status["currentPrimary"] != *target && view.running_pods().any(|pod| target == name_of(pod)) {
        let path = format!("{}/status", CLUSTERS.object(namespace.name(), name_of(&view.resource)));
        namespace.api().send("PATCH", &path, &json!({"status": {"currentPrimary": target}}))?;
    }
    Ok(())
}

impl Instance {
    fn of(api: &Api, pod: &Value) -> Self {
        let metadata = &pod["metadata"];
        let [namespace, cluster, name] =
            [&metadata["namespace"], &metadata["labels"]["cnpg.io/cluster"], &metadata["name"]].map(|x| text(x).into());
        Self { api: api.clone(), namespace, cluster, name }
    }

    fn listen(self, address: &str) -> Result<()> {
        let listener = TcpListener::bind((address, STATUS_PORT))?;
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let instance = self.clone();
                thread::spawn(move || instance.converse(socket));
            }
        });
        Ok(())
    }

    fn converse(&self, socket: TcpStream) -> Result<()> {
        socket.set_nodelay(true)?;
        let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(self.tls()?.into())?, socket));
        while let Some(request) = Request::read(&mut stream)? {
            match request.path.as_str() {
                "/pg/status" => respond(stream.get_mut(), "200 OK", "application/json", self.status()?.as_bytes())?,
                _ => respond(stream.get_mut(), "404 Not Found", "text/plain", b"")?,
            }
        }
        Ok(())
    }

    /// With the certificate that the operator has issued for the cluster.
    fn tls(&self) -> Result<ServerConfig> {
        let secret = self.api.get(&Resource::SECRETS.object(&self.namespace, &format!("{}-server", self.cluster)))?;
        let [certificate, key] = ["tls.crt", "tls.key"].map(|file| BASE64_STANDARD.decode(text(&secret["data"][file])));
        #[expect(deprecated, reason = "loopback needs no post-quantum key exchange, and aws-lc is slow to build")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions()?;
        let chain = vec![CertificateDer::from_pem_slice(&certificate?)?];
        Ok(builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_slice(&key?)?)?)
    }

    fn status(&self) -> Result<String> {
        let cluster = self.api.get(&CLUSTERS.object(&self.namespace, &self.cluster))?;
        let is_primary = cluster["status"]["targetPrimary"] == self.name;
        let status = json!({
            "isPrimary": is_primary,
            "isWalReceiverActive": !is_primary,
            "systemID": "1",
            "timeLineID": 1,
            // The operator restarts an instance that reports none.
            "executableHash": "stand-in",
        });
        Ok(status.to_string())
    }
}
