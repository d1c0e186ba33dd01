//! The extractors for the address at which a request came in.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use axum::http::uri::Authority;

use super::{App, Problem};

/// The scheme and host that links start with.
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

/// The identifiers in a request's path. A malformed one is answered with 404.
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
