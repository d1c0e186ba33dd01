use super::rule::{Rule, When, by_signals, recurs_unless_early};
use crate::model::enums::{Cause, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::PermissionDenied,
    title: "Permission denied",
    explanation: "The caller is known, but may not do this. A permission that was granted in the same run \
        can take a while to be in effect.",
    summary: "The caller lacks a permission that {resource} needs.",
    test: |observation| by_signals(observation, Cause::PermissionDenied),
    owner: |_| Owner::Environment,
    next_step: recurs_unless_early,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Always,
            "Grant the permission that the message names. If it was granted moments ago, wait and \
             apply again.",
        ),
        (
            When::Says("has not been used in project"),
            "Enable the API that the message names in that project, and wait a few minutes.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If an upgrade brought it on, check \
             whether the provider makes a new call, and document the permission.",
    )],
};
