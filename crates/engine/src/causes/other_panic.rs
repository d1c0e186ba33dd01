//! The cause `other_panic`: a crash that no other cause describes.

use strum::IntoEnumIterator;

use super::rule::{
    Condition, Fit, Grouping, Rule, TRY_ANOTHER_RELEASE, When, crash_owner, panic_says,
    recurs_unless_in_create,
};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;
use crate::model::observation::{Extent, Observation};

const IS_FAILED_SET: Condition = Condition {
    label: "For “Invalid address to set”",
    test: |observation| panic_says(observation, &["Invalid address to set"]),
};

pub static RULE: Rule = Rule {
    cause: Cause::OtherPanic,
    title: "Crash",
    explanation: "Terraform or a plugin panicked with a message of its own: an assumption in the code did \
        not hold.",
    summary: "An assumption failed[[ in {frame}]][[: {panic}]].",
    test,
    owner: crash_owner,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[TRY_ANOTHER_RELEASE],
    maintainer: &[
        (
            When::If(IS_FAILED_SET),
            "`d.Set` was given a key that the schema lacks. Add the attribute that the message names to the schema, which for a data source is its own.",
        ),
        (
            When::Always,
            "Start from the panic's message[[ and {frame}]]. Try returning a diagnostic where the code \
             panics.",
        ),
    ],
    grouping: Grouping::ByPanicMessage,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let message = observation.backtrace()?.message.as_ref()?;
    // A runtime error that is cut short may be of any kind.
    let is_cut = message.starts_with("runtime error") && observation.extent != Extent::Whole;
    let mut others = Cause::iter().filter(|&cause| cause != Cause::OtherPanic);
    (!is_cut && others.all(|cause| (cause.rule().test)(observation).is_none())).then_some(Fit::Proves)
}
