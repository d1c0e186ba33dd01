//! The search for values that are known to be secret, wherever else they stand.

use super::SecretKind;
use super::detect::Found;

const FILTER_BITS: u32 = 18;
/// How many bytes a probe looks at.
const PIECE: usize = 4;
const MAX_STRIDE: usize = 5;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KnownValue {
    pub kind: SecretKind,
    /// Its spelling, if no other case is to be removed.
    pub exact: Option<Box<str>>,
}

/// Finds known values in a text. It is a sorted list behind filters, since an automaton over a million
/// values would take gigabytes.
pub struct KnownSecretMatcher {
    /// The sorted values, in lower case.
    values: Vec<(Box<str>, KnownValue)>,
    shortest: usize,
    stride: usize,
    /// The start of each value, as long as the shortest.
    starts: Filter,
    /// The pieces of those. Wherever a value stands, one of them is at a multiple of the stride.
    pieces: Filter,
}

impl KnownSecretMatcher {
    /// Builds the matcher. Each value must be longer than four bytes.
    pub fn new(mut values: Vec<(Box<str>, KnownValue)>) -> Self {
        values.sort_unstable();
        let shortest = values.iter().map(|(value, _)| value.len()).fold(PIECE + MAX_STRIDE - 1, usize::min);
        let stride = shortest + 1 - PIECE;
        let (mut starts, mut pieces) = (Filter::new(shortest), Filter::new(PIECE));
        for (value, _) in &values {
            starts.insert(value.as_bytes());
            (0..stride).for_each(|offset| pieces.insert(&value.as_bytes()[offset..]));
        }
        Self { values, shortest, stride, starts, pieces }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = (&str, &KnownValue)> {
        self.values.iter().map(|(value, known)| (&**value, known))
    }

    pub fn find(&self, text: &str, found: &mut Found) {
        if self.is_empty() {
            return;
        }
        let bytes = text.as_bytes();
        let mut covered = 0;
        for probe in (0..bytes.len()).step_by(self.stride) {
            if !self.pieces.may_hold(&bytes[probe..]) {
                continue;
            }
            for at in (probe + 1).saturating_sub(self.stride)..=probe {
                if at >= covered
                    && self.starts.may_hold(&bytes[at..])
                    && let Some((value, KnownValue { kind, exact })) = self.longest_prefix(&bytes[at..])
                    && exact.as_ref().is_none_or(|exact| bytes[at..].starts_with(exact.as_bytes()))
                    && stands_alone(bytes, at..at + value.len(), *kind)
                {
                    covered = at + value.len();
                    found.push((at..covered, *kind));
                }
            }
        }
    }

    fn longest_prefix(&self, mut text: &[u8]) -> Option<&(Box<str>, KnownValue)> {
        while text.len() >= self.shortest {
            let after = self
                .values
                .partition_point(|(value, _)| value.bytes().le(text.iter().map(u8::to_ascii_lowercase)));
            let candidate = &self.values[after.checked_sub(1)?];
            let shared = candidate
                .0
                .bytes()
                .zip(text)
                .take_while(|(one, other)| *one == other.to_ascii_lowercase())
                .count();
            if shared == candidate.0.len() {
                return Some(candidate);
            }
            text = &text[..shared];
        }
        None
    }
}

/// A set of the first bytes of texts, which may claim to hold more than it does.
struct Filter {
    /// How many bytes count, at most eight.
    length: usize,
    bits: Box<[u64; 1 << (FILTER_BITS - 6)]>,
}

impl Filter {
    fn new(length: usize) -> Self {
        Self { length, bits: Box::new([0; _]) }
    }

    fn insert(&mut self, text: &[u8]) {
        if let Some(slot) = self.slot(text) {
            self.bits[slot / 64] |= 1 << (slot % 64);
        }
    }

    fn may_hold(&self, text: &[u8]) -> bool {
        self.slot(text).is_some_and(|slot| self.bits[slot / 64] & (1 << (slot % 64)) != 0)
    }

    fn slot(&self, text: &[u8]) -> Option<usize> {
        let start = match text.first_chunk() {
            Some(&eight) => u64::from_le_bytes(eight) & (u64::MAX >> (64 - 8 * self.length)),
            None => {
                text.get(..self.length)?.iter().rev().fold(0, |start, &byte| start << 8 | u64::from(byte))
            }
        };
        // Setting this bit of each byte makes the two cases of a letter one.
        let hash = (start | 0x2020_2020_2020_2020).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some((hash >> (64 - FILTER_BITS)) as usize)
    }
}

/// Whether a match is a value of its own.
///
/// A password such as `terraform` must not take every name that holds the word with it, nor an
/// address the start of a longer one.
pub fn stands_alone(text: &[u8], range: std::ops::Range<usize>, kind: SecretKind) -> bool {
    /// A name this long is no part of another word by chance.
    const DISTINCTIVE: usize = 7;
    let value = &text[range.clone()];
    let before = range.start.checked_sub(1).filter(|&at| at == 0 || text[at - 1] != b'\\');
    let mut neighbours = [before, Some(range.end)].into_iter().flatten().filter_map(|at| text.get(at));
    let is_word = value.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_')
        && value.iter().filter(|byte| byte.is_ascii_uppercase()).count() < 2;
    match kind {
        SecretKind::Organisation | SecretKind::UserName => {
            value.len() >= DISTINCTIVE || !neighbours.any(u8::is_ascii_alphabetic)
        }
        SecretKind::IpAddress | SecretKind::AwsAccountId => !neighbours.any(u8::is_ascii_digit),
        _ if is_word => !neighbours.any(|byte| byte.is_ascii_alphanumeric() || b"_.-/".contains(byte)),
        _ => value.len() >= 8 || !neighbours.any(u8::is_ascii_alphanumeric),
    }
}
