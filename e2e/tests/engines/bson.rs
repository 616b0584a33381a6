//! Sends MongoDB one flat command, as its package has no client.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream},
};

use anyhow::{Result, bail, ensure};
use serde_json::Value;

const OP_MSG: u32 = 2013;

/// Returns the reply's bytes as text, in which its strings can be found.
pub fn ask(port: u16, command: &[(&str, Value)]) -> Result<String> {
    let mut fields = Vec::new();
    for (key, value) in command {
        let (kind, bytes) = match value {
            Value::String(text) => (0x02, [&length(text.len() + 1)?, text.as_bytes(), &[0]].concat()),
            Value::Bool(flag) => (0x08, vec![u8::from(*flag)]),
            Value::Number(number) => (0x12, number.as_i64().unwrap_or_default().to_le_bytes().to_vec()),
            _ => bail!("{key} is not flat"),
        };
        fields.extend([&[kind], key.as_bytes(), &[0], &bytes].concat());
    }
    let document = [&length(fields.len() + 5)?, fields.as_slice(), &[0]].concat();
    // Its id, the id that it answers, its kind, no flags, and one section.
    let body = [[1, 0, OP_MSG, 0].map(u32::to_le_bytes).as_flattened(), &[0], &document].concat();

    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    server.write_all(&[&length(body.len() + 4)?, body.as_slice()].concat())?;
    let mut size = [0; 4];
    server.read_exact(&mut size)?;
    let mut reply = vec![0; usize::try_from(u32::from_le_bytes(size))? - size.len()];
    server.read_exact(&mut reply)?;
    let reply = String::from_utf8_lossy(&reply).into_owned();
    ensure!(!reply.contains("errmsg"), "MongoDB refused {command:?}: {reply}");
    Ok(reply)
}

fn length(bytes: usize) -> Result<[u8; 4]> {
    Ok(u32::try_from(bytes)?.to_le_bytes())
}
