//! Takes in a report, or more files for one. Small ones are analysed at once, and the rest wait sealed for a
//! job.

use std::sync::Arc;

use tftriage_engine::redact::{Redacted, SecretMemory};
use tftriage_intake::{IntakeError, MAX_FILES, ReceiptHash, Spool};

use super::builder::{Input, Materials, ReportBuilder, TooLarge, UnreadableInput};
use super::submission::{AT_ONCE_BYTES, Attachment, Submission};
use super::view::ReportView;
use super::withheld::Withheld;
use crate::domain::access::Caller;
use crate::domain::jobs::{Job, Lane, ReadUploads};
use crate::domain::reports::{Audience, Authorship};
use crate::domain::{ReportId, Sealed, UploadId};
use crate::service::{ErrorCode, Service, ServiceError};
use crate::store::reports::{self, NewReport, uploads};
use crate::store::{Transaction, jobs};

/// The length that a title is cut to. It is far more than is shown, so that no secret is cut in half before
/// it is recognised.
const MAX_TITLE_BYTES: usize = 64 << 10;

/// A report whose author the caller has proved to be.
pub struct OwnReport(ReportId);

struct SpooledSource {
    name: Option<Redacted>,
    is_paste: bool,
    size: u64,
    spool: Spool,
}

/// A submission with its names redacted and its content in spools, which seal what does not fit in memory.
struct Prepared {
    title: Option<String>,
    sources: Vec<SpooledSource>,
    hide: Vec<String>,
}

impl Prepared {
    fn withheld(&self) -> Withheld {
        let mut memory = SecretMemory::default();
        memory.add_words(self.hide.clone());
        Withheld { title: self.title.clone(), memory }
    }
}

impl Service {
    /// Takes in a new report, and returns it as the caller sees it. It is committed by then.
    pub async fn submit(
        self: &Arc<Self>,
        submission: Submission,
        receipt: ReceiptHash,
        caller: Caller,
    ) -> Result<ReportView, ServiceError> {
        self.require_storage().await?;
        let slot = Arc::clone(&self.request_slots).acquire_owned().await.map_err(anyhow::Error::from)?;
        let work = self.run_blocking(move |service| {
            // It is held here, since the work goes on if the client leaves.
            let _slot = slot;
            let prepared = service.prepare(submission)?;
            let analysed = service.analyse_at_once(&prepared, receipt)?.map(ReportBuilder::diagnose);
            Ok::<_, ServiceError>((prepared, analysed))
        });
        let (prepared, analysed) = work.await??;

        if analysed.is_none() {
            self.require_queue_room().await?;
        }
        let id = ReportId::random();
        // All that waits for a job is kept. Of an analysed report only the files are, for the retention time.
        let mut kept: Vec<_> = prepared.sources.iter().collect();
        kept.retain(|source| analysed.is_none() || !source.is_paste && !self.retention.is_zero());
        let upload_ids = self.store_originals(kept, analysed.is_none()).await?;
        if let Some((outcome, parts)) = analysed {
            let report = NewReport { id, receipt, outcome, parts };
            return self.store_analysed(report, upload_ids, caller).await;
        }
        let sealed_words = prepared.withheld().seal(&self.keys.sealing).map_err(IntakeError::Io)?;
        let mut transaction = self.database.begin_submission().await?;
        reports::insert_queued(&mut transaction, id, None, receipt, sealed_words.as_ref()).await?;
        reports::list_as_waiting(&mut transaction, id).await?;
        self.queue(transaction, id, &upload_ids, &prepared).await?;
        self.read_report(id, &caller).await
    }

    /// Checks that the caller may add to a report. It comes first, so that nothing is read from anyone else.
    pub async fn require_author(&self, id: ReportId, caller: &Caller) -> Result<OwnReport, ServiceError> {
        if self.audience(id, caller).await? != Audience::Author {
            return Err(ServiceError::NeedsReceipt);
        }
        Ok(OwnReport(id))
    }

    /// Adds a submission to a report, and queues the report to be analysed again.
    pub async fn add_to(
        self: &Arc<Self>,
        OwnReport(id): OwnReport,
        submission: Submission,
    ) -> Result<(), ServiceError> {
        self.require_storage().await?;
        self.require_queue_room().await?;
        let prepared = self.run_blocking(move |service| service.prepare(submission)).await??;
        let upload_ids = self.store_originals(prepared.sources.iter().collect(), true).await?;
        let mut transaction = self.database.begin().await?;
        if !reports::requeue(&mut transaction, id).await? {
            return Err(ServiceError::NotFound);
        }
        Ok(self.queue(transaction, id, &upload_ids, &prepared).await?)
    }

