//! What `--map` says: which workload or claim takes the place of which.

use std::{fmt, str::FromStr};

use crate::{Kind, Object, plan::quoted};

const KINDS: [(Kind, &str); 3] = [(Kind::Deployment, "deploy"), (Kind::StatefulSet, "sts"), (Kind::Claim, "pvc")];

/// `OLD=NEW`, or `OLD=` for one that has no successor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub(super) old: Reference,
    pub(super) new: Option<Reference>,
}

/// `Kind/namespace/name`, or `Kind/name` in any namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub kind: Kind,
    pub namespace: Option<String>,
    pub name: String,
}

/// Why text is not a [`Mapping`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidMapping {
    /// It has another form.
    #[error("write OLD=NEW, or OLD= for no successor, each as Kind/namespace/name or Kind/name")]
    Form,
    /// It names a kind that no migration is for.
    #[error("{0:?} is not Deployment, StatefulSet or PersistentVolumeClaim")]
    Kind(String),
    /// One side is a claim, and the other a workload.
    #[error("map a workload to a workload, or a PVC to a PVC")]
    Mixed,
}

impl FromStr for Mapping {
    type Err = InvalidMapping;

    fn from_str(text: &str) -> Result<Self, InvalidMapping> {
        let (old, new) = text.split_once('=').ok_or(InvalidMapping::Form)?;
        let (old, new) = (Reference::read(old)?, Some(new.trim()).filter(|new| !new.is_empty()));
        let new = new.map(Reference::read).transpose()?;
        if new.as_ref().is_some_and(|new| (new.kind == Kind::Claim) != (old.kind == Kind::Claim)) {
            return Err(InvalidMapping::Mixed);
        }
        Ok(Self { old, new })
    }
}

impl Mapping {
    /// For a shell.
    pub(super) fn flag(&self) -> String {
        let word = |side: Option<&Reference>| side.map(|it| quoted(&it.to_string())).unwrap_or_default();
        format!("--map {}={}", word(Some(&self.old)), word(self.new.as_ref()))
    }
}

impl Reference {
    /// None for a kind that cannot be mapped.
    pub fn to(object: &Object) -> Option<Self> {
        let kind = KINDS.into_iter().map(|(kind, _)| kind).find(|kind| object.is(*kind))?;
        Some(Self::new(kind, object.namespace(), object.name()))
    }

    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: Some(namespace.to_owned()), name: name.to_owned() }
    }

    pub fn without_successor(self) -> Mapping {
        Mapping { old: self, new: None }
    }

    pub fn is_in(&self, namespace: &str) -> bool {
        self.namespace.as_deref().is_none_or(|own| own == namespace)
    }

    fn read(text: &str) -> Result<Self, InvalidMapping> {
        let (kind, namespace, name) = match text.trim().split('/').collect::<Vec<_>>()[..] {
            ref parts if parts.contains(&"") => return Err(InvalidMapping::Form),
            [kind, name] => (kind, None, name),
            [kind, namespace, name] => (kind, Some(namespace.to_owned()), name),
            _ => return Err(InvalidMapping::Form),
        };
        let is_named = |(known, short): &(Kind, &str)| {
            [known.name(), known.plural(), short].iter().any(|word| word.eq_ignore_ascii_case(kind))
        };
        let (kind, _) = KINDS.into_iter().find(is_named).ok_or_else(|| InvalidMapping::Kind(kind.to_owned()))?;
        Ok(Self { kind, namespace, name: name.to_owned() })
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}=", self.old)?;
        self.new.iter().try_for_each(|new| new.fmt(f))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}/{namespace}/{}", self.kind, self.name),
            None => write!(f, "{}/{}", self.kind, self.name),
        }
    }
}

/// The flags that let the successors of these claims keep what they have, or start empty.
pub fn flags_to_give_up(namespace: &str, claims: impl IntoIterator<Item = String>) -> String {
    let flags =
        claims.into_iter().map(|claim| Reference::new(Kind::Claim, namespace, &claim).without_successor().flag());
    flags.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kubectls_names_for_a_kind_will_do() {
        let read = |text: &str| text.parse::<Mapping>().map(|mapping| mapping.to_string());
        assert_eq!(read("sts/shop/db=deployments/web").unwrap(), "StatefulSet/shop/db=Deployment/web");
        assert_eq!(read("PVC/data= ").unwrap(), "PersistentVolumeClaim/data=");
        for text in ["db=store", "sts/db", "=sts/db", "sts//db=", "sts/a/b/c="] {
            assert_eq!(read(text), Err(InvalidMapping::Form), "{text}");
        }
        assert_eq!(read("Job/db="), Err(InvalidMapping::Kind("Job".into())));
        assert_eq!(read("sts/db=pvc/data"), Err(InvalidMapping::Mixed));
    }
}
