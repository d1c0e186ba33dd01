//! Issues as the bot knows them, and its queue.

pub mod repositories;
pub mod upkeep;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::{Database, Lock, Transaction, Turn};
use crate::domain::{GroupId, ReportId};
use repositories::RepositoryName;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Thread {
    pub repository: RepositoryName,
    pub number: i64,
    pub report_id: Option<ReportId>,
    pub memory: Memory,
    /// It holds something that looks like a real key or token.
    pub has_credential: bool,
    /// The issue's own, at the last visit that was seen through.
    pub updated_at: Option<DateTime<Utc>>,
    pub due_at: Option<DateTime<Utc>>,
    pub summons: i64,
    pub tries: i32,
    pub error: Option<String>,
    pub visited_at: Option<DateTime<Utc>>,
    /// The service has made it due, and nothing has happened in the issue.
    pub is_upkeep_only: bool,
    /// A report that the bot's comment quotes has been cleaned or deleted since.
    pub is_comment_outdated: bool,
    /// A maintainer has deleted its report, which must not come back by itself.
    pub is_report_deleted: bool,
    /// From this time on, an issue that the forge does not find may count as deleted.
    pub deleted_if_missing_at: Option<DateTime<Utc>>,
    /// The visits that began and have not ended, with the one that is under way.
    pub interruptions: i32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub url: Option<String>,
    /// Of the text that the report was made from. It is keyed, so it cannot confirm a guess at a secret.
    pub content_hash: Option<String>,
    /// The issue's `updated_at` when its report was last made, by a visit or by an import.
    pub read_as_of: Option<DateTime<Utc>>,
    pub credential_count: u64,
    pub comment_id: Option<i64>,
    /// What the bot has to say, and the labels that it wants, whether or not it may write them.
    pub comment: Option<String>,
    pub wanted_labels: BTreeSet<String>,
    pub labels: BTreeMap<String, Label>,
    /// Each as its comment's id and a hash of its line.
    pub commands_done: BTreeSet<String>,
    /// Why the last command was not carried out.
    pub command_refusal: Option<String>,
    pub is_ignored: bool,
    pub duplicate_of: Option<i64>,
    /// The group that `duplicate` merged away.
    pub merged: Option<GroupId>,
}

impl Memory {
    /// Drops all that came from the issue's text. What the bot has done stays, so that it is not done twice.
    pub fn forget_text(&mut self) {
        self.comment = None;
        self.content_hash = None;
        self.read_as_of = None;
        self.command_refusal = None;
        self.wanted_labels.clear();
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// The bot was about to add it.
    Adding,
    Added,
    /// A person added it.
    Theirs,
    /// A person removed it.
    Refused,
}

#[derive(Clone, Copy)]
pub enum ThreadFilter {
    Latest,
    Failed,
    WithCredential,
}

impl Database {
    /// One process at a time has it, which makes writes to the forge serial.
    pub async fn bots_turn(&self) -> sqlx::Result<Turn> {
        Lock::Bot.turn(self).await
    }

