use std::{fmt, iter::Sum, str::FromStr};

use super::Json;

/// A Kubernetes quantity such as `1.5Gi`, compared exactly, by value.
///
/// Like the API server, it rounds away from zero to a thousandth.
///
/// ```
/// use statewarden::Quantity;
///
/// assert_eq!("1Gi".parse::<Quantity>()?, "1073741824".parse()?);
/// assert!("1G".parse::<Quantity>()? < "1Gi".parse()?);
/// # Ok::<(), statewarden::InvalidQuantity>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Quantity {
    thousandths: i128,
}

/// Why text is not a [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidQuantity {
    /// It is not a number with a known suffix.
    #[error("not a quantity such as 10Gi or 500M")]
    Syntax,
    /// It is above 10^35, or has more digits than 128 bits hold.
    #[error("too large or too long for a quantity")]
    Range,
}

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

impl Quantity {
    /// No bytes.
    pub const ZERO: Self = Self::bytes(0);

    /// So many bytes, or so many of whatever is counted.
    pub const fn bytes(bytes: i64) -> Self {
        Self { thousandths: bytes as i128 * 1000 }
    }

    pub(crate) const fn tebibytes(count: i64) -> Self {
        Self::bytes(count << 40)
    }

    /// Reads a field that holds one, as text or as a number.
    pub fn of(json: &Json) -> Option<Self> {
        json.scalar()?.parse().ok()
    }

    pub(crate) fn times(self, factor: u32) -> Self {
        Self { thousandths: self.thousandths.saturating_mul(factor.into()) }
    }

    /// The difference, which may be below zero.
    pub fn minus(self, other: Self) -> Self {
        Self { thousandths: self.thousandths.saturating_sub(other.thousandths) }
    }

    /// How many whole bytes it is.
    pub fn to_bytes(self) -> i128 {
        self.thousandths / 1000
    }

    pub(crate) fn magnitude(self) -> i128 {
        self.thousandths
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self { thousandths: parts.fold(0, |sum, part| sum.saturating_add(part.thousandths)) }
    }
}

impl FromStr for Quantity {
    type Err = InvalidQuantity;

    fn from_str(text: &str) -> Result<Self, InvalidQuantity> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &unsigned[..unsigned.len() - suffix.len()];
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
            return Err(InvalidQuantity::Syntax);
        }
        let (multiplier, exponent) = scale(suffix).ok_or(InvalidQuantity::Syntax)?;

        let fraction = fraction.trim_end_matches('0');
        let append = |sum: i128, digit: u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
        let digits = whole.bytes().chain(fraction.bytes()).try_fold(0, append);
        let thousandths = digits
            .and_then(|digits| shift(digits.checked_mul(multiplier)?, exponent + 3 - fraction.len() as i64))
            .ok_or(InvalidQuantity::Range)?;
        Ok(Self { thousandths: if text.starts_with('-') { -thousandths } else { thousandths } })
    }
}

/// The multiplier and the power of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(i128, i64)> {
    if let Some(position) = BINARY.iter().position(|known| *known == suffix) {
        return Some((1024 << (10 * position), 0));
    }
    if let Some(position) = DECIMAL.iter().position(|known| *known == suffix) {
        return Some((1, 3 * position as i64 - 9));
    }
    Some((1, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into()))
}

/// `value` times ten to the `exponent`, rounded up.
fn shift(value: i128, exponent: i64) -> Option<i128> {
    let power = u32::try_from(exponent.unsigned_abs()).ok().and_then(|exponent| 10_i128.checked_pow(exponent));
    match power {
        _ if value == 0 => Some(0),
        power if exponent >= 0 => value.checked_mul(power?),
        Some(power) => Some((value - 1) / power + 1),
        None => Some(1),
    }
}

/// Prints the shortest exact spelling, so equal quantities print alike.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spell = |suffix: &&str| {
            let (multiplier, exponent) = scale(suffix)?;
            let unit = shift(multiplier, exponent + 3)?;
            (self.thousandths % unit == 0).then(|| format!("{}{suffix}", self.thousandths / unit))
        };
        let shortest = BINARY.iter().chain(&DECIMAL[2..]).filter_map(spell).min_by_key(String::len);
        f.write_str(&shortest.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_print_alike() {
        for (spellings, printed) in [
            (&["1Gi", "1024Mi", "1.0Gi", "1073741824", "+1073741824000m", "1.073741824e9", " 1Gi "][..], "1Gi"),
            (&["1.5Gi", "1536Mi"], "1536Mi"),
            (&["0.1Gi", "107374182400m"], "107374182400m"),
            (&["1G", "1000M", "1e9", "1E+9", "1000000k"], "1G"),
            (&["1E", "1e18", "1000P"], "1E"),
            (&["8Ei", "9223372036854775808"], "8Ei"),
            (&[".5", "0.50", "500m", "5e-1", "500000u"], "500m"),
            (&["1m", "1n", "0.0001", "1e-999999999"], "1m"),
            (&["2m", "0.0011"], "2m"),
            (&["0", "0Gi", "-0", "0e999999999", "0."], "0"),
            (&["-1Ki", "-1024"], "-1Ki"),
        ] {
            for spelling in spellings {
                assert_eq!(spelling.parse::<Quantity>().unwrap().to_string(), printed, "{spelling}");
            }
        }
    }

    #[test]
    fn one_byte_matters_beyond_the_precision_of_a_float() {
        assert!("9007199254740993".parse::<Quantity>().unwrap() > "8Pi".parse().unwrap());
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in ["", "Gi", ".", "1GB", "1gi", "1K", "1 Gi", "1.2.3", "--1", "1e", "1e1.5", "1,5Gi", "１"] {
            assert_eq!(text.parse::<Quantity>(), Err(InvalidQuantity::Syntax), "{text}");
        }
        for text in ["1e999999999", "1e36", &"9".repeat(1000)] {
            assert_eq!(text.parse::<Quantity>(), Err(InvalidQuantity::Range), "{text}");
        }
    }
}
