//! The cause `module_install`: a module could not be installed.

use super::rule::{OnAccessProblem, Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::ModuleInstall,
    title: "A module could not be installed",
    explanation: "`terraform init` could not find or download a module, or has not been run since the \
        module's source changed.",
    summary: "A module could not be downloaded.",
    wording: Wording { on_access_problem: OnAccessProblem::OfferAsAlternative, ..Wording::NONE },
    owner: |_| Owner::Environment,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log of `terraform init` shows where the module was looked for.",
    reporter: &[(
        When::Always,
        "Run `terraform init`, and check the module's `source`, its version and your access \
             to it.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker.",
    )],
    ..Rule::DEFAULTS
};
