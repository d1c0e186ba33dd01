//! Decides whether the bot has anything to say, and renders its comment.

use askama::Template;
use tftriage_engine::{Cause, Confidence, ErrorKind, Finding, MissingInfo, Owner, Product, VerdictFinding};
use tftriage_source::Inspection;
use tftriage_source::inspection::Change;

use super::diagnosis::{Subject, ThreadFindings};
use crate::domain::changelogs::Fix;
use crate::domain::groups::KnownBug;
use crate::domain::inbox::{InboxIssue, Origin};
use crate::domain::release::release_name;
use crate::domain::threads::{Extra, Thread};
use crate::domain::triage::Suggestion;
use crate::markdown::{cell, code, linked_code};

/// The invisible first line by which the bot's comment is recognised.
pub(super) const MARKER: &str = "<!-- tftriage -->";
const MAX_FINDINGS: usize = 3;

/// What the bot has to say. Everything in it comes from what a stranger may see.
#[derive(Template)]
#[template(path = "comment.md", escape = "none")]
pub(super) struct Comment<'c> {
    /// The issue that a maintainer has named as the original.
    duplicate_of: Option<i64>,
    /// Whether the maintainer said that in the thread, where it needs no repeating.
    is_duplicate_said: bool,
    /// The release that a maintainer has named for this issue.
    shipped_in: Option<String>,
    /// The released change that surely settles an issue without an error, with its provider.
    shipped_change: Option<(&'c str, &'c Change)>,
    items: Vec<CommentItem<'c>>,
    verdicts: Vec<&'c VerdictFinding>,
    other_bugs: Vec<&'c Finding>,
    related: Vec<i64>,
    missing: Vec<MissingInfo>,
    product: Product,
    thread: &'c Thread,
    public_url: Option<&'c str>,
}

/// A finding with what the comment adds to it.
struct CommentItem<'c> {
    finding: &'c Finding,
    known: Option<&'c KnownBug>,
    /// The address of an earlier public issue about the same bug.
    earlier_issue: Option<&'c str>,
    inspection: Option<&'c Inspection>,
    sure_fix: Option<&'c Change>,
    issue: &'c InboxIssue,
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

/// Returns whether a maintainer has said that a release does not settle the issue.
fn is_dismissed(issue: &InboxIssue, version: Option<&String>) -> bool {
    version.is_some_and(|version| issue.dismissed_versions().contains(version))
}

impl<'c> CommentItem<'c> {
    fn new(
        finding: &'c Finding,
        Subject { diagnosis, issue, thread, .. }: Subject<'c>,
        is_duplicate: bool,
    ) -> Self {
        let known =
            diagnosis.known_bug(finding).filter(|known| finding.is_certain() || known.fixed_in.is_some());
        // Two people whose credentials expired have no bug in common.
        let may_be_a_bug = needs_explaining(finding.kind) || finding.may_be_a_bug();
        let mut earlier_issue = None;
        let may_be_back = known.is_some_and(|known| known.should_upgrade == Some(false));
        if may_be_a_bug && !is_duplicate && !may_be_back {
            let is_dismissed = |url: &str| {
                let number = url.rsplit('/').next().and_then(|number| number.parse().ok());
                number.is_some_and(|number| issue.has_dismissed(&Suggestion::Duplicate { number }))
            };
            let first = known.and_then(|known| known.issues.first()).map(String::as_str);
            earlier_issue =
                first.filter(|&first| Some(first) != thread.state.url.as_deref() && !is_dismissed(first));
        }
        let inspection = diagnosis.inspection(finding);
        Self {
            finding,
            known,
            earlier_issue,
            inspection,
            sure_fix: inspection.and_then(Inspection::sure_fix),
            issue,
        }
    }

    /// Returns what to tell the reporter about a release with the fix.
    fn upgrade_advice(&self) -> Option<String> {
        let known = self.known.filter(|known| !is_dismissed(self.issue, known.fixed_in.as_ref()));
        match known.and_then(|known| Some((known.fixed_release()?, known.should_upgrade))) {
            Some((version, Some(false))) => {
                Some(format!("Thought to be fixed in {version}, so it may have come back."))
            }
            Some((version, _)) => {
                Some(format!("Fixed in {version}. Upgrade to that version or a later one."))
            }
            None => self.sure_fix.and(self.inspection?.upgrade_advice()),
        }
    }

    /// Returns the first advice for the reporter, without that to upgrade, which the comment starts with.
    fn tips(&self) -> impl Iterator<Item = &'c String> {
        let upgrade = self.inspection.and_then(Inspection::upgrade_advice);
        self.finding.advice.reporter.iter().filter(move |&tip| Some(tip) != upgrade.as_ref()).take(2)
    }

    fn workaround(&self) -> Option<&'c String> {
        self.known?.workaround.as_ref()
    }

    /// Returns the changelog's entry that may be the fix, unless a maintainer has named the version.
    fn likely_fix(&self) -> Option<&'c Fix> {
        self.known
            .filter(|known| known.fixed_in.is_none())?
            .likely_fix()
            .filter(|fix| !is_dismissed(self.issue, Some(&fix.version)))
    }

    fn is_diagnosed(&self) -> bool {
        // The fixed messages about a fault in the code mean nothing to the reporter who gets them.
        let is_known_defect = self.finding.message_id.is_some()
            && matches!(self.finding.owner, Owner::Provider | Owner::Sdk | Owner::Core);
        (needs_explaining(self.finding.kind) || is_known_defect) && self.finding.cause != Cause::Undetermined
    }

    fn is_worth_saying(&self) -> bool {
        let has_remedy =
            self.upgrade_advice().is_some() || self.workaround().is_some() || self.likely_fix().is_some();
        self.is_diagnosed() || self.earlier_issue.is_some() || has_remedy
    }

    fn is_fixed_by_upgrade(&self) -> bool {
        let is_older = self.known.is_some_and(|known| known.should_upgrade == Some(true));
        is_older && self.upgrade_advice().is_some() || self.sure_fix.is_some()
    }
}

