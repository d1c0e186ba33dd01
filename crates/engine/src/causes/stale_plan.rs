use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::StalePlan,
    title: "The saved plan is out of date",
    explanation: "The state changed after the plan was saved, or the plan file was made by another version \
        or for another state.",
    summary: "The saved plan no longer fits the state.",
    test: |observation| by_signals(observation, Cause::StalePlan),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(When::Always, "Make a new plan, and apply that.")],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
};
