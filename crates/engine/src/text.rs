//! Analyses or redacts one text that is already in memory.
//!
//! Archives, encodings, encryption and texts that are too large for memory are the job of `tftriage-intake`.

use crate::diagnose::conclude;
use crate::diagnose::part_reader::PartReader;
use crate::model::analysis::Analysis;
use crate::redact::{CustomRules, TooManySecrets, redact_blocks};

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
