//! Leads from a diagnosis to a provider's code: the suspects, the fix that has shipped, and a failing test.
//!
//! It only reads a repository. Nothing in it is built or run.
//!
//! `repository` reads a revision's files, `go` splits and parses them, and `index` finds a type's code with the
//! help of `evaluate`. `case` joins that with a report. `suspects`, `advice`, `fixes` and `reproduce` each
//! answer one question about a case, and [`Source`] puts the answers together.

mod advice;
mod case;
mod error;
mod evaluate;
mod fixes;
mod go;
mod index;
pub mod inspection;
mod reach;
mod repository;
mod reproduce;
mod source;
mod suspects;
mod uses;
mod words;

pub use case::{Issue, Report};
pub use error::SourceError;
pub use fixes::in_changelog as fixes_in_changelog;
pub use inspection::Inspection;
pub use source::{Source, Summary};
