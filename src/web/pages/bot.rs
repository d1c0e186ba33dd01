//! The pages on which maintainers watch and steer the bot, and admins set it up.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{TimeDelta, Utc};
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::fields::Fields;
use super::markup;
use crate::domain::access::Maintainer;
use crate::domain::threads::{Delivery, Extra, Mode, RepositoryName, ThreadId};
use crate::forge::app::{self, GitHubApp};
use crate::service::threads::settings::BotActivity;
use crate::web::caller::{Visitor, is_same_secret};
use crate::web::extract::BaseUrl;
use crate::web::{App, Problem, headers};

#[derive(Template, WebTemplate)]
#[template(path = "bot.html")]
pub struct BotPage {
    visitor: Visitor,
    activity: BotActivity,
    has_credentials: bool,
    has_public_url: bool,
}

#[derive(Template, WebTemplate)]
#[template(path = "bot_setup.html")]
struct SetupPage {
    visitor: Visitor,
    base: String,
    web_url: String,
    /// The address of GitHub's form for a new App. Gitea has none.
    new_app_url: Option<String>,
    choices: SetupQuery,
    app_slug: Option<String>,
    has_token: bool,
    has_webhook_secret: bool,
    start_mode: Option<Mode>,
}

impl BotPage {
    /// Returns whether a delivery came within the last day, and none was accepted after it.
    fn is_recent(&self, delivery: &Delivery) -> bool {
        let is_outdone =
            self.activity.deliveries.iter().any(|other| !other.was_refused() && other.at > delivery.at);
        !is_outdone && Utc::now() - delivery.at < TimeDelta::days(1)
    }
}

impl SetupPage {
    fn manifest(&self) -> serde_json::Value {
        let name = if self.choices.name.is_empty() { "tftriage" } else { &self.choices.name };
        app::manifest(&self.base, name, self.choices.reads_code)
    }

    fn issue_form_field(&self) -> String {
        let description = format!(
            "Traces hold secrets. Send yours privately at {}/ and paste the link to share here.",
            self.base
        );
        format!(
            "- type: input\n  id: tftriage\n  attributes:\n    label: Trace\n    description: {description}"
        )
    }
}

/// The form beside each thread.
#[derive(Deserialize)]
pub struct RetryForm {
    repository: RepositoryName,
    number: u32,
    /// Whether to clear the thread's flag for a credential.
    #[serde(default)]
    is_rotated: bool,
}

/// What the admin has chosen for a new App.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SetupQuery {
    /// It must be unique on GitHub.
    name: String,
    /// Its owner. If it is empty, that is the admin's own account.
    organisation: String,
    reads_code: bool,
}

/// The query with which GitHub sends the admin back.
#[derive(Deserialize)]
pub struct CreatedQuery {
    code: String,
    state: String,
}

/// Shows the bot's repositories, threads and deliveries.
pub async fn show(State(app): State<App>, visitor: Visitor) -> Result<BotPage, Problem> {
    Ok(BotPage {
        visitor,
        activity: app.service.bot_activity().await?,
        has_credentials: app.bot.forge().has_token() || app.bot.app().await?.is_some(),
        has_public_url: app.bot.public_url().is_some(),
    })
}

/// Saves a repository's settings.
pub async fn configure(
    State(app): State<App>,
    admin: Maintainer,
    Form(fields): Form<Fields>,
) -> Result<Redirect, Problem> {
    let extras: Vec<Extra> = fields.all("extra").filter_map(|name| name.parse().ok()).collect();
    let label_names = fields.get("label_names").unwrap_or_default();
    let (repository, mode) = (fields.required("repository")?, fields.required("mode")?);
    app.service.configure_repository(&repository, mode, &extras, label_names, &admin).await?;
    Ok(Redirect::to("/bot"))
}

/// Has the bot visit a thread again.
pub async fn retry(
    State(app): State<App>,
    maintainer: Maintainer,
    Form(form): Form<RetryForm>,
) -> Result<Redirect, Problem> {
    let thread = ThreadId { repository: form.repository, number: form.number.into() };
    if form.is_rotated {
        app.service.mark_credential_rotated(&thread, &maintainer).await?;
    }
    app.service.revisit_thread(&thread).await?;
    Ok(Redirect::to("/bot"))
}

/// Shows how to connect a repository, with the form that creates a GitHub App.
pub async fn setup(
    State(app): State<App>,
    visitor: Visitor,
    BaseUrl(base): BaseUrl,
    Query(query): Query<SetupQuery>,
) -> Result<Response, Problem> {
    let forge = app.bot.forge();
    let web_url = forge.web_url().to_owned();
    let organisation = query.organisation.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
    let account =
        if organisation.is_empty() { String::new() } else { format!("/organizations/{organisation}") };
    let new_app_url = if forge.is_gitea() {
        None
    } else {
        Some(format!("{web_url}{account}/settings/apps/new?state={}", visitor.state()))
    };
    let policy = headers::POLICY.replace("form-action 'self'", &format!("form-action 'self' {web_url}"));
    let name = query.name.replace(char::is_control, "").trim().to_owned();
    let page = SetupPage {
        visitor,
        base,
        web_url,
        new_app_url,
        choices: SetupQuery { name, organisation, ..query },
        has_webhook_secret: app.bot.has_webhook_secret(),
        start_mode: app.bot.start_mode(),
        app_slug: app.bot.app().await?.map(|app| app.slug),
        has_token: forge.has_token(),
    };
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], page).into_response())
}

/// Takes over the App that GitHub has just created.
pub async fn created(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    Query(created): Query<CreatedQuery>,
) -> Result<Redirect, Problem> {
    if !is_same_secret(&created.state, &visitor.state()) {
        return Err(Problem::forbidden("This App was not created from this browser's settings page."));
    }
    let github_app = GitHubApp::from_manifest_code(app.bot.forge(), &created.code).await.map_err(|error| {
        tracing::warn!("an App could not be adopted: {error:#}");
        Problem::invalid("GitHub did not hand over the App. Delete it there, and create it again from the settings page.")
    })?;
    app.bot.adopt_app(&github_app, &admin).await?;
    Ok(Redirect::to("/settings/bot"))
}
