//! The cause `validation_failed`: the provider rejected the configuration.

use super::rule::{Grouping, Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
use crate::model::ordinary_error::ErrorText;

pub static RULE: Rule = Rule {
    cause: Cause::ValidationFailed,
    title: "The provider rejected the configuration",
    explanation: "The provider's own checks refused an argument or an id, before any request was sent.",
    summary: "The provider refused an argument or id[[ of {resource}]].",
    wording: Wording {
        phrases: &[
            (9, "conflicting configuration arguments|conflicts with|invalid combination of arguments"),
            (9, "expected * to be one of|expected * to be in the range|expected * to be at"),
            (9, "expected length of|expected * to not be|expected * to be a valid|doesnt match regexp"),
            (9, "invalid attribute value|invalid attribute combination|invalid or unknown key"),
            (9, "value for unconfigurable|invalid configuration for read only|required field is not set"),
            (9, "one of * must be specified|all of * must be specified|only one of|unexpected format"),
            (9, "parsing segment|id was missing|is an invalid arn|missing required argument"),
            (9, "missing configuration for required|too many list items|not enough list items"),
            (9, "contains an invalid json|invalid value for|invalid import id|does not support import"),
            (9, "attribute * must"),
            (7, "import format|import identifier|import id * expected|id format"),
            (
                5,
                "only allowed|not allowed to be|must be set|must be specified|cannot be set|can only be|can only contain",
            ),
            (5, "may only contain|cannot be longer|must be between|cannot be empty|must not be empty"),
            (5, "parsing|cannot be specified|invalid id|more than one result|multiple * matched"),
        ],
        phrases_count_for,
        fits_circumstances: |error| error.points_at_argument && !error.is_remote,
        ..Wording::NONE
    },
    owner: |observation| {
        // Elsewhere than at an argument, the value may have come from the API or the state.
        let is_at_argument = observation.ordinary_error().is_none_or(|ordinary| ordinary.points_at_argument);
        if is_at_argument { Owner::Configuration } else { Owner::Unknown }
    },
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The API's documentation says whether the value is valid.",
    reporter: &[(
        When::Always,
        "Change the argument as the message says. If the API accepts this value, report that \
             the check is too strict.",
    )],
    maintainer: &[(
        When::Always,
        "If the value is valid for the API, or came from the API, relax the check.",
    )],
    priority: 60,
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};

/// Gives the phrases to the API where the error has a status or a code.
fn phrases_count_for(error: &ErrorText) -> Option<Cause> {
    let is_answer = error.error.http_status.is_some() || error.error.code.is_some();
    is_answer.then_some(Cause::RequestRejected)
}
