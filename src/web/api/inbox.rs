//! The inbox, the issues that resemble a report, and alerts.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::body::Body;
use super::documents::List;
use crate::domain::access::{Caller, Maintainer};
use crate::domain::alerts::AlertDocument;
use crate::domain::inbox::{Choice, InboxIssue, Queue, QueueCount, SimilarIssue};
use crate::domain::threads::RepositoryName;
use crate::domain::triage::Suggestion;
use crate::domain::{AlertId, DecisionId, ReportId};
use crate::service::inbox::decide::Decided;
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem};

#[derive(Serialize, ToSchema)]
pub struct IssueDocument {
    #[serde(flatten)]
    issue: InboxIssue,
    /// What waits for a person. It is null for an issue that is closed or decided.
    suggestion: Option<Suggestion>,
    /// The name by which that suggestion is accepted or dismissed.
    key: Option<String>,
}

impl From<InboxIssue> for IssueDocument {
    fn from(issue: InboxIssue) -> Self {
        let suggestion = issue.open_suggestion();
        Self { issue, key: suggestion.as_ref().map(Suggestion::key), suggestion }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// `OWNER/REPO`.
    #[param(value_type = Option<String>)]
    repository: Option<RepositoryName>,
    /// The `next` of the page before.
    cursor: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    #[param(value_type = Option<i64>)]
    cursor: Option<AlertId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    /// False dismisses the suggestions.
    accept: bool,
    choices: Vec<Choice>,
}

type Issues = Result<Json<List<IssueDocument>>, Problem>;

async fn list(app: &App, queue: Option<Queue>, filter: Filter, maintainer: &Maintainer) -> Issues {
    let page = app.service.list_issues(queue, filter.repository.as_ref(), filter.cursor, maintainer).await?;
    Ok(List::with_next(page.issues.into_iter().map(IssueDocument::from).collect(), page.next))
}

/// Count the issues in each queue of the inbox
#[utoipa::path(get, path = "/api/v1/inbox", params(Filter),
    responses((status = 200, description = "Each queue", body = List<QueueCount>)))]
pub async fn queues(
    State(app): State<App>,
    maintainer: Maintainer,
    Query(filter): Query<Filter>,
) -> Result<Json<List<QueueCount>>, Problem> {
    Ok(List::whole(app.service.queue_counts(filter.repository.as_ref(), &maintainer).await?))
}

/// List the issues in a queue, the newest first
#[utoipa::path(get, path = "/api/v1/inbox/{queue}", params(("queue" = inline(Queue), Path), Filter),
    responses((status = 200, description = "A page", body = List<IssueDocument>)))]
pub async fn queue(
    State(app): State<App>,
    Id(queue): Id<Queue>,
    maintainer: Maintainer,
    Query(filter): Query<Filter>,
) -> Issues {
    list(&app, Some(queue), filter, &maintainer).await
}

/// List the issues that were decided last
#[utoipa::path(get, path = "/api/v1/decisions", params(Filter),
    responses((status = 200, description = "A page", body = List<IssueDocument>)))]
pub async fn decided(State(app): State<App>, maintainer: Maintainer, Query(filter): Query<Filter>) -> Issues {
    list(&app, None, filter, &maintainer).await
}

/// Accept or dismiss up to 200 suggestions
#[utoipa::path(post, path = "/api/v1/decisions", request_body = Answers,
    responses((status = 200, description = "What became of them", body = Decided)))]
pub async fn decide(
    State(app): State<App>,
    maintainer: Maintainer,
    Body(answers): Body<Answers>,
) -> Result<Json<Decided>, Problem> {
    Ok(Json(app.service.decide_issues(&answers.choices, answers.accept, &maintainer).await?))
}

/// Undo a decision
#[utoipa::path(delete, path = "/api/v1/decisions/{id}", params(("id" = i64, Path)),
    responses((status = 204, description = "Undone")))]
pub async fn undo(
    State(app): State<App>,
    Id(id): Id<DecisionId>,
    maintainer: Maintainer,
) -> Result<StatusCode, Problem> {
    app.service.undo_decision(id, &maintainer).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read the triage of the issue that a report follows
#[utoipa::path(get, path = "/api/v1/reports/{id}/issue", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "The issue", body = IssueDocument)))]
pub async fn issue(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    _: Maintainer,
) -> Result<Json<IssueDocument>, Problem> {
    Ok(Json(app.service.inbox_issue(id).await?.ok_or_else(Problem::not_found)?.into()))
}

/// List the public issues that resemble what the caller may read of a report
#[utoipa::path(get, path = "/api/v1/reports/{id}/similar", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "Up to three, the best first", body = List<SimilarIssue>)))]
pub async fn similar(
    State(app): State<App>,
    Id(id): Id<ReportId>,
    caller: Caller,
) -> Result<Json<List<SimilarIssue>>, Problem> {
    let report = app.service.read_report(id, &caller).await?;
    Ok(List::whole(app.service.similar_public_issues(&report).await?))
}

/// List alerts, the newest first
#[utoipa::path(get, path = "/api/v1/alerts", params(Paging),
    responses((status = 200, description = "A page", body = List<AlertDocument>)))]
pub async fn alerts(
    State(app): State<App>,
    maintainer: Maintainer,
    BaseUrl(base): BaseUrl,
    Query(paging): Query<Paging>,
) -> Result<Json<List<AlertDocument>>, Problem> {
    let page = app.service.alerts(paging.cursor, &maintainer).await?;
    Ok(List::with_next(page.alerts.iter().map(|alert| alert.document(&base)).collect(), page.next))
}
