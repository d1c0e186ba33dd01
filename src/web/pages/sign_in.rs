//! Signing in with a one-time link, and out again.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};

use crate::store::access::SESSION_LIFETIME;
use crate::web::caller::{BaseUrl, Id, SESSION_COOKIE};
use crate::web::{App, Problem};

pub async fn sign_in(
    State(app): State<App>,
    Id(token): Id<String>,
    base: BaseUrl,
    cookies: CookieJar,
) -> Result<(CookieJar, Redirect), Problem> {
    let used = || {
        Problem::new(
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "This link has been used or has expired. `tftriage sign-in-link` prints a new one.",
        )
    };
    let session = app.service.database.sign_in(&token).await?.ok_or_else(used)?;
    let cookie = Cookie::build((SESSION_COOKIE, session))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(base.0.starts_with("https:"))
        .max_age(SESSION_LIFETIME.try_into().map_err(anyhow::Error::from)?);
    Ok((cookies.add(cookie), Redirect::to("/dashboard")))
}

pub async fn sign_out(State(app): State<App>, cookies: CookieJar) -> Result<(CookieJar, Redirect), Problem> {
    if let Some(session) = cookies.get(SESSION_COOKIE) {
        app.service.database.sign_out(session.value()).await?;
    }
    Ok((cookies.remove(Cookie::build(SESSION_COOKIE).path("/")), Redirect::to("/")))
}
