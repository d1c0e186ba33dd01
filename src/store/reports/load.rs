//! Loads a report whole. Only the service may see this form, which holds what every part says.

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use tftriage_engine::{ANALYSER_VERSION, Analysis};
use tftriage_intake::Notice;

use crate::domain::reports::{Part, Status, View};
use crate::domain::{ReportId, Sealed};
use crate::store::{Database, parse_enum};

/// A stored report, with the analysis of all its parts.
pub struct Report {
    pub id: ReportId,
    pub created_at: DateTime<Utc>,
    pub status: Status,
    pub error: Option<String>,
    pub title: Option<String>,
    pub receipt_hash: Vec<u8>,
    /// What is to be hidden in files that come later, and the title until it has been cleaned.
    pub sealed_words: Option<Sealed>,
    /// The number of analyses so far, by which work that began before one is recognised.
    pub revision: i32,
    /// Whether an older analyser made it.
    pub is_outdated: bool,
    pub notices: Vec<Notice>,
    pub analysis: Option<Analysis>,
    /// What strangers may see. Like the author's view, it is stored only if a part was encrypted.
    pub public_view: Option<View>,
    pub author_view: Option<View>,
    pub parts: Vec<Part>,
}

impl Database {
    pub async fn report(&self, id: ReportId) -> sqlx::Result<Option<Report>> {
        let row = sqlx::query!(
            r#"SELECT time_of(position) AS "created_at!", status, error, title, receipt_hash, sealed_words, revision, analyser_version, notices AS "notices: Json<Vec<Notice>>",
                   analysis AS "analysis: Json<Analysis>", public_view AS "public_view: Json<View>",
                   author_view AS "author_view: Json<View>",
                      to_json(ARRAY(SELECT parts FROM parts WHERE report_id = $1 ORDER BY number)) AS "parts!: Json<Vec<Part>>"
               FROM reports WHERE id = $1"#,
            id.0,
        )
        .fetch_optional(&self.pool)
        .await?;
        let Some(row) = row else { return Ok(None) };
        Ok(Some(Report {
            id,
            created_at: row.created_at,
            status: parse_enum(&row.status)?,
            error: row.error,
            title: row.title,
            receipt_hash: row.receipt_hash,
            sealed_words: row.sealed_words.map(Sealed::from_stored),
            revision: row.revision,
            is_outdated: row.analyser_version.is_some_and(|version| version < ANALYSER_VERSION.cast_signed()),
            notices: row.notices.0,
            analysis: row.analysis.map(|json| json.0),
            public_view: row.public_view.map(|json| json.0),
            author_view: row.author_view.map(|json| json.0),
            parts: row.parts.0,
        }))
    }
}
