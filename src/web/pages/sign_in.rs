//! The pages that sign people in, with a one-time link or with GitHub, and out again.

use std::time::Duration;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{Query, State};
use axum::http::{Method, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use serde::Deserialize;

use super::markup;
use crate::domain::access::Maintainer;
use crate::service::access::sessions::NewSession;
use crate::web::caller::{SESSION_COOKIE, Visitor, is_same_secret};
use crate::web::extract::{BaseUrl, Id};
use crate::web::{App, Problem};

/// The cookie with the state and the PKCE verifier, which ties the callback to the browser that started.
const ATTEMPT_COOKIE: &str = "tftriage_sign_in";
const ATTEMPT_LIFETIME: Duration = Duration::from_mins(10);

/// The cookie with the page that was asked for before signing in.
const RETURN_COOKIE: &str = "tftriage_return";
const RETURN_LIFETIME: Duration = Duration::from_hours(1);

/// A redirect that sets or removes cookies.
type SignInResponse = Result<(CookieJar, Redirect), Problem>;

#[derive(Template, WebTemplate)]
#[template(path = "sign_in.html")]
pub struct SignInPage {
    visitor: Visitor,
    has_oauth: bool,
    /// Why the visitor is here, if they did not ask for this page.
    reason: Option<String>,
}

#[derive(Template, WebTemplate)]
#[template(path = "confirm_sign_in.html")]
pub struct ConfirmationPage {
    visitor: Visitor,
    holder: Maintainer,
}

/// The query with which GitHub sends the browser back.
#[derive(Deserialize)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
}

/// Shows the ways to sign in.
pub async fn show(State(app): State<App>, visitor: Visitor) -> SignInPage {
    SignInPage { visitor, has_oauth: app.settings.oauth.is_some(), reason: None }
}

/// Shows the ways to sign in instead of a page, and remembers that page for afterwards.
pub(super) fn instead_of(
    app: &App,
    visitor: Visitor,
    uri: &Uri,
    method: &Method,
    problem: &Problem,
) -> Response {
    let is_own_page = visitor.is_at("/sign-in");
    let mut cookies = CookieJar::new();
    if method == Method::GET && !is_own_page {
        let asked = uri.path_and_query().map_or("/", |path| path.as_str());
        let base = BaseUrl(app.settings.public_url.clone().unwrap_or_default());
        cookies = cookies.add(cookie(RETURN_COOKIE, hex::encode(asked), RETURN_LIFETIME, &base));
    }
    let reason = match (is_own_page, visitor.path.contains("/receipt/")) {
        (true, _) => &problem.detail,
        (false, true) => "This needs the whole link of the report's receipt.",
        (false, false) => "This page is for maintainers.",
    };
    let page =
        SignInPage { has_oauth: app.settings.oauth.is_some(), reason: Some(reason.to_owned()), visitor };
    (problem.status, cookies, page).into_response()
}

/// Asks before a link is used up, since chats and mail scanners fetch every link that they see.
pub async fn confirm_link(
    State(app): State<App>,
    Id(token): Id<String>,
    visitor: Visitor,
) -> Result<ConfirmationPage, Problem> {
    let holder = app.service.sign_in_link_holder(&token).await?.ok_or_else(spent_link)?;
    Ok(ConfirmationPage { visitor, holder })
}

/// Signs in with a one-time link.
pub async fn use_link(
    State(app): State<App>,
    Id(token): Id<String>,
    base: BaseUrl,
    cookies: CookieJar,
) -> SignInResponse {
    let session = app.service.sign_in_with_link(&token).await?.ok_or_else(spent_link)?;
    Ok(signed_in(session, &base, cookies))
}

/// Sends the browser to GitHub to sign in.
pub async fn start(State(app): State<App>, base: BaseUrl, cookies: CookieJar) -> SignInResponse {
    let oauth = app.settings.oauth.as_ref().ok_or_else(Problem::not_found)?;
    let random = || hex::encode(rand::random::<[u8; 32]>());
    let (state, verifier) = (random(), random());
    let attempt = cookie(ATTEMPT_COOKIE, format!("{state}.{verifier}"), ATTEMPT_LIFETIME, &base);
    let url = oauth.authorize_url(app.bot.forge(), &callback_url(&base), &state, &verifier);
    Ok((cookies.add(attempt), Redirect::to(&url)))
}

/// Signs in the person whom GitHub has sent back, if they are admitted.
pub async fn finish(
    State(app): State<App>,
    base: BaseUrl,
    cookies: CookieJar,
    Query(callback): Query<Callback>,
) -> SignInResponse {
    let oauth = app.settings.oauth.as_ref().ok_or_else(Problem::not_found)?;
    let attempt = cookies.get(ATTEMPT_COOKIE).and_then(|attempt| attempt.value().split_once('.'));
    let (code, verifier) = match (attempt, &callback.state, &callback.code) {
        (Some((state, verifier)), Some(given), Some(code)) if is_same_secret(given, state) => {
            (code, verifier)
        }
        _ => {
            return Err(Problem::unauthorized(
                "This sign-in was cancelled, took too long, or began in another browser.",
            ));
        }
    };
    let account = match oauth.identify(app.bot.forge(), &callback_url(&base), code, verifier).await {
        Ok(Some(account)) => account,
        Ok(None) => {
            return Err(Problem::forbidden("Your GitHub account is not among this site's maintainers."));
        }
        Err(error) => {
            tracing::warn!("a sign-in with GitHub failed: {error:#}");
            return Err(Problem::unauthorized("GitHub did not confirm this sign-in. Try again."));
        }
    };
    let Some(session) = app.service.sign_in_with_github(account.id, &account.maintainer).await? else {
        return Err(Problem::forbidden("An admin has revoked your access."));
    };
    Ok(signed_in(session, &base, cookies.remove(Cookie::build(ATTEMPT_COOKIE).path("/"))))
}

/// Ends the browser's session.
pub async fn sign_out(State(app): State<App>, cookies: CookieJar) -> SignInResponse {
    if let Some(session) = cookies.get(SESSION_COOKIE) {
        app.service.sign_out(session.value()).await?;
    }
    Ok((cookies.remove(Cookie::build(SESSION_COOKIE).path("/")), Redirect::to("/")))
}

fn callback_url(base: &BaseUrl) -> String {
    format!("{}/sign-in/github/callback", base.0)
}

/// Hands the browser its new session, and sends it to the page that it had asked for, or else to the dashboard.
fn signed_in(session: NewSession, base: &BaseUrl, cookies: CookieJar) -> (CookieJar, Redirect) {
    let asked =
        cookies.get(RETURN_COOKIE).and_then(|asked| String::from_utf8(hex::decode(asked.value()).ok()?).ok());
    // A browser reads `//host` and `/\host` as another site.
    let is_own_page = |path: &String| {
        path.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
            && path.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let cookies = cookies.remove(Cookie::build(RETURN_COOKIE).path("/"));
    let cookies = cookies.add(cookie(SESSION_COOKIE, session.token, session.lifetime, base));
    (cookies, Redirect::to(asked.filter(is_own_page).as_deref().unwrap_or("/dashboard")))
}

fn cookie(name: &'static str, value: String, lifetime: Duration, base: &BaseUrl) -> Cookie<'static> {
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
    cookie.secure(base.0.starts_with("https:")).max_age(lifetime.try_into().unwrap_or_default()).build()
}

fn spent_link() -> Problem {
    Problem::unauthorized("This link has been used or revoked, or has expired. You need a new one.")
}
