//! Why a use case did not go through.

use tftriage_intake::IntakeError;

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    /// The message is for the submitter, and may name a redacted file name.
    #[error("{message}")]
    Unreadable { code: &'static str, message: String },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{0}")]
    Full(&'static str),
    #[error("there is no such thing")]
    NotFound,
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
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
            _ => Self::Unreadable { code: error.code(), message: error.to_string() },
        }
    }
}
