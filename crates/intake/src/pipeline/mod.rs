//! The way of a report's sources from bytes to redacted parts.
//!
//! Each source is read twice. A [`ScanPass`] over all of them collects their secrets, since one source may
//! give away a secret that stands in another. The [`RedactPass`] then removes those everywhere.

mod block_searches;
mod ordered_pool;
mod redact_pass;
mod scan_pass;
mod scopes;

pub use ordered_pool::lower_pool_priority;
pub use redact_pass::{RedactPass, RedactedPart};
pub use scan_pass::{Author, ScanPass, ScannedSource};
pub use scopes::Scope;
