use super::rule::{Rule, When, by_signals};
use crate::analysis::vocabulary::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::PermissionDenied,
    title: "Permission denied",
    explanation: "The caller is known, but may not do this. A permission that was granted in the same run \
        can take a while to be in effect.",
    summary: "The caller lacks a permission that {resource} needs.",
    test: |observation| by_signals(observation, Cause::PermissionDenied),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    to_settle: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Grant the permission that the message names. If it was granted moments ago, wait and \
             apply again.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If an upgrade brought it on, check \
             whether the provider makes a new call, and document the permission.",
    )],
};
