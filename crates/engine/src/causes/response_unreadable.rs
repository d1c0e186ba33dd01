//! The cause `response_unreadable`: the provider could not read a response.

use super::rule::{Condition, Grouping, Rule, When, Wording, recurs_unless_in_create, says};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};

const IS_SUCCESS: Condition = Condition {
    label: "If the status is a 2xx",
    test: |observation| says(observation, &["200 ok", "201 created", "202 accepted", "204 no content"]),
};

pub static RULE: Rule = Rule {
    cause: Cause::ResponseUnreadable,
    title: "The provider could not read a response",
    explanation: "The provider could not decode or convert what the API returned, or what an older version \
        stored. The API changed, or the provider's types are too narrow.",
    summary: "The provider could not decode or store the data for {resource}.",
    wording: Wording {
        phrases: &[
            (9, "cannot unmarshal|value conversion error|invalid address to set|unexpected end of json"),
            (9, "invalid character * looking for|unable to decode|failed to decode|error decoding"),
            (9, "could not decode|deserialization failed|serialization error|unable to unmarshal"),
            (9, "failed to unmarshal|error unmarshaling|error unmarshalling|unmarshaling response"),
            (9, "unconvertible type"),
            (9, "state write error|source data must be an array|parsing * response|parse * response"),
            (9, "duplicate set element"),
            (7, "was nil|unmarshal|unmarshaling|unmarshalling|flattening|parsing time|unexpected response"),
            (7, "empty response|cannot convert|unable to convert|expected type * got|deserialize"),
            (7, "cannot parse * as|could not unmarshal|could not parse response|unexpected type"),
            (7, "unexpected content type|strconv parse|scan error|couldnt convert|could not convert"),
            (7, "failed to convert"),
            // Where nothing else is wrong, the provider has taken a success for an error.
            (
                5,
                "status code 200|status code 201|status code 202|status code 204|status 200|status 201|status 204",
            ),
        ],
        ..Wording::NONE
    },
    owner: |_| Owner::Provider,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(When::Always, "Try the newest version of the provider, or the last one that worked.")],
    maintainer: &[
        (When::If(IS_SUCCESS), "Accept the status that the message names: the API's answer was a success."),
        (
            When::Always,
            "Compare the response in a debug log with the Go type that it is decoded into. Widen the field \
             that the message names, and allow for null.",
        ),
    ],
    priority: 50,
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};
