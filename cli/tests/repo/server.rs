//! A server on loopback for a folder's files and, by git's HTTP protocol, its repositories.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    thread,
};

/// `reader:s3cret`
const CREDENTIALS: &str = "Authorization: Basic cmVhZGVyOnMzY3JldA==";

pub struct Server {
    pub url: String,
    /// The target of each request, and whether it had the credentials.
    requests: Arc<Mutex<Vec<(String, bool)>>>,
}

impl Server {
    /// It runs until the test process ends.
    pub fn start(folder: PathBuf, is_private: bool) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| answer(it, &folder, is_private, &requests)));
        server
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<(String, bool)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn answer(mut client: TcpStream, folder: &Path, is_private: bool, requests: &Mutex<Vec<(String, bool)>>) {
    let mut reader = BufReader::new(&client);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let has_credentials = head.iter().any(|line| line == CREDENTIALS);
    requests.lock().unwrap().push((target.to_owned(), has_credentials));

    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let reply = if is_private && !has_credentials {
        b"401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"test\"\r\n\r\n".to_vec()
    } else if path.ends_with("/info/refs") || path.ends_with("/git-upload-pack") {
        let mut git = Command::new("git");
        git.arg("http-backend").env("GIT_PROJECT_ROOT", folder).env("GIT_HTTP_EXPORT_ALL", "1");
        git.env("PATH_INFO", path).env("QUERY_STRING", query).env("CONTENT_TYPE", header("Content-Type: "));
        git.env("REQUEST_METHOD", &head[0][..head[0].find(' ').unwrap()]).env("GIT_PROTOCOL", header("Git-Protocol: "));
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        git.stdin.take().unwrap().write_all(&body).unwrap();
        let output = git.wait_with_output().unwrap().stdout;
        output.strip_prefix(b"Status: ").map_or_else(|| [b"200 OK\r\n", &output[..]].concat(), <[u8]>::to_vec)
    } else {
        let file = fs::read(folder.join(path.trim_start_matches('/')));
        file.map_or(b"404 Not Found\r\n\r\n".to_vec(), |bytes| [b"200 OK\r\n\r\n", &bytes[..]].concat())
    };
    // A client hangs up on what is too large.
    let _ = client.write_all(&[b"HTTP/1.0 ", &reply[..]].concat());
}
