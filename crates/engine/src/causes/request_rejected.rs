//! The cause `request_rejected`: the API rejected the request.

use super::rule::{Grouping, Rule, Status, When, Wording, recurs_unless_early};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::ordinary_error::ErrorText;

pub static RULE: Rule = Rule {
    cause: Cause::RequestRejected,
    title: "The API rejected the request",
    explanation: "The API refused the content of the request. Either the configuration asks for something \
        that the service does not allow, or the provider built the request wrongly.",
    summary: "The API rejected what was sent for {resource}.",
    wording: Wording {
        phrases: &[
            (7, "validation failed|bad request|unprocessable|cannot parse request|invalid request"),
            (7, "failed to satisfy constraint|validation exception|validation error|malformed"),
            (7, "invalid json payload|syntax error|compilation error|error in your sql syntax"),
            (5, "invalid parameter|invalid argument|invalid input|invalid value|is invalid|is not valid"),
            (5, "not supported|missing parameter|is required|is immutable|denied the request"),
            (3, "invalid|unsupported|missing|must|not allowed"),
        ],
        statuses: &[Status::AnyClientError],
        phrases_count_for,
        ..Wording::NONE
    },
    owner: |_| Owner::Unknown,
    next_step: recurs_unless_early,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Always,
            "Compare the API's message with your arguments. If it names something that you did \
             not set, the provider is at fault.",
        ),
        (
            When::Says("cannot be assumed"),
            "If the role was made in this run, wait and apply again. Otherwise check its trust policy.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "Check whether the rejected field came from the configuration. If so, try validating \
             it at plan time; if not, look at how the request is built.",
    )],
    priority: 70,
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};

/// Gives the phrases to the provider's own checks where there is no sign of an API.
fn phrases_count_for(error: &ErrorText) -> Option<Cause> {
    let is_local = !error.is_remote && (error.error.operation.is_none() || error.points_at_argument);
    is_local.then_some(Cause::ValidationFailed)
}
