//! Changing a group: its status and corrections, merges and splits.

use sqlx::types::Json;
use tftriage_engine::model::version;

use crate::domain::access_log::{About, Action, Actor};
use crate::domain::groups::{Decisions, Issue};
use crate::domain::release::ProductName;
use crate::domain::{GroupId, ReportId};
use crate::store::access::log;
use crate::store::{Database, Lock, Transaction};

/// A group that nobody else can change, nor add reports to, until this is committed or dropped.
pub struct GroupEditor {
    transaction: Transaction,
    pub id: GroupId,
    /// The end of its chain of merges, which may be itself.
    pub root: GroupId,
    pub decisions: Decisions,
}

impl Database {
    /// Locks a group for editing, if it exists.
    pub async fn edit_group(&self, id: GroupId) -> sqlx::Result<Option<GroupEditor>> {
        let mut transaction = self.begin().await?;
        Lock::Grouping.take(&mut transaction).await?;
        // It rewrites the same rows, in another order.
        Lock::Summaries.take(&mut transaction).await?;
        let row = sqlx::query!(
            r#"SELECT coalesce(root_id, id) AS "root!: GroupId", to_jsonb(groups) - 'words' AS "decisions!: Json<Decisions>"
               FROM groups WHERE id = $1"#,
            id.0
        );
        let row = row.fetch_optional(&mut *transaction).await?;
        Ok(row.map(|row| GroupEditor { transaction, id, root: row.root, decisions: row.decisions.0 }))
    }
}

impl GroupEditor {
    /// Stores the decisions.
    ///
    /// A new fixed version is held against all reports. After `clears_regression`, only later ones count.
    pub async fn decide(&mut self, decisions: &Decisions, clears_regression: bool) -> sqlx::Result<()> {
        if decisions.fixed_in != self.decisions.fixed_in {
            self.take_back_shipped().await?;
        }
        sqlx::query!(
            "UPDATE groups SET status = $2, fixed_in = $3, fixed_key = $4, workaround = $5, corrected_cause = $6,
                 corrected_owner = $7, fixed_product = $9,
                 status_at = CASE WHEN (fixed_in, fixed_product) IS DISTINCT FROM ($3, $9) THEN 'epoch'
                     WHEN $8 THEN clock_timestamp() ELSE status_at END
             WHERE id = $1",
            self.id.0,
            decisions.status.to_string(),
            decisions.fixed_in,
            version::key_of(decisions.fixed_in.as_deref()),
            decisions.workaround,
            decisions.corrected_cause.map(<&str>::from),
            decisions.corrected_owner.map(<&str>::from),
            clears_regression,
            decisions.fixed_product.as_ref().map(ProductName::as_str),
        )
        .execute(&mut *self.transaction)
        .await?;
        self.relist(self.root).await
    }

    /// Returns the end of a group's chain of merges, if the group exists.
    pub async fn root_of(&mut self, id: GroupId) -> sqlx::Result<Option<GroupId>> {
        sqlx::query_scalar!(
            r#"SELECT coalesce(root_id, id) AS "root!: GroupId" FROM groups WHERE id = $1"#,
            id.0
        )
        .fetch_optional(&mut *self.transaction)
        .await
    }

    /// Moves the group, with all that is merged into it, under another root; or, for `None`, out of its own.
    pub async fn move_under(&mut self, root: Option<GroupId>) -> sqlx::Result<()> {
        sqlx::query!(
            "WITH RECURSIVE tree AS (SELECT $1::bigint AS id UNION SELECT groups.id FROM groups JOIN tree ON merged_into = tree.id)
             UPDATE groups SET merged_into = CASE WHEN id = $1 THEN $2 ELSE merged_into END, root_id = nullif(coalesce($2, $1), id)
             WHERE id IN (SELECT id FROM tree)",
            self.id.0,
            root.map(|root| root.0),
        )
        .execute(&mut *self.transaction)
        .await?;
        self.relist(self.root).await?;
        self.mark_stale(root.unwrap_or(self.id)).await
    }

