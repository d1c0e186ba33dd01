//! The job: reads the uploads that wait in a report, and analyses it anew.

use std::io::Write;
use std::sync::Arc;

use super::Service;
use super::assembly::{Assembly, Input, blame};
use crate::intake::{IntakeError, MAX_UNPACKED_BYTES, Notice, SealingKey, Spool, SpoolWriter};
use crate::redact::{CustomRules, Redacted};
use crate::store::jobs::{self, Job, Lane};
use crate::store::parts::{NewParts, Part, Readers};
use crate::store::reports::{self, Outcome, Report, Status};
use crate::store::uploads::{self, Upload};

/// What unpacks to more than this moves to the lane for large uploads.
pub const SMALL_BYTES: u64 = 16 << 20;

struct Waiting {
    upload: Upload,
    spool: Spool,
    clear_rules: CustomRules,
}

enum Ending {
    Analysed(Box<(Outcome, NewParts)>),
    Failed(String),
    TooLargeForLane,
}

impl Service {
    pub(super) async fn process(self: &Arc<Self>, job: &Job, lane: Lane) -> anyhow::Result<()> {
        let Some(report) = self.database.report(job.report).await? else { return Ok(()) };
        let mut waiting = Vec::new();
        for upload in self.database.uploads(job.report).await?.into_iter().filter(|upload| upload.is_waiting)
        {
            let words =
                upload.sealed_words.as_ref().map(|sealed| self.keys.sealing.unseal(sealed)).transpose()?;
            let words: Vec<String> =
                words.and_then(|words| serde_json::from_slice(&words).ok()).unwrap_or_default();
            let spool = self.blobs.get(upload.id, &self.keys.sealing).await?;
            waiting.push(Waiting { upload, spool, clear_rules: self.rules.with_valid_words(&words) });
        }
        let upload_ids: Vec<_> = waiting.iter().map(|waiting| waiting.upload.id).collect();
        let mut stored = Vec::new();
        for part in self.database.parts(job.report, Readers::Maintainers).await? {
            let text = self.stored_text(&report, &part).await?;
            stored.push((part, text));
        }

        let service = Arc::clone(self);
        let work = tokio::task::spawn_blocking(move || service.assemble(report, &stored, &waiting, lane));
        let ending = work.await.map_err(|_| anyhow::anyhow!("the analysis crashed"))??;
        if matches!(ending, Ending::TooLargeForLane) {
            self.database.release_job(job, Lane::Large).await?;
            self.new_job.notify_waiters();
            return Ok(());
        }
        self.end_job(job, &upload_ids, ending).await
    }

    /// Ends a job that cannot be done.
    pub(super) async fn give_up(&self, job: &Job) -> anyhow::Result<()> {
        let waiting = self.database.uploads(job.report).await?.into_iter().filter(|upload| upload.is_waiting);
        let reason = "The service failed on this report several times. Tell its operator, or send a smaller part of it.";
        self.end_job(
            job,
            &waiting.map(|upload| upload.id).collect::<Vec<_>>(),
            Ending::Failed(reason.to_owned()),
        )
        .await
    }

    async fn end_job(
        &self,
        job: &Job,
        upload_ids: &[crate::store::UploadId],
        ending: Ending,
    ) -> anyhow::Result<()> {
        let mut transaction = self.database.begin().await?;
        if !reports::lock(&mut transaction, job.report).await? || !jobs::finish(&mut transaction, job).await?
        {
            return Ok(());
        }
        uploads::retire(&mut transaction, upload_ids, self.retention).await?;
        match ending {
            Ending::Analysed(analysed) => {
                let (outcome, parts) = *analysed;
                parts.insert(&mut transaction, job.report).await?;
                reports::complete(&mut transaction, job.report, &outcome).await?;
            }
            Ending::Failed(reason) => {
                reports::set_status(&mut transaction, job.report, Status::Failed, Some(&reason)).await?;
            }
            Ending::TooLargeForLane => return Ok(()),
        }
        transaction.commit().await?;
        self.expire().await;
        Ok(())
    }

    async fn stored_text(&self, report: &Report, part: &Part) -> anyhow::Result<Spool> {
        let mut writer = SpoolWriter::new(SealingKey::ephemeral())?;
        let mut line = 1;
        while let Some(chunk) = self.database.chunk(report.id, part, line, &self.keys.sealing).await? {
            line = chunk.next_line();
            writer.write_all(chunk.text.as_bytes())?;
        }
        Ok(writer.finish()?)
    }

    fn assemble(
        &self,
        report: Report,
        stored: &[(Part, Spool)],
        waiting: &[Waiting],
        lane: Lane,
    ) -> Result<Ending, IntakeError> {
        let title = report.title.as_ref().map(|title| Redacted::line(title, &self.rules));
        let recalled = || {
            let mut assembly =
                Assembly::new(self, title.as_ref(), &report.receipt_hash, report.notices.clone());
            stored.iter().try_for_each(|(part, text)| assembly.recall(part, text)).map(|()| assembly)
        };
        let inputs = waiting.iter().map(|Waiting { upload, spool, clear_rules }| Input {
            source: spool,
            name: upload.name.as_deref(),
            clear_rules,
        });
        let inputs: Vec<_> = inputs.collect();

        let mut assembly = recalled()?;
        match assembly.read(self, &inputs, if lane == Lane::Small { SMALL_BYTES } else { MAX_UNPACKED_BYTES })
        {
            Ok(()) => {}
            Err((_, IntakeError::TooLarge)) if lane == Lane::Small => return Ok(Ending::TooLargeForLane),
            Err((_, error @ IntakeError::Io(_))) => return Err(error),
            Err((index, error)) => {
                let reason = blame(&error, inputs[index].name, waiting[index].upload.is_paste);
                if stored.is_empty() {
                    return Ok(Ending::Failed(reason));
                }
                // A bad addition must not cost the report its diagnosis.
                assembly = recalled()?;
                assembly.note(Notice {
                    text: format!("An addition was left out. {reason}"),
                    is_confidential: false,
                });
            }
        }
        Ok(Ending::Analysed(Box::new(assembly.finish())))
    }
}
