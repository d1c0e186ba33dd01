//! Applies today's redactor and analyser to a stored report.

use std::sync::Arc;

use tftriage_engine::{Cause, Finding};

use super::builder::{Materials, ReportBuilder, TooLarge};
use super::withheld::Withheld;
use crate::domain::ReportId;
use crate::domain::access_log::Actor;
use crate::domain::groups::Edit;
use crate::domain::jobs::Claim;
use crate::service::{Service, ServiceError};
use crate::store::groups::regroup;
use crate::store::jobs;
use crate::store::reports::{self, Report, parts};
use crate::store::threads::upkeep;

impl Service {
    /// Returns a report, analysed again if it was outdated.
    ///
    /// This comes before any other change to a report, which would otherwise pass it off as analysed again.
    pub(in crate::service) async fn reanalyse_if_outdated(
        self: &Arc<Self>,
        report: Report,
    ) -> anyhow::Result<Report> {
        if !report.is_outdated {
            return Ok(report);
        }
        self.reanalyse(report.id).await?;
        Ok(self.database.report(report.id).await?.unwrap_or(report))
    }

    /// Queues a batch of the reports that an older analyser made. Returns whether there were any.
    pub async fn enqueue_reanalyses(&self) -> anyhow::Result<bool> {
        Ok(self.database.enqueue_reanalyses().await?)
    }

    /// Ends a reanalysis that cannot be done. The report stays as it was, and this analyser does not queue it again.
    pub async fn give_up_reanalysis(&self, id: ReportId, claim: &Claim) -> anyhow::Result<()> {
        let mut transaction = self.database.begin().await?;
        regroup::mark_reanalysis_failed(&mut transaction, id).await?;
        if jobs::finish(&mut transaction, claim).await? {
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Cleans and analyses an outdated report again. Returns false if it is up to date, or has changed meanwhile.
    pub async fn reanalyse(self: &Arc<Self>, id: ReportId) -> anyhow::Result<bool> {
        let Some(report) = self.database.report(id).await? else { return Ok(false) };
        if !report.is_outdated {
            return Ok(false);
        }
        let stored = self.stored_texts(&report).await?;
        let withheld = Withheld::from_report(&report, &self.keys.sealing)?;
        let Report { receipt_hash, notices, analysis: old, revision, .. } = report;
        let work = self.run_blocking(move |service| {
            let materials = Materials {
                stored: &stored,
                inputs: &[],
                withheld,
                receipt_hash: &receipt_hash,
                notices,
                max_bytes: 0,
                when_too_large: TooLarge::Stops,
            };
            ReportBuilder::build(service, materials).map(ReportBuilder::diagnose)
        });
        let (outcome, new_parts) = work.await??;

        let old = old.map(|old| old.findings).unwrap_or_default();
        let successors = pair_changed_findings(&old, &outcome.analysis.findings);
        self.merge_successor_groups(&successors).await?;

        let mut transaction = self.database.begin().await?;
        if reports::lock(&mut transaction, id).await? != Some(revision) {
            return Ok(false);
        }
        parts::delete(&mut transaction, id).await?;
        for (before, after) in successors {
            regroup::pin_to_group(&mut transaction, id, before, after).await?;
        }
        reports::complete(&mut transaction, id, &outcome, new_parts).await?;
        upkeep::outdate_comments(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Merges the group of each new fingerprint into that of the old one, which has the maintainers' decisions.
    async fn merge_successor_groups(&self, successors: &[(&Finding, &Finding)]) -> anyhow::Result<()> {
        for (before, after) in successors.iter().filter(|(before, _)| before.cause != Cause::Undetermined) {
            let Some((successor, group)) = self.database.successor_group(before, after).await? else {
                continue;
            };
            // Any other refusal means that another process has merged the group first.
            if let Err(ServiceError::Internal(error)) =
                self.store_edit(successor, Edit::MergeInto(group), Actor::Reanalysis).await
            {
                return Err(error);
            }
        }
        Ok(())
    }
}

/// Pairs each finding whose fingerprint is gone with the new one that the same line or resource gives now.
fn pair_changed_findings<'f>(old: &'f [Finding], new: &'f [Finding]) -> Vec<(&'f Finding, &'f Finding)> {
    let is_only_here = |finding: &Finding, others: &[Finding]| {
        !finding.noise && others.iter().all(|other| !other.has_fingerprint(finding.fingerprint.as_str()))
    };
    let place = |finding: &Finding| finding.evidence.first().map(|evidence| (evidence.part, evidence.line));
    let is_same_error = |before: &Finding, after: &Finding| {
        before.kind == after.kind
            && (place(before) == place(after) || before.address.is_some() && before.address == after.address)
    };
    let gone: Vec<_> = old.iter().filter(|before| is_only_here(before, new)).collect();
    let added = new.iter().filter(|after| is_only_here(after, old));
    added
        .filter_map(|after| Some((*gone.iter().find(|before| is_same_error(before, after))?, after)))
        .collect()
}
