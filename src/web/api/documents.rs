//! The JSON forms of a report and of a list.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};
use tftriage_engine::{Analysis, Verdict};
use utoipa::ToSchema;

use crate::domain::groups::KnownBug;
use crate::domain::reports::Status;
use crate::domain::search::ListedReport;
use crate::domain::sources::SourceAnswer;
use crate::domain::{GroupId, PartNumber, ReportId};
use crate::service::reports::view::ReportView;
use crate::web::extract::BaseUrl;

/// A report, as far as the caller may see it.
#[derive(Serialize, ToSchema)]
pub struct ReportDocument {
    id: ReportId,
    pub url: String,
    /// The author's private link. Only the answer to a submission has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt_url: Option<String>,
    created_at: DateTime<Utc>,
    title: Option<String>,
    status: Status,
    error: Option<String>,
    group_ids: Vec<GroupId>,
    /// An `Analysis`. With `verdict_only`, its last findings are `VerdictFinding`s, and it may lack fields.
    /// Where the provider's source is connected, `source` is an `Inspection` with a `test`, or null.
    #[schema(value_type = Option<Object>)]
    analysis: Option<Value>,
    /// The fields that lists leave out.
    #[serde(flatten)]
    details: Option<Details>,
}

#[derive(Serialize, ToSchema)]
struct Details {
    notices: Vec<String>,
    parts: Vec<PartDocument>,
    known: Vec<KnownBug>,
}

#[derive(Serialize, ToSchema)]
struct PartDocument {
    number: PartNumber,
    name: Option<String>,
    lines: u64,
}

impl ReportDocument {
    pub fn from_view(view: ReportView, base: &BaseUrl) -> Self {
        let group_ids = view.group_ids();
        let parts = view.parts.into_iter().map(|part| PartDocument {
            number: part.number,
            name: part.name,
            lines: part.line_count,
        });
        Self {
            id: view.id,
            url: format!("{}/reports/{}", base.0, view.id),
            receipt_url: None,
            created_at: view.created_at,
            title: view.title,
            status: view.status,
            error: view.error,
            group_ids,
            analysis: (view.status == Status::Done)
                .then(|| with_source(with_verdicts(view.analysis.as_ref(), &view.verdicts), view.source)),
            details: Some(Details { notices: view.notices, parts: parts.collect(), known: view.known }),
        }
    }

    pub fn from_listed(report: ListedReport, base: &BaseUrl) -> Self {
        Self {
            id: report.id,
            url: format!("{}/reports/{}", base.0, report.id),
            receipt_url: None,
            created_at: report.created_at,
            title: report.title,
            status: report.status,
            error: report.error,
            group_ids: report.group_ids,
            analysis: match report.analysis {
                Some(analysis) if report.status == Status::Done => Some(json!(analysis)),
                _ => None,
            },
            details: None,
        }
    }
}

/// Adds what the provider's source says to an analysis.
fn with_source(mut analysis: Value, answer: Option<SourceAnswer>) -> Value {
    let Some(answer) = answer else { return analysis };
    analysis["source"] = json!(answer.inspection);
    analysis["source_pending"] = json!(answer.is_pending);
    match answer.error {
        Some(error) => analysis["source_error"] = json!(error),
        None if answer.inspection.is_some() => analysis["source"]["test"] = json!(answer.test),
        None => {}
    }
    analysis
}

/// Returns the analysis with the verdicts after its findings, in the same list and with fewer fields.
fn with_verdicts(analysis: Option<&Analysis>, verdicts: &[Verdict]) -> Value {
    let bare = || json!({ "terraform": null, "subject": { "provider": null, "resource_type": null }, "findings": [] });
    let mut document = analysis.map_or_else(bare, |analysis| json!(analysis));
    if verdicts.is_empty() {
        return document;
    }
    let withheld = || verdicts.iter().flat_map(|verdict| &verdict.findings);
    let readable = analysis.iter().flat_map(|analysis| &analysis.findings).map(|finding| json!(finding));
    document["findings"] = readable.chain(withheld().map(|finding| json!(finding))).collect();
    document["missing"] = json!(Verdict::still_missing(analysis, verdicts));
    document["verdict_only"] = json!(true);
    if document["terraform"].is_null() {
        document["terraform"] = json!(verdicts.iter().find_map(|verdict| verdict.terraform.as_ref()));
    }
    if document["subject"]["provider"].is_null()
        && let Some(first) = withheld().next()
    {
        document["subject"] = json!({ "provider": first.provider, "resource_type": first.resource_type });
    }
    document
}

#[derive(Serialize, ToSchema)]
pub struct List<T> {
    items: Vec<T>,
    /// The cursor of the next page.
    next: Option<String>,
}

impl<T> List<T> {
    pub fn whole(items: Vec<T>) -> Json<Self> {
        Self::with_next(items, None::<i64>)
    }

    pub fn with_next(items: Vec<T>, next: Option<impl ToString>) -> Json<Self> {
        Json(Self { items, next: next.map(|cursor| cursor.to_string()) })
    }
}
