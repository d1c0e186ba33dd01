//! Finds secrets and identifiers and replaces them with placeholders.
//!
//! The parts of a report are read twice. A [`PartScan`] of each adds to their [`SecretCollector`], so that a
//! [`Redactor`] can then remove those everywhere, also where nothing gives them away. A small paste
//! is scanned only once for both.

mod collector;
mod custom;
mod detect;
mod kind;
mod matcher;
mod memory;
pub mod ordinary;
mod owners;
mod passes;
pub mod placeholder;
mod search;
mod spans;
mod word_list;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::normalize::{Block, Blocks, Line};

pub use collector::{KnownSecrets, SecretCollector};
pub use custom::CustomRules;
pub use kind::SecretKind;
pub use memory::SecretMemory;
pub use passes::{PartScan, Redactor, ScannedBlock};
pub use placeholder::Placeholders;

/// How many distinct values of each kind were removed.
pub type Counts = BTreeMap<SecretKind, u64>;

/// The counts of what was removed from a part.
#[derive(Default)]
pub struct Removed {
    /// All values, also those that were placeholders already.
    pub total: Counts,
    /// The values that stood in the text until now.
    pub new: Counts,
}

#[derive(Debug, thiserror::Error)]
#[error("it holds more than 1,000,000 distinct secrets and identifiers")]
pub struct TooManySecrets;

/// Report text that has been through the redactor. Nothing outside this module can make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redacted(String);

impl Redacted {
    /// Redacts a short text that stands alone, such as a file name in an error.
    pub fn line(text: &str, rules: &CustomRules) -> Self {
        Self::whole_line(text, rules).shortened()
    }

    /// Redacts a title or a file name, also of what the parts that it goes with gave away.
    pub fn line_among(text: &str, rules: &CustomRules, hidden: Arc<KnownSecrets>) -> Self {
        Redactor::line(&Self::whole_line(text, rules), hidden).shortened()
    }

    fn whole_line(text: &str, rules: &CustomRules) -> Self {
        let text = &text[..text.floor_char_boundary(64 << 10)];
        let line = text.replace(['\n', '\r', '\t'], " ");
        let mut redacted = String::new();
        match redact_blocks(&line, rules, |block| redacted.push_str(block.original.as_str())) {
            Ok(_) => Self(redacted),
            Err(TooManySecrets) => Self(String::new()),
        }
    }

    /// Cuts it to the length of a title. This comes last, since half a secret may no longer be recognised.
    fn shortened(self) -> Self {
        const MAX_CHARACTERS: usize = 300;
        Self(self.0.trim().chars().take(MAX_CHARACTERS).collect())
    }

    /// Returns at most its first `bytes`.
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
    /// The block as it was sent, line for line.
    pub original: Redacted,
    pub first_line: u64,
    pub line_count: u64,
    pub normalized: Redacted,
    /// One entry for each line of `normalized`.
    pub lines: Vec<Line>,
}

/// Runs both passes over a text in memory, and hands on each redacted block in order. Returns how many
/// values of each kind are hidden.
pub(crate) fn redact_blocks(
    text: &str,
    rules: &CustomRules,
    mut take: impl FnMut(RedactedBlock),
) -> Result<Counts, TooManySecrets> {
    let mut secrets = SecretCollector::new(rules.clone());
    let mut placeholders = Placeholders::default();
    let mut scan = PartScan::default();
    for block in blocks(text) {
        scan.learn(secrets.search(block)(), &mut secrets, &mut placeholders)?;
    }
    scan.end(&mut secrets)?;

    let mut redactor = Redactor::new(scan, secrets.finish());
    for block in blocks(text) {
        let scanned = redactor.search(block)();
        take(redactor.redact(scanned, &mut placeholders));
    }
    Ok(redactor.into_removed().total)
}

fn blocks(text: &str) -> impl Iterator<Item = Block> {
    let mut blocks = Blocks::default();
    blocks.push(text);
    std::iter::from_fn(move || blocks.next_full().or_else(|| blocks.rest()))
}
