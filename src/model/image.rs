use std::fmt;

/// A reference to a container image. Its digest is left out, as only the tag says what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Image<'a> {
    /// With its registry, if it names one.
    pub repository: &'a str,
    /// Empty if there is none.
    pub tag: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let named = reference.split('@').next().unwrap_or_default();
        match named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
            Some((repository, tag)) => Self { repository, tag },
            None => Self { repository: named, tag: "" },
        }
    }

    /// The last part of the repository, which a move to another registry or version leaves as it is.
    pub fn name(self) -> &'a str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// The part before the name. Docker's official images are those of `library`, also straight under a registry.
    pub fn publisher(self) -> &'a str {
        let is_host = |part: &str| part.contains(['.', ':']) || part == "localhost";
        self.repository.rsplit('/').nth(1).filter(|part| !is_host(part)).unwrap_or("library")
    }

    /// The Debian release that its tag names, by its name or as Bitnami does by its number.
    pub fn debian_release(self) -> Option<&'static str> {
        let releases = [("stretch", "9"), ("buster", "10"), ("bullseye", "11"), ("bookworm", "12"), ("trixie", "13")];
        let given = self.tag.split('-').skip_while(|part| *part != "debian").nth(1);
        releases.into_iter().find(|(name, number)| self.tag.contains(name) || given == Some(number)).map(|it| it.0)
    }

    /// Whether the repository is `path`, under any registry or prefix.
    pub fn ends_with(self, path: &str) -> bool {
        self.repository.strip_suffix(path).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('/'))
    }
}

impl fmt::Display for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.repository, if self.tag.is_empty() { "" } else { ":" }, self.tag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_or_mirror_is_no_publisher() {
        for (reference, expected) in [
            ("postgres", ("library", "postgres", "")),
            ("postgres@sha256:ab", ("library", "postgres", "")),
            ("localhost:5000/postgres", ("library", "postgres", "")),
            ("cache.example.com/docker.io/postgres:16.4@sha256:ab", ("library", "postgres", "16.4")),
            ("public.ecr.aws/docker/library/postgres:16", ("library", "postgres", "16")),
            ("example.com:5000/proxy/bitnami/redis:7", ("bitnami", "redis", "7")),
        ] {
            let image = Image::parse(reference);
            assert_eq!((image.publisher(), image.name(), image.tag), expected);
        }
    }
}
