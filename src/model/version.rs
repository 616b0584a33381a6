use std::{fmt, str::FromStr};

/// The version of a Kubernetes API server. The default is the newest that the rules were run against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubeVersion {
    minor: u32,
    patch: u32,
}

/// Text that is not a [`KubeVersion`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a Kubernetes version such as \"1.34\" or \"1.34.3\"")]
pub struct InvalidVersion(String);

impl KubeVersion {
    /// The newest whose source the rules were checked against.
    const NEWEST_KNOWN: Self = Self::v1(37, 0);

    /// What the user should know of a version that is newer than any that the rules know.
    pub fn caveat(self) -> Option<String> {
        let newest = Self::NEWEST_KNOWN;
        (self.minor > newest.minor).then(|| {
            format!("Kubernetes {self} is newer than any that statewarden knows, so it was judged as {newest}")
        })
    }

    /// Version 1.`minor`.`patch`.
    pub const fn v1(minor: u32, patch: u32) -> Self {
        Self { minor, patch }
    }
}

impl Default for KubeVersion {
    fn default() -> Self {
        Self::v1(34, 0)
    }
}

/// Reads `1.34`, `1.34.3` and what servers report, such as `v1.34.3-gke.100`. A missing patch level is 0.
impl FromStr for KubeVersion {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, InvalidVersion> {
        let parse = || {
            let numbers = text.strip_prefix('v').unwrap_or(text).split(['-', '+']).next()?.strip_prefix("1.")?;
            let (minor, patch) = numbers.split_once('.').unwrap_or((numbers, "0"));
            Some(Self::v1(minor.parse().ok()?, patch.parse().ok()?))
        };
        parse().ok_or_else(|| InvalidVersion(text.to_owned()))
    }
}

impl fmt::Display for KubeVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.patch {
            0 => write!(f, "1.{}", self.minor),
            patch => write!(f, "1.{}.{patch}", self.minor),
        }
    }
}
