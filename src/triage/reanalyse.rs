//! Applies today's redactor and analyser to a stored report.

use std::sync::Arc;

use super::Service;
use super::assembly::Assembly;
use crate::analysis::Finding;
use crate::redact::Redacted;

use crate::store::reports::{self, Report};
use crate::store::{ReportId, lineage, parts};

impl Service {
    /// Returns whether it was done. It is not if the report has changed meanwhile, which analysed it anyway.
    pub async fn reanalyse(self: &Arc<Self>, id: ReportId) -> anyhow::Result<bool> {
        let Some(report) = self.database.report(id).await? else { return Ok(false) };
        let stored = self.stored_texts(&report).await?;
        let Report { title, receipt_hash, notices, analysis: old, revision, .. } = report;
        let service = Arc::clone(self);
        let work = tokio::task::spawn_blocking(move || {
            let title = title.map(|title| Redacted::line(&title, &service.rules));
            let mut assembly = Assembly::new(&service, title.as_ref(), &receipt_hash, notices);
            stored
                .iter()
                .try_for_each(|(part, text)| assembly.renew(part, text, &service.rules))
                .map(|()| assembly.finish())
        });
        let (outcome, new_parts) = work.await.map_err(|_| anyhow::anyhow!("the analysis crashed"))??;

        let mut transaction = self.database.begin().await?;
        if reports::lock(&mut transaction, id).await? != Some(revision) {
            return Ok(false);
        }
        let old = old.map(|old| old.findings).unwrap_or_default();
        for (before, after) in successors(&old, &outcome.analysis.findings) {
            lineage::succeed(&mut transaction, id, before, after).await?;
        }
        parts::delete(&mut transaction, id).await?;
        new_parts.insert(&mut transaction, id).await?;
        reports::complete(&mut transaction, id, &outcome).await?;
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
