//! The types that the store, the use cases and the pages share. Nothing here does I/O.

pub mod access;
pub mod access_log;
pub mod alerts;
pub mod changelogs;
pub mod groups;
mod ids;
pub mod inbox;
pub mod jobs;
mod provider;
pub mod release;
pub mod reports;
mod sealed;
pub mod search;
pub mod sources;
pub mod threads;
pub mod triage;

pub use ids::{AlertId, DecisionId, GroupId, PartNumber, ReportId, UploadId};
pub use provider::ProviderName;
pub use sealed::Sealed;
