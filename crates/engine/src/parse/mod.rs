//! The parsers, a module for each format. They say what a text shows, and leave the cause to `diagnose`.

mod api_error;
mod compact_text;
pub mod configuration;
mod consistency;
mod cty;
pub mod dependencies;
pub mod diagnostic;
mod function_result;
mod go;
pub mod issue_form;
pub mod json_output;
mod legacy;
pub mod ordinary_error;
mod panic;
mod passage;
pub mod plan;
mod problem;
pub mod progress;
pub mod regression;
mod tolerated;
pub mod versions;

pub use passage::Passage;

use crate::model::observation::Observation;
use compact_text::CompactText;
use ordinary_error::ParsedError;

/// Returns the consistency errors, tolerated warnings and crashes in a passage.
pub fn errors_with_own_format(passage: &Passage) -> Vec<Observation> {
    let compact = CompactText::new(passage);
    let mut observations = consistency::find_errors(&compact);
    observations.extend(tolerated::find_warnings(&compact));
    observations.extend(function_result::find_errors(&compact));
    observations.extend(legacy::diffs_didnt_match::find_errors(&compact));
    observations.extend(legacy::shadow::find_errors(&compact));
    observations.extend(panic::find_crashes(passage));
    observations
}

/// Returns all else in a passage that looks like an error.
pub fn ordinary_errors(passage: &Passage) -> impl Iterator<Item = ParsedError> {
    diagnostic::find_all(passage).into_iter().filter_map(|diagnostic| ParsedError::new(passage, diagnostic))
}

/// Returns the updates and replacements of the plans that are printed in a passage.
pub fn printed_plans(passage: &Passage) -> Vec<Observation> {
    let mut observations = plan::find_changes(passage);
    observations.extend(legacy::plan::find_changes(passage));
    observations
}
