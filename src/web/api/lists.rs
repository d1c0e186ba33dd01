//! Maintainers' lists and counts.

use axum::Json;
use axum::extract::State;
use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use super::documents::ReportDocument;
use crate::domain::groups::Group;
use crate::domain::search::{Facets, Listed, Page};
use crate::web::caller::{BaseUrl, Id};
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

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

#[derive(Serialize, ToSchema)]
pub struct Day {
    day: NaiveDate,
    report_count: i64,
}

/// List reports
#[utoipa::path(get, path = "/api/v1/reports", operation_id = "list_reports", params(ListQuery), responses((status = 200, description = "A page", body = List<ReportDocument>)))]
pub async fn reports(
    State(app): State<App>,
    base: BaseUrl,
    query: ListQuery,
) -> Result<Json<List<ReportDocument>>, Problem> {
    let Page { items, next } = app.service.database.list_reports(&query.selection()?).await?;
    Ok(List::with_next(items.into_iter().map(|report| ReportDocument::listed(report, &base)).collect(), next))
}

/// List groups
#[utoipa::path(get, path = "/api/v1/groups", operation_id = "list_groups", params(ListQuery), responses((status = 200, description = "A page", body = List<Group>)))]
pub async fn groups(State(app): State<App>, query: ListQuery) -> Result<Json<List<Group>>, Problem> {
    let Page { items, next } = app.service.database.list_groups(&query.selection()?).await?;
    Ok(List::with_next(items, next))
}

/// Count the start of a list by provider, resource type, cause and status
#[utoipa::path(get, path = "/api/v1/facets/{list}", params(("list" = inline(Listed), Path), ListQuery), responses((status = 200, description = "The counts", body = Facets)))]
pub async fn facets(
    State(app): State<App>,
    Id(listed): Id<Listed>,
    query: ListQuery,
) -> Result<Json<Facets>, Problem> {
    Ok(Json(app.service.database.facets(&query.selection()?, listed).await?))
}

/// Count the reports of each of the last 30 days
#[utoipa::path(get, path = "/api/v1/days", responses((status = 200, description = "The oldest first", body = List<Day>)))]
pub async fn days(State(app): State<App>) -> Result<Json<List<Day>>, Problem> {
    let days = app.service.database.day_counts(30).await?.into_iter();
    Ok(List::whole(days.map(|count| Day { day: count.day, report_count: count.report_count }).collect()))
}
