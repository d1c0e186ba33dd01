use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Conflict,
    title: "The object is busy or in use",
    explanation: "The object has dependents, is in a state that does not allow the change, or another \
        operation on it is running.",
    summary: "{resource} is in use, or not in a state that allows the change.",
    test: |observation| by_signals(observation, Cause::Conflict),
    owner: |_| Owner::Unknown,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Wait and apply again. If it persists, find what uses the object, and try \
             `create_before_destroy` or `depends_on` to get the order right.",
    )],
    maintainer: &[(
        When::Always,
        "If it passes with time, try waiting for a stable state or retrying on this error, \
             and lock changes that share a parent.",
    )],
};
