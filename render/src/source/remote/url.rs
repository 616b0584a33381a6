//! The ways in which a git repository's address is written.

/// An address that git can be given. None names a local path or a helper program.
#[derive(Clone, Copy)]
pub(crate) struct GitUrl<'a> {
    pub scheme: &'a str,
    /// With any user and port.
    pub authority: &'a str,
    pub path: &'a str,
}

impl<'a> GitUrl<'a> {
    pub fn parse(url: &'a str) -> Option<Self> {
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some((scheme @ ("https" | "http" | "ssh" | "git"), rest)) => (scheme, rest.split_once('/')?),
            Some(_) => return None,
            // As scp writes it.
            None => ("ssh", url.split_once(':').filter(|(host, _)| host.contains('@') && !host.contains('/'))?),
        };
        let parsed = Self { scheme, authority, path: path.trim_matches('/') };
        let is_plain = !url.starts_with('-') && !url.contains(|it: char| it.is_control() || it.is_whitespace());
        (is_plain && parsed.host().starts_with(|it: char| it.is_alphanumeric() || it == '[')).then_some(parsed)
    }

    /// With its port, unless that is one for SSH.
    fn host(self) -> &'a str {
        let host = self.authority.rsplit('@').next().unwrap_or_default();
        if self.scheme == "ssh" { host.split(':').next().unwrap_or_default() } else { host }
    }

    /// The same for every protocol, as `github.com/acme/charts`.
    pub fn name(self) -> String {
        format!("{}/{}", self.host(), self.path.trim_end_matches(".git")).to_lowercase()
    }

    /// The same only for what goes to one place in one way, and so may get the same credentials.
    pub fn identity(self) -> String {
        format!("{}://{}/{}", self.scheme, self.authority, self.path.trim_end_matches(".git"))
    }

    pub fn origin(self) -> String {
        format!("{}://{}", self.scheme, self.authority)
    }

    /// Deployers mostly have a key for SSH, where a job has a token or nothing.
    pub fn over_https(self) -> Option<String> {
        (self.scheme == "ssh").then(|| format!("https://{}/{}", self.host(), self.path))
    }
}

/// A submodule's address, which may start at that of its repository.
pub(super) fn of_submodule(written: &str, parent: Option<&str>) -> Option<String> {
    if !written.starts_with("./") && !written.starts_with("../") {
        return Some(written.to_owned());
    }
    let parent = parent?.trim_end_matches('/');
    let path = GitUrl::parse(parent)?.path;
    Some(format!("{}{}", parent.strip_suffix(path)?, crate::paths::join(path, written).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_one_name_and_each_way_to_it_an_identity() {
        let urls = ["git@Example.com:acme/a.git", "ssh://git@example.com:22/acme/a", "https://u@example.com/acme/a/"];
        let parsed = urls.map(|url| GitUrl::parse(url).unwrap());
        assert_eq!(parsed.map(GitUrl::name), ["example.com/acme/a"; 3]);
        assert_eq!(std::collections::BTreeSet::from(parsed.map(GitUrl::identity)).len(), 3);
        assert_eq!(of_submodule("../b.git", Some(urls[0])).unwrap(), "git@Example.com:acme/b.git");
    }

    #[test]
    fn nothing_local_is_an_address() {
        for url in ["/srv/a", "../a", "file:///srv/a", "ext::sh a", "-u@a:b", "ssh://-oProxyCommand=a/b", "a/b@c:d"] {
            assert!(GitUrl::parse(url).is_none(), "{url}");
        }
    }
}
