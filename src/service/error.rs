//! Why a use case did not go through.

use tftriage_intake::IntakeError;

use crate::domain::groups::Conflict;

/// The reason for a refusal or a failure. Only `Internal` is the service's own fault.
#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    /// What was sent cannot be read. The message is for the submitter, and may name a redacted file name.
    #[error("{message}")]
    Unreadable { code: ErrorCode, message: String },
    /// The request makes no sense as it is. The text says what to change.
    #[error("{0}")]
    Invalid(&'static str),
    /// Someone else has decided otherwise since the form was loaded.
    #[error("Someone else has changed this since you loaded the page.")]
    Conflict(Vec<Conflict>),
    /// A queue, the disk or the quota is full for now.
    #[error("{0}")]
    Full(&'static str),
    #[error("there is no such thing")]
    NotFound,
    /// The caller has not shown the report's receipt.
    #[error("this needs the report's receipt")]
    NeedsReceipt,
    /// The caller is a maintainer, but no admin.
    #[error("this is for admins")]
    NeedsAdmin,
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl ServiceError {
    /// Returns whether the storage may be away or full for now, so that a later try can succeed.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Internal(error) if crate::store::is_outage(error))
    }
}

impl From<sqlx::Error> for ServiceError {
    fn from(error: sqlx::Error) -> Self {
        Self::Internal(error.into())
    }
}

impl From<IntakeError> for ServiceError {
    fn from(error: IntakeError) -> Self {
        match error {
            IntakeError::Io(error) => Self::Internal(error.into()),
            _ => Self::Unreadable { code: ErrorCode::from(&error), message: error.to_string() },
        }
    }
}

/// The stable name of a problem, by which programs tell one from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    Timeout,
    RateLimited,
    TooLarge,
    Empty,
    NotText,
    Damaged,
    WrongKey,
    Passphrase,
    Unavailable,
    Internal,
}

impl From<&IntakeError> for ErrorCode {
    fn from(error: &IntakeError) -> Self {
        match error {
            IntakeError::Empty => Self::Empty,
            IntakeError::Binary
            | IntakeError::MixedEncodings
            | IntakeError::UnsupportedPacking(_)
            | IntakeError::OnlySigned => Self::NotText,
            IntakeError::BrokenArchive | IntakeError::Damaged | IntakeError::BadReceipt => Self::Damaged,
            IntakeError::WrongKey | IntakeError::NoIdentity => Self::WrongKey,
            IntakeError::Passphrase => Self::Passphrase,
            IntakeError::LargeHeader
            | IntakeError::TooLarge
            | IntakeError::TooManyLayers
            | IntakeError::TooManyFiles
            | IntakeError::TooManySecrets => Self::TooLarge,
            IntakeError::Io(_) => Self::Internal,
        }
    }
}