    /// Pins these of the group's reports to a new group. Returns that, and the number of its reports.
    pub async fn split(&mut self, reports: &[ReportId]) -> sqlx::Result<(GroupId, i64)> {
        let split = sqlx::query!(
            r#"WITH chosen AS (
                   SELECT id, position, fingerprint, home_id FROM reports JOIN listings USING (position) WHERE id = ANY($2) AND group_id = $1
               ), new AS (
                   INSERT INTO groups (found_cause)
                   SELECT found_cause FROM groups WHERE id = coalesce((SELECT min(home_id) FROM chosen), $1) RETURNING id
               ), pinned AS (
                   INSERT INTO pins AS old SELECT DISTINCT chosen.id, fingerprint, new.id, ARRAY[home_id] FROM chosen, new
                   ON CONFLICT (report_id, fingerprint) DO UPDATE
                   SET group_id = excluded.group_id, former_homes = old.former_homes || excluded.former_homes
               ), relinked AS (
                   UPDATE group_issues SET group_id = new.id FROM new WHERE (report_id, group_id) IN (SELECT DISTINCT ON (id) id, home_id FROM chosen)
               ), moved AS (
                   UPDATE listings SET home_id = new.id FROM new WHERE group_id = $1 AND position IN (SELECT position FROM chosen)
               )
               SELECT id AS "id: GroupId", (SELECT count(DISTINCT id) FROM chosen) AS "count!" FROM new"#,
            self.id.0,
            reports as _,
        )
        .fetch_one(&mut *self.transaction)
        .await?;
        self.relist(self.id).await?;
        self.mark_stale(split.id).await?;
        Ok((split.id, split.count))
    }

    pub async fn link(&mut self, issue: &Issue) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO group_issues VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            self.id.0,
            issue.url,
            issue.is_public
        )
        .execute(&mut *self.transaction)
        .await?;
        self.overrule_links(&issue.url, issue.is_public, false).await
    }

    pub async fn unlink(&mut self, url: &str) -> sqlx::Result<()> {
        self.overrule_links(url, false, true).await
    }

    /// Logs a change to a group. One by a person also marks the group as touched.
    pub async fn log(
        &mut self,
        actor: Actor<'_>,
        action: Action,
        group: GroupId,
        detail: &str,
    ) -> sqlx::Result<()> {
        if matches!(actor, Actor::Person(_)) {
            sqlx::query!("UPDATE groups SET is_touched = true WHERE id = $1", group.0)
                .execute(&mut *self.transaction)
                .await?;
        }
        log::write(&mut self.transaction, actor.name(), action, About::Group(group), detail).await
    }

    /// Commits the changes, and releases the group.
    pub async fn commit(self) -> sqlx::Result<()> {
        self.transaction.commit().await
    }

    /// Deletes the inbox's decisions that repeated the group's fixed version, which no longer holds.
    async fn take_back_shipped(&mut self) -> sqlx::Result<()> {
        sqlx::query!(
            "DELETE FROM inbox_decisions WHERE is_accepted AND suggestion->>'version' = $2
                 AND report_id IN (SELECT id FROM reports JOIN listings USING (position) WHERE group_id = $1)",
            self.id.0,
            self.decisions.fixed_in,
        )
        .execute(&mut *self.transaction)
        .await
        .map(drop)
    }

    /// Takes a link out of the bot's hands, by cutting it loose from its report.
    async fn overrule_links(&mut self, url: &str, is_public: bool, is_unlinked: bool) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE group_issues SET report_id = NULL, is_public = $3, is_unlinked = $4
             WHERE url = $2 AND group_id IN (SELECT id FROM groups WHERE id = $1 OR root_id = $1)",
            self.id.0,
            url,
            is_public,
            is_unlinked,
        )
        .execute(&mut *self.transaction)
        .await
        .map(drop)
    }

    /// Brings the listings that are filed under a group in line with their homes.
    async fn relist(&mut self, group: GroupId) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE listings SET group_id = root.id, cause = coalesce(root.corrected_cause, home.found_cause)
             FROM groups AS home JOIN groups AS root ON root.id = coalesce(home.root_id, home.id)
             WHERE listings.group_id = $1 AND home.id = home_id
                 AND (group_id, listings.cause) <> (root.id, coalesce(root.corrected_cause, home.found_cause))",
            group.0,
        )
        .execute(&mut *self.transaction)
        .await?;
        self.mark_stale(group).await
    }

    async fn mark_stale(&mut self, group: GroupId) -> sqlx::Result<()> {
        sqlx::query!("INSERT INTO stale_summaries (group_id) VALUES ($1)", group.0)
            .execute(&mut *self.transaction)
            .await
            .map(drop)
    }
}