    fn prepare(&self, Submission { title, attachments, hide }: Submission) -> Result<Prepared, ServiceError> {
        if attachments.is_empty() {
            let message =
                "Nothing was sent. Paste the error that Terraform printed, or attach its output or a trace.";
            return Err(ServiceError::Unreadable { code: ErrorCode::Empty, message: message.to_owned() });
        }
        if attachments.len() > MAX_FILES {
            return Err(IntakeError::TooManyFiles.into());
        }
        let rules = self.rules.with_words(&hide).map_err(|error| ServiceError::Unreadable {
            code: ErrorCode::InvalidRequest,
            message: format!("The words to hide cannot be used: {error}."),
        })?;
        let redacted = |text: Option<String>| {
            text.map(|text| Redacted::line(&text, &rules)).filter(|text| !text.as_str().is_empty())
        };
        let seal = |Attachment { name, is_paste, content }| {
            Ok(SpooledSource {
                name: redacted(name),
                is_paste,
                size: content.length(),
                spool: content.finish()?,
            })
        };
        let sources = attachments.into_iter().map(seal).collect::<Result<_, IntakeError>>()?;
        let title = title.map(|title| title[..title.floor_char_boundary(MAX_TITLE_BYTES)].to_owned());
        Ok(Prepared { title, sources, hide })
    }

    /// Redacts and reads a submission within the request. Returns `None` if it is too large for that.
    fn analyse_at_once(
        &self,
        prepared: &Prepared,
        receipt: ReceiptHash,
    ) -> Result<Option<ReportBuilder>, ServiceError> {
        if prepared.sources.iter().map(|source| source.size).sum::<u64>() > AT_ONCE_BYTES {
            return Ok(None);
        }
        let inputs = prepared.sources.iter().map(|sealed| Input {
            source: &sealed.spool,
            authorship: Authorship::Reporter,
            name: sealed.name.as_ref().map(Redacted::as_str),
            is_paste: sealed.is_paste,
        });
        let materials = Materials {
            stored: &[],
            inputs: &inputs.collect::<Vec<_>>(),
            withheld: prepared.withheld(),
            receipt_hash: &receipt.0,
            notices: Vec::new(),
            max_bytes: AT_ONCE_BYTES,
            when_too_large: TooLarge::Stops,
        };
        match ReportBuilder::build(self, materials) {
            Err(IntakeError::TooLarge) => Ok(None),
            Err(error) => Err(error.into()),
            Ok(mut builder) => match builder.unreadable.take() {
                Some(UnreadableInput { error, message }) => {
                    Err(ServiceError::Unreadable { code: ErrorCode::from(&error), message })
                }
                None => Ok(Some(builder)),
            },
        }
    }

    /// Writes the sources to the blob store, and returns their ids.
    async fn store_originals(
        &self,
        sources: Vec<&SpooledSource>,
        are_unread: bool,
    ) -> anyhow::Result<Vec<UploadId>> {
        let mut ids = Vec::new();
        for source in sources {
            // Reading an upload may show that its name holds a secret, so only one that waits keeps it.
            let name = if are_unread { source.name.as_ref() } else { None };
            let id = self.database.reserve_upload(name, source.size, source.is_paste).await?;
            self.blobs.put(id, &source.spool).await?;
            ids.push(id);
        }
        Ok(ids)
    }

    async fn queue(
        &self,
        mut transaction: Transaction,
        id: ReportId,
        upload_ids: &[UploadId],
        prepared: &Prepared,
    ) -> anyhow::Result<()> {
        let size: u64 = prepared.sources.iter().map(|source| source.size).sum();
        let lane = if size > super::read_uploads::SMALL_BYTES { Lane::Large } else { Lane::Small };
        let job =
            jobs::enqueue(&mut transaction, &Job::ReadUploads(ReadUploads { report: id }), lane).await?;
        let words = if prepared.hide.is_empty() {
            None
        } else {
            Some(Sealed::seal(&serde_json::to_vec(&prepared.hide)?, &self.keys.sealing)?)
        };
        uploads::attach(&mut transaction, upload_ids, id, Some(job), words.as_ref()).await?;
        transaction.commit().await?;
        self.new_job.notify_waiters();
        Ok(())
    }
}
