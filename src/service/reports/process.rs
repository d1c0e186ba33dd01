//! The job: reads the uploads that wait in a report, and analyses it anew.

use std::io::Write;
use std::sync::Arc;

use tftriage_intake::{IntakeError, MAX_UNPACKED_BYTES, SealingKey, Spool, SpoolWriter};

use super::builder::{Input, Materials, ReportBuilder, TooLarge};
use super::withheld::Withheld;
use crate::domain::reports::Part;
use crate::domain::{ReportId, UploadId};
use crate::service::{Service, ServiceError};
use crate::store::jobs::{self, Job, Lane};
use crate::store::reports::parts::{self, NewParts};
use crate::store::reports::uploads::{self, Upload};
use crate::store::reports::{self, Outcome, Report};

/// What unpacks to more than this moves to the lane for large uploads.
pub const SMALL_BYTES: u64 = 16 << 20;

struct Waiting {
    upload: Upload,
    spool: Spool,
}

const GAVE_UP: &str = "The service failed on it several times. A maintainer can have it tried again.";

enum Ending {
    /// With the revision of the report that it builds on.
    Analysed(Box<(Outcome, NewParts)>, i32),
    /// What was sent cannot be read.
    Failed(String),
    GaveUp,
}

impl Service {
    pub(crate) async fn process(self: &Arc<Self>, job: &Job, lane: Lane) -> anyhow::Result<()> {
        let Some(report) = self.database.report(job.report).await? else { return Ok(()) };

        // The stored parts are read again, so they count too.
        let limit = if lane == Lane::Small { SMALL_BYTES } else { MAX_UNPACKED_BYTES };
        let room = limit.saturating_sub(report.parts.iter().map(|part| part.size).sum());
        if room == 0 && lane == Lane::Small {
            return self.move_to_large_lane(job).await;
        }
        let report = self.up_to_date(report).await?;
        let mut waiting = Vec::new();
        for upload in self.uploads_of(job).await? {
            let spool = self.blobs.get(upload.id, &self.keys.sealing).await?;
            waiting.push(Waiting { upload, spool });
        }
        let upload_ids: Vec<_> = waiting.iter().map(|waiting| waiting.upload.id).collect();
        let stored = self.stored_texts(&report).await?;

        let work = self.run_blocking(move |service| service.assemble(report, &stored, &waiting, lane, room));
        match work.await?? {
            Some(ending) => self.end_job(job, &upload_ids, ending).await,
            None => self.move_to_large_lane(job).await,
        }
    }

    async fn move_to_large_lane(&self, job: &Job) -> anyhow::Result<()> {
        self.database.release_job(job, Lane::Large).await?;
        self.new_job.notify_waiters();
        Ok(())
    }

    async fn uploads_of(&self, job: &Job) -> sqlx::Result<Vec<Upload>> {
        let mut uploads = self.database.uploads(job.report).await?;
        uploads.retain(|upload| upload.job_id == Some(job.id));
        Ok(uploads)
    }

    /// Ends a job that cannot be done.
    pub(crate) async fn give_up(&self, job: &Job) -> anyhow::Result<()> {
        let waiting = self.uploads_of(job).await?.into_iter();
        self.end_job(job, &waiting.map(|upload| upload.id).collect::<Vec<_>>(), Ending::GaveUp).await
    }

    /// Queues again what the service gave up on.
    pub async fn retry(&self, id: ReportId) -> Result<(), ServiceError> {
        let mut transaction = self.database.begin().await?;
        reports::requeue(&mut transaction, id).await?.then_some(()).ok_or(ServiceError::NotFound)?;
        let unread: Vec<_> = self
            .database
            .uploads(id)
            .await?
            .into_iter()
            .filter(|upload| upload.is_unread)
            .map(|upload| upload.id)
            .collect();
        if unread.is_empty() {
            return Err(ServiceError::Invalid("Nothing in this report waits for a retry."));
        }
        let job = jobs::enqueue(&mut transaction, id, Lane::Large).await?;
        uploads::attach(&mut transaction, &unread, id, Some(job), None).await?;
        Ok(transaction.commit().await?)
    }

    async fn end_job(&self, job: &Job, upload_ids: &[UploadId], ending: Ending) -> anyhow::Result<()> {
        let mut transaction = self.database.begin().await?;
        let revision = reports::lock(&mut transaction, job.report).await?;
        if revision.is_none() || !jobs::finish(&mut transaction, job).await? {
            return Ok(());
        }
        match ending {
            Ending::GaveUp => uploads::set_aside(&mut transaction, upload_ids).await?,
            _ => uploads::retire(&mut transaction, upload_ids, self.retention).await?,
        }
        match ending {
            Ending::Analysed(analysed, built_on) => {
                anyhow::ensure!(revision == Some(built_on), "the report was analysed again meanwhile");
                let (outcome, parts) = *analysed;
                parts::delete(&mut transaction, job.report).await?;
                reports::complete(&mut transaction, job.report, &outcome, parts).await?;
            }
            Ending::Failed(reason) => {
                reports::fail(&mut transaction, job.report, &reason).await?;
            }
            Ending::GaveUp => reports::fail(&mut transaction, job.report, GAVE_UP).await?,
        }
        transaction.commit().await?;
        self.expire().await;
        Ok(())
    }

    pub(crate) async fn stored_texts(&self, report: &Report) -> anyhow::Result<Vec<(Part, Spool)>> {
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

    /// `None` if it is too large for the lane.
    fn assemble(
        &self,
        report: Report,
        stored: &[(Part, Spool)],
        waiting: &[Waiting],
        lane: Lane,
        room: u64,
    ) -> Result<Option<Ending>, IntakeError> {
        let mut withheld = Withheld::from_report(&report, &self.keys.sealing)?;
        for sealed in waiting.iter().filter_map(|waiting| waiting.upload.sealed_words.as_ref()) {
            withheld.add_words(sealed, &self.keys.sealing)?;
        }
        let inputs = waiting.iter().map(|Waiting { upload, spool }| Input {
            source: spool,
            name: upload.name.as_deref(),
            is_paste: upload.is_paste,
        });
        let materials = Materials {
            stored,
            inputs: &inputs.collect::<Vec<_>>(),
            withheld,
            receipt_hash: &report.receipt_hash,
            notices: report.notices.into_iter().filter(|notice| !notice.text.ends_with(GAVE_UP)).collect(),
            max_bytes: room,
            when_too_large: if lane == Lane::Small { TooLarge::Stops } else { TooLarge::IsLeftOut },
        };
        match ReportBuilder::build(self, materials) {
            Err(IntakeError::TooLarge) if lane == Lane::Small => Ok(None),
            Err(error @ IntakeError::Io(_)) => Err(error),
            Err(error) => Ok(Some(Ending::Failed(error.to_string()))),
            Ok(mut builder) => Ok(Some(match builder.unread.take() {
                Some(unread) => Ending::Failed(unread.message),
                None => Ending::Analysed(Box::new(builder.finish()), report.revision),
            })),
        }
    }
}
