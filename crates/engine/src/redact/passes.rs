//! The two passes over a part: one collects its secrets, and the other removes them.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::detect::marked_json::{self, Marked};
use super::search::{self, BlockHits, Pass};
use super::{
    CustomRules, KnownSecrets, Placeholders, Redacted, RedactedBlock, Removed, SecretCollector,
    TooManySecrets, spans,
};
use crate::normalize::{Block, Damage, Normalized};

/// Hits kept from the first pass spare the second its detectors. Past this many it runs them.
const MAX_REMEMBERED_HITS: usize = 500_000;
/// A part of at most so many bytes and lines, as most pastes are, is normalized only once.
const SMALL_PART: (usize, usize) = (64 << 10, 2000);

/// A block with its hits.
pub struct ScannedBlock {
    normalized: Normalized,
    hits: BlockHits,
    /// Whether it shows signs of a plan or a state in JSON.
    has_marks: bool,
}

impl ScannedBlock {
    pub(super) fn detect(block: Block, rules: &CustomRules) -> Self {
        let normalized = Normalized::new(block, Damage::UNKNOWN);
        let has_marks = marked_json::has_signs(normalized.text());
        Self { hits: BlockHits::find(&normalized, Pass::Detect(rules)), normalized, has_marks }
    }
}

/// What the first pass found in a block.
struct RememberedBlock {
    /// A hash of its text, since a file may change between the passes.
    hash: u64,
    damage: Damage,
    hits: BlockHits,
    normalized: Option<Normalized>,
}

/// The first pass over a part, and what it keeps for the second.
#[derive(Default)]
pub struct PartScan {
    remembered: Vec<RememberedBlock>,
    json: marked_json::Reader,
    /// For each block, whether a plan or a state in JSON lies in it.
    has_marks: Vec<bool>,
    removed: Removed,
}

impl PartScan {
    /// Collects the secrets of a block that [`SecretCollector::search`] has searched. Blocks must come in
    /// order.
    pub fn learn(
        &mut self,
        ScannedBlock { normalized, mut hits, has_marks }: ScannedBlock,
        secrets: &mut SecretCollector,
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
            self.remembered.push(RememberedBlock {
                hash: FxBuildHasher.hash_one(text),
                damage: normalized.damage,
                hits,
                normalized: is_small.then_some(normalized),
            });
        }
        Ok(())
    }

    pub fn end(&mut self, secrets: &mut SecretCollector) -> Result<(), TooManySecrets> {
        let mut marked = Marked::default();
        self.json.finish(&mut marked);
        secrets.learn_marked(marked)
    }

    /// Returns the whole of a small part, which then need not be read again.
    pub fn only_block(&self) -> Option<Block> {
        if self.has_marks.len() != 1 {
            return None;
        }
        Some(self.remembered.first()?.normalized.as_ref()?.block.clone())
    }
}

/// The second pass over a part, which must be given the same blocks as the first.
pub struct Redactor {
    hidden: Arc<KnownSecrets>,
    remembered: std::vec::IntoIter<RememberedBlock>,
    has_marks: std::vec::IntoIter<bool>,
    removed: Removed,
}

impl Redactor {
    pub fn new(PartScan { remembered, has_marks, removed, .. }: PartScan, hidden: Arc<KnownSecrets>) -> Self {
        Self { hidden, remembered: remembered.into_iter(), has_marks: has_marks.into_iter(), removed }
    }

    /// Removes the parts' secrets from a text that goes with them, such as a title or a file name.
    pub(super) fn line(text: &Redacted, hidden: Arc<KnownSecrets>) -> Redacted {
        let (mut redactor, mut placeholders) =
            (Self::new(PartScan::default(), hidden), Placeholders::default());
        placeholders.reserve_those_in(&text.0, &mut Removed::default());
        let scanned = redactor.search(Block { text: text.0.clone(), first_line: 1, line_count: 1 })();
        redactor.redact(scanned, &mut placeholders).original
    }

    /// Prepares the search of the next block, which can run on any thread.
    pub fn search(&mut self, block: Block) -> impl FnOnce() -> ScannedBlock + Send + use<> {
        let (hidden, remembered) = (Arc::clone(&self.hidden), self.remembered.next());
        let has_marks = self.has_marks.next().unwrap_or(false);
        move || {
            let remembered =
                remembered.filter(|remembered| remembered.hash == FxBuildHasher.hash_one(&block.text));
            let ScannedBlock { normalized, mut hits, .. } = match remembered {
                Some(RememberedBlock { damage, hits, normalized, .. }) => {
                    let normalized = normalized.unwrap_or_else(|| Normalized::new(block, damage));
                    ScannedBlock { normalized, hits, has_marks }
                }
                None => ScannedBlock::detect(block, &hidden.rules),
            };
            if !hidden.is_empty() {
                hits.extend(BlockHits::find(&normalized, Pass::Known(&hidden)));
            }
            if has_marks {
                let mut found = Vec::new();
                marked_json::find_values(normalized.text(), &hidden.marked, &mut found);
                hits.normalized.extend(search::cores(normalized.text(), found));
            }
            ScannedBlock { normalized, hits, has_marks }
        }
    }

    /// Replaces the hits of the next block with placeholders.
    pub fn redact(
        &mut self,
        ScannedBlock { normalized, hits, .. }: ScannedBlock,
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
