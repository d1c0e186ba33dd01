//! Decides what a caller may see of a report. Only maintainers' lists show reports without it.

use chrono::{DateTime, Utc};
use subtle::ConstantTimeEq;
use tftriage_engine::model::fingerprint::Fingerprint;
use tftriage_engine::{Analysis, Finding, Product, Verdict};
use tftriage_intake::Notice;

use crate::domain::access::Caller;
use crate::domain::groups::KnownBug;
use crate::domain::reports::{Audience, Authorship, Part, Status, View};
use crate::domain::sources::SourceAnswer;
use crate::domain::{GroupId, ReportId};
use crate::store::reports::Report;

/// A report with all left out that the caller may not see.
pub struct ReportView {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    /// Who the caller is to this report.
    pub audience: Audience,
    pub notices: Vec<String>,
    /// The analysis of the parts that the caller may read.
    pub analysis: Option<Analysis>,
    /// A verdict for each ciphertext that the caller may not read.
    pub verdicts: Vec<Verdict>,
    /// What anyone may see of the whole report.
    pub public: Option<View>,
    pub parts: Vec<Part>,
    /// What is known about the bugs in `analysis`.
    pub known: Vec<KnownBug>,
    /// What the provider's source says, if one is connected that the caller may see.
    pub source: Option<SourceAnswer>,
}

impl ReportView {
    /// Cuts a report down for a caller. `known` and `source` are left empty.
    pub(super) fn new(report: Report, caller: &Caller) -> Self {
        let audience = audience(&report, caller);
        Self::for_audience(report, audience)
    }

    pub(in crate::service) fn for_audience(report: Report, audience: Audience) -> Self {
        let is_done = report.status == Status::Done;
        let View { analysis, verdicts } = if is_done { view_for(audience, &report) } else { View::default() };
        let public = is_done.then(|| view_for(Audience::Anyone, &report));
        // Until the parts have been read, nobody knows which words of the title are secrets.
        let title = if report.analysis.is_some() { report.title } else { None };
        let notices = report
            .notices
            .into_iter()
            .filter(|notice| !notice.is_confidential || audience == Audience::Maintainers);
        Self {
            id: report.id,
            created_at: report.created_at,
            status: report.status,
            error: report.error,
            title,
            audience,
            notices: notices.map(notice_in_words).collect(),
            known: Vec::new(),
            source: None,
            analysis,
            verdicts,
            public,
            parts: report.parts.into_iter().filter(|part| audience.may_read(part.readers)).collect(),
        }
    }

    /// Returns the widest audience that may read all the parts in this view.
    pub fn widest_audience(&self) -> Audience {
        let may_read_all =
            |audience: &Audience| self.parts.iter().all(|part| audience.may_read(part.readers));
        [Audience::Anyone, Audience::Author].into_iter().find(may_read_all).unwrap_or(Audience::Maintainers)
    }

    /// Adds the source's answer, whose advice replaces the general one. What a maintainer has decided stays.
    pub(in crate::service) fn take_source_answer(&mut self, mut answer: SourceAnswer) {
        if let (Some(inspection), Some(analysis)) = (&mut answer.inspection, &mut self.analysis) {
            let known =
                self.known.iter().find(|known| inspection.fingerprint.as_ref() == Some(&known.fingerprint));
            if known.is_some_and(|known| known.is_corrected) {
                inspection.advice.clear();
            }
            if let Some(version) = known.and_then(|known| known.fixed_in.as_ref()) {
                inspection.fixes.retain(|fix| fix.version.as_ref() == Some(version));
            }
            inspection.apply_to(analysis);
        }
        self.source = Some(answer);
    }

    /// Returns what is known about a finding's own bug, and then about those of its further attributes.
    pub fn known_bugs<'v>(&'v self, finding: &Finding) -> Vec<&'v KnownBug> {
        let known = |fingerprint: &Fingerprint| {
            self.known.iter().find(|known| known.fingerprint == fingerprint.as_str())
        };
        finding.fingerprints().filter_map(known).collect()
    }

    /// Returns the most important finding, or the most important one that is filed under a group.
    pub fn finding_in(&self, group: Option<GroupId>) -> Option<&Finding> {
        let is_in_group = |finding: &&Finding| {
            group.is_none_or(|id| self.known_bugs(finding).iter().any(|known| known.group_id == id))
        };
        self.analysis.as_ref()?.findings.iter().filter(|finding| !finding.noise).find(is_in_group)
    }

    /// Returns whether all the evidence for a finding is in parts that the report's author did not write.
    pub fn is_by_others(&self, finding: &Finding) -> bool {
        let is_theirs = |index: usize| {
            self.parts
                .iter()
                .any(|part| part.number.index() == index && part.authorship == Authorship::SomeoneElse)
        };
        !finding.evidence.is_empty() && finding.evidence.iter().all(|evidence| is_theirs(evidence.part))
    }

    /// Returns the program that the reporter runs.
    pub fn product(&self) -> Product {
        let readable = self.analysis.iter().map(|analysis| &analysis.terraform);
        let mut releases = readable.chain(self.verdicts.iter().map(|verdict| &verdict.terraform)).flatten();
        releases.next().map_or(Product::Terraform, |release| release.product)
    }

    /// Returns the distinct groups of the findings that the caller sees.
    pub fn group_ids(&self) -> Vec<GroupId> {
        let mut ids = Vec::new();
        for known in &self.known {
            if !ids.contains(&known.group_id) {
                ids.push(known.group_id);
            }
        }
        ids
    }
}

/// Returns who the caller is to this report.
pub(super) fn audience(report: &Report, caller: &Caller) -> Audience {
    match caller {
        Caller::Maintainer(_) => Audience::Maintainers,
        Caller::Holder(key) if key.hash().0[..].ct_eq(&report.receipt_hash).into() => Audience::Author,
        Caller::Holder(_) | Caller::Stranger => Audience::Anyone,
    }
}

/// Returns the diagnosis that an audience may see.
///
/// The whole analysis goes only to those who may read every part. Others get the view that was stored for
/// them, and nothing if that is missing.
fn view_for(audience: Audience, report: &Report) -> View {
    if report.parts.iter().all(|part| audience.may_read(part.readers)) {
        return View { analysis: report.analysis.clone(), verdicts: Vec::new() };
    }
    let stored = if audience == Audience::Author { &report.author_view } else { &report.public_view };
    let mut view = stored.clone().unwrap_or_default();
    if let Some(analysis) = &mut view.analysis {
        analysis.take_culprits(&mut view.verdicts);
    }
    view
}

fn notice_in_words(notice: Notice) -> String {
    match notice.file {
        Some(file) => format!("`{}`: {}", file.replace('`', "'"), notice.text),
        None => notice.text,
    }
}
