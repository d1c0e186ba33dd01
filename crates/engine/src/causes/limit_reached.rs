use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::LimitReached,
    title: "A limit was reached",
    explanation: "The API throttled the caller, or the account or region is out of quota or capacity.",
    summary: "A rate limit, quota or lack of capacity stopped {resource}.",
    test: |observation| by_signals(observation, Cause::LimitReached),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::Unknown,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "For throttling, apply again with a lower `-parallelism`. For a quota, raise it or \
             free some up; for capacity, try another zone or size.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. For throttling, check that the call is \
             retried with backoff.",
    )],
};
