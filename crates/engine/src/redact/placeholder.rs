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
use serde::{Deserialize, Serialize};

use super::collector::MAX_DISTINCT;
use super::memory::{Numbering, Salt};
use super::search::Hit;
use super::{Removed, SecretKind};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("«([a-z_]{1,20})-([0-9]{1,9})(~[0-9]{1,9})?»").expect("a valid pattern"));

/// Returns where the placeholders of a text stand.
pub fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    PLACEHOLDER.find_iter(text).map(|found| found.range())
}

/// Returns the kind of the first placeholder in a text.
pub fn first_kind(text: &str) -> Option<SecretKind> {
    PLACEHOLDER.captures(text)?[1].parse().ok()
}

/// Returns the text with every spelling of a value shown as its first.
pub fn without_variants(text: &str) -> std::borrow::Cow<'_, str> {
    PLACEHOLDER.replace_all(text, "«$1-$2»")
}

/// Returns the text with something else in the place of each placeholder.
pub fn replace_all<'t>(text: &'t str, replacement: &str) -> std::borrow::Cow<'t, str> {
    if text.contains('«') { PLACEHOLDER.replace_all(text, replacement) } else { text.into() }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Placeholder {
    kind: SecretKind,
    number: u32,
    spelling: u32,
}

/// Stands for a value, of which there may be a million. It never leaves memory.
type Hash = [u64; 2];

/// The numbering of the parts that have one audience.
#[derive(Default)]
pub struct Placeholders {
    hashers: [RandomState; 2],
    /// The placeholder of each value's latest spelling.
    by_folded_value: FxHashMap<Hash, Placeholder>,
    by_spelling: FxHashMap<Hash, Placeholder>,
    last_numbers: BTreeMap<SecretKind, u32>,
    earlier: FxHashSet<(SecretKind, u32)>,
    /// The numbering that is stored, for a report that may get more files.
    lasting: Option<(Salt, Numbering)>,
}

impl Placeholders {
    pub(super) fn continuing(salt: Salt, numbering: Numbering) -> Self {
        let mut last_numbers = BTreeMap::new();
        for Placeholder { kind, number, .. } in numbering.by_folded_value.values() {
            let last = last_numbers.entry(*kind).or_default();
            *last = u32::max(*last, *number);
        }
        Self { last_numbers, lasting: Some((salt, numbering)), ..Self::default() }
    }

    pub(super) fn into_numbering(self) -> Numbering {
        self.lasting.map(|(_, numbering)| numbering).unwrap_or_default()
    }

    /// Counts the placeholders that an earlier redaction left, and keeps new ones apart from them.
    pub(super) fn reserve_those_in(&mut self, text: &str, removed: &mut Removed) {
        for found in PLACEHOLDER.captures_iter(text) {
            if let (Ok(kind), Ok(number)) = (found[1].parse(), found[2].parse()) {
                let last = self.last_numbers.entry(kind).or_default();
                *last = (*last).max(number);
                if self.earlier.len() < MAX_DISTINCT && self.earlier.insert((kind, number)) {
                    *removed.total.entry(kind).or_default() += 1;
                }
            }
        }
    }

    /// Returns a hit's placeholder, and counts the value if it is new.
    pub(super) fn assign(&mut self, hit: &Hit, removed: &mut Removed) -> String {
        let spelling = hit.spellings().pop().unwrap_or_default();
        // URL encoding may be the very difference that a finding is about.
        let is_encoded = hit.value.contains('%');
        let written = self.hashers.each_ref().map(|hasher| hasher.hash_one((is_encoded, &spelling)));
        let Placeholder { kind, number, spelling } = match self.by_spelling.get(&written) {
            Some(&placeholder) => placeholder,
            None => {
                let placeholder = self.first_use(&spelling, is_encoded, hit.kind, removed);
                *self.by_spelling.entry(written).or_insert(placeholder)
            }
        };
        match spelling {
            1 => format!("«{kind}-{number}»"),
            _ => format!("«{kind}-{number}~{spelling}»"),
        }
    }

    fn first_use(
        &mut self,
        spelling: &str,
        is_encoded: bool,
        kind: SecretKind,
        removed: &mut Removed,
    ) -> Placeholder {
        let folded =
            spelling.parse::<Ipv6Addr>().map_or_else(|_| spelling.to_lowercase(), |ip| ip.to_string());
        let lasting = self.lasting.as_mut().map(|(salt, numbering)| {
            let written = format!("{}{spelling}", if is_encoded { '%' } else { ' ' });
            (salt.digest(written.as_bytes()), salt.digest(folded.as_bytes()), numbering)
        });
        if let Some((written, _, numbering)) = &lasting
            && let Some(&placeholder) = numbering.by_spelling.get(written)
        {
            return placeholder;
        }
        let hash = self.hashers.each_ref().map(|hasher| hasher.hash_one(&folded));
        let latest = self.by_folded_value.entry(hash).or_insert_with(|| {
            let earlier =
                lasting.as_ref().and_then(|(_, folded, numbering)| numbering.by_folded_value.get(folded));
            earlier.copied().unwrap_or_else(|| {
                *removed.total.entry(kind).or_default() += 1;
                *removed.new.entry(kind).or_default() += 1;
                let number = self.last_numbers.entry(kind).or_default();
                *number += 1;
                Placeholder { kind, number: *number, spelling: 0 }
            })
        });
        latest.spelling += 1;
        if let Some((written, folded, numbering)) = lasting.filter(|(.., numbering)| numbering.has_room()) {
            numbering.by_spelling.insert(written, *latest);
            numbering.by_folded_value.insert(folded, *latest);
        }
        *latest
    }
}
