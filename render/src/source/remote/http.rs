//! Downloads one file. No credentials are sent, but those in its URL.

use std::{
    io::Read,
    net::{IpAddr, ToSocketAddrs},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use ureq::{
    Agent,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

use super::TIME_LIMIT;

pub(super) const MAX_BYTES: u64 = 64 << 20;
const MAX_REDIRECTS: usize = 10;

/// Unless the base names its host, a file must be public. The job may reach servers that ask for no credentials, such
/// as a cloud's metadata service, and a change could have their answers printed.
pub(super) fn download(url: &str, is_trusted: bool, progress: &dyn Fn(u64)) -> Result<Vec<u8>> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[expect(deprecated, reason = "the Kubernetes client has ring already, and aws-lc is slow to build")]
    let tls = tls.unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().max_redirects(0).timeout_connect(Some(Duration::from_secs(30)));
    let agent = config.tls_config(tls.build()).build().new_agent();
    let (mut address, start): (Uri, _) = (url.parse()?, Instant::now());
    for _ in 0..MAX_REDIRECTS {
        ensure!(is_trusted || is_public(&address), "the base does not name its host, which is no public HTTPS server");
        let request = agent.get(&address).config().timeout_global(Some(TIME_LIMIT.saturating_sub(start.elapsed())));
        let mut response = request.build().call()?;
        if response.status().is_redirection() {
            let target = response.headers().get("location").context("its redirect leads nowhere")?.to_str()?;
            address = redirected(&address, target)?;
            continue;
        }
        let (mut body, mut bytes) = (response.body_mut().as_reader(), Vec::new());
        while (&mut body).take(1 << 18).read_to_end(&mut bytes)? > 0 {
            ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than the limit of {} MiB", MAX_BYTES >> 20);
            progress(bytes.len() as u64);
        }
        return Ok(bytes);
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}

fn redirected(from: &Uri, target: &str) -> Result<Uri> {
    let (scheme, authority) = from.scheme().zip(from.authority()).context("it has no host")?;
    let full = match target {
        _ if target.starts_with("//") => format!("{scheme}:{target}"),
        _ if target.starts_with('/') => format!("{scheme}://{authority}{target}"),
        _ if target.starts_with("http://") || target.starts_with("https://") => target.to_owned(),
        _ => format!("{scheme}://{authority}{}/{target}", crate::paths::parent(from.path())),
    };
    Ok(full.parse()?)
}

/// The certificate ties a server to its name, so a name that later resolves elsewhere gains nothing. One that does not
/// resolve is left to the proxy.
fn is_public(address: &Uri) -> bool {
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']);
    let resolved = || (host, 443).to_socket_addrs().into_iter().flatten();
    address.scheme_str() == Some("https") && !resolved().any(|socket| is_private(socket.ip()))
}

fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(it) => {
            let is_shared = matches!(it.octets(), [100, 64..128, ..]);
            it.is_private() || it.is_loopback() || it.is_link_local() || it.is_unspecified() || is_shared
        }
        IpAddr::V6(it) => it.is_unique_local() || it.is_loopback() || it.is_unicast_link_local() || it.is_unspecified(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing here opens a socket.
    #[test]
    fn only_https_to_a_public_address_is_public() {
        let is_so = |url: &str| is_public(&url.parse().unwrap());
        assert!(is_so("https://192.0.2.1/a"));
        let others =
            ["http://192.0.2.1/a", "https://10.0.0.1/a", "https://[::ffff:127.0.0.1]/a", "https://[fd00::1]/a"];
        assert!(!others.into_iter().any(is_so));
    }
}
