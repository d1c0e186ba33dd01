use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ResponseUnreadable,
    title: "The provider could not read a response",
    explanation: "The provider could not decode or convert what the API returned, or what an older version \
        stored. The API changed, or the provider's types are too narrow.",
    summary: "The provider could not decode or store the data for {resource}.",
    test: |observation| by_signals(observation, Cause::ResponseUnreadable),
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
};
