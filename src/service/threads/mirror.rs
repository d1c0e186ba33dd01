//! Keeps a report that follows a thread on a forge. Each change makes it anew, so deleted text goes here too.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use tftriage_engine::redact::{Counts, SecretKind};
use tftriage_engine::{Cause, Finding};
use tftriage_intake::{MAX_UNPACKED_BYTES, Notice, ReceiptHash, ReceiptKey, Spool};

use crate::domain::access::Caller;
use crate::domain::groups::{Change, Edit};
use crate::domain::reports::Authorship;
use crate::domain::threads::Thread;
use crate::domain::{GroupId, ReportId};
use crate::service::reports::builder::{Input, Materials, ReportBuilder, TooLarge};
use crate::service::reports::view::ReportView;
use crate::service::reports::withheld::Withheld;
use crate::service::{Service, ServiceError};
use crate::store::reports::parts::{self, NewParts};
use crate::store::reports::{self, Outcome};
use crate::store::threads;

/// The secrets that flag a thread. Passwords are left out, since those in examples are rarely real.
const CREDENTIALS: [SecretKind; 3] = [SecretKind::PrivateKey, SecretKind::CloudKey, SecretKind::Token];

/// The text of a thread and the files that it links to.
pub struct ThreadContent {
    pub title: String,
    pub created_at: DateTime<Utc>,
    pub sources: Vec<ThreadSource>,
    /// A sentence about each file that could not be fetched.
    pub notices: Vec<String>,
}

/// A post, or a file that a post links to.
pub struct ThreadSource {
    pub name: String,
    pub authorship: Authorship,
    pub content: Spool,
}

/// A finding with the report that shows it and the group that it is filed under.
pub struct FiledFinding<'f> {
    pub finding: &'f Finding,
    pub report: ReportId,
    pub group: GroupId,
}

/// A thread's report before it is stored.
struct Analysed {
    outcome: Outcome,
    parts: NewParts,
    /// The secrets that stood unredacted in the thread.
    exposed: Counts,
}

impl Service {
    /// Makes a thread's report from its content, and flags the thread if that holds a new credential.
    pub async fn mirror_thread(
        self: &Arc<Self>,
        thread: &mut Thread,
        content: ThreadContent,
    ) -> anyhow::Result<ReportId> {
        // A report that exists still follows its thread when the storage is full, so that deleted text goes.
        if thread.report_id.is_none() {
            self.require_storage().await?;
        }
        let created_at = content.created_at;
        // Nobody has this receipt, so no ciphertext in a thread proves an author.
        let receipt = ReceiptKey::random().hash();
        let analysed = self.run_blocking(move |service| service.analyse_thread(content, receipt)).await??;

        if let Some(id) = thread.report_id {
            self.reanalyse(id).await?;
        }
        let mut transaction = self.database.begin().await?;
        let id = match thread.report_id {
            Some(id) if reports::lock(&mut transaction, id).await?.is_some() => id,
            _ => {
                let id = ReportId::random();
                reports::insert_queued(&mut transaction, id, Some(created_at), receipt, None).await?;
                let is_attached = threads::attach(&mut transaction, &thread.id, id).await?;
                anyhow::ensure!(is_attached, "the report was deleted meanwhile");
                id
            }
        };
        parts::delete(&mut transaction, id).await?;
        reports::complete(&mut transaction, id, &analysed.outcome, analysed.parts).await?;
        transaction.commit().await?;
        self.flag_new_credentials(thread, &analysed.exposed).await?;
        Ok(id)
    }

    fn analyse_thread(&self, content: ThreadContent, receipt: ReceiptHash) -> anyhow::Result<Analysed> {
        let inputs = content.sources.iter().map(|source| Input {
            source: &source.content,
            name: Some(&source.name),
            is_paste: false,
            authorship: source.authorship,
        });
        let materials = Materials {
            stored: &[],
            inputs: &inputs.collect::<Vec<_>>(),
            withheld: Withheld { title: Some(content.title), ..Withheld::default() },
            receipt_hash: &receipt.0,
            notices: content.notices.into_iter().map(Notice::public).collect(),
            max_bytes: MAX_UNPACKED_BYTES,
            when_too_large: TooLarge::IsLeftOut,
        };
        let builder = ReportBuilder::build(self, materials)?;
        let exposed = builder.exposed.clone();
        let (mut outcome, parts) = builder.diagnose();
        // Nothing is ever added to such a report, so it keeps nothing of its secrets.
        outcome.sealed_words = None;
        Ok(Analysed { outcome, parts, exposed })
    }

    async fn flag_new_credentials(&self, thread: &mut Thread, exposed: &Counts) -> anyhow::Result<()> {
        let count = CREDENTIALS.iter().filter_map(|kind| exposed.get(kind)).sum();
        // Editing a key out does not make it secret again, so only a maintainer clears the flag.
        if count > thread.state.credential_count {
            self.database.flag_credential(&thread.id, true).await?;
            thread.has_credential = true;
        }
        thread.state.credential_count = count;
        Ok(())
    }

    /// Returns what a stranger sees of a report. An older one is cleaned first, since the bot may quote it in public.
    pub async fn quotable_view(self: &Arc<Self>, id: ReportId) -> anyhow::Result<Option<ReportView>> {
        self.reanalyse(id).await?;
        self.find_report(id, &Caller::Stranger).await
    }

    /// Applies a decision that was made in a thread to the group of the thread's finding.
    pub async fn decide_on_finding(
        &self,
        filed: &FiledFinding<'_>,
        change: Change,
        actor: &str,
    ) -> Result<(), ServiceError> {
        let mut group = filed.group;
        // A group of undetermined findings holds all sorts of bugs, and would go on collecting them.
        if filed.finding.cause == Cause::Undetermined
            && self.database.group(group).await?.is_some_and(|group| group.fingerprint.is_some())
        {
            group = self.edit_group(group, Edit::Split(vec![filed.report]), actor).await?;
        }
        self.edit_group(group, Edit::Change(change), actor).await?;
        Ok(())
    }
}
