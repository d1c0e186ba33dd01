//! The cause `index_out_of_range`: a crash, index out of range.

use super::rule::{Fit, Rule, When, crash_next_step, crash_owner, panic_says};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

pub static RULE: Rule = Rule {
    cause: Cause::IndexOutOfRange,
    title: "Crash: index out of range",
    explanation: "The code took an element that a slice does not have, typically the first of an empty \
        list, or a part of an id that has another format.",
    summary: "An index was out of range in {frame}.",
    test: |observation| {
        panic_says(observation, &["index out of range", "slice bounds out of range"]).then_some(Fit::Proves)
    },
    owner: crash_owner,
    next_step: crash_next_step,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[(When::Always, "Try the newest release of what crashed, or the last one that worked.")],
    maintainer: &[(
        When::Always,
        "In {frame}, try checking the length first, and return an error that names what is \
             missing.",
    )],
    priority: 10,
    ..Rule::DEFAULTS
};
