//! Mutating admission webhooks on loopback.

use std::io::BufReader;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::{ControlPlane, Resource};
use crate::http::{Request, respond};

/// Takes a request's path and its AdmissionReview, and gives the AdmissionReview to answer with.
type Handler = dyn Fn(&str, Value) -> Result<Value> + Send + Sync;

/// An HTTPS server that the API server trusts.
pub struct Webhook {
    port: u16,
    authority_pem: String,
}

impl Webhook {
    /// Answers reviews with `handler(path, review)` for the rest of the process's life.
    pub fn serve(
        plane: &ControlPlane,
        handler: impl Fn(&str, Value) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let (tls, handler) = (plane.pki.server_config()?, Arc::new(handler));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (tls, handler) = (Arc::clone(&tls), Arc::clone(&handler));
                thread::spawn(move || converse(socket, tls, &*handler));
            }
        });
        Ok(Self::at(plane, port))
    }

    /// A server that is already listening, with the control plane's certificate.
    pub(super) fn at(plane: &ControlPlane, port: u16) -> Self {
        Self { port, authority_pem: plane.pki.authority_pem.clone() }
    }

    /// An entry for [`Self::register`] that sends the requests which match `rules` to `path`.
    ///
    /// It fails closed and is patient: failing open would let a broken or starved webhook pass for a harmless one.
    pub fn entry(&self, name: &str, path: &str, rules: &Value) -> Value {
        json!({
            "name": name,
            "clientConfig": {
                "url": format!("https://127.0.0.1:{}{path}", self.port),
                "caBundle": BASE64_STANDARD.encode(&self.authority_pem),
            },
            "rules": rules,
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "failurePolicy": "Fail",
            "timeoutSeconds": 30,
        })
    }

    /// Stores a webhook configuration. The API server starts to use it a moment later.
    pub fn register(plane: &ControlPlane, name: &str, entries: &[Value]) -> Result<()> {
        let configuration = json!({"metadata": {"name": name}, "webhooks": entries});
        plane.api().create(&Resource::WEBHOOKS.path(""), &configuration).map(drop)
    }
}

/// Serves one connection until the API server closes it.
fn converse(socket: TcpStream, tls: Arc<ServerConfig>, handler: &Handler) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(tls)?, socket));
    while let Some(request) = Request::read(&mut stream)? {
        let (status, body) = match handler(&request.path, serde_json::from_slice(&request.body)?) {
            Ok(answer) => ("200 OK", answer),
            Err(error) => ("500 Internal Server Error", json!(format!("{error:#}"))),
        };
        respond(stream.get_mut(), status, "application/json", body.to_string().as_bytes())?;
    }
    Ok(())
}
