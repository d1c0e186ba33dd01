//! Reads the uploads that wait in a report, and analyses the report anew. A job calls this for each submission.

use std::io::Write;
use std::sync::Arc;

use tftriage_intake::{IntakeError, MAX_UNPACKED_BYTES, NoticeKind, SealingKey, Spool, SpoolWriter};

use super::builder::{Input, Materials, ReportBuilder, TooLarge};
use super::withheld::Withheld;
use crate::domain::access::Maintainer;
use crate::domain::jobs::{Claim, Job, Lane, ReadUploads};
use crate::domain::reports::{Authorship, Part};
use crate::domain::{ReportId, UploadId};
use crate::service::{Service, ServiceError};
use crate::store::jobs;
use crate::store::reports::parts::{self, NewParts};
use crate::store::reports::uploads::{self, Upload};
use crate::store::reports::{self, Outcome, Report};

/// The most that a report in the small lane may unpack to. A larger one moves to the large lane.
pub(super) const SMALL_BYTES: u64 = 16 << 20;

const GAVE_UP: &str = "The service failed on it several times. A maintainer can have it tried again.";

/// An upload with its sealed content.
struct FetchedUpload {
    upload: Upload,
    content: Spool,
}

/// How the job for a submission ends.
enum Ending {
    Analysed(Box<Analysed>),
    /// What was sent cannot be read, for this reason.
    Unreadable(String),
    GaveUp,
}

/// A report with the new uploads in it, before it is stored.
struct Analysed {
    outcome: Outcome,
    parts: NewParts,
    /// The revision of the stored report that it builds on.
    revision: i32,
}

impl Service {
    /// Reads the uploads that wait for a job, and ends the job in the transaction that stores the result.
    pub async fn read_uploads(self: &Arc<Self>, id: ReportId, claim: &Claim) -> anyhow::Result<()> {
        let Some(report) = self.database.report(id).await? else { return Ok(()) };
        let (limit, when_too_large) = if claim.lane == Lane::Small {
            (SMALL_BYTES, TooLarge::Stops)
        } else {
            (MAX_UNPACKED_BYTES, TooLarge::IsLeftOut)
        };
        // The stored parts are read again, so they count too.
        let max_bytes = limit.saturating_sub(report.parts.iter().map(|part| part.size).sum());
        if max_bytes == 0 && claim.lane == Lane::Small {
            return self.move_to_large_lane(claim).await;
        }
        let report = self.reanalyse_if_outdated(report).await?;
        let mut fetched = Vec::new();
        for upload in self.uploads_for_job(id, claim).await? {
            let content = self.blobs.get(upload.id, &self.keys.sealing).await?;
            fetched.push(FetchedUpload { upload, content });
        }
        let upload_ids: Vec<_> = fetched.iter().map(|fetched| fetched.upload.id).collect();
        let stored = self.stored_texts(&report).await?;

        let work = self.run_blocking(move |service| {
            service.analyse_uploads(report, &stored, &fetched, max_bytes, when_too_large)
        });
        match work.await?? {
            Some(ending) => self.end_upload_job(id, claim, &upload_ids, ending).await,
            None => self.move_to_large_lane(claim).await,
        }
    }

    /// Ends a job that cannot be done, and keeps its uploads for a retry.
    pub async fn give_up_uploads(&self, id: ReportId, claim: &Claim) -> anyhow::Result<()> {
        let upload_ids: Vec<_> =
            self.uploads_for_job(id, claim).await?.iter().map(|upload| upload.id).collect();
        self.end_upload_job(id, claim, &upload_ids, Ending::GaveUp).await
    }

