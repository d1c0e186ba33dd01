//! Watching and steering the bot, and setting it up.

use askama::Template;
use askama_web::WebTemplate;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::markup;
use crate::domain::access::Maintainer;
use crate::domain::access_log::{About, Action};
use crate::forge::app;
use crate::store::threads::repositories::{Delivery, Mode, Repository, RepositoryName};
use crate::store::threads::{Thread, ThreadFilter};
use crate::web::caller::{BaseUrl, Visitor, is_same_secret};
use crate::web::{App, Problem, headers};

#[derive(Template, WebTemplate)]
#[template(path = "bot.html")]
pub struct BotPage {
    visitor: Visitor,
    repositories: Vec<Repository>,
    failed: Vec<Thread>,
    with_credential: Vec<Thread>,
    latest: Vec<Thread>,
    deliveries: Vec<Delivery>,
}

#[derive(Template, WebTemplate)]
#[template(path = "bot_setup.html")]
struct SetupPage {
    visitor: Visitor,
    base: String,
    web_url: String,
    /// The address of GitHub's form for a new App. Gitea has none.
    new_app_url: Option<String>,
    organisation: String,
    app_slug: Option<String>,
    has_token: bool,
}

#[derive(Deserialize)]
pub struct Configuration {
    repository: RepositoryName,
    mode: Mode,
    #[serde(default)]
    label_names: String,
}

#[derive(Deserialize)]
pub struct Retry {
    repository: RepositoryName,
    number: u32,
    /// Takes down the flag for a credential.
    #[serde(default)]
    is_rotated: bool,
}

#[derive(Deserialize)]
pub struct Owner {
    #[serde(default)]
    organisation: String,
}

#[derive(Deserialize)]
pub struct Created {
    code: String,
    state: String,
}

pub async fn show(State(app): State<App>, visitor: Visitor) -> Result<BotPage, Problem> {
    let database = &app.service.database;
    Ok(BotPage {
        visitor,
        repositories: database.repositories(None).await?,
        failed: database.threads(ThreadFilter::Failed).await?,
        with_credential: database.threads(ThreadFilter::WithCredential).await?,
        latest: database.threads(ThreadFilter::Latest).await?,
        deliveries: database.deliveries().await?,
    })
}

pub async fn configure(
    State(app): State<App>,
    maintainer: Maintainer,
    Form(form): Form<Configuration>,
) -> Result<Redirect, Problem> {
    let pair = |line: &str| {
        let (ours, theirs) = line
            .split_once('=')
            .filter(|(_, theirs)| theirs.trim().len() <= 50 && !line.contains(char::is_control))?;
        Some((ours.trim().to_owned(), theirs.trim().to_owned()))
    };
    let names =
        form.label_names.lines().filter(|line| !line.trim().is_empty()).map(pair).collect::<Option<_>>();
    let names = names.ok_or_else(|| Problem::invalid("Write each label as `cause/timeout = your name`, of at most 50 characters. Go back to correct it."))?;
    let database = &app.service.database;
    database.configure_repository(&form.repository, form.mode, &names).await?;
    if form.mode != Mode::Off {
        database.request_upkeep_of_outdated(&form.repository).await?;
    }
    database
        .log(
            &maintainer.name,
            Action::ConfiguredBot,
            About::Site,
            &format!("{}: {}", form.repository, form.mode),
        )
        .await?;
    Ok(Redirect::to("/bot"))
}

pub async fn retry(
    State(app): State<App>,
    maintainer: Maintainer,
    Form(form): Form<Retry>,
) -> Result<Redirect, Problem> {
    let database = &app.service.database;
    database.repositories(Some(&form.repository)).await?.pop().ok_or_else(Problem::not_found)?;
    if form.is_rotated && database.flag_credential(&form.repository, form.number.into(), false).await? {
        let issue = format!("the credential in {}#{}", form.repository, form.number);
        database.log(&maintainer.name, Action::MarkedRotated, About::Site, &issue).await?;
    }
    app.bot.summon(&form.repository, form.number.into()).await?;
    Ok(Redirect::to("/bot"))
}

pub async fn setup(
    State(app): State<App>,
    visitor: Visitor,
    BaseUrl(base): BaseUrl,
    Query(owner): Query<Owner>,
) -> Result<Response, Problem> {
    let forge = &app.bot.forge;
    let organisation = owner.organisation.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
    let account =
        if organisation.is_empty() { String::new() } else { format!("/organizations/{organisation}") };
    let new_app_url = (!forge.is_gitea())
        .then(|| format!("{}{account}/settings/apps/new?state={}", forge.web_url, visitor.state()));
    let policy =
        headers::POLICY.replace("form-action 'self'", &format!("form-action 'self' {}", forge.web_url));
    let page = SetupPage {
        visitor,
        base,
        web_url: forge.web_url.clone(),
        new_app_url,
        organisation,
        app_slug: app.bot.app().await?.map(|app| app.slug),
        has_token: forge.token.is_some(),
    };
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], page).into_response())
}

pub async fn created(
    State(app): State<App>,
    visitor: Visitor,
    admin: Maintainer,
    Query(created): Query<Created>,
) -> Result<Redirect, Problem> {
    if !is_same_secret(&created.state, &visitor.state()) {
        return Err(Problem::forbidden("This App was not created from this browser's settings page."));
    }
    let adopted = app.bot.adopt_app(&created.code).await.map_err(|error| {
        tracing::warn!("an App could not be adopted: {error:#}");
        Problem::invalid(
            "GitHub did not hand over the App. Delete it there, and create it again from the settings page.",
        )
    })?;
    app.service
        .database
        .log(
            &admin.name,
            Action::ConfiguredBot,
            About::Site,
            &format!("the App {}", adopted.slug.escape_debug()),
        )
        .await?;
    Ok(Redirect::to("/settings/bot"))
}
