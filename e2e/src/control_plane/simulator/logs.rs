//! The kubelet's `/containerLogs`, which the API server reads for `kubectl logs`.

use std::io::BufReader;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use anyhow::{Result, bail};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::pod::Workers;
use crate::http::{Request, respond};

/// Serves on loopback for the rest of the process's life, and gives the port.
pub(super) fn serve(tls: Arc<ServerConfig>, workers: Workers) -> Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let (tls, workers) = (Arc::clone(&tls), workers.clone());
            thread::spawn(move || converse(socket, tls, &workers));
        }
    });
    Ok(port)
}

fn converse(socket: TcpStream, tls: Arc<ServerConfig>, workers: &Workers) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(tls)?, socket));
    while let Some(request) = Request::read(&mut stream)? {
        let (status, body) = match log(&request, workers) {
            Ok(log) => ("200 OK", log),
            Err(error) => ("400 Bad Request", format!("{error:#}")),
        };
        respond(stream.get_mut(), status, "text/plain", body.as_bytes())?;
    }
    Ok(())
}

fn log(request: &Request, workers: &Workers) -> Result<String> {
    let ["", "containerLogs", namespace, pod, container] = request.path.split('/').collect::<Vec<_>>()[..] else {
        bail!("the simulated kubelet serves only logs");
    };
    let mut lines = usize::MAX;
    for (name, value) in form_urlencoded::parse(request.query.as_bytes()) {
        match &*name {
            "tailLines" => lines = value.parse()?,
            _ => bail!("the simulated kubelet does not know the option {name}"),
        }
    }
    workers.log(namespace, pod, container, lines)
}
