//! The paged viewer of a part's redacted text.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use serde::Deserialize;
use tftriage_intake::ReceiptKey;

use super::report::receipt_path;
use crate::domain::access::Caller;
use crate::domain::reports::Audience;
use crate::domain::{PartNumber, ReportId};
use crate::service::TextPage;
use crate::web::caller::{Id, Visitor};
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
    Ok(Viewer {
        page: page(&app, id, part, &position, &visitor.caller).await?,
        report_path: format!("/reports/{id}"),
        visitor,
    })
}

pub async fn show_to_author(
    State(app): State<App>,
    Id((id, key, part)): Id<(ReportId, ReceiptKey, PartNumber)>,
    Query(position): Query<Position>,
) -> Result<Viewer, Problem> {
    if app.view(id, &Caller::Holder(key.clone())).await?.audience != Audience::Author {
        return Err(Problem::not_found());
    }
    Ok(Viewer {
        visitor: Visitor::stranger(),
        report_path: receipt_path(id, &key),
        page: page(&app, id, part, &position, &Caller::Holder(key)).await?,
    })
}

async fn page(
    app: &App,
    id: ReportId,
    part: PartNumber,
    position: &Position,
    caller: &Caller,
) -> Result<TextPage, Problem> {
    let view = app.view(id, caller).await?;
    app.service.text_page(&view, part, position.line).await?.ok_or_else(Problem::not_found)
}
