//! A report that follows a thread on a forge. Each change makes it anew, so deleted text goes here too.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::Service;
use super::assembly::{Assembly, Input};
use crate::intake::{ReceiptKey, Spool};
use crate::redact::{Counts, Redacted};
use crate::store::threads::{self, Thread};
use crate::store::{ReportId, parts, reports};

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
        let work = self.apart(move |service| {
            let title = Some(Redacted::line(&mirrored.title, &service.rules))
                .filter(|title| !title.as_str().is_empty());
            let mut assembly = Assembly::new(service, title.as_ref(), &receipt.0, Vec::new());
            mirrored.notices.into_iter().for_each(|text| assembly.note_in_public(text));
            let inputs = mirrored.sources.iter().map(|(name, source)| Input {
                source,
                name: Some(name),
                clear_rules: &service.rules,
            });
            assembly.read_what_can_be(service, &inputs.collect::<Vec<_>>())?;
            anyhow::Ok((assembly.exposed.clone(), assembly.finish()))
        });
        let (exposed, (outcome, new_parts)) = work.await??;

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
                reports::insert(&mut transaction, id, Some(created_at), None, receipt, None).await?;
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
