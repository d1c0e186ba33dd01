//! The bot's one comment, and whether there is anything to say.

use askama::Template;
use tftriage_engine::{Cause, Confidence, ErrorKind, Finding, MissingInfo, VerdictFinding};

use super::diagnosis::Diagnosis;
use crate::domain::groups::KnownBug;
use crate::markdown::{cell, code};
use crate::store::threads::Thread;

pub const MARKER: &str = "<!-- tftriage -->";
const MAX_FINDINGS: usize = 3;

#[derive(Template)]
#[template(path = "comment.md", escape = "none")]
struct Comment<'c> {
    findings: Vec<Said<'c>>,
    verdicts: Vec<&'c VerdictFinding>,
    other_bugs: Vec<&'c Finding>,
    missing: Vec<MissingInfo>,
    thread: &'c Thread,
    base_url: &'c str,
}

struct Said<'c> {
    finding: &'c Finding,
    known: Option<&'c KnownBug>,
    /// An earlier public issue about the same bug.
    twin: Option<&'c str>,
}

/// An ordinary error explains itself.
fn needs_explaining(kind: ErrorKind) -> bool {
    !matches!(kind, ErrorKind::ProviderError | ErrorKind::CoreError | ErrorKind::ToleratedInconsistency)
}

fn hedge(confidence: &Confidence) -> &'static str {
    match confidence {
        Confidence::High => "Diagnosis",
        Confidence::Medium => "Likely diagnosis",
        Confidence::Low => "Possible diagnosis, with low confidence",
    }
}

impl<'c> Said<'c> {
    fn new(finding: &'c Finding, diagnosis: &'c Diagnosis, thread: &Thread) -> Self {
        let known = diagnosis.known(finding).filter(|known| finding.is_certain() || known.fixed_in.is_some());
        // Two people whose credentials expired have no bug in common.
        let may_be_a_bug = needs_explaining(finding.kind) || finding.may_be_a_bug();
        let first = known
            .and_then(|known| known.issues.first())
            .filter(|&first| Some(first) != thread.memory.url.as_ref());
        Self {
            finding,
            known,
            twin: first.filter(|_| may_be_a_bug && thread.memory.duplicate_of.is_none()).map(String::as_str),
        }
    }

    fn is_diagnosed(&self) -> bool {
        needs_explaining(self.finding.kind) && self.finding.cause != Cause::Undetermined
    }

    fn is_worth_saying(&self) -> bool {
        let is_known = |known: &KnownBug| {
            known.fixed_in.is_some() || known.workaround.is_some() || known.likely_fix().is_some()
        };
        self.is_diagnosed() || self.twin.is_some() || self.known.is_some_and(is_known)
    }
}

/// Without the marker. Everything in it comes from what a stranger may see.
pub fn write(diagnosis: &Diagnosis, thread: &Thread, base_url: &str) -> askama::Result<Option<String>> {
    let (own, mut other_bugs) = diagnosis.findings();
    let mut verdicts = diagnosis.verdicts();
    let is_hard = own.iter().map(|finding| finding.kind).chain(verdicts.iter().map(|verdict| verdict.kind));
    let is_hard =
        is_hard.filter(|&kind| needs_explaining(kind) && kind != ErrorKind::UnexpectedDiff).count() > 0;

    let said = own.iter().map(|finding| Said::new(finding, diagnosis, thread));
    let findings: Vec<_> = said.filter(Said::is_worth_saying).take(MAX_FINDINGS).collect();
    verdicts.retain(|verdict| needs_explaining(verdict.kind) && verdict.cause != Cause::Undetermined);
    verdicts.truncate(MAX_FINDINGS);
    other_bugs.truncate(MAX_FINDINGS);
    let is_settled = thread.memory.duplicate_of.is_some()
        || findings.iter().any(|said| said.known.is_some_and(|known| known.should_upgrade == Some(true)));
    let asks = !is_settled && (is_hard || findings.iter().any(Said::is_diagnosed) || !verdicts.is_empty());
    let missing = if asks { diagnosis.missing() } else { Vec::new() };

    let is_silent = findings.is_empty()
        && verdicts.is_empty()
        && other_bugs.is_empty()
        && missing.is_empty()
        && !thread.has_credential;
    (!is_silent)
        .then(|| Comment { findings, verdicts, other_bugs, missing, thread, base_url }.render())
        .transpose()
}
