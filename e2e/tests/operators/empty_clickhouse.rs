//! Stands in for every ClickHouse server at once, as one that is up and has no tables.
//!
//! Without an answer, the operator waits five minutes for each new host before it goes on.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::process::Command;
use std::thread;

use anyhow::Result;
use statewarden_e2e::control_plane::ControlPlane;
use statewarden_e2e::http::{Request, respond};

const DNS_PORT: u16 = 53;
const HTTP_PORT: u16 = 8123;
/// With no name server listed, a program asks the one on loopback.
const WITHOUT_NAME_SERVERS: &str = r#"mount --bind /dev/null /etc/resolv.conf && exec "$@""#;

/// Starts to answer, and gives `client` in a mount namespace of its own, where every host name leads here.
pub fn serve_to(plane: &ControlPlane, client: &Command) -> Result<Command> {
    let names = UdpSocket::bind((Ipv4Addr::LOCALHOST, DNS_PORT))?;
    let queries = TcpListener::bind((Ipv4Addr::LOCALHOST, HTTP_PORT))?;
    thread::spawn(move || answer_lookups(&names));
    thread::spawn(move || {
        for stream in queries.incoming().flatten() {
            thread::spawn(move || answer_queries(stream));
        }
    });
    let mut command = plane.command("unshare")?;
    command.args(["--mount", "sh", "-c", WITHOUT_NAME_SERVERS, "sh"]).arg(client.get_program()).args(client.get_args());
    command.envs(client.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Ok(command)
}

fn answer_queries(stream: TcpStream) -> Result<()> {
    let mut stream = BufReader::new(stream);
    while Request::read(&mut stream)?.is_some() {
        // A line of names, a line of types, and the rows.
        let table = match read_chunks(&mut stream)?.trim() {
            "select 1" => "1\nUInt8\n1\n",
            "SELECT version()" => "version()\nString\n24.8.14.39\n",
            _ => "name\nString\n",
        };
        respond(stream.get_mut(), "200 OK", "text/tab-separated-values", table.as_bytes())?;
    }
    Ok(())
}

/// The client sends each query as a chunked body.
fn read_chunks(stream: &mut impl BufRead) -> Result<String> {
    let mut body = Vec::new();
    loop {
        let mut line = String::new();
        stream.read_line(&mut line)?;
        let length = usize::from_str_radix(line.trim(), 16)?;
        let mut chunk = vec![0; length + "\r\n".len()];
        stream.read_exact(&mut chunk)?;
        if length == 0 {
            return Ok(String::from_utf8(body)?);
        }
        body.extend(&chunk[..length]);
    }
}

fn answer_lookups(socket: &UdpSocket) -> Result<()> {
    let mut packet = [0; 512];
    loop {
        let (length, client) = socket.recv_from(&mut packet)?;
        if let Some(reply) = reply_to(&packet[..length]) {
            socket.send_to(&reply, client)?;
        }
    }
}

/// 127.0.0.1 for any name, and no record of another type. RFC 1035 has the layout.
fn reply_to(lookup: &[u8]) -> Option<Vec<u8>> {
    const IPV4_ON_THE_INTERNET: [u8; 4] = [0, 1, 0, 1];
    const SUCCESS: [u8; 2] = [0x85, 0x80];
    const NAME_IN_QUESTION: [u8; 2] = [0xc0, 12];
    const FOUR_BYTES_FOR_A_MINUTE: [u8; 6] = [0, 0, 0, 60, 0, 4];

    let (header, rest) = lookup.split_at_checked(12)?;
    let name_length = rest.iter().position(|&byte| byte == 0)? + 1;
    let question = rest.get(..name_length + IPV4_ON_THE_INTERNET.len())?;
    let has_answer = question.ends_with(&IPV4_ON_THE_INTERNET);
    let counts = [0, 1, 0, u8::from(has_answer), 0, 0, 0, 0];
    let mut reply = [&header[..2], &SUCCESS, &counts, question].concat();
    if has_answer {
        let address = Ipv4Addr::LOCALHOST.octets();
        reply.extend([&NAME_IN_QUESTION[..], &IPV4_ON_THE_INTERNET, &FOUR_BYTES_FOR_A_MINUTE, &address].concat());
    }
    Some(reply)
}
