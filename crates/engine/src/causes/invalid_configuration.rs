use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::InvalidConfiguration,
    title: "The configuration is not valid",
    explanation: "Terraform found a fault in the syntax, a type or a reference, or an argument that the \
        schema does not have or that is missing. After an upgrade, a module and a provider often \
        no longer fit together.",
    summary: "Terraform found a fault in the configuration.",
    test: |observation| by_signals(observation, Cause::InvalidConfiguration),
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Always,
            "Fix the line that the error names; `terraform validate` checks it. If the line is in \
             someone's module, check which provider versions it supports, and turn to its \
             tracker.",
        ),
        (
            When::Says("prevent_destroy"),
            "Look in the plan for what “forces replacement” of {resource}, or for why it is removed. \
             Lift `prevent_destroy` only if you mean to lose the object.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. If an \
             argument was removed or renamed, point to the upgrade guide.",
    )],
};
