//! Identifies who is asking, by a token or a session, and checks a form's CSRF token.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum_extra::extract::CookieJar;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{App, Problem};
use crate::domain::access::{Caller, Maintainer, Role};

pub const SESSION_COOKIE: &str = "tftriage_session";

/// The caller of a request, with the state of their session.
#[derive(Clone)]
pub struct Visitor {
    pub caller: Caller,
    /// The token that a form of this session must send as `csrf` in its address. It is empty without a
    /// session.
    pub csrf: String,
    /// Whether a change came with a session's cookie but without its token, so that the cookie does not
    /// count.
    pub lacks_csrf_token: bool,
    /// The path that they asked for, which the site's navigation marks.
    pub path: String,
}

/// Compares two secrets in constant time.
pub fn is_same_secret(one: &str, other: &str) -> bool {
    Sha256::digest(one)[..].ct_eq(&Sha256::digest(other)[..]).into()
}

impl Visitor {
    /// Identifies the caller by a bearer token, or else by a session's cookie.
    pub async fn identify(request: &Parts, app: &App) -> Result<Self, Problem> {
        let without_session =
            |caller| Self { caller, path: request.uri.path().to_owned(), ..Self::stranger() };
        let authorization =
            request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            if app.settings.admin_token.as_ref().is_some_and(|admin| is_same_secret(admin, token)) {
                let admin = Maintainer { name: "admin token".to_owned(), role: Role::Admin };
                return Ok(without_session(Caller::Maintainer(admin)));
            }
            return Ok(without_session(app.service.identify_bearer(token).await?));
        }
        let cookies = CookieJar::from_headers(&request.headers);
        let Some(session) = cookies.get(SESSION_COOKIE) else { return Ok(without_session(Caller::Stranger)) };
        let csrf = hex::encode(&Sha256::digest(format!("csrf {}", session.value()))[..16]);
        let mut query = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        if !request.method.is_safe()
            && !query.any(|(name, value)| name == "csrf" && is_same_secret(&value, &csrf))
        {
            return Ok(Self { lacks_csrf_token: true, ..without_session(Caller::Stranger) });
        }
        let caller = app.service.identify_session(session.value()).await?;
        Ok(Self { csrf, ..without_session(caller) })
    }

    pub fn maintainer(&self) -> Option<&Maintainer> {
        if let Caller::Maintainer(maintainer) = &self.caller { Some(maintainer) } else { None }
    }

    /// Returns a value that ties a round trip through another site to this session, without showing that site
    /// the CSRF token.
    pub fn state(&self) -> String {
        hex::encode(&Sha256::digest(&self.csrf)[..16])
    }

    /// Returns whether they are on the page that a link leads to, or on one below it.
    pub fn is_at(&self, link: &str) -> bool {
        let section = link.split('?').next().unwrap_or(link);
        self.path.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn is_admin(&self) -> bool {
        self.maintainer().is_some_and(|maintainer| maintainer.role == Role::Admin)
    }

    pub fn stranger() -> Self {
        Self { caller: Caller::Stranger, csrf: String::new(), lacks_csrf_token: false, path: String::new() }
    }
}

impl FromRequestParts<App> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> Result<Self, Problem> {
        Ok(request.extensions.get().cloned().unwrap_or_else(Self::stranger))
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        Ok(Visitor::from_request_parts(request, app).await?.caller)
    }
}

impl FromRequestParts<App> for Maintainer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        match Caller::from_request_parts(request, app).await? {
            Caller::Maintainer(maintainer) => Ok(maintainer),
            _ => Err(Problem::from_status(StatusCode::UNAUTHORIZED)),
        }
    }
}
