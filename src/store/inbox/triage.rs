//! Stores issues' triage, and records when it is outdated.

use sqlx::types::Json;
use tftriage_engine::issues::Terms;
use tftriage_engine::search_words;

use super::{refile, terms};
use crate::domain::inbox::IssueToTriage;
use crate::domain::jobs::{Job, Lane, TriageIssue};
use crate::domain::threads::RepositoryName;
use crate::domain::triage::Triage;
use crate::domain::{GroupId, ProviderName, ReportId};
use crate::store::{Database, Transaction};

/// A longer name would not fit into an index entry.
const MAX_NAME_BYTES: usize = 200;

/// What was worked out about an issue.
#[derive(Default)]
pub struct Triaged {
    pub triage: Triage,
    pub terms: Terms,
    /// The provider whose releases may settle it.
    pub provider: Option<String>,
}

/// Outdates the triage of a report whose text has changed, if it follows an issue.
pub(in crate::store) async fn outdate(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!("UPDATE issues SET revision = revision + 1 WHERE report_id = $1", report.0)
        .execute(&mut **transaction)
        .await
        .map(drop)
}

/// Outdates the open issues of a provider, of whose releases something new is known.
pub(in crate::store) async fn outdate_provider(
    transaction: &mut Transaction,
    provider: &ProviderName,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE issues SET revision = revision + 1 WHERE is_open AND provider = $1",
        provider.as_str()
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Outdates all issues that a source is for, since the names of its types change how they are read.
pub(in crate::store) async fn outdate_source(
    transaction: &mut Transaction,
    provider: &ProviderName,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE issues SET revision = revision + 1
         WHERE provider = $1 OR repository = (SELECT location FROM sources WHERE provider = $1)",
        provider.as_str(),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Moves a repository's issues to its new name. Their terms are made from the name, and so are outdated.
pub(in crate::store) async fn rename_repository(
    transaction: &mut Transaction,
    former: &str,
    name: &RepositoryName,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE issues SET repository = $2, revision = revision + 1 WHERE repository = $1",
        former,
        name.as_str()
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Puts an issue back in the inbox whose author has replied to a request for information.
async fn end_request_for_information(transaction: &mut Transaction, report: ReportId) -> sqlx::Result<()> {
    sqlx::query!(
        "DELETE FROM inbox_decisions WHERE report_id = $1 AND is_accepted AND suggestion->>'kind' = 'missing_information'",
        report.0,
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

/// Lets searches find an issue by its number and, if it has no error, by its tracker's provider and its resource.
async fn list_under_subject(
    transaction: &mut Transaction,
    report: ReportId,
    number: i64,
    triaged: &Triaged,
) -> sqlx::Result<()> {
    let (provider, resource_type) =
        (triaged.provider.as_deref(), triaged.triage.reading.resource_type.as_deref());
    let names: Vec<_> =
        provider.into_iter().chain(resource_type).filter(|name| name.len() <= MAX_NAME_BYTES).collect();
    // A new analysis replaces these rows, and has the issue triaged again. Waiting for it could deadlock.
    sqlx::query!(
        "WITH own AS (SELECT position FROM reports WHERE id = $1 FOR SHARE SKIP LOCKED),
         listed AS (
             UPDATE listings SET provider = coalesce(provider, $2), resource_type = coalesce(resource_type, $3)
             WHERE position = (SELECT position FROM own) AND fingerprint IS NULL
         )
         UPDATE report_words SET words = words || array_to_tsvector(string_to_array($4, ' '))
         WHERE position = (SELECT position FROM own)",
        report.0,
        provider.filter(|name| names.contains(name)),
        resource_type.filter(|name| names.contains(name)),
        format!("{number} {}", search_words::distinct(&names)).trim().to_owned(),
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}

impl Database {
    /// Outdates the open issues after one that was stored late, and so may be their original.
    pub async fn outdate_issues_after(&self, repository: &RepositoryName, number: i64) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE issues SET revision = revision + 1 WHERE repository = $1 AND number > $2 AND is_open",
            repository.as_str(),
            number,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Outdates the open issues of groups that a maintainer has decided about.
    pub async fn outdate_issues_of_groups(&self, groups: &[GroupId]) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE issues SET revision = revision + 1
             WHERE is_open AND report_id IN (SELECT id FROM reports JOIN listings USING (position) WHERE group_id = ANY($1))",
            groups as _,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Queues some of the outdated issues, and returns whether there were any.
    ///
    /// The oldest come first, since an issue is compared with those before it.
    pub async fn enqueue_triages(&self) -> sqlx::Result<bool> {
        let outdated = sqlx::query_scalar!(
            r#"SELECT report_id AS "id: ReportId" FROM issues WHERE triaged_revision < revision
                   AND NOT EXISTS (SELECT FROM jobs WHERE report_id = issues.report_id AND kind = 'triage_issue')
               ORDER BY number LIMIT 100"#
        );
        let mut has_added = false;
        for report in outdated.fetch_all(&self.pool).await? {
            has_added |= self.enqueue_once(&Job::TriageIssue(TriageIssue { report }), Lane::Inbox).await?;
        }
        Ok(has_added)
    }

    /// Returns what is needed to triage the issue that a report follows.
    pub async fn issue_to_triage(&self, report: ReportId) -> sqlx::Result<Option<IssueToTriage>> {
        let issue = sqlx::query_scalar!(
            r#"SELECT to_jsonb(issue) AS "issue!: Json<IssueToTriage>" FROM (
                   SELECT repository, number, is_open, labelled_type, revision, triaged_revision < revision AS is_outdated,
                       EXISTS (SELECT FROM threads WHERE report_id = $1 AND linked_report_ids <> '{}') AS has_linked_report
                   FROM issues WHERE report_id = $1
               ) AS issue"#,
            report.0,
        );
        Ok(issue.fetch_optional(&self.pool).await?.map(|issue| issue.0))
    }

    /// Lets an issue's last triage count as current, or an empty one if it has none.
    pub async fn keep_last_triage(&self, report: ReportId) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query!("UPDATE issues SET triaged_revision = revision, triage = coalesce(triage, '{}') WHERE report_id = $1", report.0)
            .execute(&mut *transaction)
            .await?;
        refile(&mut transaction, report).await?;
        transaction.commit().await
    }

    /// Outdates the triage of an open issue, if that was finished before its source's answer came.
    pub async fn outdate_finished_triage(&self, report: ReportId) -> sqlx::Result<()> {
        sqlx::query!("UPDATE issues SET revision = revision + 1 WHERE report_id = $1 AND is_open AND triaged_revision = revision", report.0)
            .execute(&self.pool)
            .await
            .map(drop)
    }

    /// Stores an issue's triage, unless a newer one has been stored meanwhile.
    pub async fn keep_triage(
        &self,
        report: ReportId,
        issue: &IssueToTriage,
        triaged: &Triaged,
    ) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        let earlier = super::lock(&mut transaction, report).await?.and_then(|issue| issue.triage);
        let updated = sqlx::query!(
            "UPDATE issues SET triaged_revision = $2, triage = $3, provider = $4 WHERE report_id = $1 AND triaged_revision < $2",
            report.0,
            issue.revision,
            Json(&triaged.triage) as _,
            triaged.provider,
        );
        if updated.execute(&mut *transaction).await?.rows_affected() == 1 {
            if earlier.is_some_and(|earlier| earlier.author_part_count < triaged.triage.author_part_count) {
                end_request_for_information(&mut transaction, report).await?;
            }
            list_under_subject(&mut transaction, report, issue.thread.number, triaged).await?;
            terms::replace(&mut transaction, report, &issue.thread.repository, &triaged.terms).await?;
            refile(&mut transaction, report).await?;
        }
        transaction.commit().await?;

        // What has settled a duplicate may have settled its original.
        if let Some(original) = triaged.triage.likely_original.filter(|_| triaged.triage.shipped().is_some())
        {
            sqlx::query!(
                "UPDATE issues SET revision = revision + 1 WHERE repository = $1 AND number = $2 AND queue <> 'shipped'",
                issue.thread.repository.as_str(),
                original,
            )
            .execute(&self.pool)
            .await?;
        }
        Ok(())
    }
}
