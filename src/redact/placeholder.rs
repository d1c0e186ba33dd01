//! Placeholders: `«email-1»`, and `«email-1~2»` for another spelling of the same value.
//!
//! They are numbered in order of appearance, so they say nothing about the value.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::net::Ipv6Addr;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::Hit;
use super::{Removed, SecretKind};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("«([a-z_]{1,20})-([0-9]{1,9})(~[0-9]{1,9})?»").expect("a valid pattern"));

/// Where the placeholders of a text stand.
pub fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    PLACEHOLDER.find_iter(text).map(|found| found.range())
}

/// The kind of the first placeholder in a text.
pub fn first_kind(text: &str) -> Option<SecretKind> {
    PLACEHOLDER.captures(text)?[1].parse().ok()
}

/// The text with every spelling of a value shown as its first.
pub fn without_variants(text: &str) -> std::borrow::Cow<'_, str> {
    PLACEHOLDER.replace_all(text, "«$1-$2»")
}

#[derive(Clone, Copy)]
struct Placeholder {
    kind: SecretKind,
    number: u32,
    spelling: u32,
}

/// Stands for a value, of which there may be a million. It never leaves memory.
type Digest = [u64; 2];

#[derive(Default)]
pub(super) struct Placeholders {
    hashers: [RandomState; 2],
    /// That of the value's latest spelling.
    by_folded_value: FxHashMap<Digest, Placeholder>,
    by_spelling: FxHashMap<Digest, Placeholder>,
    last_numbers: BTreeMap<SecretKind, u32>,
    earlier: FxHashSet<(SecretKind, u32)>,
    removed: Removed,
}

impl Placeholders {
    /// Counts the placeholders that an earlier redaction left, and keeps new ones apart from them.
    pub fn reserve_those_in(&mut self, text: &str) {
        for found in PLACEHOLDER.captures_iter(text) {
            if let (Ok(kind), Ok(number)) = (found[1].parse(), found[2].parse()) {
                let last = self.last_numbers.entry(kind).or_default();
                *last = (*last).max(number);
                if self.earlier.len() < super::known::MAX_DISTINCT && self.earlier.insert((kind, number)) {
                    *self.removed.ever.entry(kind).or_default() += 1;
                }
            }
        }
    }

    pub fn assign(&mut self, hit: &Hit) -> String {
        let spelling = hit.spellings().pop().unwrap_or_default();
        // URL encoding may be the very difference that a finding is about.
        let is_encoded = hit.value.contains('%');
        let written = self.hashers.each_ref().map(|hasher| hasher.hash_one((is_encoded, &spelling)));
        let Placeholder { kind, number, spelling } = *self.by_spelling.entry(written).or_insert_with(|| {
            let folded =
                spelling.parse::<Ipv6Addr>().map_or_else(|_| spelling.to_lowercase(), |ip| ip.to_string());
            let folded = self.hashers.each_ref().map(|hasher| hasher.hash_one(&folded));
            let latest = self.by_folded_value.entry(folded).or_insert_with(|| {
                *self.removed.ever.entry(hit.kind).or_default() += 1;
                *self.removed.now.entry(hit.kind).or_default() += 1;
                let number = self.last_numbers.entry(hit.kind).or_default();
                *number += 1;
                Placeholder { kind: hit.kind, number: *number, spelling: 0 }
            });
            latest.spelling += 1;
            *latest
        });
        match spelling {
            1 => format!("«{kind}-{number}»"),
            _ => format!("«{kind}-{number}~{spelling}»"),
        }
    }

    pub fn into_removed(self) -> Removed {
        self.removed
    }
}
