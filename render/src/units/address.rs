//! The addresses by which kustomize and Helmfile name what is in another repository.

use crate::source::GitUrl;

/// A folder or a file of a git repository.
#[derive(Debug, PartialEq)]
pub(crate) struct GitPlace {
    pub url: String,
    pub revision: Option<String>,
    pub path: String,
}

/// Whether an entry of a kustomization is more likely an address than a path.
pub(crate) fn is_address(entry: &str) -> bool {
    entry.contains("://") || entry.contains('?') || entry.starts_with("git@") || entry.starts_with("github.com")
}

pub(crate) fn is_on_the_web(entry: &str) -> bool {
    entry.starts_with("https://") || entry.starts_with("http://")
}

impl GitPlace {
    /// A remote base: `api/internal/git/repospec.go` in kubernetes-sigs/kustomize.
    pub fn of_base(entry: &str) -> Option<Self> {
        let (address, revision) = with_revision(entry.trim_start_matches("git::"));
        let address = match address.strip_prefix("github.com") {
            Some(rest) => format!("https://github.com/{}", rest.get(1..)?),
            None => address.trim_end_matches('/').to_owned(),
        };
        let path = GitUrl::parse(&address)?.path;
        let after_segments = |start: usize, count: usize| {
            path[start..].match_indices('/').nth(count - 1).map_or(path.len(), |(end, _)| start + end)
        };
        let marked = (path.find("_git/").map(|start| after_segments(start, 2)))
            .or_else(|| path.find("//"))
            .or_else(|| path.find(".git").map(|start| start + ".git".len()));
        let inner = &path[marked.unwrap_or_else(|| after_segments(0, 2))..];
        let url = address.strip_suffix(inner)?.to_owned();
        Some(Self { url, revision, path: inner.trim_matches('/').to_owned() })
    }

    /// `URL@PATH?ref=REVISION`, as Helmfile and helm-git write it.
    pub fn of_chart(entry: &str) -> Option<Self> {
        let (address, revision) = with_revision(entry.strip_prefix("git::").or(entry.strip_prefix("git+"))?);
        let inner = GitUrl::parse(address)?.path.split_once('@').map_or("", |(_, inner)| inner);
        let url = address.trim_end_matches('/').strip_suffix(inner)?.trim_end_matches('@');
        Some(Self { url: url.to_owned(), revision, path: inner.trim_matches('/').to_owned() })
    }

    /// A file that GitHub serves from a repository.
    pub fn of_raw_file(url: &str) -> Option<Self> {
        let raw = url.strip_prefix("https://raw.githubusercontent.com/");
        let mut names = raw.or(url.strip_prefix("https://github.com/"))?.split('?').next()?.splitn(3, '/');
        let (owner, name, rest) = (names.next()?, names.next()?, names.next()?);
        let rest = if raw.is_some() { rest } else { rest.strip_prefix("raw/")? };
        let (revision, path) =
            rest.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/").split_once('/')?;
        let url = format!("https://github.com/{owner}/{name}");
        Some(Self { url, revision: Some(revision.to_owned()), path: path.to_owned() })
    }
}

fn with_revision(address: &str) -> (&str, Option<String>) {
    let (address, query) = address.split_once('?').unwrap_or((address, ""));
    let value = |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)).filter(|value| !value.is_empty());
    (address, value("ref=").or_else(|| value("version=")).map(|value| value.replace("%2F", "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(place: Option<GitPlace>) -> String {
        let GitPlace { url, revision, path } = place.unwrap();
        format!("{url} {} {path}", revision.unwrap_or_default())
    }

    #[test]
    fn a_remote_base_is_split_as_kustomize_splits_it() {
        for (entry, expected) in [
            ("github.com/acme/db?ref=v1", "https://github.com/acme/db v1 "),
            (
                "https://example.com/acme/db/config/default/?timeout=9&ref=a%2Fb",
                "https://example.com/acme/db a/b config/default",
            ),
            ("https://example.com/a/b/c//base?version=v2", "https://example.com/a/b/c v2 base"),
            ("git@example.com:a/b/c.git/base", "git@example.com:a/b/c.git  base"),
            ("https://example.com/org/project/_git/db/base", "https://example.com/org/project/_git/db  base"),
        ] {
            assert_eq!(spelt(GitPlace::of_base(entry)), expected);
        }
    }

    #[test]
    fn charts_and_raw_files_name_their_repository() {
        let chart = GitPlace::of_chart("git::https://me@example.com/acme/db.git@charts/db?ref=v1");
        assert_eq!(spelt(chart), "https://me@example.com/acme/db.git v1 charts/db");
        for url in ["raw.githubusercontent.com/acme/db/refs/tags/v1/a/b.yaml", "github.com/acme/db/raw/v1/a/b.yaml"] {
            assert_eq!(
                spelt(GitPlace::of_raw_file(&format!("https://{url}"))),
                "https://github.com/acme/db v1 a/b.yaml"
            );
        }
        assert_eq!(GitPlace::of_raw_file("https://github.com/acme/db/releases/download/v1/a.yaml"), None);
    }
}
