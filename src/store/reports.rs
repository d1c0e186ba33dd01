//! Reports, their analyses and the groups of their findings.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use strum::{Display, EnumString, IntoStaticStr};

use super::{Database, GroupId, ReportId, Transaction, word};
use crate::analysis::{Analysis, Finding, Verdict};
use crate::intake::{Notice, ReceiptHash};
use crate::redact::Redacted;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Queued,
    Done,
    Failed,
}

/// What someone who may not read every part gets.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct View {
    /// Of the parts that they may read, if there are any.
    pub analysis: Option<Analysis>,
    /// One for each other ciphertext, made from that ciphertext alone.
    pub verdicts: Vec<Verdict>,
}

pub struct Report {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    pub receipt_hash: Vec<u8>,
    pub notices: Vec<Notice>,
    pub analysis: Option<Analysis>,
    pub public_view: Option<View>,
    pub author_view: Option<View>,
}

pub struct Outcome {
    pub analysis: Analysis,
    pub public_view: Option<View>,
    pub author_view: Option<View>,
    pub notices: Vec<Notice>,
    /// The start of the parts in clear, for searching.
    pub excerpts: Vec<Redacted>,
}

pub async fn insert(
    transaction: &mut Transaction,
    id: ReportId,
    title: Option<&Redacted>,
    receipt: ReceiptHash,
) -> sqlx::Result<()> {
    sqlx::query!(
        "INSERT INTO reports (id, status, title, receipt_hash) VALUES ($1, 'queued', $2, $3)",
        id.0,
        title.map(Redacted::as_str),
        &receipt.0[..],
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

/// Returns whether the report exists.
pub async fn set_status(
    transaction: &mut Transaction,
    id: ReportId,
    status: Status,
    error: Option<&str>,
) -> sqlx::Result<bool> {
    let updated = sqlx::query!(
        "UPDATE reports SET status = $2, error = $3 WHERE id = $1",
        id.0,
        <&str>::from(status),
        error
    )
    .execute(&mut **transaction)
    .await?;
    Ok(updated.rows_affected() == 1)
}

/// Keeps others from changing the report until the transaction ends. Returns whether it exists.
pub async fn lock(transaction: &mut Transaction, id: ReportId) -> sqlx::Result<bool> {
    Ok(sqlx::query!("SELECT id FROM reports WHERE id = $1 FOR UPDATE", id.0)
        .fetch_optional(&mut **transaction)
        .await?
        .is_some())
}

/// Replaces the analysis. The report stays queued if a file has been added meanwhile.
pub async fn complete(transaction: &mut Transaction, id: ReportId, outcome: &Outcome) -> sqlx::Result<()> {
    let Outcome { analysis, public_view, author_view, notices, excerpts } = outcome;
    let summaries = analysis.findings.iter().filter(|finding| !finding.noise).take(20).flat_map(search_words);
    let words = summaries.chain(excerpts.iter().map(Redacted::to_string)).collect::<Vec<_>>().join(" ");
    sqlx::query!(
        "UPDATE reports SET error = NULL, analysis = $2, public_view = $3, author_view = $4, notices = $5,
             provider = $6, resource_type = $7,
             search = to_tsvector('simple', regexp_replace(concat(title, ' ', $8::text), '[^[:alnum:]]+', ' ', 'g')),
             status = CASE WHEN EXISTS (SELECT FROM uploads WHERE report_id = $1 AND is_waiting) THEN 'queued' ELSE 'done' END
         WHERE id = $1",
        id.0,
        Json(analysis) as _,
        public_view.as_ref().map(Json) as _,
        author_view.as_ref().map(Json) as _,
        Json(notices) as _,
        analysis.subject.provider,
        analysis.subject.resource_type,
        words,
    )
    .execute(&mut **transaction)
    .await?;

    // Each view's findings get a group, so that having one tells nothing about the other parts.
    let views = [public_view, author_view].into_iter().flatten().filter_map(|view| view.analysis.as_ref());
    let fingerprints: Vec<_> = views.chain([analysis]).flat_map(fingerprints).collect();
    sqlx::query!(
        "INSERT INTO groups (fingerprint)
         SELECT DISTINCT fingerprint FROM unnest($1::text[]) AS fingerprint
         WHERE NOT EXISTS (SELECT FROM groups WHERE groups.fingerprint = fingerprint.fingerprint)
         ORDER BY fingerprint ON CONFLICT DO NOTHING",
        &fingerprints as _,
    )
    .execute(&mut **transaction)
    .await?;
    sqlx::query!("DELETE FROM findings WHERE report_id = $1", id.0).execute(&mut **transaction).await?;
    sqlx::query!(
        "INSERT INTO findings (report_id, rank, group_id, kind, provider, resource_type, cause)
         SELECT id, rank, (SELECT id FROM groups WHERE fingerprint = finding->>'fingerprint'),
             finding->>'kind', finding->>'provider', finding->>'resource_type', finding->>'cause'
         FROM reports, jsonb_array_elements(analysis->'findings') WITH ORDINALITY AS listed (finding, rank)
         WHERE id = $1 AND NOT (finding->'noise')::boolean",
        id.0,
    )
    .execute(&mut **transaction)
    .await?;
    Ok(())
}

fn search_words(finding: &Finding) -> impl Iterator<Item = String> {
    let message = finding
        .error
        .iter()
        .map(ToString::to_string)
        .chain(finding.stack.iter().filter_map(|stack| stack.message.clone()));
    [finding.summary.clone(), finding.cause.to_string()]
        .into_iter()
        .chain(message)
        .chain(finding.provider.clone())
}

fn fingerprints(analysis: &Analysis) -> impl Iterator<Item = &str> {
    analysis.findings.iter().filter(|finding| !finding.noise).map(|finding| finding.fingerprint.as_str())
}

impl Database {
    pub async fn report(&self, id: ReportId) -> sqlx::Result<Option<Report>> {
        let row = sqlx::query!(
            r#"SELECT created_at, status, error, title, receipt_hash, notices AS "notices: Json<Vec<Notice>>",
                   analysis AS "analysis: Json<Analysis>", public_view AS "public_view: Json<View>",
                   author_view AS "author_view: Json<View>"
               FROM reports WHERE id = $1"#,
            id.0,
        )
        .fetch_optional(&self.pool)
        .await?;
        let Some(row) = row else { return Ok(None) };
        Ok(Some(Report {
            id,
            created_at: row.created_at,
            status: word(&row.status)?,
            error: row.error,
            title: row.title,
            receipt_hash: row.receipt_hash,
            notices: row.notices.0,
            analysis: row.analysis.map(|json| json.0),
            public_view: row.public_view.map(|json| json.0),
            author_view: row.author_view.map(|json| json.0),
        }))
    }

    /// In the order of the findings.
    pub async fn group_ids(&self, analysis: &Analysis) -> sqlx::Result<Vec<GroupId>> {
        sqlx::query_scalar!(
            r#"SELECT id AS "id: GroupId" FROM groups WHERE fingerprint = ANY($1) ORDER BY array_position($1, fingerprint)"#,
            &fingerprints(analysis).collect::<Vec<_>>() as _,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Its uploads are left to expire at once.
    pub async fn delete_report(&self, id: ReportId) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        lock(&mut transaction, id).await?;
        sqlx::query!(
            "UPDATE uploads SET expires_at = now(), is_waiting = false, name = NULL, sealed_words = NULL WHERE report_id = $1",
            id.0
        )
        .execute(&mut *transaction)
        .await?;
        sqlx::query!("DELETE FROM reports WHERE id = $1", id.0).execute(&mut *transaction).await?;
        transaction.commit().await
    }
}
