use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ModuleInstall,
    title: "A module could not be installed",
    explanation: "terraform init could not find or download a module, or has not been run since the \
        module's source changed.",
    summary: "A module could not be downloaded.",
    test: |observation| by_signals(observation, Cause::ModuleInstall),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Run `terraform init`, and check the module's `source`, its version and your access \
             to it.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
};
