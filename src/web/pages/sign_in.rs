//! Signing in, with a one-time link or with GitHub, and out again.

use std::time::Duration;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use serde::Deserialize;

use crate::store::credentials::{Maintainer, Purpose};
use crate::store::log::{About, Action};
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

#[derive(Deserialize)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
}

pub async fn show(State(app): State<App>, visitor: Visitor) -> SignInPage {
    SignInPage { visitor, has_oauth: app.settings.oauth.is_some() }
}

pub async fn use_link(
    State(app): State<App>,
    Id(token): Id<String>,
    base: BaseUrl,
    cookies: CookieJar,
) -> Onward {
    let holder = app.service.database.use_up(Purpose::SignInLink, &token).await?;
    let holder = holder.ok_or_else(|| {
        refused("This link has been used or has expired. `tftriage sign-in-link` prints a new one.")
    })?;
    open_session(&app, &holder, LINK_SESSION, &base, cookies).await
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
    let outsider = || {
        Problem::new(
            StatusCode::FORBIDDEN,
            "forbidden",
            "Your GitHub account is not among this site's maintainers.",
        )
    };
    let cookies = cookies.remove(Cookie::build(ATTEMPT_COOKIE).path("/"));
    open_session(&app, &identified.ok_or_else(outsider)?, GITHUB_SESSION, &base, cookies).await
}

pub async fn sign_out(State(app): State<App>, cookies: CookieJar) -> Onward {
    if let Some(session) = cookies.get(SESSION_COOKIE) {
        app.service.database.use_up(Purpose::Session, session.value()).await?;
    }
    Ok((cookies.remove(Cookie::build(SESSION_COOKIE).path("/")), Redirect::to("/")))
}

async fn open_session(
    app: &App,
    holder: &Maintainer,
    lifetime: Duration,
    base: &BaseUrl,
    cookies: CookieJar,
) -> Onward {
    let database = &app.service.database;
    let session = database.issue_token(Purpose::Session, holder, Some(lifetime)).await?.unwrap_or_default();
    database.log(&holder.name, Action::SignedIn, About::Site, &format!("as {}", holder.role)).await?;
    Ok((cookies.add(cookie(SESSION_COOKIE, session, lifetime, base)), Redirect::to("/dashboard")))
}

fn cookie(name: &'static str, value: String, lifetime: Duration, base: &BaseUrl) -> Cookie<'static> {
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
    cookie.secure(base.0.starts_with("https:")).max_age(lifetime.try_into().unwrap_or_default()).build()
}

fn refused(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}
