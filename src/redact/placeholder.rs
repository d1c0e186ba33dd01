//! Placeholders: `«email-1»`, and `«email-1~2»` for another spelling of the same value.
//!
//! They are numbered in order of appearance, so they say nothing about the value.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::Hit;
use super::{Counts, SecretKind};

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

struct Assigned {
    kind: SecretKind,
    number: u64,
    spellings: u64,
}

#[derive(Default)]
pub(super) struct Placeholders {
    by_folded_value: FxHashMap<String, Assigned>,
    by_spelling: FxHashMap<(bool, String), String>,
    last_numbers: BTreeMap<SecretKind, u64>,
    earlier: FxHashSet<(SecretKind, u64)>,
    counts: Counts,
}

impl Placeholders {
    /// Counts the placeholders that an earlier redaction left, and keeps new ones apart from them.
    pub fn reserve_those_in(&mut self, text: &str) {
        for found in PLACEHOLDER.captures_iter(text) {
            if let (Ok(kind), Ok(number)) = (found[1].parse(), found[2].parse()) {
                let last = self.last_numbers.entry(kind).or_default();
                *last = (*last).max(number);
                if self.earlier.len() < super::known::MAX_DISTINCT && self.earlier.insert((kind, number)) {
                    *self.counts.entry(kind).or_default() += 1;
                }
            }
        }
    }

    pub fn assign(&mut self, hit: &Hit) -> String {
        let spelling = hit.spellings().pop().unwrap_or_default();
        // URL encoding may be the very difference that a finding is about.
        let written = (hit.value.contains('%'), spelling.clone());
        if let Some(placeholder) = self.by_spelling.get(&written) {
            return placeholder.clone();
        }
        let folded =
            spelling.parse::<Ipv6Addr>().map_or_else(|_| spelling.to_lowercase(), |ip| ip.to_string());
        let assigned = self.by_folded_value.entry(folded).or_insert_with(|| {
            *self.counts.entry(hit.kind).or_default() += 1;
            let number = self.last_numbers.entry(hit.kind).or_default();
            *number += 1;
            Assigned { kind: hit.kind, number: *number, spellings: 0 }
        });
        assigned.spellings += 1;
        let placeholder = match assigned.spellings {
            1 => format!("«{}-{}»", assigned.kind, assigned.number),
            variant => format!("«{}-{}~{variant}»", assigned.kind, assigned.number),
        };
        self.by_spelling.insert(written, placeholder.clone());
        placeholder
    }

    pub fn into_counts(self) -> Counts {
        self.counts
    }
}
