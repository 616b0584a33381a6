//! Serves the repositories in a folder by git's HTTP protocol, and their working trees as plain files.

use std::io::{BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use anyhow::{Context, Result};
use statewarden_e2e::http::{Request, respond};

/// The scenarios name it. The port is free, as the network namespace is new.
pub const URL: &str = "http://127.0.0.1:9418";

/// For the rest of the process's life.
pub fn start(folder: PathBuf) -> Result<()> {
    let listener = TcpListener::bind(URL.trim_start_matches("http://"))?;
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let folder = folder.clone();
            thread::spawn(move || converse(socket, &folder));
        }
    });
    Ok(())
}

fn converse(socket: TcpStream, folder: &Path) -> Result<()> {
    let mut stream = BufReader::new(socket);
    while let Some(request) = Request::read(&mut stream)? {
        match answer(folder, &request) {
            Ok((content_type, body)) => respond(stream.get_mut(), "200 OK", &content_type, &body)?,
            Err(error) => respond(stream.get_mut(), "404 Not Found", "text/plain", error.to_string().as_bytes())?,
        }
    }
    Ok(())
}

/// The content's type, and the content.
fn answer(folder: &Path, Request { method, path, query, headers, body }: &Request) -> Result<(String, Vec<u8>)> {
    if !path.ends_with("/info/refs") && !path.ends_with("/git-upload-pack") {
        return Ok(("application/octet-stream".into(), fs::read(folder.join(path.trim_start_matches('/')))?));
    }
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", folder).env("GIT_HTTP_EXPORT_ALL", "1");
    backend.env("PATH_INFO", path).env("QUERY_STRING", query).env("REQUEST_METHOD", method);
    for (name, variable) in [("content-type", "CONTENT_TYPE"), ("content-encoding", "HTTP_CONTENT_ENCODING")] {
        backend.envs(headers.get(name).map(|value| (variable, value)));
    }
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    backend.stdin.take().context("it was piped")?.write_all(body)?;
    let output = backend.wait_with_output()?.stdout;
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").context("git sent no headers")?;
    let content_type = str::from_utf8(&output[..end])?.lines().find_map(|line| line.strip_prefix("Content-Type: "));
    Ok((content_type.context("git refused")?.to_owned(), output[end + 4..].to_vec()))
}
