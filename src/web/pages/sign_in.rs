//! Signing in, with a one-time link or with GitHub, and out again.

use std::time::Duration;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use serde::Deserialize;

use crate::domain::access::{Maintainer, Purpose};
use crate::domain::access_log::{About, Action};
use crate::web::caller::{BaseUrl, Id, SESSION_COOKIE, Visitor, is_same_secret};
use crate::web::{App, Problem};

const LINK_SESSION: Duration = Duration::from_hours(30 * 24);
/// Short, so that someone who has left the team soon loses access.
const GITHUB_SESSION: Duration = Duration::from_hours(24);
/// Holds the state and the PKCE verifier, which ties the callback to the browser that started.
const ATTEMPT_COOKIE: &str = "tftriage_sign_in";
const ATTEMPT_LIFETIME: Duration = Duration::from_mins(10);
const CALLBACK: &str = "/sign-in/github/callback";

type Onward = Result<(CookieJar, Redirect), Problem>;

#[derive(Template, WebTemplate)]
#[template(path = "sign_in.html")]
pub struct SignInPage {
    visitor: Visitor,
    has_oauth: bool,
}

#[derive(Template, WebTemplate)]
#[template(path = "confirm_sign_in.html")]
pub struct ConfirmationPage {
    visitor: Visitor,
    holder: Maintainer,
}

#[derive(Deserialize)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
}

pub async fn show(State(app): State<App>, visitor: Visitor) -> SignInPage {
    SignInPage { visitor, has_oauth: app.settings.oauth.is_some() }
}

/// Asks before the link is used up, since chats and mail scanners fetch every link that they see.
pub async fn confirm_link(
    State(app): State<App>,
    Id(token): Id<String>,
    visitor: Visitor,
) -> Result<ConfirmationPage, Problem> {
    let holder = app.service.database.holder(Purpose::SignInLink, &token).await?.ok_or_else(spent_link)?;
    Ok(ConfirmationPage { visitor, holder })
}

pub async fn use_link(
    State(app): State<App>,
    Id(token): Id<String>,
    base: BaseUrl,
    cookies: CookieJar,
) -> Onward {
    let holder =
        app.service.database.consume_token(Purpose::SignInLink, &token).await?.ok_or_else(spent_link)?;
    open_session(&app, &holder, None, &base, cookies).await
}

pub async fn start(State(app): State<App>, base: BaseUrl, cookies: CookieJar) -> Onward {
    let oauth = app.settings.oauth.as_ref().ok_or_else(Problem::not_found)?;
    let [state, verifier] = [(); 2].map(|()| hex::encode(rand::random::<[u8; 32]>()));
    let attempt = cookie(ATTEMPT_COOKIE, format!("{state}.{verifier}"), ATTEMPT_LIFETIME, &base);
    Ok((
        cookies.add(attempt),
        Redirect::to(&oauth.authorize_url(
            &app.bot.forge,
            &format!("{}{CALLBACK}", base.0),
            &state,
            &verifier,
        )),
    ))
}

pub async fn finish(
    State(app): State<App>,
    base: BaseUrl,
    cookies: CookieJar,
    Query(callback): Query<Callback>,
) -> Onward {
    let oauth = app.settings.oauth.as_ref().ok_or_else(Problem::not_found)?;
    let attempt = cookies.get(ATTEMPT_COOKIE).and_then(|attempt| attempt.value().split_once('.'));
    let attempt = attempt
        .filter(|(state, _)| callback.state.as_ref().is_some_and(|given| is_same_secret(given, state)));
    let ((_, verifier), code) = attempt
        .zip(callback.code)
        .ok_or_else(|| refused("This sign-in was cancelled, took too long, or began in another browser."))?;
    let identified = oauth
        .identify(&app.bot.forge, &format!("{}{CALLBACK}", base.0), &code, verifier)
        .await
        .map_err(|error| {
            tracing::warn!("a sign-in with GitHub failed: {error:#}");
            refused("GitHub did not confirm this sign-in. Try again.")
        })?;
    let outsider = || Problem::forbidden("Your GitHub account is not among this site's maintainers.");
    let account = identified.ok_or_else(outsider)?;
    if app.service.database.is_barred(account.id).await? {
        return Err(Problem::forbidden("An admin has revoked your access."));
    }
    let cookies = cookies.remove(Cookie::build(ATTEMPT_COOKIE).path("/"));
    open_session(&app, &account.maintainer, Some(account.id), &base, cookies).await
}

pub async fn sign_out(State(app): State<App>, cookies: CookieJar) -> Onward {
    let database = &app.service.database;
    if let Some(session) = cookies.get(SESSION_COOKIE)
        && let Some(holder) = database.consume_token(Purpose::Session, session.value()).await?
    {
        database.log(&holder.name, Action::SignedOut, About::Site, "").await?;
    }
    Ok((cookies.remove(Cookie::build(SESSION_COOKIE).path("/")), Redirect::to("/")))
}

async fn open_session(
    app: &App,
    holder: &Maintainer,
    github_id: Option<i64>,
    base: &BaseUrl,
    cookies: CookieJar,
) -> Onward {
    let database = &app.service.database;
    let lifetime = if github_id.is_some() { GITHUB_SESSION } else { LINK_SESSION };
    let session = database.new_session(holder, lifetime, github_id).await?;
    database.log(&holder.name, Action::SignedIn, About::Site, &format!("as {}", holder.role)).await?;
    Ok((cookies.add(cookie(SESSION_COOKIE, session, lifetime, base)), Redirect::to("/dashboard")))
}

fn cookie(name: &'static str, value: String, lifetime: Duration, base: &BaseUrl) -> Cookie<'static> {
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
    cookie.secure(base.0.starts_with("https:")).max_age(lifetime.try_into().unwrap_or_default()).build()
}

fn spent_link() -> Problem {
    refused("This link has been used or revoked, or has expired. `tftriage sign-in-link` prints a new one.")
}

fn refused(detail: &str) -> Problem {
    Problem::unauthorized(detail)
}
