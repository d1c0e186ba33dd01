//! The connected repositories, and their sealed answers about reports.

use sqlx::types::Json;
use tftriage_source::Summary;

use super::inbox::triage;
use super::{Database, Transaction};
use crate::domain::jobs::Inspect;
use crate::domain::sources::{ConnectedSource, Location};
use crate::domain::{ProviderName, ReportId, Sealed};

/// An answer, with the state that its source had then.
pub struct StoredAnswer {
    pub state: String,
    pub sealed: Sealed,
}

/// What a fetch brought.
pub struct Fetched {
    pub state: String,
    pub is_open_to_all: bool,
    /// What the repository holds. It is read only when the state has changed.
    pub summary: Option<Summary>,
}

/// Connects a provider to a repository. The answers of another repository are deleted with it.
pub async fn connect(
    transaction: &mut Transaction,
    provider: &ProviderName,
    location: &Location,
    may_be_public: bool,
) -> sqlx::Result<()> {
    triage::outdate_source(transaction, provider).await?;
    let (provider, location) = (provider.as_str(), location.to_string());
    sqlx::query!("DELETE FROM sources WHERE provider = $1 AND location <> $2", provider, location)
        .execute(&mut **transaction)
        .await?;
    sqlx::query!(
        "INSERT INTO sources (provider, location, may_be_public) VALUES ($1, $2, $3)
         ON CONFLICT (provider) DO UPDATE SET may_be_public = $3, checked_at = NULL",
        provider,
        location,
        may_be_public,
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

/// Removes a source with its answers, and returns whether there was one.
pub async fn disconnect(transaction: &mut Transaction, provider: &ProviderName) -> sqlx::Result<bool> {
    triage::outdate_source(transaction, provider).await?;
    let deleted = sqlx::query!("DELETE FROM sources WHERE provider = $1", provider.as_str());
    Ok(deleted.execute(&mut **transaction).await?.rows_affected() == 1)
}

/// Deletes the answers about a report whose text has changed.
pub(super) async fn delete_answers(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM inspections WHERE report_id = $1", report.0)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

impl Database {
    /// Lists the sources by their providers' names.
    pub async fn sources(&self) -> sqlx::Result<Vec<ConnectedSource>> {
        let rows = sqlx::query_scalar!(
            r#"SELECT to_json(source) AS "source!: Json<ConnectedSource>" FROM (
                   SELECT provider, location, may_be_public, is_open_to_all, state, newest_version, checked_at, error FROM sources
               ) AS source ORDER BY provider"#
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| row.0).collect())
    }

    /// Records a fetch that worked, unless the provider has been connected to another repository meanwhile.
    pub async fn record_fetch(&self, source: &ConnectedSource, fetched: &Fetched) -> sqlx::Result<()> {
        let summary = fetched.summary.as_ref();
        let mut transaction = self.begin().await?;
        sqlx::query!(
            "UPDATE sources SET state = $3, is_open_to_all = $4, checked_at = now(), error = NULL,
                 newest_version = CASE WHEN $5::text[] IS NULL THEN newest_version ELSE $6 END,
                 type_names = coalesce($5, type_names)
             WHERE provider = $1 AND location = $2",
            source.provider.as_str(),
            source.location.to_string(),
            fetched.state,
            fetched.is_open_to_all,
            summary.map(|summary| summary.type_names.as_slice()),
            summary.and_then(|summary| summary.newest_version.as_deref()),
        )
        .execute(&mut *transaction)
        .await?;
        if source.state.as_deref().is_none_or(str::is_empty)
            || source.is_open_to_all != fetched.is_open_to_all
        {
            triage::outdate_source(&mut transaction, &source.provider).await?;
        } else if summary.is_some_and(|summary| summary.newest_version != source.newest_version) {
            triage::outdate_provider(&mut transaction, &source.provider).await?;
        }
        transaction.commit().await
    }

    /// Lists the resources and data sources of a connected provider.
    pub async fn type_names(&self, provider: &ProviderName) -> sqlx::Result<Vec<String>> {
        let names =
            sqlx::query_scalar!("SELECT type_names FROM sources WHERE provider = $1", provider.as_str());
        Ok(names.fetch_optional(&self.pool).await?.unwrap_or_default())
    }

    /// Records a fetch that failed. The repository may have become private, so it counts as private for now.
    pub async fn record_failed_fetch(&self, source: &ConnectedSource, error: &str) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE sources SET is_open_to_all = false, checked_at = now(), error = $3 WHERE provider = $1 AND location = $2",
            source.provider.as_str(),
            source.location.to_string(),
            error,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn source_answer(&self, question: &Inspect) -> sqlx::Result<Option<StoredAnswer>> {
        let row = sqlx::query!(
            "SELECT state, sealed FROM inspections WHERE report_id = $1 AND audience = $2 AND provider = $3",
            question.report.0,
            question.audience.to_string(),
            question.provider.as_str(),
        );
        let row = row.fetch_optional(&self.pool).await?;
        Ok(row.map(|row| StoredAnswer { state: row.state, sealed: Sealed::from_stored(row.sealed) }))
    }

    /// Stores an answer, unless the report is past this revision or the source is past the answer's state.
    pub async fn keep_source_answer(
        &self,
        question: &Inspect,
        revision: i32,
        answer: &StoredAnswer,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "INSERT INTO inspections SELECT id, $2, provider, state, $5 FROM reports, sources
             WHERE id = $1 AND revision = $6 AND provider = $3 AND state = $4 FOR SHARE
             ON CONFLICT (report_id, audience, provider) DO UPDATE SET state = $4, sealed = $5",
            question.report.0,
            question.audience.to_string(),
            question.provider.as_str(),
            answer.state,
            answer.sealed.as_bytes(),
            revision,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
