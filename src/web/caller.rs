//! Who is asking, and at which address they reached the service.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum_extra::extract::CookieJar;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{App, Problem};
use crate::domain::access::{Caller, Maintainer, Purpose, Role};

pub const SESSION_COOKIE: &str = "tftriage_session";

#[derive(Clone)]
pub struct Visitor {
    pub caller: Caller,
    /// What a form of this session must send as `csrf` in its address. Empty without a session.
    pub csrf: String,
    /// A session's cookie came with a change that did not, and so does not count.
    pub lacks_csrf_token: bool,
}

/// In constant time.
pub fn is_same_secret(one: &str, other: &str) -> bool {
    Sha256::digest(one)[..].ct_eq(&Sha256::digest(other)[..]).into()
}

impl Visitor {
    pub async fn identify(request: &Parts, app: &App) -> Result<Self, Problem> {
        let database = &app.service.database;
        let without_session = |caller| Self { caller, csrf: String::new(), lacks_csrf_token: false };
        let authorization =
            request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            let maintainer =
                match app.settings.admin_token.as_ref().is_some_and(|admin| is_same_secret(admin, token)) {
                    true => Some(Maintainer { name: "admin token".to_owned(), role: Role::Admin }),
                    false => database.holder(Purpose::ApiToken, token).await?,
                };
            return Ok(without_session(
                maintainer.map_or_else(|| Caller::Holder(token.into()), Caller::Maintainer),
            ));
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
        let caller = database
            .holder(Purpose::Session, session.value())
            .await?
            .map_or(Caller::Stranger, Caller::Maintainer);
        Ok(Self { caller, csrf, lacks_csrf_token: false })
    }

    pub fn maintainer(&self) -> Option<&Maintainer> {
        if let Caller::Maintainer(maintainer) = &self.caller { Some(maintainer) } else { None }
    }

    /// Ties a round trip through another site to this session, without showing that site the CSRF token.
    pub fn state(&self) -> String {
        hex::encode(&Sha256::digest(&self.csrf)[..16])
    }

    pub fn is_admin(&self) -> bool {
        self.maintainer().is_some_and(|maintainer| maintainer.role == Role::Admin)
    }

    pub fn stranger() -> Self {
        Self { caller: Caller::Stranger, csrf: String::new(), lacks_csrf_token: false }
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
