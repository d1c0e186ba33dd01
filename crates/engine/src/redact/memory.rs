//! What a stored report keeps of its secrets, so that they also go from files that are added later.
//!
//! It holds salted digests, not the values: a paste's original is not kept, and neither are its secrets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::detect::Found;
use super::matcher::stands_alone;
use super::placeholder::Placeholder;
use super::{CustomRules, KnownSecrets, Placeholders, SecretCollector, SecretKind};

const MAX_VALUES: usize = 5000;
/// Longer values are found by their own shape.
const MAX_LENGTH: usize = 128;

pub(super) type Digest = u64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Salt(u64);

impl Default for Salt {
    fn default() -> Self {
        Self(rand::random())
    }
}

impl Salt {
    pub(super) fn digest(self, value: &[u8]) -> Digest {
        let digest = Sha256::new().chain_update(self.0.to_le_bytes()).chain_update(value).finalize();
        digest.iter().take(8).fold(0, |digest, &byte| digest << 8 | u64::from(byte))
    }
}

/// Which placeholder stands for which value.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Numbering {
    pub by_spelling: BTreeMap<Digest, Placeholder>,
    pub by_folded_value: BTreeMap<Digest, Placeholder>,
}

impl Numbering {
    pub fn has_room(&self) -> bool {
        self.by_spelling.len() < MAX_VALUES
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Value {
    /// A weak hash of its first bytes, which says where a digest is worth taking.
    start: u16,
    length: usize,
    /// The digest of the value in lower case, unless only its own spelling counts.
    digest: Digest,
    is_exact: bool,
    kind: SecretKind,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Digests {
    salt: Salt,
    /// The values, sorted.
    values: Vec<Value>,
}

fn start_of(text: &[u8]) -> Option<u16> {
    let start = u32::from_le_bytes(*text.first_chunk()?) | 0x2020_2020;
    u16::try_from(start.wrapping_mul(0x9E37_79B1) >> 16).ok()
}

impl Digests {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn find(&self, text: &str, found: &mut Found) {
        if self.is_empty() {
            return;
        }
        let mut starts = vec![false; 1 << 16];
        self.values.iter().for_each(|value| starts[usize::from(value.start)] = true);
        let bytes = text.as_bytes();
        for at in 0..bytes.len() {
            let Some(start) = start_of(&bytes[at..]).filter(|&start| starts[usize::from(start)]) else {
                continue;
            };
            let first = self.values.partition_point(|value| value.start < start);
            let count = self.values[first..].partition_point(|value| value.start == start);
            for values in self.values[first..first + count].chunk_by(|one, other| one.length == other.length)
            {
                let range = at..at + values[0].length;
                let Some(candidate) = text.get(range.clone()) else { continue };
                let digests = [candidate.to_ascii_lowercase().as_str(), candidate]
                    .map(|text| self.salt.digest(text.as_bytes()));
                let value = values.iter().find(|value| value.digest == digests[usize::from(value.is_exact)]);
                if let Some(value) = value.filter(|value| stands_alone(bytes, range.clone(), value.kind)) {
                    found.push((range, value.kind));
                }
            }
        }
    }
}

/// What a stored report remembers of its secrets. It must be stored sealed.
#[derive(Default, Serialize, Deserialize)]
pub struct SecretMemory {
    words: Vec<String>,
    digests: Digests,
    /// The numbering of the parts in clear, and that of the proven ciphertexts.
    numberings: [Numbering; 2],
}

impl SecretMemory {
    /// Adds words to hide, which [`CustomRules::with_words`] must have accepted.
    pub fn add_words(&mut self, words: Vec<String>) {
        self.words.extend(words);
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
            && self.digests.is_empty()
            && self.numberings.iter().all(|own| own.by_spelling.is_empty())
    }

    /// Restores the state that the scan of a later file starts from.
    pub fn restore(self, rules: CustomRules) -> (SecretCollector, [Placeholders; 2]) {
        let placeholders =
            self.numberings.map(|numbering| Placeholders::continuing(self.digests.salt, numbering));
        let mut secrets = SecretCollector::new(rules);
        secrets.hide(&self.words);
        secrets.earlier = self.digests;
        (secrets, placeholders)
    }

    /// Makes the memory from what a report's parts gave away.
    pub fn new(hidden: &KnownSecrets, placeholders: [Placeholders; 2]) -> Self {
        let mut digests = hidden.earlier.clone();
        let mut values: Vec<_> =
            hidden.matcher.values().filter(|(value, _)| value.len() <= MAX_LENGTH).collect();
        // Where there is no room for all, secrets come before identifiers and random strings.
        values.sort_by_key(|(_, known)| known.kind.rank());
        for (value, known) in values.into_iter().take(MAX_VALUES - digests.values.len().min(MAX_VALUES)) {
            digests.values.extend(start_of(value.as_bytes()).map(|start| Value {
                start,
                length: value.len(),
                digest: digests.salt.digest(known.exact.as_deref().unwrap_or(value).as_bytes()),
                is_exact: known.exact.is_some(),
                kind: known.kind,
            }));
        }
        digests.values.sort_unstable();
        digests.values.dedup();
        Self {
            words: hidden.listed_words.clone(),
            digests,
            numberings: placeholders.map(Placeholders::into_numbering),
        }
    }
}
