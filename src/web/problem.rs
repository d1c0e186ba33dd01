//! Errors as RFC 9457 problem documents for programs, and as pages for people.

use axum::Json;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::service::{ErrorCode, ServiceError};

/// Its text names the cause and the way out, and never holds report text or an internal error.
#[derive(Debug, Clone)]
pub struct Problem {
    pub status: StatusCode,
    pub code: ErrorCode,
    pub detail: String,
    pub retry_after: Option<u32>,
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct ProblemDocument {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// For programs.
    code: &'static str,
    /// The cause and the way out.
    detail: String,
}

/// For the API's description.
pub fn described() -> utoipa::openapi::Response {
    let schema = utoipa::openapi::Content::new(Some(<ProblemDocument as utoipa::PartialSchema>::schema()));
    utoipa::openapi::ResponseBuilder::new()
        .description("A problem")
        .content("application/problem+json", schema)
        .build()
}

impl Problem {
    pub fn new(status: StatusCode, code: ErrorCode, detail: impl Into<String>) -> Self {
        Self {
            status,
            code,
            detail: detail.into(),
            retry_after: (status == StatusCode::SERVICE_UNAVAILABLE).then_some(30),
        }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, ErrorCode::InvalidRequest, detail)
    }

    pub fn unauthorized(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, ErrorCode::Unauthorized, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, ErrorCode::Forbidden, detail)
    }

    pub fn not_found() -> Self {
        Self::from_status(StatusCode::NOT_FOUND)
    }

    pub fn from_status(status: StatusCode) -> Self {
        let (code, detail) = match status {
            StatusCode::NOT_FOUND => (
                ErrorCode::NotFound,
                "There is nothing at this address. Check that the link is whole; a report may also have been deleted.",
            ),
            StatusCode::UNAUTHORIZED => (
                ErrorCode::Unauthorized,
                "This is for maintainers. Sign in at /sign-in, or send `Authorization: Bearer TOKEN`.",
            ),
            StatusCode::METHOD_NOT_ALLOWED => (
                ErrorCode::MethodNotAllowed,
                "This address does not take that method. The Allow header lists those that it does.",
            ),
            StatusCode::PAYLOAD_TOO_LARGE => (
                ErrorCode::TooLarge,
                "The request is larger than 256 MiB. Compress the trace with gzip or zstd before you encrypt and send it.",
            ),
            StatusCode::SERVICE_UNAVAILABLE => (
                ErrorCode::Unavailable,
                "The service cannot reach its storage, or that is full. Try again in a moment.",
            ),
            _ if status.is_server_error() => {
                (ErrorCode::Internal, "The service failed. Try again; if it fails again, tell its operator.")
            }
            _ => (
                ErrorCode::InvalidRequest,
                "The request is not well-formed. Check its address and parameters.",
            ),
        };
        Self::new(status, code, detail)
    }

    pub fn title(&self) -> &'static str {
        self.status.canonical_reason().unwrap_or("Error")
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("a request failed: {error:#}");
        Self::from_status(if crate::store::is_outage(&error) {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::INTERNAL_SERVER_ERROR
        })
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<ServiceError> for Problem {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::Unreadable { code, message } => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, message)
            }
            ServiceError::Invalid(detail) => Self::invalid(detail),
            ServiceError::Full(reason) => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                ErrorCode::Unavailable,
                format!("{reason} Send this again later."),
            ),
            ServiceError::NotFound => Self::not_found(),
            ServiceError::Internal(error) => error.into(),
        }
    }
}

/// The body is left to [`present`], which knows who is asking.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

/// Also replaces the framework's own error texts, which quote the request.
pub async fn present(request: Request, next: Next) -> Response {
    let is_for_programs = ["/api/", "/keys/", "/readyz", "/webhooks/", "/metrics"]
        .iter()
        .any(|prefix| request.uri().path().starts_with(prefix));
    let response = next.run(request).await;
    let is_page = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|value| value.as_bytes().starts_with(b"text/html"));
    if response.status().as_u16() < 400 || is_page {
        return response;
    }
    let problem = response
        .extensions()
        .get::<Problem>()
        .cloned()
        .unwrap_or_else(|| Problem::from_status(response.status()));
    let mut presented = if is_for_programs {
        let document = ProblemDocument {
            r#type: "about:blank",
            title: problem.title(),
            status: problem.status.as_u16(),
            code: problem.code.into(),
            detail: problem.detail.clone(),
        };
        (problem.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(document)).into_response()
    } else {
        super::pages::error(&problem)
    };
    let headers = presented.headers_mut();
    headers.extend(response.headers().get(header::ALLOW).map(|allow| (header::ALLOW, allow.clone())));
    headers.extend(problem.retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
    if problem.status == StatusCode::UNAUTHORIZED {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    presented
}
