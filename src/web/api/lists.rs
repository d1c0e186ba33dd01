//! Maintainers' lists.

use axum::Json;
use axum::extract::State;
use serde::Serialize;

use super::documents::ReportDocument;
use crate::store::lists::{Group, Page};
use crate::triage::Maintainer;
use crate::web::caller::BaseUrl;
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

#[derive(Serialize)]
pub struct List<T> {
    items: Vec<T>,
    next: Option<String>,
}

fn list<T, D>(page: Page<T>, document: impl FnMut(T) -> D) -> Json<List<D>> {
    Json(List {
        items: page.items.into_iter().map(document).collect(),
        next: page.next.map(|cursor| cursor.to_string()),
    })
}

pub async fn reports(
    State(app): State<App>,
    _: Maintainer,
    base: BaseUrl,
    query: ListQuery,
) -> Result<Json<List<ReportDocument>>, Problem> {
    let page = app.service.database.list_reports(&query.filter, query.cursor, query.limit).await?;
    Ok(list(page, |report| ReportDocument::listed(report, &base)))
}

pub async fn groups(
    State(app): State<App>,
    _: Maintainer,
    query: ListQuery,
) -> Result<Json<List<Group>>, Problem> {
    Ok(list(app.service.database.list_groups(&query.filter, query.cursor, query.limit).await?, |group| group))
}
