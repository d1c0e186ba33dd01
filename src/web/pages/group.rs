//! The page of one group, with the form that decides about it.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Redirect, Response};
use strum::IntoEnumIterator;
use tftriage_engine::{Cause, Finding, Owner};

use super::fields::Fields;
use super::group_form::{GroupForm, initial_values};
use super::group_move::planned_move;
use super::paging::Paging;
use super::{brief, charts, markup};
use crate::domain::GroupId;
use crate::domain::access::Maintainer;
use crate::domain::access_log::LogEntry;
use crate::domain::changelogs::Fix;
use crate::domain::groups::{Conflict, Group, GroupStatus, Issue, SplitOff};
use crate::domain::release::ProductName;
use crate::domain::search::{ListedReport, Page};
use crate::domain::sources::SourceAnswer;
use crate::service::ServiceError;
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
    split_off: Vec<SplitOff>,
    paging: Paging,
    is_saved: bool,
    error: Option<String>,
    conflicts: Vec<Conflict>,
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

    /// Returns what a field shows: what was typed into it, or else what is stored.
    fn value(&self, name: &str) -> String {
        let stored = initial_values(&self.group.decisions).into_iter().find(|(field, _)| *field == name);
        self.typed.get(name).map(str::to_owned).or(stored.map(|(_, value)| value)).unwrap_or_default()
    }

    fn versions_heading(&self) -> String {
        self.group
            .provider
            .as_ref()
            .map_or("Provider versions".to_owned(), |name| format!("Versions of {name}"))
    }

    fn seen(&self) -> String {
        serde_json::json!(self.group.decisions).to_string()
    }

    /// Lists the products that a fixed version could be of, the likeliest first.
    fn products(&self) -> Vec<ProductName> {
        let to_fix = self.latest().map(ProductName::to_fix).filter(|_| self.group.providers.len() <= 1);
        let providers = self
            .group
            .providers
            .iter()
            .take(20)
            .chain(self.latest().and_then(|finding| finding.provider.as_ref()));
        let all = self.group.decisions.fixed_product.clone().into_iter().chain(to_fix);
        let mut products = Vec::new();
        for product in all.chain(providers.map(|name| ProductName::named(name))).chain([ProductName::core()])
        {
            if !products.contains(&product) {
                products.push(product);
            }
        }
        products
    }
}

/// Shows a group, or redirects to the one that it is merged into.
pub async fn show(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    (query, paging, RawQuery(raw)): (ListQuery, Paging, RawQuery),
    base: BaseUrl,
) -> Result<Response, Problem> {
    let page = load_page(&app, id, visitor, &maintainer, &query, &base).await?;
    Ok(match page.group.merged_into {
        Some(other) => Redirect::to(&format!("/groups/{other}")).into_response(),
        None => GroupPage { paging, is_saved: raw.as_deref() == Some("saved"), ..page }.into_response(),
    })
}

/// Carries out the page's form. After an error, it shows the page again with what was typed.
pub async fn edit(
    State(app): State<App>,
    Id(id): Id<GroupId>,
    visitor: Visitor,
    maintainer: Maintainer,
    base: BaseUrl,
    Form(fields): Form<Fields>,
) -> Result<Response, Problem> {
    let form = GroupForm::new(fields);
    let mut conflicts = Vec::new();
    match carry_out(&app, id, &form, &maintainer, &mut conflicts).await {
        Ok(next) => Ok(Redirect::to(&next).into_response()),
        Err(problem) => {
            let page = load_page(&app, id, visitor, &maintainer, &ListQuery::default(), &base).await?;
            Ok((
                problem.status,
                GroupPage { error: Some(problem.detail), conflicts, typed: form.typed, ..page },
            )
                .into_response())
        }
    }
}

/// Makes a form's edits, and returns the address to go to. It fills in `conflicts` if they are why it fails.
async fn carry_out(
    app: &App,
    id: GroupId,
    form: &GroupForm,
    maintainer: &Maintainer,
    conflicts: &mut Vec<Conflict>,
) -> Result<String, Problem> {
    let preview = form.move_to_preview(id)?;
    // A move that cannot be made is refused here, where what was typed is still at hand.
    if let Some((group, query)) = &preview {
        app.service.preview_move(*group, &planned_move(query)?, maintainer).await?;
    }
    let mut next = id;
    for edit in form.edits()? {
        let mut edited = app.service.edit_group(id, edit, &maintainer.name).await;
        if let Err(ServiceError::Conflict(found)) = &mut edited {
            conflicts.append(found);
        }
        next = edited?;
    }
    Ok(match preview {
        Some((group, query)) => {
            format!(
                "/groups/{group}/move?{}",
                form_urlencoded::Serializer::new(String::new()).extend_pairs(query.0).finish()
            )
        }
        None => format!("/groups/{next}?saved"),
    })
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
    let GroupEvidence { reports, similar, split_off, fixes, latest } =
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
        split_off,
        paging: Paging::default(),
        is_saved: false,
        error: None,
        conflicts: Vec::new(),
        typed: Fields::default(),
    })
}
