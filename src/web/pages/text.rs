//! The paged viewer of a part's redacted text.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use serde::Deserialize;
use tftriage_intake::ReceiptKey;

use super::report::receipt_path;
use crate::domain::{PartNumber, ReportId};
use crate::service::reports::text::TextPage;
use crate::web::caller::Visitor;
use crate::web::extract::Id;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "text.html")]
pub struct Viewer {
    visitor: Visitor,
    page: TextPage,
    report_path: String,
}

#[derive(Deserialize)]
pub struct Position {
    #[serde(default)]
    line: u64,
}

pub async fn show(
    State(app): State<App>,
    Id((id, part)): Id<(ReportId, PartNumber)>,
    Query(position): Query<Position>,
    visitor: Visitor,
) -> Result<Viewer, Problem> {
    let report = app.service.read_report(id, &visitor.caller).await?;
    Ok(Viewer {
        page: app.service.text_page(&report, part, position.line).await?,
        report_path: format!("/reports/{id}"),
        visitor,
    })
}

pub async fn show_to_author(
    State(app): State<App>,
    Id((id, key, part)): Id<(ReportId, ReceiptKey, PartNumber)>,
    Query(position): Query<Position>,
) -> Result<Viewer, Problem> {
    let report = app.service.read_receipt(id, &key).await?;
    Ok(Viewer {
        visitor: Visitor::stranger(),
        report_path: receipt_path(id, &key),
        page: app.service.text_page(&report, part, position.line).await?,
    })
}
