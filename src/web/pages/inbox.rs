//! The inbox: the issues that need a person, in queues by what is suggested.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::{Query, State};
use axum::response::Redirect;
use serde::Deserialize;

use super::fields::Fields;
use super::markup;
use super::paging::Paging;
use crate::domain::ReportId;
use crate::domain::access::Maintainer;
use crate::domain::inbox::{Choice, Queue, QueueCount};
use crate::domain::threads::{Repository, RepositoryName};
use crate::service::ServiceError;
use crate::service::inbox::lists::IssuePage;
use crate::web::caller::Visitor;
use crate::web::{App, Problem};

/// The list that an address asks for.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tab {
    Decided,
    #[serde(untagged)]
    Queue(Queue),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct View {
    /// Without it, the first queue that holds an issue is shown.
    queue: Option<Tab>,
    repository: Option<RepositoryName>,
    cursor: Option<i64>,
    /// The decisions that the last form made, with commas.
    accepted: String,
    dismissed: String,
    undone: usize,
    skipped: usize,
}

impl View {
    /// Returns the query for a queue, or for what was decided, within the same repository.
    fn query_for(&self, queue: Option<Queue>) -> String {
        let repository = self.repository.as_ref().map(|name| format!("&repository={name}"));
        format!("queue={}{}", tab_name(queue), repository.unwrap_or_default())
    }

    fn decided_ids(&self) -> Vec<i64> {
        ids(&self.accepted).chain(ids(&self.dismissed)).collect()
    }
}

fn tab_name(queue: Option<Queue>) -> String {
    queue.map_or("decided".to_owned(), |queue| queue.to_string())
}

fn ids(list: &str) -> impl Iterator<Item = i64> {
    list.split(',').filter_map(|id| id.parse().ok())
}

#[derive(Template, WebTemplate)]
#[template(path = "inbox.html")]
pub struct InboxPage {
    visitor: Visitor,
    view: View,
    /// It is `None` for the list of what was decided.
    queue: Option<Queue>,
    counts: Vec<QueueCount>,
    untriaged: i64,
    repositories: Vec<Repository>,
    page: IssuePage,
    paging: Paging,
}

impl InboxPage {
    /// Says what accepting does in this list.
    fn explanation(&self) -> &'static str {
        match self.queue {
            Some(Queue::Duplicates) => {
                "Accepting has the bot send the reporter to the original. Closing the issue is left to you."
            }
            Some(Queue::Shipped) => {
                "Accepting has the bot tell the reporter to upgrade. Closing the issue is left to you."
            }
            Some(Queue::Regressions) => {
                "An earlier version worked, or the error was thought to be fixed. Accept those that you take on."
            }
            Some(Queue::MissingInformation) => "Accepting has the bot ask for what is missing.",
            Some(Queue::Rest) => "These need a person to read them. Mark those that you have dealt with.",
            None => {
                "Undoing a decision puts an open issue back in the inbox, and corrects the bot's comment."
            }
        }
    }

    /// Returns whether an issue on this page is in a repository where the bot writes no comment.
    fn has_silent_repository(&self) -> bool {
        let is_silent = |repository: &&Repository| {
            !repository.effective_mode().may_comment() || repository.access_error.is_some()
        };
        let mut silent = self.repositories.iter().filter(is_silent);
        matches!(self.queue, Some(Queue::Duplicates | Queue::Shipped | Queue::MissingInformation))
            && silent.any(|repository| {
                self.page.issues.iter().any(|issue| issue.name.repository == repository.name)
            })
    }
}

pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    maintainer: Maintainer,
    Query(view): Query<View>,
    paging: Paging,
) -> Result<InboxPage, Problem> {
    let (service, repository) = (&app.service, view.repository.as_ref());
    let counts = service.queue_counts(repository, &maintainer).await?;
    let queue = match view.queue {
        Some(Tab::Decided) => None,
        Some(Tab::Queue(queue)) => Some(queue),
        None => counts.iter().find(|tally| tally.count > 0).or(counts.first()).map(|tally| tally.queue),
    };
    Ok(InboxPage {
        page: service.list_issues(queue, repository, view.cursor, &maintainer).await?,
        untriaged: service.untriaged_count(&maintainer).await?,
        repositories: service.repositories().await?,
        paging: paging.with("queue", tab_name(queue)),
        visitor,
        view,
        queue,
        counts,
    })
}

/// Accepts, dismisses or undoes, and goes back to the list or the report that the form was on.
///
/// A row's button names its own issue. One with an empty value stands for the chosen issues.
pub async fn decide(
    State(app): State<App>,
    maintainer: Maintainer,
    paging: Paging,
    Form(fields): Form<Fields>,
) -> Result<Redirect, Problem> {
    let outcome = match (fields.get("undo"), fields.get("accept").or(fields.get("dismiss"))) {
        (Some(list), _) => format!("undone={}", undo(&app, list, &maintainer).await?),
        (None, pressed) => {
            let values: Vec<_> = match pressed.filter(|value| !value.is_empty()) {
                Some(value) => vec![value],
                None => fields.all("chosen").collect(),
            };
            let choices: Vec<_> = values.into_iter().filter_map(parse_choice).collect();
            let decided =
                app.service.decide_issues(&choices, fields.get("accept").is_some(), &maintainer).await?;
            let ids: Vec<_> = decided.decision_ids.iter().map(ToString::to_string).collect();
            let answer = if fields.get("accept").is_some() { "accepted" } else { "dismissed" };
            format!("{answer}={}&skipped={}", ids.join(","), decided.skipped.len())
        }
    };
    Ok(Redirect::to(&match fields.optional::<ReportId>("report")?.flatten() {
        Some(report) => format!("/reports/{report}"),
        None => format!("/inbox?{}&{outcome}", paging.current()),
    }))
}

/// Undoes the decisions in a list, and returns how many were still there.
async fn undo(app: &App, list: &str, maintainer: &Maintainer) -> Result<usize, ServiceError> {
    let mut count = 0;
    for id in ids(list) {
        match app.service.undo_decision(id.into(), maintainer).await {
            Ok(()) => count += 1,
            Err(ServiceError::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(count)
}

fn parse_choice(value: &str) -> Option<Choice> {
    let (report, key) = value.split_once(' ')?;
    Some(Choice { report_id: report.parse().ok()?, key: key.to_owned() })
}
