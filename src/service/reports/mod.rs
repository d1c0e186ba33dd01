//! Submitting, analysing, reading and expiring reports.
//!
//! A paste comes from `web/pages/form.rs` through `web/submission/`, and goes this way:
//!
//! 1. `submission.rs` holds it as it arrives.
//! 2. `submit.rs` analyses it at once or, if it is large, queues it for `read_uploads.rs`.
//! 3. `builder.rs` redacts and diagnoses it.
//! 4. `commit_batcher.rs` stores it, with `store/reports/insert.rs`.
//! 5. `read.rs` loads it for `web/pages/report.rs`, and `view.rs` leaves out what the caller may not see.

pub(super) mod builder;
pub(super) mod commit_batcher;
mod delete;
pub mod examples;
mod expire;
mod known;
pub mod originals;
pub mod read;
pub mod read_uploads;
pub mod reanalyse;
mod reanalyse_all;
pub mod submission;
pub mod submit;
pub mod text;
pub mod view;
pub(super) mod withheld;
