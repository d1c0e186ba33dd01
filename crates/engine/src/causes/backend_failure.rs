use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::BackendFailure,
    title: "The state backend failed",
    explanation: "Terraform could not set up its backend, or read or write the state.",
    summary: "The state could not be read or written.",
    test: |observation| by_signals(observation, Cause::BackendFailure),
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::Unknown,
    needs: &[MissingInfo::TerraformVersion],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Check the backend's settings and run `terraform init`. If Terraform wrote \
             `errored.tfstate`, keep it: it holds the newest state.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
};
