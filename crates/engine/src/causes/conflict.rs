//! The cause `conflict`: the object is busy or in use.

use super::rule::{Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::Conflict,
    title: "The object is busy or in use",
    explanation: "The object has dependents, is in a state that does not allow the change, or another \
        operation on it is running.",
    summary: "{resource} is in use, or not in a state that allows the change.",
    wording: Wording {
        phrases: &[
            (8, "dependency violation|dependent object|in use|being used|another operation"),
            (8, "operation * in progress|update * in progress|invalid * state|incorrect * state"),
            (8, "not in * state|not empty|concurrent modification|concurrent update|delete conflict"),
            (8, "scheduled for deletion|has been modified|being deleted|being terminated|being updated"),
            (8, "being modified|still has|has dependencies|is locked|scope locked|deletion protection"),
            (8, "operation aborted|depend on it|still attached|currently being"),
            (7, "is attached to|is associated with|is referenced by|still referenced|still contains"),
            (7, "is protected|is used by|must be stopped|must be disabled|must be empty|must be deleted"),
            (7, "currently running|is pending|still being|etag * mismatch|version mismatch|deadlock"),
            (7, "tuple concurrently|could not acquire * lock|concurrent policy changes"),
            (7, "cannot be deleted as|cannot be deleted because|cannot be deleted while"),
            (7, "cannot be removed while"),
            (5, "conflict|cannot be deleted|cannot delete|failed precondition|precondition failed|is busy"),
            (5, "not ready|overlaps|in progress"),
        ],
        statuses: &[Status::Exactly(409), Status::Exactly(412), Status::Exactly(423)],
        ..Wording::NONE
    },
    owner: |_| Owner::Unknown,
    next_step: |_| NextStep::ApplyAgain,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "Wait and apply again. If it persists, find what uses the object, and try \
             `create_before_destroy` or `depends_on` to get the order right.",
    )],
    maintainer: &[(
        When::Always,
        "If it passes with time, try waiting for a stable state or retrying on this error, \
             and lock changes that share a parent.",
    )],
    priority: 80,
    ..Rule::DEFAULTS
};
