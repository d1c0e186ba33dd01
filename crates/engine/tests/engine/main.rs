//! The engine's tests. They are one program, and need neither Postgres nor another crate of the workspace.

mod advice;
mod catalog;
mod causes;
mod changelogs;
mod culprits;
mod diagnoses;
mod fingerprints;
mod internals;
mod issue_texts;
mod issues;
mod ordinary;
mod properties;
mod redaction;
mod snapshots;
mod stored;
mod support;
