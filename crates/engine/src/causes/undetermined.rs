//! The cause `undetermined`: the text does not show one.

use super::rule::{Condition, Grouping, Rule, When, is_bookkeeping};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};
use crate::model::observation::{Observation, Stage};

const FORCES_REPLACEMENT: Condition = Condition {
    label: "For a change that forces replacement",
    test: |observation| observation.forces_replacement,
};

const IS_BOOKKEEPING: Condition = Condition {
    label: "For an etag, a revision or the like",
    test: |observation| {
        observation.stage == Stage::Drift && observation.leaves.first().is_some_and(is_bookkeeping)
    },
};

const IS_PLAN: Condition =
    Condition { label: "In a plan", test: |observation| observation.stage == Stage::Drift };

pub static RULE: Rule = Rule {
    cause: Cause::Undetermined,
    title: "Not determined",
    explanation: "The text does not hold enough to name a cause: the error is missing or cut short, it does \
        not say why, or the plan's change looks intended. tftriage says so and does not guess.",
    summary: "The error[[ for {resource}]] does not show enough to name a cause.",
    owner: |observation| if (IS_BOOKKEEPING.test)(observation) { Owner::Provider } else { Owner::Unknown },
    next_step: |_| NextStep::Unknown,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole error and the resource's configuration would help most.",
    reporter: &[
        (
            When::If(FORCES_REPLACEMENT),
            "The change of {attribute} replaces the object. To keep the object, undo that change or list the \
             attribute under `lifecycle { ignore_changes }`.",
        ),
        (
            When::Drift,
            "If the change is not one that you made, apply it and plan again: a diff that comes back is a \
             bug.",
        ),
        (
            When::Unless(IS_PLAN),
            "Send the whole error, the versions and the configuration. Keep your state file as it is.",
        ),
    ],
    maintainer: &[
        (
            When::If(IS_BOOKKEEPING),
            "{attribute} changes without anyone changing the object. Keep it out of the diff: \
             `DiffSuppressFunc` with `DiffSuppressOnRefresh` in SDKv2, or a computed attribute with semantic \
             equality in the plugin framework.",
        ),
        (
            When::If(FORCES_REPLACEMENT),
            "If the API can change {attribute} in place, send it in Update and remove its `ForceNew` or \
             `RequiresReplace`.",
        ),
        (
            When::All(&[When::Drift, When::Unless(IS_BOOKKEEPING)]),
            "If nobody changed {attribute}, compare what Read stores with what is planned. An argument that \
             is left out keeps its value only if it is `Optional` and `Computed`, has no `Default`, and in \
             the plugin framework has `UseStateForUnknown`.",
        ),
        (
            When::Unless(IS_PLAN),
            "Ask for the whole error, the versions and the configuration before you look for a cause.",
        ),
    ],
    special_summary,
    grouping: Grouping::ByErrorKind,
    ..Rule::DEFAULTS
};

fn special_summary(observation: &Observation) -> Option<String> {
    let summary = if observation.extent.is_name_only() {
        "The report names this error, but does not hold it."
    } else if (IS_BOOKKEEPING.test)(observation) {
        "The plan shows a change of {attribute}[[ of {resource}]], which the remote system changes by itself."
    } else if observation.stage == Stage::Drift && observation.context.is_regression {
        "The plan changes {attribute}[[ of {resource}]], which it did not with an earlier version of the provider."
    } else if observation.stage == Stage::Drift {
        "The plan changes {attribute}[[ of {resource}]], and nothing in it shows that to be a bug."
    } else if observation.ordinary_error().is_some() {
        "The error[[ for {resource}]] does not say why it happened."
    } else {
        return None;
    };
    Some(summary.to_owned())
}
