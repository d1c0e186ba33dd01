//! Maintainers' decisions about issues.

use sqlx::types::Json;

use super::{Listed, refile};
use crate::domain::inbox::Origin;
use crate::domain::threads::RepositoryName;
use crate::domain::triage::Suggestion;
use crate::domain::{DecisionId, ReportId};
use crate::store::{Database, Transaction};

pub struct NewDecision<'d> {
    pub suggestion: &'d Suggestion,
    pub is_accepted: bool,
    pub origin: Origin,
    pub actor: &'d str,
}

/// Adds a decision about an issue that the transaction has locked.
pub async fn insert(
    transaction: &mut Transaction,
    report: ReportId,
    decision: &NewDecision<'_>,
) -> sqlx::Result<DecisionId> {
    let id = sqlx::query_scalar!(
        r#"INSERT INTO inbox_decisions (report_id, suggestion, is_accepted, origin, actor) VALUES ($1, $2, $3, $4, $5)
           RETURNING id AS "id: DecisionId""#,
        report.0,
        Json(decision.suggestion) as _,
        decision.is_accepted,
        decision.origin.to_string(),
        decision.actor,
    );
    let id = id.fetch_one(&mut **transaction).await?;
    refile(transaction, report).await?;
    Ok(id)
}

/// Removes a decision about an issue that the transaction has locked.
pub async fn delete(transaction: &mut Transaction, report: ReportId, id: DecisionId) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM inbox_decisions WHERE id = $1", id.0).execute(&mut **transaction).await?;
    refile(transaction, report).await
}

impl Database {
    /// Returns the report of the issue that a decision is about.
    pub async fn decided_report(&self, id: DecisionId) -> sqlx::Result<Option<ReportId>> {
        sqlx::query_scalar!(r#"SELECT report_id AS "id: ReportId" FROM inbox_decisions WHERE id = $1"#, id.0)
            .fetch_optional(&self.pool)
            .await
    }

    /// Lists the issues that have a decision, by their latest one.
    pub async fn list_decided(
        &self,
        repository: Option<&RepositoryName>,
        cursor: Option<i64>,
        limit: i64,
    ) -> sqlx::Result<Vec<Listed>> {
        sqlx::query_as!(
            Listed,
            r#"SELECT report_id AS "report: ReportId", id AS cursor FROM inbox_decisions AS decision
               WHERE id < $2 AND id = (SELECT max(id) FROM inbox_decisions WHERE report_id = decision.report_id)
                   AND ($1::text IS NULL OR $1 = (SELECT repository FROM issues WHERE report_id = decision.report_id))
               ORDER BY id DESC LIMIT $3"#,
            repository.map(RepositoryName::as_str),
            cursor.unwrap_or(i64::MAX),
            limit,
        )
        .fetch_all(&self.pool)
        .await
    }
}
