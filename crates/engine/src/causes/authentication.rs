use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Authentication,
    title: "Credentials are missing, wrong or expired",
    explanation: "The API or the state backend does not know who is calling.",
    summary: "The credentials are missing, wrong or expired.",
    test: |observation| by_signals(observation, Cause::Authentication),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Sign in again or renew the token, and check which profile and environment variables \
             the run uses.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If it strikes only in long runs, check \
             that tokens are refreshed.",
    )],
};
