use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::AlreadyExists,
    title: "The object exists already",
    explanation: "The name is taken: by an object made outside Terraform, by another resource in the \
        configuration, or by an earlier create that failed before it reached the state.",
    summary: "An object with the name of {resource} exists already.",
    test: |observation| by_signals(observation, Cause::AlreadyExists),
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "If the object is yours, adopt it with `terraform import {address} ID`. Otherwise \
             choose another name.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If an earlier create left the object \
             behind, try saving its id before waiting on it.",
    )],
};
