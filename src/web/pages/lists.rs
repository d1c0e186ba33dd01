//! The lists of groups and of reports. The address holds the whole view.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::paging::Paging;
use super::{charts, markup};
use crate::domain::access::Maintainer;
use crate::domain::groups::{Group, Tally};
use crate::domain::search::hints::{self, Hint};
use crate::domain::search::{Cursor, Facets, Listed, ListedReport, Sort};
use crate::service::lists::search::CountedPage;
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
    hint: Option<Hint>,
    paging: Paging,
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

    /// Returns each facet's heading, key and first values.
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

    /// Returns the search with this term added, or without it if it is there.
    fn toggled(&self, key: &str, value: &str) -> String {
        let term = format!("{key}:{value}");
        let others = self.search.split_whitespace().filter(|other| *other != term);
        others.chain((!self.is_chosen(key, value)).then_some(term.as_str())).collect::<Vec<_>>().join(" ")
    }
}

pub async fn groups(
    State(app): State<App>,
    visitor: Visitor,
    maintainer: Maintainer,
    query: ListQuery,
    paging: Paging,
) -> Result<Response, Problem> {
    show(&app, visitor, &maintainer, &query, paging, Listed::Groups).await
}

pub async fn reports(
    State(app): State<App>,
    visitor: Visitor,
    maintainer: Maintainer,
    query: ListQuery,
    paging: Paging,
) -> Result<Response, Problem> {
    show(&app, visitor, &maintainer, &query, paging, Listed::Reports).await
}

async fn show(
    app: &App,
    visitor: Visitor,
    maintainer: &Maintainer,
    query: &ListQuery,
    paging: Paging,
    listed: Listed,
) -> Result<Response, Problem> {
    let page = ListPage {
        visitor,
        listed,
        search: query.search().replace(char::is_control, ""),
        sort: Sort::default(),
        error: None,
        hint: None,
        paging,
        facets: None,
        groups: Vec::new(),
        reports: Vec::new(),
        next: None,
    };
    let selection = match query.selection() {
        Ok(selection) => selection,
        Err(problem) => {
            let hint = find_hint(app, maintainer, &page.search).await?;
            return Ok((StatusCode::BAD_REQUEST, ListPage { error: Some(problem.detail), hint, ..page })
                .into_response());
        }
    };
    let CountedPage { facets, groups, reports, next } =
        app.service.list_and_count(listed, &selection, maintainer).await?;
    let hint = if facets.counted == 0 { find_hint(app, maintainer, &page.search).await? } else { None };
    Ok(ListPage { sort: selection.sort, facets: Some(facets), groups, reports, next, hint, ..page }
        .into_response())
}

/// Compares a search's keys and values with those that the latest reports have.
async fn find_hint(app: &App, maintainer: &Maintainer, search: &str) -> Result<Option<Hint>, Problem> {
    if !search.contains(':') {
        return Ok(None);
    }
    let known =
        app.service.count_facets(Listed::Reports, &ListQuery::default().selection()?, maintainer).await?;
    Ok(hints::hint(search, &known))
}
