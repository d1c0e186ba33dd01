//! One bug, and the forms that decide about it.

use std::str::FromStr;

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use strum::IntoEnumIterator;
use tftriage_engine::{Cause, Finding, Owner};

use super::{charts, markup};
use crate::domain::GroupId;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, LogEntry};
use crate::domain::changelogs::Fix;
use crate::domain::groups::{Group, GroupStatus, Issue};
use crate::domain::search::{ListedReport, Page, Selection};
use crate::service::groups::decide::{Change, Edit};
use crate::web::caller::{Id, Visitor};
use crate::web::list_query::ListQuery;
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "group.html")]
struct GroupPage {
    visitor: Visitor,
    group: Group,
    merged: Vec<Group>,
    similar: Vec<Group>,
    issues: Vec<Issue>,
    fixes: Vec<Fix>,
    reports: Page<ListedReport>,
    history: Vec<LogEntry>,
    error: Option<String>,
    /// What was typed into a form that was refused.
    typed: Fields,
}

impl GroupPage {
    fn latest(&self) -> Option<&Finding> {
        self.reports.items.first()?.matched()
    }

    fn action(&self, id: &GroupId) -> String {
        format!("/groups/{id}?csrf={}", self.visitor.csrf)
    }

    fn value<'v>(&'v self, name: &str, stored: &'v Option<String>) -> &'v str {
        self.typed.get(name).or(stored.as_deref()).unwrap_or_default()
    }
}

#[derive(Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    fn all<'f>(&'f self, name: &str) -> impl Iterator<Item = &'f str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// A field that is left out, sent empty, or sent with a value.
    fn optional<T: FromStr>(&self, name: &str) -> Result<Option<Option<T>>, Problem> {
        let parse =
            |value: &str| value.parse().map_err(|_| Problem::invalid("That is not one of the choices."));
        self.get(name)
            .map(|value| Some(value.trim()).filter(|value| !value.is_empty()).map(parse).transpose())
            .transpose()
    }

    fn edit(&self) -> Result<Edit, Problem> {
        let text = |name| self.get(name).unwrap_or_default().to_owned();
        Ok(match self.get("do").unwrap_or_default() {
            "note" => Edit::Note(text("note")),
            "merge" => {
                let number = text("into")
                    .trim()
                    .rsplit(['/', '#'])
                    .next()
                    .and_then(|number| number.parse::<i64>().ok());
                Edit::MergeInto(
                    number
                        .ok_or_else(|| Problem::invalid("Give the other group's number or address."))?
                        .into(),
                )
            }
            "unmerge" => Edit::Unmerge,
            "split" => Edit::Split(self.all("report").filter_map(|id| id.parse().ok()).collect()),
            "link" => Edit::Link(Issue {
                url: text("url"),
                is_public: self.get("is_public").is_some(),
                is_open: None,
            }),
            "unlink" => Edit::Unlink(text("url")),
            _ => Edit::Change(Change {
                status: self.optional("status")?.flatten(),
                fixed_in: self.optional("fixed_in")?,
                workaround: self.optional("workaround")?,
                corrected_cause: self.optional("corrected_cause")?,
                corrected_owner: self.optional("corrected_owner")?,
            }),
        })
    }
}

pub async fn show(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    query: ListQuery,
) -> Result<Response, Problem> {
    let page = page(&app, id, visitor, &query).await?;
    Ok(match page.group.merged_into {
        Some(other) => Redirect::to(&format!("/groups/{other}")).into_response(),
        None => page.into_response(),
    })
}

pub async fn edit(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    Form(fields): Form<Fields>,
) -> Result<Response, Problem> {
    let edited =
        async { Ok::<_, Problem>(app.service.edit_group(id, fields.edit()?, &maintainer.name).await?) };
    match edited.await {
        Ok(next) => Ok(Redirect::to(&format!("/groups/{next}")).into_response()),
        Err(problem) => {
            let page = page(&app, id, visitor, &ListQuery::default()).await?;
            Ok((problem.status, GroupPage { error: Some(problem.detail), typed: fields, ..page })
                .into_response())
        }
    }
}

async fn page(app: &App, id: GroupId, visitor: Visitor, query: &ListQuery) -> Result<GroupPage, Problem> {
    let database = &app.service.database;
    let group = database.group(id).await?.ok_or_else(Problem::not_found)?;
    let own = Selection {
        limit: 20,
        cursor: query.selection()?.cursor,
        ..ListQuery::of(&format!("group:{id}")).selection()?
    };
    let reports = database.list_reports(&own).await?;
    let latest: Vec<_> = reports.items.first().and_then(ListedReport::matched).into_iter().collect();
    Ok(GroupPage {
        visitor,
        group,
        merged: database.merged_groups(id).await?,
        similar: database.similar_groups(id).await?,
        issues: database.issues(id).await?,
        fixes: database.fixes(&latest).await?.concat(),
        history: database.log_entries(About::Group(id), None).await?,
        reports,
        error: None,
        typed: Fields::default(),
    })
}