    /// Makes a thread due, unless it has been read since it was last updated.
    pub async fn summon(
        &self,
        repository: &RepositoryName,
        number: i64,
        updated_at: Option<DateTime<Utc>>,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO threads AS old (repository, number, due_at) VALUES ($1, $2, now())
             ON CONFLICT (repository, number) DO UPDATE SET due_at = now(), summons = old.summons + 1, tries = 0, is_upkeep_only = false
             WHERE (old.updated_at >= $3) IS NOT TRUE",
            repository.0,
            number,
            updated_at,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Those of the groups' open issues that the bot looks after. They are spaced, so that new issues get their turn.
    pub async fn summon_groups(&self, groups: &[GroupId]) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET due_at = least(due_at, now() + interval '2 seconds' * (place - 1)), summons = summons + 1, tries = 0,
                 is_upkeep_only = false
             FROM (
                 SELECT report_id AS id, row_number() OVER (ORDER BY updated_at DESC) AS place FROM threads
                 WHERE updated_at IS NOT NULL
                     AND report_id IN (SELECT id FROM reports JOIN listings USING (position) WHERE group_id = ANY($1))
                     AND NOT EXISTS (SELECT FROM group_issues WHERE report_id = threads.report_id AND NOT is_open)
             ) AS affected
             WHERE report_id = id",
            groups as _,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Raises or takes down the flag for a credential. Returns whether that changed it.
    pub async fn flag_credential(
        &self,
        repository: &RepositoryName,
        number: i64,
        has_credential: bool,
    ) -> sqlx::Result<bool> {
        let updated = sqlx::query!(
            "UPDATE threads SET has_credential = $3 WHERE repository = $1 AND number = $2 AND has_credential <> $3",
            repository.0,
            number,
            has_credential
        );
        Ok(updated.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn has_due_thread(&self) -> sqlx::Result<bool> {
        sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM threads WHERE due_at <= now()) AS "due!""#)
            .fetch_one(&self.pool)
            .await
    }

    /// Begins a visit to the next thread that is due. It is counted first, in case it kills the process.
    ///
    /// Upkeep waits until the bot has been idle for three seconds. So the many threads of an upgrade
    /// neither hold up deliveries nor use up the forge's rate limit.
    pub async fn next_thread(&self, _: &Turn) -> sqlx::Result<Option<Thread>> {
        let thread = sqlx::query_scalar!(
            r#"UPDATE threads SET tries = tries + 1, interruptions = interruptions + 1
               WHERE (repository, number) = (
                   SELECT repository, number FROM threads
                   WHERE due_at <= now()
                       AND (NOT is_upkeep_only OR (SELECT max(visited_at) > now() - interval '3 seconds' FROM threads) IS NOT TRUE)
                   ORDER BY is_upkeep_only, due_at LIMIT 1
               )
               RETURNING to_jsonb(threads.*) AS "thread!: Json<Thread>""#
        );
        Ok(thread.fetch_optional(&self.pool).await?.map(|thread| thread.0))
    }

    /// Adds it if it is new, without making it due.
    pub async fn thread(&self, repository: &RepositoryName, number: i64) -> sqlx::Result<Thread> {
        let thread = sqlx::query_scalar!(
            r#"INSERT INTO threads (repository, number) VALUES ($1, $2) ON CONFLICT (repository, number) DO UPDATE SET number = $2
               RETURNING to_jsonb(threads.*) AS "thread!: Json<Thread>""#,
            repository.0,
            number,
        );
        Ok(thread.fetch_one(&self.pool).await?.0)
    }

    pub async fn thread_of(&self, report: ReportId) -> sqlx::Result<Option<Thread>> {
        let thread = sqlx::query_scalar!(
            r#"SELECT to_jsonb(threads) AS "thread!: Json<Thread>" FROM threads WHERE report_id = $1"#,
            report.0
        );
        Ok(thread.fetch_optional(&self.pool).await?.map(|thread| thread.0))
    }

    /// The 30 that were visited last.
    pub async fn threads(&self, filter: ThreadFilter) -> sqlx::Result<Vec<Thread>> {
        let threads = sqlx::query_scalar!(
            r#"SELECT to_jsonb(threads) AS "thread!: Json<Thread>" FROM threads
               WHERE visited_at IS NOT NULL AND (NOT $1 OR error IS NOT NULL) AND (NOT $2 OR has_credential) ORDER BY visited_at DESC LIMIT 30"#,
            matches!(filter, ThreadFilter::Failed),
            matches!(filter, ThreadFilter::WithCredential),
        );
        Ok(threads.fetch_all(&self.pool).await?.into_iter().map(|thread| thread.0).collect())
    }

    /// Stores the thread's memory, but no comment on a report that has been deleted meanwhile.
    pub async fn remember(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET memory = CASE WHEN is_report_deleted THEN $3::jsonb - 'comment' ELSE $3 END,
                 updated_at = $4, visited_at = now()
             WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number,
            Json(&thread.memory) as _,
            thread.updated_at,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Ends a visit. Without a time to try again, a failure stays until someone retries it.
    ///
    /// A thread that has been interrupted keeps one interruption until a visit succeeds.
    pub async fn leave_thread(
        &self,
        thread: &Thread,
        error: Option<&str>,
        again_in: Option<Duration>,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE threads SET error = $4, visited_at = now(), tries = CASE WHEN $4::text IS NULL THEN 0 ELSE tries END,
                 interruptions = CASE WHEN $4::text IS NULL THEN 0 ELSE (interruptions > 1)::integer END,
                 due_at = CASE WHEN summons = $3 THEN now() + make_interval(secs => $5) ELSE due_at END
             WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number,
            thread.summons,
            error,
            again_in.map(|delay| delay.as_secs_f64()),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    pub async fn forget_thread(&self, thread: &Thread) -> sqlx::Result<()> {
        sqlx::query!(
            "DELETE FROM threads WHERE repository = $1 AND number = $2",
            thread.repository.0,
            thread.number
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Links an issue to the groups of these findings of its report, and to no others. A maintainer's link wins.
    pub async fn link_thread(
        &self,
        report: ReportId,
        url: &str,
        is_public: bool,
        is_open: bool,
        fingerprints: &[&str],
    ) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        Lock::Grouping.share(&mut transaction).await?;
        sqlx::query!("DELETE FROM group_issues WHERE report_id = $1", report.0)
            .execute(&mut *transaction)
            .await?;
        sqlx::query!(
            "INSERT INTO group_issues
             SELECT DISTINCT home_id, $2, $3::boolean, id, $4::boolean FROM reports JOIN listings USING (position) WHERE id = $1 AND fingerprint = ANY($5) ON CONFLICT (group_id, url) DO UPDATE SET is_open = $4",
            report.0,
            url,
            is_public,
            is_open,
            fingerprints as _,
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }
}

/// Gives a thread its report, in the transaction that makes it. Returns false if the thread may have none.
pub async fn attach(transaction: &mut Transaction, thread: &Thread, report: ReportId) -> sqlx::Result<bool> {
    let updated = sqlx::query!(
        "UPDATE threads SET report_id = $3 WHERE repository = $1 AND number = $2 AND NOT is_report_deleted",
        thread.repository.0,
        thread.number,
        report.0
    );
    Ok(updated.execute(&mut **transaction).await?.rows_affected() == 1)
}
