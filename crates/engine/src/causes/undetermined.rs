use super::rule::{Rule, When};
use crate::model::enums::{Cause, MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Undetermined,
    title: "Not determined",
    explanation: "The text does not hold enough to name a cause: the error is missing or cut short, it does \
        not say why, or the plan's change looks intended. tftriage says so and does not guess.",
    summary: "The error for {resource} does not show enough to name a cause.",
    test: |_| None,
    owner: |_| Owner::Unknown,
    next_step: |_| NextStep::Unknown,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole error and the resource's configuration would help most.",
    reporter: &[
        (When::Always, "Send what is listed as missing. Keep your state file as it is."),
        (
            When::Drift,
            "If the change is not one that you made, apply it and plan again: a diff that comes \
             back is a bug.",
        ),
    ],
    maintainer: &[(When::Always, "Ask for what is listed as missing before you look for a cause.")],
};
