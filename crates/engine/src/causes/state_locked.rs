use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::StateLocked,
    title: "The state is locked",
    explanation: "Another run holds the state's lock, or one that was killed never released it.",
    summary: "Another run holds the lock on the state.",
    test: |observation| by_signals(observation, Cause::StateLocked),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Wait for the other run. Only if you are sure that none is running, use `terraform \
             force-unlock` with the lock's id.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
};
