use super::rule::{Rule, When, by_signals, says};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Network,
    title: "A network failure",
    explanation: "A name did not resolve, a connection was refused or reset, or TLS failed. A provider that \
        calls localhost usually got an empty or unknown endpoint in its configuration.",
    summary: "The endpoint could not be reached.",
    test: |observation| by_signals(observation, Cause::Network),
    owner: |_| Owner::Environment,
    next_step: |observation| {
        let is_passing = says(
            observation,
            &["reset", "timeout", "timed out", "eof", "temporary", "broken pipe", "closed", "misbehaving"],
        );
        if is_passing { NextStep::ApplyAgain } else { NextStep::WillRecur }
    },
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Check the endpoint, DNS, proxy and certificates from the machine that runs \
             Terraform. If the provider's settings come from a resource, apply that first with \
             `-target`.",
    )],
    maintainer: &[(When::Always, "This is most likely no bug in the provider.")],
};
