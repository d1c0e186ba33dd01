//! A report that follows a thread on a forge. Each change makes it anew, so deleted text goes here too.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use tftriage_engine::redact::Counts;
use tftriage_intake::{MAX_UNPACKED_BYTES, Notice, ReceiptKey, Spool};

use crate::domain::ReportId;
use crate::service::Service;
use crate::service::reports::builder::{Input, Materials, ReportBuilder, TooLarge};
use crate::service::reports::withheld::Withheld;
use crate::store::reports::{self, parts};
use crate::store::threads::{self, Thread};

pub struct Mirrored {
    pub title: String,
    pub created_at: DateTime<Utc>,
    /// Each with its name.
    pub sources: Vec<(String, Spool)>,
    /// About what could not be fetched.
    pub notices: Vec<String>,
}

impl Service {
    /// Also gives what stood unredacted in the thread.
    pub async fn mirror(
        self: &Arc<Self>,
        thread: &Thread,
        mirrored: Mirrored,
    ) -> anyhow::Result<(ReportId, Counts)> {
        // A report that exists still follows its thread, so that deleted text goes even then.
        if thread.report_id.is_none() {
            self.require_storage().await?;
        }
        let created_at = mirrored.created_at;
        // Nobody has this receipt, so no ciphertext in a thread proves an author.
        let receipt = ReceiptKey::random().hash();
        let work = self.run_blocking(move |service| {
            let inputs = mirrored.sources.iter().map(|(name, source)| Input {
                source,
                name: Some(name),
                is_paste: false,
            });
            let materials = Materials {
                stored: &[],
                inputs: &inputs.collect::<Vec<_>>(),
                withheld: Withheld { title: Some(mirrored.title), ..Withheld::default() },
                receipt_hash: &receipt.0,
                notices: mirrored
                    .notices
                    .into_iter()
                    .map(|text| Notice { text, is_confidential: false })
                    .collect(),
                max_bytes: MAX_UNPACKED_BYTES,
                when_too_large: TooLarge::IsLeftOut,
            };
            let builder = ReportBuilder::build(service, materials)?;
            anyhow::Ok((builder.exposed.clone(), builder.finish()))
        });
        let (exposed, (mut outcome, new_parts)) = work.await??;
        // Nothing is ever added to such a report, so it keeps nothing of its secrets.
        outcome.sealed_words = None;

        if let Some(id) = thread.report_id
            && let Some(report) = self.database.report(id).await?
        {
            self.up_to_date(report).await?;
        }
        let mut transaction = self.database.begin().await?;
        let id = match thread.report_id {
            Some(id) if reports::lock(&mut transaction, id).await?.is_some() => id,
            _ => {
                let id = ReportId::random();
                reports::insert(&mut transaction, id, Some(created_at), receipt, None).await?;
                let is_attached = threads::attach(&mut transaction, thread, id).await?;
                anyhow::ensure!(is_attached, "the report was deleted meanwhile");
                id
            }
        };
        parts::delete(&mut transaction, id).await?;
        reports::complete(&mut transaction, id, &outcome, new_parts).await?;
        transaction.commit().await?;
        Ok((id, exposed))
    }
}
