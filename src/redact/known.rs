//! Values known to be secret, and the search for them in the rest of the part.

use rustc_hash::{FxHashMap, FxHashSet};

use super::detect::{Found, decode_base64};
use super::scan::Hit;
use super::{SecretKind, TooManySecrets};

pub const MAX_DISTINCT: usize = 1_000_000;
/// Shorter values would match by chance. Longer ones are found by their own shape wherever they are.
const SPREAD_LENGTHS: std::ops::RangeInclusive<usize> = 8..=1024;
const FILTER_BITS: u32 = 18;

#[derive(Default)]
pub struct KnownValues {
    distinct: FxHashSet<String>,
    spellings: FxHashMap<String, SecretKind>,
}

impl KnownValues {
    pub fn learn(&mut self, hit: &Hit) -> Result<(), TooManySecrets> {
        if self.distinct.insert(hit.value.clone())
            && !matches!(hit.kind, SecretKind::UserName | SecretKind::Custom)
        {
            // Basic authentication and Kubernetes keep a secret in base64.
            let decoded = decode_base64(&hit.value).filter(|_| hit.kind <= SecretKind::Secret);
            let password = decoded.as_ref().and_then(|text| Some(text.split_once(':')?.1.to_owned()));
            for spelling in hit.spellings().into_iter().chain(decoded).chain(password) {
                if SPREAD_LENGTHS.contains(&spelling.len()) {
                    self.spellings.entry(spelling).or_insert(hit.kind);
                }
            }
        }
        if self.distinct.len() > MAX_DISTINCT { Err(TooManySecrets) } else { Ok(()) }
    }

    pub fn into_spread(self) -> Spread {
        let mut values: Vec<_> = self.spellings.into_iter().collect();
        values.sort_unstable();
        let mut starts = vec![0; if values.is_empty() { 0 } else { 1 << (FILTER_BITS - 6) }];
        for (value, _) in &values {
            let slot = slot(value.as_bytes());
            starts[slot / 64] |= 1 << (slot % 64);
        }
        Spread { values, starts }
    }
}

/// An automaton over a million values would take gigabytes, so this is a sorted list behind a
/// filter on each value's first eight bytes.
pub struct Spread {
    values: Vec<(String, SecretKind)>,
    starts: Vec<u64>,
}

impl Spread {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn find(&self, text: &str, found: &mut Found) {
        let bytes = text.as_bytes();
        let mut covered = 0;
        for (at, window) in bytes.windows(8).enumerate() {
            let slot = slot(window);
            if self.starts[slot / 64] & (1 << (slot % 64)) == 0 || at < covered {
                continue;
            }
            if let Some((value, kind)) = self.longest_prefix(&bytes[at..])
                && stands_alone(bytes, at, value, *kind)
            {
                covered = at + value.len();
                found.push((at..covered, *kind));
            }
        }
    }

    fn longest_prefix(&self, mut text: &[u8]) -> Option<&(String, SecretKind)> {
        while text.len() >= *SPREAD_LENGTHS.start() {
            let after = self.values.partition_point(|(value, _)| value.as_bytes() <= text);
            let candidate = &self.values[after.checked_sub(1)?];
            let shared = candidate.0.bytes().zip(text).take_while(|(one, other)| one == *other).count();
            if shared == candidate.0.len() {
                return Some(candidate);
            }
            text = &text[..shared];
        }
        None
    }
}

fn slot(bytes: &[u8]) -> usize {
    let start = bytes.first_chunk().copied().map_or(0, u64::from_le_bytes);
    (start.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize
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
