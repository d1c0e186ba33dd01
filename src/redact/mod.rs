//! Finds secrets and identifiers and replaces them with placeholders.
//!
//! A part is read twice. A [`Survey`] learns its secrets, so that the [`Redactor`] can then remove
//! each of them everywhere, also where it stood before anything gave it away. A small paste
//! is scanned only once for both.

mod custom;
mod detect;
mod kind;
mod known;
pub mod placeholder;
mod scan;
mod spans;

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

pub use custom::CustomRules;
pub use kind::SecretKind;
use known::{KnownValues, Spread};
use placeholder::Placeholders;
use rustc_hash::FxBuildHasher;
use scan::{BlockHits, Search};

use crate::unwrap::{Block, Blocks, Damage, Line, Unwrapped};

/// How many distinct values of each kind were removed.
pub type Counts = BTreeMap<SecretKind, u64>;

#[derive(Default)]
pub struct Removed {
    /// With the values that were placeholders already.
    pub ever: Counts,
    pub now: Counts,
}

/// Hits kept from the first reading spare the second its detectors. Past this many it runs them.
const MAX_REMEMBERED_HITS: usize = 500_000;
/// A part of at most so many bytes and lines, as most pastes are, is unwrapped only once.
const SMALL_PART: (usize, usize) = (64 << 10, 2000);

#[derive(Debug, thiserror::Error)]
#[error("it holds more than 1,000,000 distinct secrets and identifiers")]
pub struct TooManySecrets;

/// Report text that has been through the redactor. Nothing outside this module can make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redacted(String);

impl Redacted {
    /// Redacts a short text that stands alone, such as a title or a file name.
    pub fn line(text: &str, rules: &CustomRules) -> Self {
        const MAX_CHARACTERS: usize = 300;
        // The close cut comes last, since half a secret may no longer be recognised.
        let text = &text[..text.floor_char_boundary(64 << 10)];
        let mut blocks = Blocks::default();
        blocks.push(&text.replace(['\n', '\r', '\t'], " "));
        let mut survey = Survey::new(rules.clone());
        let redacted = blocks.rest().and_then(|block| {
            survey.learn(survey.search(block.clone())()).ok()?;
            let mut redactor = survey.finish();
            let searched = redactor.search(block)();
            Some(redactor.redact(searched).original.0)
        });
        Self(redacted.unwrap_or_default().trim().chars().take(MAX_CHARACTERS).collect())
    }

