//! The dashboard: what needs attention now, and what has come in.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;
use axum::response::{IntoResponse, Response};

use super::charts::{self, HeatMap};
use super::paging::Paging;
use super::{lists, markup};
use crate::domain::access::Maintainer;
use crate::domain::groups::Group;
use crate::domain::inbox::QueueCount;
use crate::domain::reports::DayCount;
use crate::domain::search::{Facets, ListedReport, Selection, Sort};
use crate::service::lists::overview::Overview;
use crate::web::caller::Visitor;
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

const QUEUES: [(&str, &str, Sort, &str); 4] = [
    ("Possibly regressed", "is:regressed", Sort::Latest, "No fixed bug has come back."),
    ("Crashes", "kind:panic is:open", Sort::Latest, "No crash is open."),
    ("Growing", "is:growing is:open", Sort::MostReports, "No bug is reported much more than last week."),
    ("New", "status:new", Sort::Newest, "Every group has a status."),
];

struct Queue {
    name: &'static str,
    search: &'static str,
    sort: Sort,
    if_empty: &'static str,
    groups: Vec<Group>,
}

#[derive(Template, WebTemplate)]
#[template(path = "overview.html")]
struct OverviewPage {
    visitor: Visitor,
    inbox: Vec<QueueCount>,
    is_bot_refused: bool,
    queues: Vec<Queue>,
    with_credential: usize,
    days: Vec<DayCount>,
    facets: Facets,
    heat_map: HeatMap,
    reports: Vec<ListedReport>,
}

impl OverviewPage {
    fn day_bars(&self) -> Vec<(&DayCount, i64)> {
        self.days.iter().zip(charts::scaled(self.days.iter().map(|day| &day.report_count), 100)).collect()
    }

    fn has_issues(&self) -> bool {
        self.inbox.iter().any(|tally| tally.count > 0)
    }

    fn busiest_day(&self) -> i64 {
        self.days.iter().map(|day| day.report_count).max().unwrap_or(0)
    }
}

/// Shows the dashboard or, if the address has a filter, the list of reports.
pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    maintainer: Maintainer,
    query: ListQuery,
    paging: Paging,
) -> Result<Response, Problem> {
    if !query.search().is_empty() {
        return lists::reports(State(app), visitor, maintainer, query, paging).await;
    }
    let mut queues = Vec::new();
    for (name, search, sort, if_empty) in QUEUES {
        let selection = Selection { sort, limit: 5, ..ListQuery::for_search(search).selection()? };
        let groups = app.service.list_groups(&selection, &maintainer).await?.items;
        queues.push(Queue { name, search, sort, if_empty, groups });
    }
    let Overview { latest_reports: reports, facets, days, issues_with_credential: with_credential } =
        app.service.overview(&maintainer).await?;
    let inbox = app.service.queue_counts(None, &maintainer).await?;
    let is_bot_refused =
        app.service.repositories().await?.iter().any(|repository| repository.access_error.is_some());
    let heat_map = HeatMap::from_facets(&facets);
    Ok(OverviewPage {
        visitor,
        inbox,
        is_bot_refused,
        queues,
        with_credential,
        days,
        facets,
        heat_map,
        reports,
    }
    .into_response())
}
