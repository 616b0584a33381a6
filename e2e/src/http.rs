//! As much of an HTTP server as the API server and git need of the tests.

use std::collections::HashMap;
use std::io::{BufRead, Write};

use anyhow::{Context, Result};

/// A request whose body has a stated length, or none.
pub struct Request {
    /// Such as `POST`.
    pub method: String,
    /// Without the query.
    pub path: String,
    /// What follows the `?`.
    pub query: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// As it was sent.
    pub body: Vec<u8>,
}

impl Request {
    /// None once the client has closed the connection.
    pub fn read(stream: &mut impl BufRead) -> Result<Option<Self>> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if stream.read_until(b'\n', &mut head)? == 0 {
                return Ok(None);
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head)?;
        let entry =
            |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into());
        let headers: HashMap<String, String> = request.headers.iter().map(entry).collect();
        let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |length| length.parse())?];
        stream.read_exact(&mut body)?;
        let (method, target) = request.method.zip(request.path).context("no request line")?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok(Some(Self { method: method.into(), path: path.into(), query: query.into(), headers, body }))
    }
}

/// `status` is such as `200 OK`.
pub fn respond(stream: &mut impl Write, status: &str, content_type: &str, body: &[u8]) -> Result<()> {
    let head = format!("HTTP/1.1 {status}\r\ncontent-type: {content_type}\r\ncontent-length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat())?;
    Ok(stream.flush()?)
}
