//! The cause `nil_dereference`: a crash, nil pointer.

use super::rule::{Fit, Rule, When, crash_next_step, crash_owner, panic_says};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

pub static RULE: Rule = Rule {
    cause: Cause::NilDereference,
    title: "Crash: nil pointer",
    explanation: "The code used a pointer or a map that was nil, typically an optional field of an API \
        response, or a result that came with an error.",
    summary: "A nil pointer was used in {frame}.",
    test: |observation| {
        panic_says(
            observation,
            &["nil pointer dereference", "invalid memory address", "entry in nil map", "using nil *"],
        )
        .then_some(Fit::Proves)
    },
    owner: crash_owner,
    next_step: crash_next_step,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[(When::Always, "Try the newest release of what crashed, or the last one that worked.")],
    maintainer: &[(
        When::Always,
        "In {frame}, try checking for nil before the use: optional response fields, empty \
             blocks, and results that came with an error.",
    )],
    priority: 30,
    ..Rule::DEFAULTS
};
