//! The cause `type_assertion`: a crash, failed type assertion.

use super::rule::{
    Condition, Fit, Rule, TRY_ANOTHER_RELEASE, When, crash_owner, panic_says, recurs_unless_in_create,
};
use crate::model::cause::Cause;
use crate::model::enums::MissingInfo;

const IS_NIL: Condition = Condition {
    label: "If the value was nil",
    test: |observation| panic_says(observation, &["is nil, not"]),
};

pub static RULE: Rule = Rule {
    cause: Cause::TypeAssertion,
    title: "Crash: failed type assertion",
    explanation: "The code asserted that a value has one Go type, and it had another, or was nil. An empty \
        block reaches an SDKv2 provider as a nil element, and decoded JSON may hold a string where \
        a number is expected.",
    summary: "A type assertion failed[[ in {frame}]][[: {panic}]].",
    test: |observation| panic_says(observation, &["interface conversion"]).then_some(Fit::Proves),
    owner: crash_owner,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[TRY_ANOTHER_RELEASE],
    maintainer: &[
        (
            When::If(IS_NIL),
            "Skip the nil value[[ in {frame}]] with `v, ok := x.(T)`. SDKv2 passes an empty block as a nil \
             element, and a map has nil for a missing key.",
        ),
        (
            When::Unless(IS_NIL),
            "Assert the type that the panic's message says the value has[[, in {frame}]], or convert it. \
             Where it can be either, use a type switch.",
        ),
    ],
    priority: 20,
    ..Rule::DEFAULTS
};
