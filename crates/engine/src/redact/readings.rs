//! The two readings of a part.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::detect::marked_json::{self, Marked};
use super::scan::{self, BlockHits, Search};
use super::{
    CustomRules, Hidden, Placeholders, Redacted, RedactedBlock, Removed, Secrets, TooManySecrets, spans,
};
use crate::normalize::{Block, Damage, Normalized};

/// Hits kept from the first reading spare the second its detectors. Past this many it runs them.
const MAX_REMEMBERED_HITS: usize = 500_000;
/// A part of at most so many bytes and lines, as most pastes are, is normalized only once.
const SMALL_PART: (usize, usize) = (64 << 10, 2000);

/// A block with its hits.
pub struct Searched {
    normalized: Normalized,
    hits: BlockHits,
    /// Whether it shows signs of a plan or a state in JSON.
    has_marks: bool,
}

impl Searched {
    pub(super) fn detect(block: Block, rules: &CustomRules) -> Self {
        let normalized = Normalized::new(block, Damage::UNKNOWN);
        let has_marks = marked_json::has_signs(normalized.text());
        Self { hits: BlockHits::find(&normalized, Search::Detect(rules)), normalized, has_marks }
    }
}

/// What the first reading found in a block.
struct Surveyed {
    /// A file may change between the readings.
    hash: u64,
    damage: Damage,
    hits: BlockHits,
    normalized: Option<Normalized>,
}

/// The first reading of a part.
#[derive(Default)]
pub struct Survey {
    remembered: Vec<Surveyed>,
    json: marked_json::Reader,
    /// For each block, whether a plan or a state in JSON lies in it.
    has_marks: Vec<bool>,
    removed: Removed,
}

impl Survey {
    /// Takes the blocks in their order, as [`Secrets::search`] gives them.
    pub fn learn(
        &mut self,
        Searched { normalized, mut hits, has_marks }: Searched,
        secrets: &mut Secrets,
        placeholders: &mut Placeholders,
    ) -> Result<(), TooManySecrets> {
        let text = &normalized.block.text;
        placeholders.reserve_those_in(text, &mut self.removed);
        secrets.learn_providers(text);
        hits.all().try_for_each(|hit| secrets.learn(hit))?;
        let has_marks = has_marks || self.json.is_open();
        self.has_marks.push(has_marks);
        if has_marks {
            let mut marked = Marked::default();
            self.json.read(normalized.text(), &mut marked);
            secrets.learn_marked(marked)?;
        }
        if secrets.hit_count() <= MAX_REMEMBERED_HITS {
            hits.drop_those_only_learnt();
            let is_small = self.has_marks.len() == 1
                && text.len() <= SMALL_PART.0
                && normalized.block.line_count <= SMALL_PART.1;
            self.remembered.push(Surveyed {
                hash: FxBuildHasher.hash_one(text),
                damage: normalized.damage,
                hits,
                normalized: is_small.then_some(normalized),
            });
        }
        Ok(())
    }

    pub fn end(&mut self, secrets: &mut Secrets) -> Result<(), TooManySecrets> {
        let mut marked = Marked::default();
        self.json.finish(&mut marked);
        secrets.learn_marked(marked)
    }

    /// The whole of a small part, which then need not be read again.
    pub fn only_block(&self) -> Option<Block> {
        let first = self.remembered.first().filter(|_| self.has_marks.len() == 1)?;
        Some(first.normalized.as_ref()?.block.clone())
    }
}

/// The second reading, which must be given the same blocks as the first.
pub struct Redactor {
    hidden: Arc<Hidden>,
    remembered: std::vec::IntoIter<Surveyed>,
    has_marks: std::vec::IntoIter<bool>,
    removed: Removed,
}

impl Redactor {
    pub fn new(Survey { remembered, has_marks, removed, .. }: Survey, hidden: Arc<Hidden>) -> Self {
        Self { hidden, remembered: remembered.into_iter(), has_marks: has_marks.into_iter(), removed }
    }

    /// Removes the parts' secrets from a text that goes with them, such as a title or a file name.
    pub(super) fn line(text: &Redacted, hidden: Arc<Hidden>) -> Redacted {
        let (mut redactor, mut placeholders) =
            (Self::new(Survey::default(), hidden), Placeholders::default());
        placeholders.reserve_those_in(&text.0, &mut Removed::default());
        let searched = redactor.search(Block { text: text.0.clone(), first_line: 1, line_count: 1 })();
        redactor.redact(searched, &mut placeholders).original
    }

    /// Takes the blocks in their order. The search can run on any thread.
    pub fn search(&mut self, block: Block) -> impl FnOnce() -> Searched + Send + use<> {
        let (hidden, surveyed) = (Arc::clone(&self.hidden), self.remembered.next());
        let has_marks = self.has_marks.next().unwrap_or(false);
        move || {
            let surveyed = surveyed.filter(|surveyed| surveyed.hash == FxBuildHasher.hash_one(&block.text));
            let Searched { normalized, mut hits, .. } = match surveyed {
                Some(Surveyed { damage, hits, normalized, .. }) => {
                    let normalized = normalized.unwrap_or_else(|| Normalized::new(block, damage));
                    Searched { normalized, hits, has_marks }
                }
                None => Searched::detect(block, &hidden.rules),
            };
            if !hidden.is_empty() {
                hits.extend(BlockHits::find(&normalized, Search::Known(&hidden)));
            }
            if has_marks {
                let mut found = Vec::new();
                marked_json::find_values(normalized.text(), &hidden.marked, &mut found);
                hits.normalized.extend(scan::cores(normalized.text(), found));
            }
            Searched { normalized, hits, has_marks }
        }
    }

    /// Takes the blocks in their order.
    pub fn redact(
        &mut self,
        Searched { normalized, hits, .. }: Searched,
        placeholders: &mut Placeholders,
    ) -> RedactedBlock {
        let block = &normalized.block;
        let mut in_normalized = Vec::new();
        let mut in_original = Vec::new();
        for hit in spans::merge(hits.normalized, normalized.text()) {
            let placeholder = placeholders.assign(&hit, &mut self.removed);
            in_original.extend(spans::replacing(normalized.sources(hit.range.clone()), &placeholder));
            in_normalized.push((hit.range, placeholder));
        }
        for hit in spans::merge(hits.original, &block.text) {
            in_original.push((hit.range.clone(), placeholders.assign(&hit, &mut self.removed)));
        }
        RedactedBlock {
            original: Redacted(spans::replace(&block.text, in_original)),
            first_line: block.first_line,
            line_count: block.line_count as u64,
            normalized: Redacted(spans::replace(normalized.text(), in_normalized)),
            lines: normalized.into_lines(),
        }
    }

    pub fn into_removed(self) -> Removed {
        self.removed
    }
}
