//! Keeps what the tracker says of each issue: whether it is open, and its labelled type.

use sqlx::types::Json;

use super::refile;
use crate::domain::ReportId;
use crate::domain::inbox::IssueState;
use crate::domain::threads::RepositoryName;
use crate::store::Database;

impl Database {
    /// Adds the issue that a report follows, or updates its state.
    pub async fn record_issue(
        &self,
        report: ReportId,
        repository: &RepositoryName,
        state: IssueState,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO issues (report_id, repository, number, position, is_open, labelled_type, state_as_of)
             SELECT id, $2, $3, position, $4, $5, $6 FROM reports WHERE id = $1 FOR KEY SHARE
             ON CONFLICT DO NOTHING",
            report.0,
            repository.as_str(),
            state.number,
            state.is_open,
            state.labelled_type.map(<&str>::from),
            state.state_as_of,
        )
        .execute(&self.pool)
        .await?;
        self.update_states(repository, &[state], true).await
    }

    /// Updates the states of those of a repository's issues that are stored, from the tracker's list.
    pub async fn update_issue_states(
        &self,
        repository: &RepositoryName,
        states: &[IssueState],
    ) -> sqlx::Result<()> {
        self.update_states(repository, states, false).await
    }

    /// An issue that is reopened needs a person again, so what was accepted about it is taken back.
    ///
    /// Unless the bot's labels are left out of the states, their types count only for issues from before the inbox.
    async fn update_states(
        &self,
        repository: &RepositoryName,
        states: &[IssueState],
        lacks_own_labels: bool,
    ) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        let changed = sqlx::query_scalar!(
            r#"WITH changed AS (
                   SELECT report_id, new.is_open, type AS labelled_type, new.state_as_of, new.is_open AND NOT old.is_open AS is_reopened
                   FROM jsonb_to_recordset($2) AS new (number bigint, is_open boolean, labelled_type text, state_as_of timestamptz)
                   JOIN issues AS old ON old.repository = $1 AND old.number = new.number,
                   LATERAL (SELECT CASE WHEN $3 OR old.state_as_of = 'epoch' THEN new.labelled_type ELSE old.labelled_type END AS type) AS chosen
                   WHERE old.state_as_of <= new.state_as_of AND (old.is_open, old.labelled_type) IS DISTINCT FROM (new.is_open, type)
                   ORDER BY report_id FOR NO KEY UPDATE OF old
               ), taken_back AS (
                   DELETE FROM inbox_decisions
                   WHERE is_accepted AND report_id IN (SELECT report_id FROM changed WHERE is_reopened)
               ), relinked AS (
                   UPDATE group_issues SET is_open = changed.is_open FROM changed WHERE group_issues.report_id = changed.report_id
               )
               UPDATE issues SET is_open = changed.is_open, labelled_type = changed.labelled_type,
                   state_as_of = changed.state_as_of,
                   revision = revision + (is_reopened OR issues.labelled_type IS DISTINCT FROM changed.labelled_type)::integer
               FROM changed WHERE issues.report_id = changed.report_id
               RETURNING issues.report_id AS "id: ReportId""#,
            repository.as_str(),
            Json(states) as _,
            lacks_own_labels,
        );
        for report in changed.fetch_all(&mut *transaction).await? {
            refile(&mut transaction, report).await?;
        }
        transaction.commit().await
    }
}
