//! What anyone may be told of a thread.

use std::collections::BTreeSet;

use tftriage_engine::model::fingerprint::Fingerprint;
use tftriage_engine::{Analysis, Cause, ErrorKind, Finding, MissingInfo, Verdict, VerdictFinding};
use tftriage_source::Inspection;

use crate::domain::groups::KnownBug;
use crate::domain::inbox::InboxIssue;
use crate::domain::threads::{Repository, Thread};
use crate::service::reports::view::ReportView;
use crate::service::threads::mirror::FiledFinding;

/// What a stranger sees of a thread's report, and of the reports that the thread links to.
pub(super) struct Diagnosis {
    pub view: ReportView,
    pub linked: Vec<ReportView>,
}

/// All that the bot's comment and labels are made from.
#[derive(Clone, Copy)]
pub(super) struct Subject<'s> {
    pub diagnosis: &'s Diagnosis,
    pub issue: &'s InboxIssue,
    pub thread: &'s Thread,
    pub repository: &'s Repository,
}

/// A thread's findings, without repeats.
pub(super) struct ThreadFindings<'f> {
    /// The findings of the issue's author, or everyone's if the author's explain nothing.
    pub main: Vec<&'f Finding>,
    /// The findings in other people's comments that are other bugs.
    pub other_bugs: Vec<&'f Finding>,
}

/// Returns the findings of a report that are errors.
fn errors(view: &ReportView) -> impl Iterator<Item = &Finding> {
    view.analysis.iter().flat_map(Analysis::errors)
}

fn is_undetermined(finding: &&Finding) -> bool {
    finding.cause == Cause::Undetermined
}

impl Diagnosis {
    fn views(&self) -> impl Iterator<Item = &ReportView> {
        std::iter::once(&self.view).chain(&self.linked)
    }

    fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.views().filter_map(|view| view.analysis.as_ref())
    }

    /// Sorts the readable findings into those that the issue is about and those that are other bugs.
    pub fn findings(&self) -> ThreadFindings<'_> {
        let (mut others, mut main): (Vec<_>, Vec<_>) =
            errors(&self.view).partition(|finding| self.view.is_by_others(finding));
        main.extend(self.linked.iter().flat_map(errors));
        if main.iter().all(is_undetermined) && self.verdicts().is_empty() {
            main.append(&mut others);
        }
        main.sort_by_key(is_undetermined);
        let group = |finding: &Finding| self.known_bug(finding).map(|known| known.group_id);
        others.retain(|other| {
            !is_undetermined(other)
                && !main.is_empty()
                && main.iter().all(|finding| group(finding) != group(other))
        });
        let mut seen = BTreeSet::new();
        main.retain(|finding| seen.insert(&finding.fingerprint));
        others.retain(|finding| seen.insert(&finding.fingerprint));
        ThreadFindings { main, other_bugs: others }
    }

    /// Returns the errors that were found in encrypted files.
    pub fn verdicts(&self) -> Vec<&VerdictFinding> {
        let mut findings: Vec<_> = self
            .views()
            .flat_map(|view| &view.verdicts)
            .flat_map(|verdict| &verdict.findings)
            .filter(|finding| finding.kind != ErrorKind::ToleratedInconsistency)
            .collect();
        findings.dedup();
        findings
    }

    /// Returns what is publicly known of a finding's bug.
    pub fn known_bug(&self, finding: &Finding) -> Option<&KnownBug> {
        self.views()
            .flat_map(|view| &view.known)
            .find(|known| known.fingerprint == finding.fingerprint.as_str())
    }

    /// Returns the most important finding, with its report and its group.
    pub fn main_finding(&self) -> Option<FiledFinding<'_>> {
        let finding = *self.findings().main.first()?;
        self.views().find_map(|view| {
            let known = view.known.iter().find(|known| known.fingerprint == finding.fingerprint.as_str())?;
            Some(FiledFinding { finding, report: view.id, group: known.group_id })
        })
    }

    /// Returns the report that has the most important finding, or else the thread's own.
    pub fn main_view(&mut self) -> &mut ReportView {
        let id = self.main_finding().map(|main| main.report);
        self.linked.iter_mut().find(|view| Some(view.id) == id).unwrap_or(&mut self.view)
    }

    /// Returns what the provider's source says about a finding.
    pub fn inspection(&self, finding: &Finding) -> Option<&Inspection> {
        self.views().find_map(|view| view.source.as_ref()?.about(finding.fingerprint.as_str()))
    }

    /// Returns the provider that the thread is about, even if it has no finding.
    pub fn provider(&self) -> Option<&str> {
        self.analyses().find_map(|analysis| analysis.subject.provider.as_deref())
    }

    /// Returns what no part supplies. A ciphertext without a finding may be the trace or the configuration.
    pub fn missing(&self) -> Vec<MissingInfo> {
        let has_findings = |view: &&ReportView| {
            view.analysis.iter().any(|analysis| !analysis.findings.is_empty())
                || view.verdicts.iter().any(|verdict| !verdict.findings.is_empty())
        };
        let lists: Vec<_> = self
            .views()
            .filter(has_findings)
            .map(|view| Verdict::still_missing(view.analysis.as_ref(), &view.verdicts))
            .collect();
        let mut missing: Vec<_> = lists.first().into_iter().flatten().copied().collect();
        missing.retain(|item| lists.iter().all(|list| list.contains(item)));

        // What someone else's bug needs is not the author's to supply.
        let ThreadFindings { main, other_bugs } = self.findings();
        if !other_bugs.is_empty() {
            let mut causes: Vec<_> = main.iter().map(|finding| finding.cause).collect();
            causes.extend(self.verdicts().iter().map(|verdict| verdict.cause));
            missing.retain(|item| {
                causes.iter().any(|&cause| cause == Cause::Undetermined || cause.rule().needs.contains(item))
            });
        }
        missing
    }

    /// Returns the fingerprints by which the issue can be found to be a duplicate of another.
    pub fn certain_fingerprints(&self) -> Vec<&str> {
        let certain = self.findings().main.into_iter().filter(|finding| finding.is_certain());
        certain.flat_map(Finding::fingerprints).map(Fingerprint::as_str).collect()
    }
}
