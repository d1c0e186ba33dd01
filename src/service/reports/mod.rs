//! Submitting, analysing, reading and expiring reports.

pub mod builder;
pub mod commit_batcher;
pub mod examples;
pub mod expire;
pub mod known;
pub mod process;
pub mod reanalyse;
pub mod submit;
pub mod view;
pub mod withheld;
