//! What an analysis leaves to be stored.

use tftriage_engine::Analysis;
use tftriage_engine::redact::Redacted;
use tftriage_intake::Notice;

use super::words::Words;
use crate::domain::Sealed;
use crate::domain::reports::View;

/// The result of analysing all parts of a report.
pub struct Outcome {
    /// The title, without the secrets that the parts gave away.
    pub title: Option<Redacted>,
    /// What is to be hidden in files that come later.
    pub sealed_words: Option<Sealed>,
    pub analysis: Analysis,
    pub public_view: Option<View>,
    pub author_view: Option<View>,
    pub notices: Vec<Notice>,
    pub words: Words,
}
