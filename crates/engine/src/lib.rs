//! Redacts and diagnoses Terraform's output. With no I/O and no clock, one text gives one result.
//!
//! A text goes through [`normalize`] and [`redact`]. A [`PartReader`] then runs the parsers over each part of
//! a report, and [`conclude`] tests what they found against the [`causes`].
//! [`text`] does all of that in one call.
//!
//! Imports point one way: `diagnose` uses `catalog`, `causes` and `parse`, the last two use `diff`, and all use `model`.

pub mod catalog;
pub mod causes;
pub mod changelog;
mod diagnose;
mod diff;
pub mod excerpt;
pub mod issues;
pub mod model;
pub mod normalize;
mod parse;
mod pattern;
pub mod redact;
pub mod search_words;
pub mod text;
pub mod tokenize;

pub use diagnose::facts::PartFacts;
pub use diagnose::part_reader::PartReader;
pub use diagnose::{ANALYSER_VERSION, Conclusion, conclude};
pub use excerpt::Excerpt;
pub use model::analysis::{Advice, Analysis, Evidence, Finding};
pub use model::cause::Cause;
pub use model::enums::{Confidence, ErrorKind, IssueType, MissingInfo, Owner, Product};
pub use model::fingerprint::{FingerprintParts, PartName};
pub use model::fixed_message::FixedMessage;
pub use model::verdict::{Verdict, VerdictFinding};
pub use model::version::Version;
