//! The cause `index_out_of_range`: a crash, index out of range.

use super::rule::{Fit, Rule, TRY_ANOTHER_RELEASE, When, crash_owner, panic_says, recurs_unless_in_create};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

pub static RULE: Rule = Rule {
    cause: Cause::IndexOutOfRange,
    title: "Crash: index out of range",
    explanation: "The code took an element that a slice does not have, typically the first of an empty \
        list, or a part of an id that has another format.",
    summary: "An index was out of range[[ in {frame}]][[: {panic}]].",
    test: |observation| {
        panic_says(observation, &["index out of range", "slice bounds out of range"]).then_some(Fit::Proves)
    },
    owner: crash_owner,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[TRY_ANOTHER_RELEASE],
    maintainer: &[(
        When::Always,
        "Check the length before the index is used[[ in {frame}]]: an empty list or block, or an id with \
             fewer parts than expected.",
    )],
    priority: 10,
    ..Rule::DEFAULTS
};
