//! The cause `backend_failure`: the state backend failed.

use super::rule::{OnAccessProblem, Rule, When, Wording, weight};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::BackendFailure,
    title: "The state backend failed",
    explanation: "Terraform could not set up its backend, or read or write the state.",
    summary: "The state could not be read or written.",
    wording: Wording {
        // These headlines say what Terraform was doing, and not what went wrong.
        headline_weight: weight::LIKELY,
        on_access_problem: OnAccessProblem::GiveWay,
        ..Wording::NONE
    },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::Unknown,
    needs: &[MissingInfo::TerraformVersion],
    how_to_confirm: "A debug log shows what Terraform asked of the backend, and its answer.",
    reporter: &[(
        When::Always,
        "Check the backend's settings and run `terraform init`. If Terraform wrote \
             `errored.tfstate`, keep it: it holds the newest state.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
