//! Analyses or redacts one text that is already in memory.
//!
//! Archives, encodings, encryption and texts that are too large for memory are the job of `tftriage-intake`.

use crate::diagnose::conclude;
use crate::diagnose::part_reader::PartReader;
use crate::model::analysis::Analysis;
use crate::normalize::{Block, Blocks};
use crate::redact::{
    Counts, CustomRules, PartScan, Placeholders, RedactedBlock, Redactor, SecretCollector, TooManySecrets,
};

/// Redacts a text and diagnoses it, as the only part of a report.
///
/// ```
/// use tftriage_engine::redact::CustomRules;
/// use tftriage_engine::{Cause, text};
///
/// let analysis = text::analyze("Error: Cycle: a_b.one, a_b.two", &CustomRules::default()).unwrap();
/// assert_eq!(analysis.findings[0].cause, Cause::DependencyCycle);
/// ```
pub fn analyze(text: &str, rules: &CustomRules) -> Result<Analysis, TooManySecrets> {
    let mut reader = PartReader::new(0);
    let redactions = redact_blocks(text, rules, |block| reader.read(&block))?;
    Ok(conclude([&reader.finish(redactions)]).analysis)
}

/// Returns the text, line for line, with placeholders for its secrets and identifiers.
pub fn redact(text: &str, rules: &CustomRules) -> Result<String, TooManySecrets> {
    let mut redacted = String::with_capacity(text.len());
    redact_blocks(text, rules, |block| redacted.push_str(block.original.as_str()))?;
    Ok(redacted)
}

/// Hands on each redacted block in order, and returns how many values of each kind are hidden.
fn redact_blocks(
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
