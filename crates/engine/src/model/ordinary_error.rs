//! Ordinary errors: those of a provider, an API or Terraform that have no parser of their own.

use super::analysis::ApiError;
use super::cause::Cause;
use super::fixed_message::FixedMessage;

/// The wording and the circumstances of an ordinary error, by which the causes recognise it.
pub struct ErrorText {
    /// The headline as it was printed, on one line.
    pub headline: String,
    /// The headline and the detail as they were printed, on one line.
    pub text: String,
    /// The line that gives its place in the configuration, and a paragraph after it that may be the reporter's.
    pub surroundings: String,
    pub error: ApiError,
    /// Whether it shows signs of an API or a network, as opposed to a provider's own checks.
    pub is_remote: bool,
    /// Whether its snippet shows an argument, and not a block's first line.
    pub points_at_argument: bool,
    /// Whether it has a `with` line and a snippet, which Terraform adds to what a provider says.
    pub is_attributed_to_provider: bool,
    /// Whether its snippet is in a block that no provider sees, such as a variable or an output.
    pub is_outside_resources: bool,
}

/// What is kept of an ordinary error once its wording has been weighed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OrdinaryError {
    pub summary: String,
    pub error: ApiError,
    pub fixed_message: Option<&'static FixedMessage>,
    /// What a fixed message names as the place of the fault, such as the `Path:` of a conversion error.
    pub field: Option<String>,
    pub points_at_argument: bool,
    /// The causes that its wording, code and status speak for, the strongest first.
    pub signals: Vec<Signal>,
}

/// How strongly an ordinary error speaks for one cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signal {
    pub cause: Cause,
    pub weight: u8,
}
