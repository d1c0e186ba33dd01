//! The cause `already_exists`: the object exists already.

use super::rule::{Condition, Grouping, Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Operation, Owner};

const IS_MANAGED: Condition = Condition {
    label: "If the resource is in the state already",
    test: |observation| {
        matches!(observation.operation(), Some(Operation::Update | Operation::Delete | Operation::Read))
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::AlreadyExists,
    title: "The object exists already",
    explanation: "The name is taken: by an object made outside Terraform, by another resource in the \
        configuration, or by an earlier create that failed before it reached the state.",
    summary: "An object with the name[[ of {resource}]] exists already.",
    wording: Wording {
        phrases: &[
            (9, "already exists|already exist|already owned|already taken|already been taken"),
            (9, "needs to be imported|re use a name|already in use|duplicate entry|duplicate name"),
            (9, "exists exception|already registered|already been declared"),
            (7, "duplicate|must be unique|already has|already associated|already attached"),
            (7, "already a member|already assigned|not unique|name * not available|name * exists"),
            (7, "already configured|already enabled|already installed|already created|already defined"),
            (7, "already present|already added|already granted|already used|already bound|already linked"),
            (7, "already set up|is taken|same name|unique constraint"),
        ],
        statuses: &[Status::WithPhrase { status: 409, min_weight: 1, rules_out: None }],
        ..Wording::NONE
    },
    owner: |observation| if (IS_MANAGED.test)(observation) { Owner::Unknown } else { Owner::Configuration },
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[
        (
            When::Unless(IS_MANAGED),
            "If the object is yours, adopt it with `terraform import[[ {address} ID]]`. Otherwise choose \
             another name.",
        ),
        (
            When::If(IS_MANAGED),
            "Choose another name, or remove the part that exists already from the remote system.",
        ),
    ],
    maintainer: &[
        (
            When::Unless(IS_MANAGED),
            "If an earlier create or a retry left the object behind, save its id before waiting on it, and do \
             not repeat a create that may have gone through. Otherwise this is no bug in the provider.",
        ),
        (
            When::If(IS_MANAGED),
            "Check whether Update sends again what exists already. It should send only what changed, and \
             remove before it adds.",
        ),
    ],
    priority: 90,
    grouping: Grouping::ByCode,
    ..Rule::DEFAULTS
};
