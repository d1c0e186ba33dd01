//! The admins' pages.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::{Multipart, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::markup;
use super::paging::Paging;
use crate::domain::access::{Credential, Maintainer, Purpose, Role};
use crate::domain::access_log::LogEntry;
use crate::domain::changelogs::Changelog;
use crate::domain::sources::ConnectedSource;
use crate::service::ServiceError;
use crate::web::caller::Visitor;
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem};

#[derive(Template, WebTemplate)]
#[template(path = "settings.html")]
pub struct SettingsPage {
    visitor: Visitor,
    tokens: Vec<Credential>,
    changelogs: Vec<Changelog>,
    sources: Vec<ConnectedSource>,
    has_oauth: bool,
    outcome: Option<Result<Success, String>>,
}

/// What a form has achieved.
struct Success {
    text: String,
    /// A new token or link, which can be shown only now.
    secret: Option<String>,
}

#[derive(Template, WebTemplate)]
#[template(path = "log.html")]
pub struct LogPage {
    visitor: Visitor,
    entries: Vec<LogEntry>,
    paging: Paging,
}

#[derive(Deserialize)]
pub struct Grant {
    name: String,
    role: Role,
    what: Granted,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Granted {
    Link,
    Token,
}

#[derive(Deserialize)]
pub struct Connection {
    provider: String,
    repository: String,
    may_be_public: Option<String>,
}

#[derive(Deserialize)]
pub struct LogQuery {
    cursor: Option<i64>,
}

pub async fn show(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
) -> Result<SettingsPage, Problem> {
    let tokens = app.service.admin(&admin)?.credentials(Purpose::ApiToken).await?;
    let changelogs = app.service.changelogs(&admin).await?;
    let sources = app.service.sources(&admin).await?;
    Ok(SettingsPage {
        visitor,
        tokens,
        changelogs,
        sources,
        has_oauth: app.settings.oauth.is_some(),
        outcome: None,
    })
}

/// Shows the settings with the outcome of a form. It does not redirect, since a new secret can be shown only
/// now.
async fn show_outcome(
    app: App,
    visitor: Visitor,
    admin: Maintainer,
    outcome: Result<Success, ServiceError>,
) -> Result<Response, Problem> {
    let outcome = outcome.map_err(Problem::from);
    let status = outcome.as_ref().err().map(|problem| problem.status).unwrap_or_default();
    let page = SettingsPage {
        outcome: Some(outcome.map_err(|problem| problem.detail)),
        ..show(State(app), visitor, admin).await?
    };
    Ok((status, page).into_response())
}

pub async fn grant(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    BaseUrl(base): BaseUrl,
    Form(grant): Form<Grant>,
) -> Result<Response, Problem> {
    let granter = app.service.admin(&admin)?;
    let outcome = match grant.what {
        Granted::Token => granter.create_token(&grant.name, grant.role).await.map(|token| Success {
            text: "Copy the token now. It cannot be shown again.".to_owned(),
            secret: Some(token),
        }),
        Granted::Link => granter.create_sign_in_link(&grant.name, grant.role).await.map(|path| Success {
            text: "This link works once, within a day.".to_owned(),
            secret: Some(format!("{base}{path}")),
        }),
    };
    show_outcome(app, visitor, admin, outcome).await
}

pub async fn revoke(State(app): State<App>, Id(id): Id<i64>, admin: Maintainer) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.revoke(Purpose::ApiToken, id).await?;
    Ok(Redirect::to("/settings"))
}

pub async fn import(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    mut form: Multipart,
) -> Result<Response, Problem> {
    let (mut provider, mut file) = (String::new(), Vec::new());
    while let Some(field) = form.next_field().await? {
        match field.name() {
            Some("provider") => provider = field.text().await?,
            _ => file = field.bytes().await?.into(),
        }
    }
    let outcome = app.service.admin(&admin)?.import_changelog(&provider, &file).await;
    show_outcome(
        app,
        visitor,
        admin,
        outcome.map(|count| Success {
            text: format!("The changelog is imported. Entries that name a resource: {count}."),
            secret: None,
        }),
    )
    .await
}

pub async fn remove_changelog(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.remove_changelog(&provider).await?;
    Ok(Redirect::to("/settings#changelogs"))
}

pub async fn connect_source(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    Form(form): Form<Connection>,
) -> Result<Response, Problem> {
    let connector = app.service.admin(&admin)?;
    match connector
        .connect_remote_source(&form.provider, &form.repository, form.may_be_public.is_some())
        .await
    {
        Ok(()) => Ok(Redirect::to("/settings#sources").into_response()),
        Err(error) => show_outcome(app, visitor, admin, Err(error)).await,
    }
}

pub async fn disconnect_source(
    State(app): State<App>,
    Id(provider): Id<String>,
    admin: Maintainer,
) -> Result<Redirect, Problem> {
    app.service.admin(&admin)?.disconnect_source(&provider).await?;
    Ok(Redirect::to("/settings#sources"))
}

pub async fn log(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    Query(query): Query<LogQuery>,
    paging: Paging,
) -> Result<LogPage, Problem> {
    Ok(LogPage { visitor, paging, entries: app.service.admin(&admin)?.access_log(query.cursor).await? })
}
