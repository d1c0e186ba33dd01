//! Values known to be secret, and the search for them in the rest of the part.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::detect::{Found, decode_base64};
use super::scan::Hit;
use super::{SecretKind, TooManySecrets};

pub const MAX_DISTINCT: usize = 1_000_000;
/// Shorter values would match by chance. Longer ones are found by their own shape wherever they are.
const SPREAD_LENGTHS: std::ops::RangeInclusive<usize> = 8..=1024;
const FILTER_BITS: u32 = 18;
const STRIDE: usize = 4;
const PIECE: usize = *SPREAD_LENGTHS.start() + 1 - STRIDE;

#[derive(Default)]
pub struct KnownValues {
    distinct: FxHashSet<Arc<str>>,
    /// In lower case.
    spellings: FxHashMap<Box<str>, Known>,
}

/// With its spelling, if no other case is to be removed.
type Known = (SecretKind, Option<Box<str>>);

impl KnownValues {
    /// Hits of one value come to share it, since they may be kept for the second reading.
    pub fn learn(&mut self, hit: &mut Hit) -> Result<(), TooManySecrets> {
        if let Some(known) = self.distinct.get(&hit.value) {
            hit.value = Arc::clone(known);
        } else if self.distinct.insert(Arc::clone(&hit.value))
            && !matches!(hit.kind, SecretKind::UserName | SecretKind::Custom)
        {
            // Basic authentication and Kubernetes keep a secret in base64.
            let decoded = decode_base64(&hit.value).filter(|_| hit.kind <= SecretKind::Secret);
            let password = decoded.as_ref().and_then(|text| Some(text.split_once(':')?.1.to_owned()));
            for spelling in hit.spellings().into_iter().chain(decoded).chain(password) {
                if SPREAD_LENGTHS.contains(&spelling.len()) {
                    // A word in another case may well be just a word.
                    let exact = (!spelling.contains(|c: char| c.is_ascii_digit()))
                        .then(|| Box::from(spelling.as_str()));
                    let known = self
                        .spellings
                        .entry(spelling.to_ascii_lowercase().into())
                        .or_insert((hit.kind, exact.clone()));
                    known.1.take_if(|other| exact.as_ref() != Some(other));
                }
            }
        }
        if self.distinct.len() > MAX_DISTINCT { Err(TooManySecrets) } else { Ok(()) }
    }

    pub fn into_spread(self) -> Spread {
        drop(self.distinct);
        let mut values: Vec<_> = self.spellings.into_iter().collect();
        values.sort_unstable();
        let (mut starts, mut pieces) = (Filter::default(), Filter::default());
        for (value, _) in &values {
            starts.insert::<8>(value.as_bytes());
            (0..STRIDE).for_each(|offset| pieces.insert::<PIECE>(&value.as_bytes()[offset..]));
        }
        Spread { values, starts, pieces }
    }
}

/// An automaton over a million values would take gigabytes, so this is a sorted list behind filters.
pub struct Spread {
    values: Vec<(Box<str>, Known)>,
    /// Each value's first eight bytes.
    starts: Filter,
    /// The pieces of those. Wherever a value stands, one of them is at a multiple of the stride.
    pieces: Filter,
}

impl Spread {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn find(&self, text: &str, found: &mut Found) {
        let bytes = text.as_bytes();
        let mut covered = 0;
        for probe in (0..bytes.len()).step_by(STRIDE) {
            if !self.pieces.may_hold::<PIECE>(&bytes[probe..]) {
                continue;
            }
            for at in (probe + 1).saturating_sub(STRIDE)..=probe {
                if at >= covered
                    && self.starts.may_hold::<8>(&bytes[at..])
                    && let Some((value, (kind, exact))) = self.longest_prefix(&bytes[at..])
                    && exact.as_ref().is_none_or(|exact| bytes[at..].starts_with(exact.as_bytes()))
                    && stands_alone(bytes, at, exact.as_ref().unwrap_or(value), *kind)
                {
                    covered = at + value.len();
                    found.push((at..covered, *kind));
                }
            }
        }
    }

    fn longest_prefix(&self, mut text: &[u8]) -> Option<&(Box<str>, Known)> {
        while text.len() >= *SPREAD_LENGTHS.start() {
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

/// A set of the first `N` bytes of texts, which may claim to hold more than it does.
struct Filter(Vec<u64>);

impl Default for Filter {
    fn default() -> Self {
        Self(vec![0; 1 << (FILTER_BITS - 6)])
    }
}

impl Filter {
    fn insert<const N: usize>(&mut self, text: &[u8]) {
        if let Some(slot) = slot::<N>(text) {
            self.0[slot / 64] |= 1 << (slot % 64);
        }
    }

    fn may_hold<const N: usize>(&self, text: &[u8]) -> bool {
        slot::<N>(text).is_some_and(|slot| self.0[slot / 64] & (1 << (slot % 64)) != 0)
    }
}

fn slot<const N: usize>(text: &[u8]) -> Option<usize> {
    let start = match text.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight) & (u64::MAX >> (64 - 8 * N)),
        None => text.first_chunk::<N>()?.iter().rev().fold(0, |start, &byte| start << 8 | u64::from(byte)),
    };
    // Setting this bit of each byte makes the two cases of a letter one.
    Some(((start | 0x2020_2020_2020_2020).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize)
}

/// A password such as `terraform` must not take every name that holds the word with it, nor an
/// address the start of a longer one.
fn stands_alone(text: &[u8], at: usize, value: &str, kind: SecretKind) -> bool {
    let mut neighbours =
        [at.checked_sub(1), Some(at + value.len())].into_iter().flatten().filter_map(|at| text.get(at));
    if value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && value.bytes().filter(u8::is_ascii_uppercase).count() < 2
    {
        !neighbours.any(|byte| byte.is_ascii_alphanumeric() || b"_.-/".contains(byte))
    } else if matches!(kind, SecretKind::IpAddress | SecretKind::AwsAccountId) {
        !neighbours.any(u8::is_ascii_digit)
    } else {
        true
    }
}