    /// At most its first `bytes`.
    pub fn head(&self, bytes: usize) -> Self {
        Self(self.0[..self.0.floor_char_boundary(bytes)].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// One block of a part, redacted, in both of its forms.
pub struct RedactedBlock {
    /// As it was sent, line for line.
    pub original: Redacted,
    pub first_line: u64,
    pub line_count: u64,
    pub unwrapped: Redacted,
    /// One entry for each line of `unwrapped`.
    pub lines: Vec<Line>,
}

/// A block with its hits.
pub struct Searched {
    unwrapped: Unwrapped,
    hits: BlockHits,
}

impl Searched {
    fn detect(block: Block, rules: &CustomRules) -> Self {
        let unwrapped = Unwrapped::new(block, Damage::UNKNOWN);
        Self { hits: BlockHits::find(&unwrapped, Search::Detect(rules)), unwrapped }
    }
}

/// What the first reading found in a block.
struct Surveyed {
    /// A file may change between the readings.
    hash: u64,
    damage: Damage,
    hits: BlockHits,
    unwrapped: Option<Unwrapped>,
}

/// The first reading of a part.
pub struct Survey {
    rules: Arc<CustomRules>,
    known: KnownValues,
    placeholders: Placeholders,
    remembered: Vec<Surveyed>,
    block_count: usize,
    hit_count: usize,
}

impl Survey {
    pub fn new(rules: CustomRules) -> Self {
        Self {
            rules: Arc::new(rules),
            known: KnownValues::default(),
            placeholders: Placeholders::default(),
            remembered: Vec::new(),
            block_count: 0,
            hit_count: 0,
        }
    }

    /// The search of a block, which can run on any thread. Its result goes to [`Self::learn`].
    pub fn search(&self, block: Block) -> impl FnOnce() -> Searched + Send + use<> {
        let rules = Arc::clone(&self.rules);
        move || Searched::detect(block, &rules)
    }

    /// Takes the blocks in their order.
    pub fn learn(&mut self, Searched { unwrapped, mut hits }: Searched) -> Result<(), TooManySecrets> {
        let text = &unwrapped.block.text;
        self.placeholders.reserve_those_in(text);
        hits.all().try_for_each(|hit| self.known.learn(hit))?;
        self.block_count += 1;
        self.hit_count += hits.all().count();
        if self.hit_count <= MAX_REMEMBERED_HITS {
            hits.unwrapped.shrink_to_fit();
            let is_small = self.block_count == 1
                && text.len() <= SMALL_PART.0
                && unwrapped.block.line_count <= SMALL_PART.1;
            self.remembered.push(Surveyed {
                hash: FxBuildHasher.hash_one(text),
                damage: unwrapped.damage,
                hits,
                unwrapped: is_small.then_some(unwrapped),
            });
        }
        Ok(())
    }

    /// The whole of a small part, which then need not be read again.
    pub fn only_block(&self) -> Option<Block> {
        let first = self.remembered.first().filter(|_| self.block_count == 1)?;
        Some(first.unwrapped.as_ref()?.block.clone())
    }

    pub fn finish(self) -> Redactor {
        Redactor {
            rules: self.rules,
            spread: Arc::new(self.known.into_spread()),
            placeholders: self.placeholders,
            remembered: self.remembered.into_iter(),
        }
    }
}

/// The second reading, which must be given the same blocks as the first.
pub struct Redactor {
    rules: Arc<CustomRules>,
    spread: Arc<Spread>,
    placeholders: Placeholders,
    remembered: std::vec::IntoIter<Surveyed>,
}

impl Redactor {
    /// Takes the blocks in their order. The search can run on any thread.
    pub fn search(&mut self, block: Block) -> impl FnOnce() -> Searched + Send + use<> {
        let (rules, spread, surveyed) =
            (Arc::clone(&self.rules), Arc::clone(&self.spread), self.remembered.next());
        move || {
            let surveyed = surveyed.filter(|surveyed| surveyed.hash == FxBuildHasher.hash_one(&block.text));
            let Searched { unwrapped, mut hits } = match surveyed {
                Some(Surveyed { damage, hits, unwrapped, .. }) => {
                    Searched { unwrapped: unwrapped.unwrap_or_else(|| Unwrapped::new(block, damage)), hits }
                }
                None => Searched::detect(block, &rules),
            };
            if !spread.is_empty() {
                hits.extend(BlockHits::find(&unwrapped, Search::Spread(&spread)));
            }
            Searched { unwrapped, hits }
        }
    }

    /// Takes the blocks in their order.
    pub fn redact(&mut self, Searched { unwrapped, hits }: Searched) -> RedactedBlock {
        let block = &unwrapped.block;
        let mut in_unwrapped = Vec::new();
        let mut in_original = Vec::new();
        for hit in spans::merge(hits.unwrapped, unwrapped.text()) {
            let placeholder = self.placeholders.assign(&hit);
            in_original.extend(spans::replacing(unwrapped.sources(hit.range.clone()), &placeholder));
            in_unwrapped.push((hit.range, placeholder));
        }
        for hit in spans::merge(hits.original, &block.text) {
            in_original.push((hit.range.clone(), self.placeholders.assign(&hit)));
        }
        RedactedBlock {
            original: Redacted(spans::replace(&block.text, in_original)),
            first_line: block.first_line,
            line_count: block.line_count as u64,
            unwrapped: Redacted(spans::replace(unwrapped.text(), in_unwrapped)),
            lines: unwrapped.into_lines(),
        }
    }

    /// Removes this part's secrets from a text that goes with it, such as its name.
    pub fn spread_over(&self, text: &Redacted) -> Redacted {
        let mut placeholders = Placeholders::default();
        placeholders.reserve_those_in(&text.0);
        let (rules, spread) = (Arc::clone(&self.rules), Arc::clone(&self.spread));
        let mut apart = Self { rules, spread, placeholders, remembered: Vec::new().into_iter() };
        let searched = apart.search(Block { text: text.0.clone(), first_line: 1, line_count: 1 })();
        apart.redact(searched).original
    }

    pub fn into_removed(self) -> Removed {
        self.placeholders.into_removed()
    }
}
