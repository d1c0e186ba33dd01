//! Taking in a report, or more files for one. Small ones are analysed at once; the rest wait sealed.

use std::io::{self, Write};
use std::sync::Arc;

use tftriage_engine::redact::{Redacted, SecretMemory};
use tftriage_intake::{IntakeError, MAX_FILES, ReceiptHash, Spool, SpoolWriter};

use super::builder::{Input, Materials, ReportBuilder, TooLarge, Unread};
use super::withheld::Withheld;
use crate::domain::access::Caller;
use crate::domain::{ReportId, Sealed, UploadId};
use crate::service::{ErrorCode, ReportView, Service, ServiceError};
use crate::store::Transaction;
use crate::store::jobs::{self, Lane};
use crate::store::reports::{self, NewReport, uploads};

/// How much plain text is answered within the request.
const AT_ONCE_BYTES: u64 = 1 << 20;
/// Far more than is shown, so that no secret is cut in half before it is recognised.
const MAX_TITLE_BYTES: usize = 64 << 10;

pub struct Attachment {
    name: Option<String>,
    is_paste: bool,
    content: SpoolWriter,
}

impl Attachment {
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A large upload is sealed as it comes, which would hold up the other requests on this thread.
        if self.content.length() + bytes.len() as u64 > AT_ONCE_BYTES {
            tokio::task::block_in_place(|| self.content.write_all(bytes))
        } else {
            self.content.write_all(bytes)
        }
    }
}

#[derive(Default)]
pub struct Submission {
    pub title: Option<String>,
    pub attachments: Vec<Attachment>,
    /// Words to hide in all that the submitter has provably written, now and later.
    pub hide: Vec<String>,
}

impl Submission {
    /// Many small files must not add up to much memory.
    pub fn attach(&mut self, mut attachment: Attachment) -> io::Result<()> {
        if self.attachments.iter().map(|earlier| earlier.content.length()).sum::<u64>() > AT_ONCE_BYTES {
            attachment.content.move_to_disk()?;
        }
        self.attachments.push(attachment);
        Ok(())
    }
}

struct SpooledSource {
    name: Option<Redacted>,
    is_paste: bool,
    size: u64,
    spool: Spool,
}

/// A submission with its names redacted and its content sealed.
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
    pub fn new_paste(&self) -> Attachment {
        Attachment { name: None, is_paste: true, content: SpoolWriter::new(self.keys.sealing.clone()) }
    }

    pub fn new_file(&self, name: Option<&str>) -> Attachment {
        Attachment { name: name.map(str::to_owned), is_paste: false, ..self.new_paste() }
    }

    /// Once this returns, the report is committed.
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
            let assembled = service.assemble_at_once(&prepared, receipt)?.map(ReportBuilder::finish);
            Ok::<_, ServiceError>((prepared, assembled))
        });
        let (prepared, assembled) = work.await??;

        if assembled.is_none() {
            self.require_queue_room().await?;
        }
        let id = ReportId::random();
        let mut kept: Vec<_> = prepared.sources.iter().collect();
        kept.retain(|source| assembled.is_none() || !source.is_paste && !self.retention.is_zero());
        let upload_ids = self.store_originals(kept, assembled.is_none()).await?;
        if let Some((outcome, parts)) = assembled {
            let report = NewReport { id, receipt, outcome, parts };
            return self.commit(report, upload_ids, caller).await;
        }
        let sealed_words = prepared.withheld().seal(&self.keys.sealing).map_err(IntakeError::Io)?;
        let mut transaction = self.database.begin_submission().await?;
        reports::insert(&mut transaction, id, None, receipt, sealed_words.as_ref()).await?;
        reports::list_as_waiting(&mut transaction, id).await?;
        self.queue(transaction, id, &upload_ids, &prepared).await?;
        self.view(id, &caller).await?.ok_or(ServiceError::NotFound)
    }

    /// Returns whether the report still exists.
    pub async fn add_to(
        self: &Arc<Self>,
        id: ReportId,
        submission: Submission,
    ) -> Result<bool, ServiceError> {
        self.require_storage().await?;
        self.require_queue_room().await?;
        let prepared = self.run_blocking(move |service| service.prepare(submission)).await??;
        let upload_ids = self.store_originals(prepared.sources.iter().collect(), true).await?;
        let mut transaction = self.database.begin().await?;
        let exists = reports::requeue(&mut transaction, id).await?;
        if exists {
            self.queue(transaction, id, &upload_ids, &prepared).await?;
        }
        Ok(exists)
    }

    fn prepare(&self, Submission { title, attachments, hide }: Submission) -> Result<Prepared, ServiceError> {
        if attachments.is_empty() || attachments.len() > MAX_FILES {
            return Err(
                if attachments.is_empty() { IntakeError::Empty } else { IntakeError::TooManyFiles }.into()
            );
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

    /// `None` if it is too large for that.
    fn assemble_at_once(
        &self,
        prepared: &Prepared,
        receipt: ReceiptHash,
    ) -> Result<Option<ReportBuilder>, ServiceError> {
        if prepared.sources.iter().map(|source| source.size).sum::<u64>() > AT_ONCE_BYTES {
            return Ok(None);
        }
        let inputs = prepared.sources.iter().map(|sealed| Input {
            source: &sealed.spool,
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
            Ok(mut builder) => match builder.unread.take() {
                Some(Unread { error, message }) => {
                    Err(ServiceError::Unreadable { code: ErrorCode::from(&error), message })
                }
                None => Ok(Some(builder)),
            },
        }
    }

    async fn store_originals(
        &self,
        sources: Vec<&SpooledSource>,
        are_unread: bool,
    ) -> anyhow::Result<Vec<UploadId>> {
        let mut ids = Vec::new();
        for source in sources {
            let id = self
                .database
                .reserve_upload(source.name.as_ref().filter(|_| are_unread), source.size, source.is_paste)
                .await?;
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
        let lane = if size > super::process::SMALL_BYTES { Lane::Large } else { Lane::Small };
        let job = jobs::enqueue(&mut transaction, id, lane).await?;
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
