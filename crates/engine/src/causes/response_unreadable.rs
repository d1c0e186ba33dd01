//! The cause `response_unreadable`: the provider could not read a response.

use super::rule::{Grouping, Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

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
            (9, "unconvertible type|unable to upgrade resource state|previously saved state"),
            (9, "state write error|source data must be an array|parsing * response|parse * response"),
            (9, "duplicate set element|missing resource state|unexpected identity change"),
            (7, "was nil|unmarshal|unmarshaling|unmarshalling|flattening|parsing time|unexpected response"),
            (7, "empty response|cannot convert|unable to convert|expected type * got|deserialize"),
            (7, "cannot parse * as|could not unmarshal|could not parse response|unexpected type"),
            (7, "unexpected content type|strconv parse|scan error|couldnt convert|could not convert"),
            (7, "failed to convert"),
        ],
        ..Wording::NONE
    },
    owner: |_| Owner::Provider,
    next_step: |_| NextStep::WillRecur,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Trace],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Try the newest version of the provider, or the last one that worked. If this was a \
             create, check whether the object exists.",
    )],
    maintainer: &[
        (
            When::Always,
            "Compare the response in a debug log with the type that it is decoded into, and allow \
             for null, unknown and the other type.",
        ),
        (
            When::Says("value conversion error"),
            "No API is involved. Give the model's field a `types.*` type, which can hold null and unknown.",
        ),
    ],
    priority: 50,
    grouping: Grouping::ByField,
    ..Rule::DEFAULTS
};
