//! What anyone may be told of a thread.

use std::collections::BTreeSet;

use tftriage_engine::{Analysis, Cause, ErrorKind, Finding, MissingInfo, Verdict, VerdictFinding};

use crate::domain::groups::KnownBug;
use crate::domain::{GroupId, ReportId};
use crate::service::reports::view::ReportView;

/// What the names of the parts start with that are not by the author.
pub const BY_OTHERS: &str = "comment by someone else";

/// What a stranger sees of a thread's report, and of the reports that the thread links to.
pub struct Diagnosis {
    pub view: ReportView,
    pub linked: Vec<ReportView>,
}

impl Diagnosis {
    fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        std::iter::once(&self.view).chain(&self.linked).filter_map(|view| view.analysis.as_ref())
    }

    fn is_by_others(&self, finding: &Finding) -> bool {
        let is_theirs = |part: usize| {
            self.view.parts.iter().any(|own| {
                own.number.index() == part
                    && own.name.as_ref().is_some_and(|name| name.starts_with(BY_OTHERS))
            })
        };
        !finding.evidence.is_empty() && finding.evidence.iter().all(|evidence| is_theirs(evidence.part))
    }

    /// Those of the author, or else everyone's; and those that are other bugs than the author's.
    pub fn findings(&self) -> (Vec<&Finding>, Vec<&Finding>) {
        let is_error = |finding: &&Finding| finding.kind != ErrorKind::ToleratedInconsistency;
        let in_thread = self.view.analysis.iter().flat_map(|analysis| &analysis.findings).filter(is_error);
        let (mut others, mut own): (Vec<_>, Vec<_>) =
            in_thread.partition(|finding| self.is_by_others(finding));
        own.extend(
            self.linked
                .iter()
                .filter_map(|view| view.analysis.as_ref())
                .flat_map(|analysis| &analysis.findings)
                .filter(is_error),
        );
        own.sort_by_key(|finding| finding.cause == Cause::Undetermined);
        if own.first().is_none_or(|finding| finding.cause == Cause::Undetermined)
            && self.verdicts().is_empty()
        {
            own.append(&mut others);
            own.sort_by_key(|finding| finding.cause == Cause::Undetermined);
        }
        let group = |finding: &Finding| self.known(finding).map(|known| known.group_id);
        others.retain(|other| {
            other.cause != Cause::Undetermined
                && !own.is_empty()
                && own.iter().all(|finding| group(finding) != group(other))
        });
        let mut seen = BTreeSet::new();
        own.retain(|finding| seen.insert(&finding.fingerprint));
        others.retain(|finding| seen.insert(&finding.fingerprint));
        (own, others)
    }

    pub fn verdicts(&self) -> Vec<&VerdictFinding> {
        let verdicts = std::iter::once(&self.view).chain(&self.linked).flat_map(|view| &view.verdicts);
        let mut findings: Vec<_> = verdicts
            .flat_map(|verdict| &verdict.findings)
            .filter(|finding| finding.kind != ErrorKind::ToleratedInconsistency)
            .collect();
        findings.dedup();
        findings
    }

    pub fn known(&self, finding: &Finding) -> Option<&KnownBug> {
        let mut all = std::iter::once(&self.view).chain(&self.linked).flat_map(|view| &view.known);
        all.find(|known| known.fingerprint == finding.fingerprint.as_str())
    }

    /// The first finding, with its report and its group.
    pub fn main_bug(&self) -> Option<(&Finding, ReportId, GroupId)> {
        let finding = *self.findings().0.first()?;
        std::iter::once(&self.view).chain(&self.linked).find_map(|view| {
            let known = view.known.iter().find(|known| known.fingerprint == finding.fingerprint.as_str())?;
            Some((finding, view.id, known.group_id))
        })
    }

    pub fn provider(&self) -> Option<&str> {
        self.analyses().find_map(|analysis| analysis.subject.provider.as_deref())
    }

    /// What no part supplies. A ciphertext without a finding may be the trace or the configuration.
    pub fn missing(&self) -> Vec<MissingInfo> {
        let views = || std::iter::once(&self.view).chain(&self.linked);
        let has_findings = |view: &&ReportView| {
            view.analysis.iter().any(|analysis| !analysis.findings.is_empty())
                || view.verdicts.iter().any(|verdict| !verdict.findings.is_empty())
        };
        let lists: Vec<_> = views()
            .filter(has_findings)
            .map(|view| Verdict::still_missing(view.analysis.as_ref(), &view.verdicts))
            .collect();
        // What someone else's bug needs is not the author's to supply.
        let (own, others) = self.findings();
        let needs = |cause: Cause, missing: &MissingInfo| {
            cause == Cause::Undetermined || cause.rule().needs.contains(missing)
        };
        let causes: Vec<_> = own
            .iter()
            .map(|finding| finding.cause)
            .chain(self.verdicts().iter().map(|verdict| verdict.cause))
            .collect();
        let is_needed =
            |missing: &MissingInfo| others.is_empty() || causes.iter().any(|&cause| needs(cause, missing));
        let first = lists.first().into_iter().flatten().copied();
        first
            .filter(|missing| is_needed(missing) && lists.iter().all(|list| list.contains(missing)))
            .collect()
    }

    /// The findings by which the issue can be another's twin.
    pub fn certain_fingerprints(&self) -> Vec<&str> {
        self.findings()
            .0
            .into_iter()
            .filter(|finding| finding.is_certain())
            .map(|finding| finding.fingerprint.as_str())
            .collect()
    }
}
