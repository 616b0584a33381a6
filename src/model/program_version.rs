//! The versions of databases and of their operators.

use std::{fmt, ops::Range};

/// A version as far as a tag gives it. `8` stands for any from 8.0.0 up to the last before 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    numbers: Exact,
    /// How many of the numbers are given.
    given: usize,
}

pub(crate) type Exact = [u32; 3];

/// A version that is written in the code.
pub(crate) const fn v(text: &str) -> Version {
    Version::at_start_of(text).0
}

/// From the first of `from` up to the last before `until`.
pub(crate) const fn span(from: &str, until: &str) -> Range<Exact> {
    v(from).numbers..v(until).numbers
}

pub(crate) const fn since(from: &str) -> Range<Exact> {
    v(from).numbers..[u32::MAX; 3]
}

pub(crate) const fn before(until: &str) -> Range<Exact> {
    span("0", until)
}

impl Version {
    /// Reads a tag that starts with its version, such as `v3.5.1` or `16.4-alpine`. A commit's hash is none.
    pub fn leading(tag: &str) -> Option<Self> {
        let tag = tag.strip_prefix('v').unwrap_or(tag);
        let (version, length) = Self::at_start_of(tag);
        let rest = &tag[length..];
        let ends =
            rest.is_empty() || ["-", "_", ".", "+", "alpha", "beta", "rc"].iter().any(|end| rest.starts_with(end));
        (version.given > 0 && ends).then_some(version)
    }

    /// Up to three numbers with dots between them, and the bytes that they take.
    const fn at_start_of(text: &str) -> (Self, usize) {
        let (bytes, mut version, mut at) = (text.as_bytes(), Self { numbers: [0; 3], given: 0 }, 0);
        while version.given < 3 {
            let start = if version.given == 0 { 0 } else { at + 1 };
            if start >= bytes.len() || !bytes[start].is_ascii_digit() || (start > 0 && bytes[at] != b'.') {
                break;
            }
            at = start;
            while at < bytes.len() && bytes[at].is_ascii_digit() {
                let number = version.numbers[version.given].saturating_mul(10);
                version.numbers[version.given] = number.saturating_add((bytes[at] - b'0') as u32);
                at += 1;
            }
            version.given += 1;
        }
        (version, at)
    }

    pub const fn whole(major: u32) -> Self {
        Self { numbers: [major, 0, 0], given: 1 }
    }

    pub fn major(self) -> u32 {
        self.numbers[0]
    }

    pub fn gives(self, count: usize) -> bool {
        self.given >= count
    }

    /// With only its first numbers.
    pub fn cut(self, count: usize) -> Self {
        let given = self.given.min(count);
        Self { numbers: Self { given, ..self }.filled(0), given }
    }

    pub fn lowest(self) -> Exact {
        self.numbers
    }

    pub fn highest(self) -> Exact {
        self.filled(u32::MAX - 1)
    }

    fn filled(mut self, number: u32) -> Exact {
        self.numbers[self.given..].fill(number);
        self.numbers
    }

    /// Whether all that it may stand for comes before all that `other` may.
    pub fn precedes(self, other: Self) -> bool {
        self.highest() < other.lowest()
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.precedes(other) && !other.precedes(self)
    }
}

impl From<Exact> for Version {
    /// Without the zeros at its end.
    fn from(numbers: Exact) -> Self {
        Self { numbers, given: numbers.iter().rposition(|number| *number != 0).map_or(1, |last| last + 1) }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut numbers = self.numbers[..self.given].iter().enumerate();
        numbers.try_for_each(|(position, number)| write!(f, "{}{number}", if position == 0 { "" } else { "." }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_gives_as_many_numbers_as_it_has() {
        for (tag, expected) in [
            ("16.4-alpine3.20", "16.4"),
            ("v3.5.17", "3.5.17"),
            ("3-management", "3"),
            ("16-3.4", "16"),
            ("15.1.0.147", "15.1.0"),
            ("18beta1", "18"),
            ("7.", "7"),
        ] {
            assert_eq!(Version::leading(tag).unwrap().to_string(), expected);
        }
        assert_eq!(["", "latest", "alpine3.20", "3f2a1bc", "v", ".1"].map(Version::leading), [None; 6]);
    }

    #[test]
    fn a_short_version_covers_the_longer_ones() {
        assert!(v("8").overlaps(v("8.4.2")) && v("8.0").precedes(v("8.4")) && v("8").precedes(v("9.0.0")));
        assert!(!v("8").precedes(v("8.4")) && !v("8.0.33").overlaps(v("8.0.28")));
    }
}
