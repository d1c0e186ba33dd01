//! The error type of handlers, and its form as an RFC 9457 problem document.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::service::{ErrorCode, ServiceError};

/// An error for the client. Its text names the cause and the way out, and never holds report text or an
/// internal error.
#[derive(Debug, Clone)]
pub struct Problem {
    pub status: StatusCode,
    pub code: ErrorCode,
    pub detail: String,
    pub retry_after: Option<u32>,
}

#[derive(serde::Serialize, utoipa::ToSchema)]
pub struct ProblemDocument {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// A stable name for programs.
    code: &'static str,
    /// The cause and the way out.
    detail: String,
}

/// Describes the problem document for OpenAPI.
pub fn openapi_response() -> utoipa::openapi::Response {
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

    /// Returns the general problem for a status.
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

    /// Returns the problem in the form that programs get.
    pub fn document(&self) -> ProblemDocument {
        ProblemDocument {
            r#type: "about:blank",
            title: self.title(),
            status: self.status.as_u16(),
            code: self.code.into(),
            detail: self.detail.clone(),
        }
    }

    pub fn title(&self) -> &'static str {
        self.status.canonical_reason().unwrap_or("Error")
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        ServiceError::Internal(error).into()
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
            ServiceError::Conflict(_) => {
                Self::new(StatusCode::CONFLICT, ErrorCode::InvalidRequest, error.to_string())
            }
            ServiceError::Full(reason) => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                ErrorCode::Unavailable,
                format!("{reason} Send this again later."),
            ),
            ServiceError::NotFound => Self::not_found(),
            ServiceError::NeedsReceipt => Self::unauthorized(
                "This needs the report's receipt. Use the receipt link, or send its last segment as `Authorization: Bearer KEY`.",
            ),
            ServiceError::NeedsAdmin => Self::forbidden("This is for admins."),
            ServiceError::Internal(ref cause) => {
                tracing::error!("a request failed: {cause:#}");
                Self::from_status(if error.is_outage() {
                    StatusCode::SERVICE_UNAVAILABLE
                } else {
                    StatusCode::INTERNAL_SERVER_ERROR
                })
            }
        }
    }
}

/// The body is left to `error_response::render`, which knows who is asking.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}
