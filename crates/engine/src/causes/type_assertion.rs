//! The cause `type_assertion`: a crash, failed type assertion.

use super::rule::{Fit, Rule, When, crash_next_step, crash_owner, panic_says};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

pub static RULE: Rule = Rule {
    cause: Cause::TypeAssertion,
    title: "Crash: failed type assertion",
    explanation: "The code asserted that a value has one Go type, and it had another, or was nil. An empty \
        block reaches an SDKv2 provider as a nil element, and decoded JSON may hold a string where \
        a number is expected.",
    summary: "A type assertion failed in {frame}.",
    test: |observation| panic_says(observation, &["interface conversion"]).then_some(Fit::Proves),
    owner: crash_owner,
    next_step: crash_next_step,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[(When::Always, "Try the newest release of what crashed, or the last one that worked.")],
    maintainer: &[(
        When::Always,
        "In {frame}, try the two-value form `v, ok := x.(T)`, and handle nil and the other \
             type.",
    )],
    priority: 20,
    ..Rule::DEFAULTS
};
