use std::fmt;

/// A path into an object, such as `spec.volumeClaimTemplates[0].metadata.labels["helm.sh/chart"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field(Vec<Segment>);

/// One step of a [`Field`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// Into a map.
    Key(String),
    /// Into a list.
    Index(usize),
}

impl Field {
    /// The field at a dotted path of keys.
    pub fn at(path: &str) -> Self {
        Self::default().then(path)
    }

    /// The steps from the object's root.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The field under `key`, which may hold dots.
    pub fn key(&self, key: &str) -> Self {
        self.0.iter().cloned().chain([Segment::Key(key.to_owned())]).collect()
    }

    /// The item at `index`.
    pub fn index(&self, index: usize) -> Self {
        self.0.iter().cloned().chain([Segment::Index(index)]).collect()
    }

    pub(crate) fn then(&self, path: &str) -> Self {
        self.0.iter().cloned().chain(path.split('.').map(|key| Segment::Key(key.to_owned()))).collect()
    }

    /// The keys of the path, without its list indexes.
    pub fn keys(&self) -> Vec<&str> {
        let keys = self.0.iter().filter_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        });
        keys.collect()
    }
}

/// The way to where a walk through an object stands. Unlike a [`Field`], it costs no allocation for each step.
#[derive(Clone, Copy)]
pub(super) enum LazyField<'a> {
    Root,
    Key(&'a LazyField<'a>, &'a str),
    Index(&'a LazyField<'a>, usize),
}

impl LazyField<'_> {
    pub fn field(self) -> Field {
        match self {
            Self::Root => Field::default(),
            Self::Key(parent, key) => parent.field().key(key),
            Self::Index(parent, index) => parent.field().index(index),
        }
    }
}

impl FromIterator<Segment> for Field {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl From<&str> for Field {
    fn from(path: &str) -> Self {
        Self::at(path)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if !is_plain(key) => write!(f, "[{key:?}]")?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}
