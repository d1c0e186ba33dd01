//! The cause `core_defect`: a bug in Terraform itself.

use super::rule::{Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::CoreDefect,
    title: "A bug in Terraform itself",
    explanation: "Terraform or OpenTofu reached a state that its own code holds to be impossible, and says that \
        the bug is its own.",
    summary: "Terraform says that this bug is its own.",
    owner: |_| Owner::Core,
    next_step: |_| NextStep::Unknown,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::Configuration, MissingInfo::Trace],
    how_to_confirm: "The error ends by asking for a report to Terraform.",
    reporter: &[(
        When::Always,
        "Try the newest release of Terraform. If the error stays, report it to Terraform with the \
             smallest configuration that shows it.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
