//! The cause `invalid_configuration`: the configuration is not valid.

use super::rule::{Rule, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::InvalidConfiguration,
    title: "The configuration is not valid",
    explanation: "Terraform found a fault in the syntax, a type or a reference, or an argument that the \
        schema does not have or that is missing. After an upgrade, a module and a provider often \
        no longer fit together.",
    summary: "Terraform found a fault in the configuration.",
    wording: Wording {
        // No provider sees a variable, an output or a local value.
        claims_core_error: |error| error.is_outside_resources,
        ..Wording::NONE
    },
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "`terraform validate` gives the same error if the configuration alone is at fault.",
    reporter: &[(
        When::Always,
        "Change the line that the error names; `terraform validate` checks it. If the line is in \
             someone's module, check which provider versions it supports, and turn to its tracker.",
    )],
    maintainer: &[(
        When::Always,
        "Terraform itself raised this, so it does not belong in a provider's tracker. If an \
             argument was removed or renamed, point to the upgrade guide.",
    )],
    ..Rule::DEFAULTS
};
