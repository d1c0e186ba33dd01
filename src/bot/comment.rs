//! Decides whether the bot has anything to say, and renders its comment.

use askama::Template;
use tftriage_engine::{Cause, Confidence, ErrorKind, Finding, MissingInfo, Owner, Product, VerdictFinding};
use tftriage_source::Inspection;
use tftriage_source::inspection::Change;

use super::diagnosis::{Diagnosis, ThreadFindings};
use crate::domain::groups::KnownBug;
use crate::domain::threads::Thread;
use crate::markdown::{cell, code};

/// The invisible first line by which the bot's comment is recognised.
pub(super) const MARKER: &str = "<!-- tftriage -->";
const MAX_FINDINGS: usize = 3;

#[derive(Template)]
#[template(path = "comment.md", escape = "none")]
struct Comment<'c> {
    items: Vec<CommentItem<'c>>,
    verdicts: Vec<&'c VerdictFinding>,
    other_bugs: Vec<&'c Finding>,
    missing: Vec<MissingInfo>,
    product: Product,
    thread: &'c Thread,
    base_url: &'c str,
}

/// A finding with what the comment adds to it.
struct CommentItem<'c> {
    finding: &'c Finding,
    known: Option<&'c KnownBug>,
    /// The address of an earlier public issue about the same bug.
    earlier_issue: Option<&'c str>,
    inspection: Option<&'c Inspection>,
}

/// Returns whether a kind of error calls for a diagnosis. An ordinary error explains itself.
fn needs_explaining(kind: ErrorKind) -> bool {
    !matches!(kind, ErrorKind::ProviderError | ErrorKind::CoreError | ErrorKind::ToleratedInconsistency)
}

/// Returns the words that open a diagnosis.
fn heading(confidence: &Confidence) -> &'static str {
    match confidence {
        Confidence::High => "Diagnosis",
        Confidence::Medium => "Likely diagnosis",
        Confidence::Low => "Possible diagnosis, with low confidence",
    }
}

impl<'c> CommentItem<'c> {
    fn new(finding: &'c Finding, diagnosis: &'c Diagnosis, thread: &Thread) -> Self {
        let known =
            diagnosis.known_bug(finding).filter(|known| finding.is_certain() || known.fixed_in.is_some());
        // Two people whose credentials expired have no bug in common.
        let may_be_a_bug = needs_explaining(finding.kind) || finding.may_be_a_bug();
        let mut earlier_issue = None;
        if may_be_a_bug && thread.state.duplicate_of.is_none() {
            let first = known.and_then(|known| known.issues.first()).map(String::as_str);
            earlier_issue = first.filter(|&first| Some(first) != thread.state.url.as_deref());
        }
        Self { finding, known, earlier_issue, inspection: diagnosis.inspection(finding) }
    }

    fn is_diagnosed(&self) -> bool {
        // The fixed messages about a fault in the code mean nothing to the reporter who gets them.
        let is_known_defect = self.finding.message_id.is_some()
            && matches!(self.finding.owner, Owner::Provider | Owner::Sdk | Owner::Core);
        (needs_explaining(self.finding.kind) || is_known_defect) && self.finding.cause != Cause::Undetermined
    }

    fn is_worth_saying(&self) -> bool {
        let has_remedy = |known: &KnownBug| {
            known.fixed_in.is_some() || known.workaround.is_some() || known.likely_fix().is_some()
        };
        self.is_diagnosed()
            || self.earlier_issue.is_some()
            || self.known.is_some_and(has_remedy)
            || self.sure_fix().is_some()
    }

    fn sure_fix(&self) -> Option<&'c Change> {
        self.inspection?.sure_fix()
    }

    fn is_fixed_by_upgrade(&self) -> bool {
        self.known.is_some_and(|known| known.should_upgrade == Some(true)) || self.sure_fix().is_some()
    }
}

/// Renders the comment without the marker, or returns `None` if there is nothing to say.
///
/// Everything in it comes from what a stranger may see.
pub(super) fn render(
    diagnosis: &Diagnosis,
    thread: &Thread,
    base_url: &str,
) -> askama::Result<Option<String>> {
    let ThreadFindings { main, mut other_bugs } = diagnosis.findings();
    let mut verdicts = diagnosis.verdicts();
    let mut kinds =
        main.iter().map(|finding| finding.kind).chain(verdicts.iter().map(|verdict| verdict.kind));
    let has_hard_error = kinds.any(|kind| needs_explaining(kind) && kind != ErrorKind::UnexpectedDiff);

    let items = main.iter().map(|finding| CommentItem::new(finding, diagnosis, thread));
    let items: Vec<_> = items.filter(CommentItem::is_worth_saying).take(MAX_FINDINGS).collect();
    verdicts.retain(|verdict| needs_explaining(verdict.kind) && verdict.cause != Cause::Undetermined);
    verdicts.truncate(MAX_FINDINGS);
    other_bugs.truncate(MAX_FINDINGS);

    let is_settled =
        thread.state.duplicate_of.is_some() || items.iter().any(CommentItem::is_fixed_by_upgrade);
    let is_worth_asking =
        has_hard_error || items.iter().any(CommentItem::is_diagnosed) || !verdicts.is_empty();
    let missing = if is_worth_asking && !is_settled { diagnosis.missing() } else { Vec::new() };

    if items.is_empty()
        && verdicts.is_empty()
        && other_bugs.is_empty()
        && missing.is_empty()
        && !thread.has_credential
    {
        return Ok(None);
    }
    Comment { items, verdicts, other_bugs, missing, product: diagnosis.view.product(), thread, base_url }
        .render()
        .map(Some)
}
