//! The page of one group, with the forms that decide about it.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use strum::IntoEnumIterator;
use tftriage_engine::{Cause, Finding, Owner};

use super::group_form::Fields;
use super::{brief, charts, markup};
use crate::domain::GroupId;
use crate::domain::access::Maintainer;
use crate::domain::access_log::LogEntry;
use crate::domain::changelogs::Fix;
use crate::domain::groups::{Group, GroupStatus, Issue};
use crate::domain::search::{ListedReport, Page};
use crate::domain::sources::SourceAnswer;
use crate::service::groups::details::{GroupDetails, GroupEvidence};
use crate::service::reports::view::ReportView;
use crate::web::caller::Visitor;
use crate::web::extract::{BaseUrl, Id};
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
    latest: Option<ReportView>,
    brief: Option<String>,
    error: Option<String>,
    /// What was typed into a form that was refused.
    typed: Fields,
}

impl GroupPage {
    fn latest(&self) -> Option<&Finding> {
        self.latest.as_ref()?.finding_in(Some(self.group.id))
    }

    /// Returns what the source says about the latest report, unless that is about another of its bugs.
    fn source(&self) -> Option<&SourceAnswer> {
        let (answer, finding) = (self.latest.as_ref()?.source.as_ref()?, self.latest()?);
        (answer.inspection.is_none() || answer.about(finding.fingerprint.as_str()).is_some())
            .then_some(answer)
    }

    fn action(&self, id: &GroupId) -> String {
        format!("/groups/{id}?csrf={}", self.visitor.csrf)
    }

    fn value<'v>(&'v self, name: &str, stored: &'v Option<String>) -> &'v str {
        self.typed.get(name).or(stored.as_deref()).unwrap_or_default()
    }
}

/// Shows a group, or redirects to the one that it is merged into.
pub async fn show(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    query: ListQuery,
    base: BaseUrl,
) -> Result<Response, Problem> {
    let page = load_page(&app, id, visitor, &maintainer, &query, &base).await?;
    Ok(match page.group.merged_into {
        Some(other) => Redirect::to(&format!("/groups/{other}")).into_response(),
        None => page.into_response(),
    })
}

/// Carries out one of the page's forms. After an error, it shows the page again with what was typed.
pub async fn edit(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    base: BaseUrl,
    Form(fields): Form<Fields>,
) -> Result<Response, Problem> {
    let edited =
        async { Ok::<_, Problem>(app.service.edit_group(id, fields.to_edit()?, &maintainer.name).await?) };
    match edited.await {
        Ok(next) => Ok(Redirect::to(&format!("/groups/{next}")).into_response()),
        Err(problem) => {
            let page = load_page(&app, id, visitor, &maintainer, &ListQuery::default(), &base).await?;
            Ok((problem.status, GroupPage { error: Some(problem.detail), typed: fields, ..page })
                .into_response())
        }
    }
}

async fn load_page(
    app: &App,
    id: GroupId,
    visitor: Visitor,
    maintainer: &Maintainer,
    query: &ListQuery,
    base: &BaseUrl,
) -> Result<GroupPage, Problem> {
    let GroupDetails { group, merged, issues, history } = app.service.group_details(id, maintainer).await?;
    let GroupEvidence { reports, similar, fixes, latest } =
        app.service.group_evidence(id, query.selection()?.cursor, maintainer).await?;
    let brief = latest.as_ref().map(|report| brief::render(report, Some(&group), &base.0));
    let brief = brief.transpose().map_err(anyhow::Error::from)?.flatten();
    Ok(GroupPage {
        latest,
        brief,
        visitor,
        group,
        merged,
        similar,
        issues,
        fixes,
        reports,
        history,
        error: None,
        typed: Fields::default(),
    })
}
