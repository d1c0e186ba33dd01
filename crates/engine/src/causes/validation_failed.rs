use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ValidationFailed,
    title: "The provider rejected the configuration",
    explanation: "The provider's own checks refused an argument or an id, before any request was sent.",
    summary: "The provider refused an argument or id of {resource}.",
    test: |observation| by_signals(observation, Cause::ValidationFailed),
    owner: |_| Owner::Configuration,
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
};
