//! Paths in a repository: names with slashes between them, and the empty text for its root.

use anyhow::{Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// `relative` as seen from `folder`. It may not leave the repository.
pub(crate) fn join(folder: &str, relative: &str) -> Result<String> {
    let mut names: Vec<_> = folder.split('/').filter(|name| !name.is_empty()).collect();
    for name in relative.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if relative.starts_with('/')
            || (cfg!(windows) && name.contains(['\\', ':']))
            || (name == ".." && names.pop().is_none())
        {
            bail!("{relative:?} is outside the repository");
        }
        if name != ".." {
            names.push(name);
        }
    }
    Ok(names.join("/"))
}

/// A path that a tool takes from the root, whether or not it starts with a slash.
pub(crate) fn from_root(path: &str) -> Result<String> {
    join("", path.trim_start_matches('/'))
}

pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The rest of `path`, if that is `folder` or below it.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The folders that hold a path, from the nearest up to the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain((!path.is_empty()).then_some(""))
}

pub(crate) fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

pub(crate) fn is_yaml_or_json(path: &str) -> bool {
    is_yaml(path) || path.ends_with(".json")
}

pub(crate) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

/// Whether one is the other, or holds it.
pub(crate) fn overlap(one: &str, other: &str) -> bool {
    below(one, other).or(below(other, one)).is_some()
}

/// The deepest folder that holds both.
pub(crate) fn shared<'a>(folder: &'a str, other: &str) -> &'a str {
    [folder].into_iter().chain(ancestors(folder)).find(|above| below(other, above).is_some()).unwrap_or_default()
}

/// Patterns as in `.gitignore`.
#[derive(Clone, Debug)]
pub struct Patterns(Gitignore);

impl Patterns {
    /// Reads one from each line.
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        for line in lines {
            builder.add_line(None, line)?;
        }
        Ok(Self(builder.build()?))
    }

    /// Whether they leave out a file, given by a relative path.
    pub fn matches(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file.trim_start_matches('/'), false).is_ignore()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_repository() {
        assert_eq!(["./c/", "../x/../b/c", "c"].map(|path| join("a/b", path).unwrap()), ["a/b/c"; 3]);
        assert!(["../../..", "/etc/passwd", "x/../../../../a"].iter().all(|path| join("a/b", path).is_err()));
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
