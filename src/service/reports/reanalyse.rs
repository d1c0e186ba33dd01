//! Applies today's redactor and analyser to a stored report.

use std::sync::Arc;

use tftriage_engine::{Cause, Finding};

use super::builder::{Materials, ReportBuilder, TooLarge};
use super::withheld::Withheld;
use crate::domain::ReportId;
use crate::domain::access_log::Actor;
use crate::domain::groups::Edit;
use crate::service::{Service, ServiceError};
use crate::store::groups::regroup;
use crate::store::jobs::{self, Job};
use crate::store::reports::{self, Report, parts};
use crate::store::threads::upkeep;

impl Service {
    /// Comes before any other change to a report, which would otherwise pass it off as analysed again.
    pub(crate) async fn up_to_date(self: &Arc<Self>, report: Report) -> anyhow::Result<Report> {
        if !report.is_outdated {
            return Ok(report);
        }
        self.reanalyse(report.id).await?;
        Ok(self.database.report(report.id).await?.unwrap_or(report))
    }

    /// Runs a job of the reanalysis lane.
    pub(crate) async fn run_reanalysis(self: &Arc<Self>, job: &Job) -> anyhow::Result<()> {
        self.reanalyse(job.report).await?;
        let mut transaction = self.database.begin().await?;
        jobs::finish(&mut transaction, job).await?;
        Ok(transaction.commit().await?)
    }

    /// Ends a job of the reanalysis lane that cannot be done. The report stays as it was.
    pub(crate) async fn give_up_reanalysis(&self, job: &Job) -> anyhow::Result<()> {
        tracing::error!("a report could not be analysed again; `tftriage reanalyze` tries it and names it");
        let mut transaction = self.database.begin().await?;
        regroup::mark_reanalysis_failed(&mut transaction, job.report).await?;
        if jobs::finish(&mut transaction, job).await? {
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
            ReportBuilder::build(service, materials).map(ReportBuilder::finish)
        });
        let (outcome, new_parts) = work.await??;

        let old = old.map(|old| old.findings).unwrap_or_default();
        let successors: Vec<_> = successors(&old, &outcome.analysis.findings).collect();
        for (before, after) in successors.iter().filter(|(before, _)| before.cause != Cause::Undetermined) {
            let Some((heir, group)) = self.database.successor_group(before, after).await? else { continue };
            // Any other refusal means that another process has merged the group first.
            if let Err(ServiceError::Internal(error)) =
                self.store_edit(heir, Edit::MergeInto(group), Actor::Reanalysis).await
            {
                return Err(error);
            }
        }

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
}

/// Pairs each finding whose fingerprint is new with the one that the same line gave before.
fn successors<'f>(
    old: &'f [Finding],
    new: &'f [Finding],
) -> impl Iterator<Item = (&'f Finding, &'f Finding)> {
    let is_in = |finding: &Finding, others: &[Finding]| {
        others.iter().any(|other| other.fingerprint == finding.fingerprint)
    };
    let place = |finding: &Finding| finding.evidence.first().map(|evidence| (evidence.part, evidence.line));
    new.iter().filter(move |after| !after.noise && !is_in(after, old)).filter_map(move |after| {
        let mut gone =
            old.iter().filter(|before| !before.noise && !is_in(before, new) && before.kind == after.kind);
        Some((
            gone.find(|before| {
                place(before) == place(after) || before.address.is_some() && before.address == after.address
            })?,
            after,
        ))
    })
}
