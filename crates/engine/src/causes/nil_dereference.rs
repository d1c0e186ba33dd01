//! The cause `nil_dereference`: a crash, nil pointer.

use super::rule::{
    Condition, Fit, Grouping, Rule, TRY_ANOTHER_RELEASE, When, crash_owner, panic_says,
    recurs_unless_in_create,
};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Operation};

const IS_NIL_MAP: Condition =
    Condition { label: "For a nil map", test: |observation| panic_says(observation, &["nil map"]) };

pub static RULE: Rule = Rule {
    cause: Cause::NilDereference,
    title: "Crash: nil pointer",
    explanation: "The code used a pointer or a map that was nil, typically an optional field of an API \
        response, or a result that came with an error.",
    summary: "A nil pointer was used[[ in {frame}]][[: {panic}]].",
    test: |observation| {
        panic_says(
            observation,
            &["nil pointer dereference", "invalid memory address", "entry in nil map", "using nil *"],
        )
        .then_some(Fit::Proves)
    },
    owner: crash_owner,
    next_step: recurs_unless_in_create,
    needs: &[MissingInfo::TerraformVersion, MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The whole stack trace shows the message and the line.",
    reporter: &[TRY_ANOTHER_RELEASE],
    maintainer: &[
        (
            When::Unless(IS_NIL_MAP),
            "Check for nil before the use[[ in {frame}]]. Most often it is a field that the API leaves out of \
             its response, or the response itself after a call whose error was not returned in every branch.",
        ),
        (When::If(IS_NIL_MAP), "Make the map before it is written to[[ in {frame}]]."),
        (
            When::All(&[When::Unless(IS_NIL_MAP), When::During(Operation::Read)]),
            "If nil means that the object is gone, remove the resource from the state and return.",
        ),
    ],
    priority: 30,
    // A nil that a library trips over has mostly come from its caller.
    grouping: Grouping::ByCaller,
    ..Rule::DEFAULTS
};
