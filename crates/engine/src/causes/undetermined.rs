//! The cause `undetermined`: the text does not show one.

use super::rule::{Grouping, Rule, When};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
use crate::model::observation::{Observation, Stage};

pub static RULE: Rule = Rule {
    cause: Cause::Undetermined,
    title: "Not determined",
    explanation: "The text does not hold enough to name a cause: the error is missing or cut short, it does \
        not say why, or the plan's change looks intended. tftriage says so and does not guess.",
    summary: "The error for {resource} does not show enough to name a cause.",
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
    special_summary,
    grouping: Grouping::ByErrorKind,
    ..Rule::DEFAULTS
};

fn special_summary(observation: &Observation) -> Option<String> {
    let summary = if observation.extent.is_name_only() {
        "The report names this error, but does not hold it."
    } else if observation.stage == Stage::Drift {
        "The plan changes {attribute} of {resource}, and nothing in it shows that to be a bug."
    } else if observation.ordinary_error().is_some() {
        "The error for {resource} does not say why it happened."
    } else {
        return None;
    };
    Some(summary.to_owned())
}
