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
    asked_line: Option<u64>,
}

#[derive(Deserialize)]
pub struct Position {
    /// The line to go to.
    line: Option<u64>,
    /// A line of the page to show, which is not marked.
    from: Option<u64>,
}

impl Position {
    fn start(&self) -> u64 {
        self.line.or(self.from).unwrap_or_default()
    }
}

pub async fn show(
    State(app): State<App>,
    Id((id, part)): Id<(ReportId, PartNumber)>,
    Query(position): Query<Position>,
    visitor: Visitor,
) -> Result<Viewer, Problem> {
    let report = app.service.read_report(id, &visitor.caller).await?;
    Ok(Viewer {
        asked_line: position.line,
        page: app.service.text_page(&report, part, position.start()).await?,
        report_path: format!("/reports/{id}"),
        visitor,
    })
}

pub async fn show_to_author(
    State(app): State<App>,
    Id((id, key, part)): Id<(ReportId, ReceiptKey, PartNumber)>,
    Query(position): Query<Position>,
    visitor: Visitor,
) -> Result<Viewer, Problem> {
    let report = app.service.read_receipt(id, &key).await?;
    Ok(Viewer {
        asked_line: position.line,
        visitor,
        report_path: receipt_path(id, &key),
        page: app.service.text_page(&report, part, position.start()).await?,
    })
}
