//! The lists of groups and of reports. The address holds the whole view.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::{charts, markup};
use crate::domain::groups::{Group, Tally};
use crate::domain::search::{Cursor, Facets, Listed, ListedReport, Sort};
use crate::web::caller::Visitor;
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "list.html")]
struct ListPage {
    visitor: Visitor,
    listed: Listed,
    search: String,
    sort: Sort,
    error: Option<String>,
    facets: Option<Facets>,
    groups: Vec<Group>,
    reports: Vec<ListedReport>,
    next: Option<Cursor>,
}

impl ListPage {
    fn heading(&self) -> &'static str {
        if self.listed == Listed::Groups { "Groups" } else { "Reports" }
    }

    fn sorts(&self) -> &'static [(Sort, &'static str)] {
        match self.listed {
            Listed::Groups => &[
                (Sort::Latest, "Last seen"),
                (Sort::MostReports, "Most reports"),
                (Sort::Newest, "Newest"),
                (Sort::Oldest, "Oldest"),
            ],
            Listed::Reports => &[(Sort::Latest, "Newest"), (Sort::Oldest, "Oldest")],
        }
    }

    /// Each facet's heading, key and values.
    fn facet_lists(&self) -> Vec<(&'static str, &'static str, &[Tally])> {
        let lists = self.facets.iter().flat_map(|facets| {
            [
                ("Status", "status", &facets.statuses),
                ("Provider", "provider", &facets.providers),
                ("Cause", "cause", &facets.causes),
                ("Resource type", "type", &facets.resource_types),
            ]
        });
        lists
            .filter(|(.., values)| !values.is_empty())
            .map(|(heading, key, values)| (heading, key, &values[..values.len().min(8)]))
            .collect()
    }

    fn is_chosen(&self, key: &str, value: &str) -> bool {
        self.search.split(' ').any(|term| term.split_once(':') == Some((key, value)))
    }

    /// The search with this term added, or without it if it is there.
    fn toggled(&self, key: &str, value: &str) -> String {
        let term = format!("{key}:{value}");
        let others = self.search.split_whitespace().filter(|other| *other != term);
        others.chain((!self.is_chosen(key, value)).then_some(term.as_str())).collect::<Vec<_>>().join(" ")
    }
}

pub async fn groups(State(app): State<App>, visitor: Visitor, query: ListQuery) -> Result<Response, Problem> {
    show(&app, visitor, &query, Listed::Groups).await
}

pub async fn reports(
    State(app): State<App>,
    visitor: Visitor,
    query: ListQuery,
) -> Result<Response, Problem> {
    show(&app, visitor, &query, Listed::Reports).await
}

async fn show(app: &App, visitor: Visitor, query: &ListQuery, listed: Listed) -> Result<Response, Problem> {
    let mut page = ListPage {
        visitor,
        listed,
        search: query.search().replace(char::is_control, ""),
        sort: Sort::default(),
        error: None,
        facets: None,
        groups: Vec::new(),
        reports: Vec::new(),
        next: None,
    };
    let selection = match query.selection() {
        Ok(selection) => selection,
        Err(problem) => {
            return Ok(
                (StatusCode::BAD_REQUEST, ListPage { error: Some(problem.detail), ..page }).into_response()
            );
        }
    };
    let database = &app.service.database;
    let (facets, rows) = database.facets_and_page(&selection, listed).await?;
    (page.sort, page.facets, page.next) = (selection.sort, Some(facets), rows.next);
    match listed {
        Listed::Groups => page.groups = database.groups_on(rows).await?.items,
        Listed::Reports => page.reports = database.reports_on(rows).await?.items,
    }
    Ok(page.into_response())
}
