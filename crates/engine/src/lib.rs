//! From redacted text to a diagnosis. No I/O, no clock: the same text gives the same result.
//!
//! A [`PartReader`] turns each part into a [`PartFacts`]; [`conclude`] weighs any set of readings together.

pub mod causes;
pub mod changelog;
pub mod diagnose;
mod diff;
pub mod model;
pub mod normalize;
mod parse;
pub mod redact;
pub mod text;
mod tokenize;

pub use diagnose::part_reader::{PartFacts, PartReader};
pub use diagnose::verdict::{Verdict, VerdictFinding};
pub use diagnose::{Conclusion, conclude};
pub use model::analysis::{Advice, Analysis, Evidence, Finding};
pub use model::enums::{Cause, Confidence, ErrorKind, MissingInfo, Owner};
pub use model::version::Version;

/// Raised whenever the same text may give another result, so that stored reports can be redone.
pub const ANALYSER_VERSION: u32 = 2;
