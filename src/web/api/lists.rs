//! Maintainers' lists and counts.

use axum::Json;
use axum::extract::State;
use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use super::documents::{List, ReportDocument};
use crate::domain::access::Maintainer;
use crate::domain::groups::Group;
use crate::domain::search::{Facets, Listed, Page};
use crate::web::extract::{BaseUrl, Id};
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

#[derive(Serialize, ToSchema)]
pub struct Day {
    day: NaiveDate,
    report_count: i64,
}

/// List reports
#[utoipa::path(get, path = "/api/v1/reports", operation_id = "list_reports", params(ListQuery), responses((status = 200, description = "A page", body = List<ReportDocument>)))]
pub async fn reports(
    State(app): State<App>,
    maintainer: Maintainer,
    base: BaseUrl,
    query: ListQuery,
) -> Result<Json<List<ReportDocument>>, Problem> {
    let Page { items, next } = app.service.list_reports(&query.selection()?, &maintainer).await?;
    Ok(List::with_next(
        items.into_iter().map(|report| ReportDocument::from_listed(report, &base)).collect(),
        next,
    ))
}

/// List groups
#[utoipa::path(get, path = "/api/v1/groups", operation_id = "list_groups", params(ListQuery), responses((status = 200, description = "A page", body = List<Group>)))]
pub async fn groups(
    State(app): State<App>,
    maintainer: Maintainer,
    query: ListQuery,
) -> Result<Json<List<Group>>, Problem> {
    let Page { items, next } = app.service.list_groups(&query.selection()?, &maintainer).await?;
    Ok(List::with_next(items, next))
}

/// Count the start of a list by provider, resource type, cause and status
#[utoipa::path(get, path = "/api/v1/facets/{list}", params(("list" = inline(Listed), Path), ListQuery), responses((status = 200, description = "The counts", body = Facets)))]
pub async fn facets(
    State(app): State<App>,
    maintainer: Maintainer,
    Id(listed): Id<Listed>,
    query: ListQuery,
) -> Result<Json<Facets>, Problem> {
    Ok(Json(app.service.count_facets(listed, &query.selection()?, &maintainer).await?))
}

/// Count the reports of each of the last 30 days
#[utoipa::path(get, path = "/api/v1/days", responses((status = 200, description = "The oldest first", body = List<Day>)))]
pub async fn days(State(app): State<App>, maintainer: Maintainer) -> Result<Json<List<Day>>, Problem> {
    let days = app.service.reports_per_day(&maintainer).await?.into_iter();
    Ok(List::whole(days.map(|count| Day { day: count.day, report_count: count.report_count }).collect()))
}
