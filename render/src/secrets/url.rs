/// The keys of a query that only say what is asked for. Any other may hold a token.
const PUBLIC_KEYS: [&str; 6] = ["ref", "version", "at", "path", "timeout", "submodules"];

/// A URL without the user, the password and the tokens that may be in it.
pub(crate) fn without_credentials(url: &str) -> String {
    let (address, query) = url.split_once('?').map_or((url, None), |(address, query)| (address, Some(query)));
    let shown = |pair: &str| match pair.split_once('=') {
        Some((key, _)) if PUBLIC_KEYS.contains(&key) => pair.to_owned(),
        Some((key, _)) => format!("{key}=***"),
        None => "***".to_owned(),
    };
    let query = query.map_or_else(String::new, |it| format!("?{}", Vec::from_iter(it.split('&').map(shown)).join("&")));
    let Some((scheme, rest)) = address.split_once("://") else { return format!("{address}{query}") };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}{query}", &rest[host..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_asked_for_stays() {
        let url = "https://me:hunter2@example.com/a@b.yaml?private_token=hunter2&ref=v1&hunter2";
        assert_eq!(without_credentials(url), "https://example.com/a@b.yaml?private_token=***&ref=v1&***");
    }
}
