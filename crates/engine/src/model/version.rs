//! Release numbers, and their order.

use std::ops::Range;

const PART_LIMIT: i64 = 1_000_000;

/// A release number, such as `5`, `v5.1` or `5.1.0-beta2`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    text: String,
    parts: Vec<i64>,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches(['v', 'V', '.']);
        let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let parts =
            numbers.split('.').map(|part| part.parse().ok().filter(|part| (0..PART_LIMIT).contains(part)));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        let is_plain =
            suffix.len() < 40 && suffix.chars().all(|c| c.is_ascii_alphanumeric() || "-+.".contains(c));
        (parts.len() <= 3 && is_plain).then(|| Self { text: text.to_owned(), parts })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns a number that orders versions, and that is stored.
    ///
    /// The pre-releases of one version share a key, just below its own.
    pub fn key(&self) -> i64 {
        let number = (0..3).fold(0, |key, place| key * PART_LIMIT + self.parts.get(place).unwrap_or(&0));
        2 * number + i64::from(!self.text.contains('-'))
    }

    /// Returns the keys of all versions that it names: `5.1` is every `5.1.x`.
    pub fn keys(&self) -> Range<i64> {
        let width = (self.parts.len()..3).fold(2, |width, _| width * PART_LIMIT);
        self.key()..self.key() + if self.text.contains('-') { 1 } else { width - 1 }
    }
}

/// Returns the [`Version::key`] of a text, if there is one and it is a version.
pub fn key_of(version: Option<&str>) -> Option<i64> {
    Some(Version::parse(version?)?.key())
}
