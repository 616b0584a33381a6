//! The environment's proxy, as kubectl reads it: see `http/httpproxy` in golang.org/x/net.

use std::net::IpAddr;

use anyhow::{Context, Result};
use http::Uri;
use ipnet::IpNet;

/// The proxy through which to reach a server, if any. `variable` reads the environment.
pub fn for_server(server: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Uri>> {
    let set = |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|text| !text.is_empty());
    let (name, default_port) =
        if server.scheme_str() == Some("https") { ("HTTPS_PROXY", 443) } else { ("HTTP_PROXY", 80) };
    let Some(proxy) = set(name) else { return Ok(None) };

    let host = without_brackets(server.host().unwrap_or_default()).to_lowercase();
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let exemptions = set("NO_PROXY").unwrap_or_default().to_lowercase();
    let port = server.port_u16().unwrap_or(default_port);
    if is_local || exemptions.split(',').any(|entry| exempts(entry.trim(), &host, port)) {
        return Ok(None);
    }
    let url = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    // The value may hold a password.
    url.parse().map(Some).ok().with_context(|| format!("{name} is not the URL of a proxy"))
}

fn exempts(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let (name, is_its_port) = match entry.rsplit_once(':') {
        // The colons of an IPv6 address name no port.
        Some((name, number)) if entry.parse::<IpAddr>().is_err() => {
            (without_brackets(name), number.parse() == Ok(port))
        }
        _ => (entry, true),
    };
    let is_below = |domain: &str| host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'));
    let is_its_host = match (address, name.strip_prefix("*.").or(name.strip_prefix('.'))) {
        (Some(address), _) => name.parse() == Ok(address),
        (None, Some(domain)) => is_below(domain),
        (None, None) => !name.is_empty() && (host == name || is_below(name)),
    };
    entry == "*" || (is_its_host && is_its_port)
}

fn without_brackets(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, variables: &[(&str, &str)]) -> Result<Option<String>> {
        let variable = |name: &str| variables.iter().find(|(set, _)| *set == name).map(|(_, value)| (*value).into());
        Ok(for_server(&server.parse()?, variable)?.map(|proxy| proxy.to_string()))
    }

    #[test]
    fn each_scheme_has_its_variable_in_either_case() {
        let chosen = |server, variables| proxy(server, variables).unwrap();
        let both = [("HTTPS_PROXY", "http://tls:1"), ("http_proxy", "plain:2"), ("https_proxy", "http://lower:3")];
        assert_eq!(chosen("https://api.example", &both).unwrap(), "http://tls:1/");
        assert_eq!(chosen("http://api.example", &both).unwrap(), "http://plain:2/");
        assert_eq!(chosen("https://api.example", &[("HTTPS_PROXY", ""), ("https_proxy", "p")]).unwrap(), "http://p/");
        assert_eq!(chosen("http://api.example", &[("HTTPS_PROXY", "p"), ("ALL_PROXY", "p")]), None);
        for local in ["https://localhost:6443", "https://127.0.0.2", "https://[::1]:6443"] {
            assert_eq!(chosen(local, &both), None);
        }
    }

    #[test]
    fn no_proxy_takes_domains_addresses_networks_and_ports() {
        for (server, exempting, others) in [
            (
                "api.corp.example:6443",
                "corp.example .corp.example *.example API.Corp.Example corp.example:6443",
                "orp.example .api.corp.example corp.example:443 10.0.0.0/8",
            ),
            ("api.example", "api.example:443 x,* ,,api.example,", "api.example:80 , https://api.example"),
            ("10.1.2.3:6443", "10.1.2.3 10.0.0.0/8 10.1.2.3:6443", "10.1.2.30 10.2.0.0/16 10.1.2.3:443 2.3"),
            ("[fd00::1]:6443", "fd00::1 fd00::/8 [fd00:0::1]:6443", "fd00::2 [fd00::1]:443"),
        ] {
            let is_direct = |list| {
                proxy(&format!("https://{server}"), &[("HTTPS_PROXY", "p"), ("no_proxy", list)]).unwrap().is_none()
            };
            exempting.split(' ').for_each(|list| assert!(is_direct(list), "{list} should exempt {server}"));
            others.split(' ').for_each(|list| assert!(!is_direct(list), "{list} should not exempt {server}"));
        }
    }

    #[test]
    fn a_faulty_proxy_is_named_and_not_quoted() {
        let error = proxy("https://api.example", &[("HTTPS_PROXY", "http://me:hunter2@a b")]).unwrap_err();
        assert_eq!(format!("{error:#}"), "HTTPS_PROXY is not the URL of a proxy");
    }
}
