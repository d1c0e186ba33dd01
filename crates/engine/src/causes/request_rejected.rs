//! The cause `request_rejected`: the API rejected the request.

use super::rule::{Condition, Grouping, Rule, Status, When, Wording, recurs_unless_early, says};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Operation, Owner};
use crate::model::ordinary_error::ErrorText;

const NAMES_UNKNOWN_FIELD: Condition = Condition {
    label: "If the API does not know a field",
    test: |observation| {
        let phrases = [
            "field is not defined",
            "unknown field",
            "unrecognized field",
            "cannot find field",
            "unknown parameter",
            "additional properties",
            "unknown property",
        ];
        says(observation, &phrases)
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::RequestRejected,
    title: "The API rejected the request",
    explanation: "The API refused the content of the request. Either the configuration asks for something \
        that the service does not allow, or the provider built the request wrongly.",
    summary: "The API rejected what was sent for {resource}.",
    wording: Wording {
        phrases: &[
            // Kubernetes calls a field that cannot change forbidden.
            (14, "is invalid * forbidden"),
            (12, "field is not defined on|of type * was provided invalid value"),
            // Some APIs answer with 500 whatever they cannot parse.
            (8, "500 * unable to parse|500 * invalid format|500 * invalid value|verification failed"),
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
    owner: |observation| {
        // Only the provider chooses the names of the fields that it sends.
        if (NAMES_UNKNOWN_FIELD.test)(observation) { Owner::Provider } else { Owner::Unknown }
    },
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
    maintainer: &[
        (
            When::If(NAMES_UNKNOWN_FIELD),
            "Send the field only when it is configured, and only to a server that has it.",
        ),
        (
            When::During(Operation::Import),
            "Check how the importer splits the id: a part that holds the separator ends up in the wrong \
             field.",
        ),
        (
            When::Unless(NAMES_UNKNOWN_FIELD),
            "Look at how the request is built. Most often it holds a zero value or a default for something \
             that is not configured, lacks a field that the API needs, or has an id that was split or escaped \
             wrongly.",
        ),
        (
            When::Unless(NAMES_UNKNOWN_FIELD),
            "If the configured value itself is wrong, refuse it at plan time.",
        ),
    ],
    priority: 70,
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};

/// Gives the phrases to the provider's own checks where there is no sign of an API.
fn phrases_count_for(error: &ErrorText) -> Option<Cause> {
    let is_local = !error.is_remote && (error.error.operation.is_none() || error.points_at_argument);
    is_local.then_some(Cause::ValidationFailed)
}