    /// Queues again the uploads of a report that the service gave up on.
    pub async fn retry_uploads(&self, id: ReportId, _: &Maintainer) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        if !reports::requeue(&mut transaction, id).await? {
            return Err(ServiceError::NotFound);
        }
        let all = self.database.uploads(id).await?;
        let unread: Vec<_> = all.iter().filter(|upload| upload.is_unread).map(|upload| upload.id).collect();
        if unread.is_empty() {
            return Err(ServiceError::Invalid("Nothing in this report waits for a retry."));
        }
        let job = jobs::enqueue(&mut transaction, &Job::ReadUploads(ReadUploads { report: id }), Lane::Large)
            .await?;
        uploads::attach(&mut transaction, &unread, id, Some(job), None).await?;
        Ok(transaction.commit().await?)
    }

    /// Returns each part of a report with its redacted text, for the builder to read again.
    pub(super) async fn stored_texts(&self, report: &Report) -> anyhow::Result<Vec<(Part, Spool)>> {
        let mut texts = Vec::new();
        for part in &report.parts {
            let mut writer = SpoolWriter::new(SealingKey::ephemeral());
            let mut line = 1;
            while let Some(chunk) = self.database.chunk(report.id, part, line, &self.keys.sealing).await? {
                line = chunk.next_line();
                writer.write_all(chunk.text.as_bytes())?;
            }
            texts.push((part.clone(), writer.finish()?));
        }
        Ok(texts)
    }

    async fn move_to_large_lane(&self, claim: &Claim) -> anyhow::Result<()> {
        self.database.release_job(claim, Some(Lane::Large)).await?;
        self.new_job.notify_waiters();
        Ok(())
    }

    async fn uploads_for_job(&self, id: ReportId, claim: &Claim) -> sqlx::Result<Vec<Upload>> {
        let mut uploads = self.database.uploads(id).await?;
        uploads.retain(|upload| upload.job_id == Some(claim.job_id));
        Ok(uploads)
    }

    /// Builds the report from its stored parts and the new uploads. Returns `None` if they are too large for the lane.
    fn analyse_uploads(
        &self,
        report: Report,
        stored: &[(Part, Spool)],
        fetched: &[FetchedUpload],
        max_bytes: u64,
        when_too_large: TooLarge,
    ) -> Result<Option<Ending>, IntakeError> {
        let mut withheld = Withheld::from_report(&report, &self.keys.sealing)?;
        for sealed in fetched.iter().filter_map(|fetched| fetched.upload.sealed_words.as_ref()) {
            withheld.add_words(sealed, &self.keys.sealing)?;
        }
        let inputs = fetched.iter().map(|FetchedUpload { upload, content }| Input {
            source: content,
            name: upload.name.as_deref(),
            is_paste: upload.is_paste,
            authorship: Authorship::Reporter,
        });
        let materials = Materials {
            stored,
            inputs: &inputs.collect::<Vec<_>>(),
            withheld,
            receipt_hash: &report.receipt_hash,
            notices: report
                .notices
                .into_iter()
                .filter(|notice| notice.kind != NoticeKind::ServiceFailure)
                .collect(),
            max_bytes,
            when_too_large,
        };
        let mut builder = match ReportBuilder::build(self, materials) {
            Ok(builder) => builder,
            Err(IntakeError::TooLarge) if when_too_large == TooLarge::Stops => return Ok(None),
            Err(error @ IntakeError::Io(_)) => return Err(error),
            Err(error) => return Ok(Some(Ending::Unreadable(error.to_string()))),
        };
        if let Some(unread) = builder.unreadable.take() {
            return Ok(Some(Ending::Unreadable(unread.message)));
        }
        let (outcome, parts) = builder.diagnose();
        Ok(Some(Ending::Analysed(Box::new(Analysed { outcome, parts, revision: report.revision }))))
    }

    /// Stores how a job ended and removes it, unless its report is gone or another worker has taken it.
    async fn end_upload_job(
        &self,
        id: ReportId,
        claim: &Claim,
        upload_ids: &[UploadId],
        ending: Ending,
    ) -> anyhow::Result<()> {
        let mut transaction = self.database.begin().await?;
        let Some(revision) = reports::lock(&mut transaction, id).await? else { return Ok(()) };
        if !jobs::finish(&mut transaction, claim).await? {
            return Ok(());
        }
        match ending {
            Ending::Analysed(analysed) => {
                anyhow::ensure!(revision == analysed.revision, "the report was analysed again meanwhile");
                uploads::retire(&mut transaction, upload_ids, self.retention).await?;
                parts::delete(&mut transaction, id).await?;
                reports::complete(&mut transaction, id, &analysed.outcome, analysed.parts).await?;
            }
            Ending::Unreadable(reason) => {
                uploads::retire(&mut transaction, upload_ids, self.retention).await?;
                reports::fail(&mut transaction, id, &reason, NoticeKind::Input).await?;
            }
            Ending::GaveUp => {
                uploads::set_aside(&mut transaction, upload_ids).await?;
                reports::fail(&mut transaction, id, GAVE_UP, NoticeKind::ServiceFailure).await?;
            }
        }
        transaction.commit().await?;
        self.remove_expired().await;
        Ok(())
    }
}
