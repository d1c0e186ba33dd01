//! Who is asking, and at which address they reached the service.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum_extra::extract::CookieJar;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{App, Problem};
use crate::triage::{Caller, Maintainer};

pub const SESSION_COOKIE: &str = "tftriage_session";

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        let authorization =
            request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            let is_admin = app
                .settings
                .admin_token
                .as_ref()
                .is_some_and(|admin| Sha256::digest(admin)[..].ct_eq(&Sha256::digest(token)[..]).into());
            return Ok(if is_admin {
                Self::Maintainer(Maintainer::AdminToken)
            } else {
                Self::Holder(token.into())
            });
        }
        Ok(match CookieJar::from_headers(&request.headers).get(SESSION_COOKIE) {
            Some(session) if app.service.database.has_session(Some(session.value())).await? => {
                Self::Maintainer(Maintainer::SignedIn)
            }
            _ => Self::Stranger,
        })
    }
}

impl FromRequestParts<App> for Maintainer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        match Caller::from_request_parts(request, app).await? {
            Caller::Maintainer(maintainer) => Ok(maintainer),
            _ => Err(Problem::of_status(StatusCode::UNAUTHORIZED)),
        }
    }
}

/// What links start with.
pub struct BaseUrl(pub String);

impl FromRequestParts<App> for BaseUrl {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Self::Rejection> {
        let host = || {
            let host = Authority::try_from(request.headers.get(header::HOST)?.as_bytes()).ok()?;
            // It ends up in commands that the form offers for copying.
            host.as_str()
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte))
                .then(|| format!("http://{host}"))
        };
        Ok(Self(app.settings.public_url.clone().or_else(host).unwrap_or_default()))
    }
}

/// Identifiers in the path. One that is malformed names nothing.
pub struct Id<T>(pub T);

impl<T: serde::de::DeserializeOwned + Send> FromRequestParts<App> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        axum::extract::Path::from_request_parts(request, app)
            .await
            .map(|path| Self(path.0))
            .map_err(|_| Problem::not_found())
    }
}
