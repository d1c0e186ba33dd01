//! What needs attention now, and what has come in.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;
use axum::response::{IntoResponse, Response};

use super::charts::{self, HeatMap};
use super::{lists, markup};
use crate::domain::groups::Group;
use crate::domain::reports::DayCount;
use crate::domain::search::{Facets, Listed, ListedReport, Selection, Sort};
use crate::store::threads::ThreadFilter;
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
struct Overview {
    visitor: Visitor,
    queues: Vec<Queue>,
    with_credential: usize,
    days: Vec<DayCount>,
    facets: Facets,
    heat_map: HeatMap,
    reports: Vec<ListedReport>,
}

impl Overview {
    fn day_bars(&self) -> Vec<(&DayCount, i64)> {
        self.days.iter().zip(charts::scaled(self.days.iter().map(|day| &day.report_count), 100)).collect()
    }

    fn busiest_day(&self) -> i64 {
        self.days.iter().map(|day| day.report_count).max().unwrap_or(0)
    }
}

/// With a filter, it is the list of reports.
pub async fn show(State(app): State<App>, visitor: Visitor, query: ListQuery) -> Result<Response, Problem> {
    if !query.search().is_empty() {
        return lists::reports(State(app), visitor, query).await;
    }
    let database = &app.service.database;
    let mut queues = Vec::new();
    for (name, search, sort, if_empty) in QUEUES {
        let groups = database
            .list_groups(&Selection { sort, limit: 5, ..ListQuery::of(search).selection()? })
            .await?
            .items;
        queues.push(Queue { name, search, sort, if_empty, groups });
    }
    let latest = Selection { limit: 10, ..ListQuery::default().selection()? };
    let (facets, rows) = database.facets_and_page(&latest, Listed::Reports).await?;
    let (days, reports) = (database.day_counts(30).await?, database.reports_on(rows).await?.items);
    let with_credential = database.threads(ThreadFilter::WithCredential).await?.len();
    Ok(Overview { visitor, with_credential, queues, days, heat_map: HeatMap::of(&facets), facets, reports }
        .into_response())
}