impl<'c> Comment<'c> {
    /// Gathers what there is to say. Without a public address, the comment has no links to the service.
    pub fn about(subject: Subject<'c>, public_url: Option<&'c str>) -> Self {
        let Subject { diagnosis, issue, thread, .. } = subject;
        let duplicate = issue.accepted().find_map(|decision| match decision.suggestion {
            Suggestion::Duplicate { number } => Some((number, decision.origin)),
            _ => None,
        });
        let ThreadFindings { main, mut other_bugs } = diagnosis.findings();
        let items = main.iter().map(|finding| CommentItem::new(finding, subject, duplicate.is_some()));
        let items: Vec<_> = items.filter(CommentItem::is_worth_saying).take(MAX_FINDINGS).collect();
        let mut verdicts = diagnosis.verdicts();
        verdicts.retain(|verdict| needs_explaining(verdict.kind) && verdict.cause != Cause::Undetermined);
        verdicts.truncate(MAX_FINDINGS);
        other_bugs.truncate(MAX_FINDINGS);

        let shipped_in = issue.accepted().find_map(|decision| match &decision.suggestion {
            Suggestion::Shipped { version, product } => Some(release_name(product.as_ref(), version)),
            _ => None,
        });
        let inspection = diagnosis.view.source.as_ref().and_then(|answer| answer.inspection.as_ref());
        let mut comment = Self {
            duplicate_of: duplicate.map(|(number, _)| number),
            is_duplicate_said: duplicate.is_some_and(|(_, origin)| origin == Origin::Comment),
            shipped_in: shipped_in.filter(|_| items.iter().all(|item| item.upgrade_advice().is_none())),
            shipped_change: inspection
                .map(|inspection| inspection.provider.as_str())
                .zip(inspection.and_then(Inspection::sure_fix))
                .filter(|(_, fix)| main.is_empty() && fix.version.is_some()),
            items,
            verdicts,
            other_bugs,
            related: Vec::new(),
            missing: Vec::new(),
            product: diagnosis.view.product(),
            thread,
            public_url,
        };
        if !comment.is_settled() {
            comment.missing = comment.questions(subject);
            comment.related = comment.related_issues(subject);
        }
        comment
    }

    /// Returns whether the issue needs nothing more from its reporter.
    fn is_settled(&self) -> bool {
        self.duplicate_of.is_some()
            || self.shipped_in.is_some()
            || self.shipped_change.is_some()
            || self.items.iter().any(CommentItem::is_fixed_by_upgrade)
    }

    /// Lists what a hard error lacks. Any other issue is asked only on a maintainer's word.
    fn questions(&self, Subject { diagnosis, issue, .. }: Subject<'_>) -> Vec<MissingInfo> {
        let readable = diagnosis.findings().main.into_iter().map(|finding| finding.kind);
        let mut kinds = readable.chain(diagnosis.verdicts().into_iter().map(|verdict| verdict.kind));
        let has_hard_error = kinds.any(|kind| needs_explaining(kind) && kind != ErrorKind::UnexpectedDiff);
        if has_hard_error || self.items.iter().any(CommentItem::is_diagnosed) || !self.verdicts.is_empty() {
            return diagnosis.missing();
        }
        let is_asked = issue
            .accepted()
            .any(|decision| matches!(decision.suggestion, Suggestion::MissingInformation { .. }));
        issue.triage.iter().filter(|_| is_asked).flat_map(|triage| triage.reading.missing.clone()).collect()
    }

    fn related_issues(&self, Subject { issue, repository, .. }: Subject<'_>) -> Vec<i64> {
        if !repository.extras.contains(&Extra::RelatedIssues)
            || self.items.iter().any(|item| item.earlier_issue.is_some())
        {
            return Vec::new();
        }
        let existing =
            issue.triage.iter().flat_map(|triage| triage.related()).filter_map(|other| issue.name_of(other));
        existing
            .map(|name| name.number)
            .filter(|&number| !issue.has_dismissed(&Suggestion::Duplicate { number }))
            .collect()
    }

    pub fn asks_for_information(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Renders the comment without the marker, or returns `None` if it would not help.
    pub fn text(&self) -> askama::Result<Option<String>> {
        let helps = self.duplicate_of.is_some() && !self.is_duplicate_said
            || self.shipped_in.is_some()
            || self.shipped_change.is_some()
            || !self.items.is_empty()
            || !self.verdicts.is_empty()
            || !self.other_bugs.is_empty()
            || !self.related.is_empty()
            || !self.missing.is_empty()
            || self.thread.has_credential
            || self.thread.state.command_refusal.is_some()
            // A comment that is there already is kept true, which is better than withdrawing it.
            || self.duplicate_of.is_some() && self.thread.state.comment_id.is_some();
        helps.then(|| self.render()).transpose()
    }

    /// Returns a cause's name, linked to its page.
    fn cause(&self, cause: &Cause) -> String {
        linked_code(cause.name(), self.public_url.map(|url| format!("{url}/causes/{cause}")).as_deref())
    }
}
