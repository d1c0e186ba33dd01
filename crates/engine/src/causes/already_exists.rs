//! The cause `already_exists`: the object exists already.

use super::rule::{Grouping, Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{NextStep, Owner};

pub static RULE: Rule = Rule {
    cause: Cause::AlreadyExists,
    title: "The object exists already",
    explanation: "The name is taken: by an object made outside Terraform, by another resource in the \
        configuration, or by an earlier create that failed before it reached the state.",
    summary: "An object with the name of {resource} exists already.",
    wording: Wording {
        phrases: &[
            (9, "already exists|already exist|already owned|already taken|already been taken"),
            (9, "needs to be imported|re use a name|name * already in use|duplicate entry|duplicate name"),
            (9, "exists exception|already registered|already been declared"),
            (7, "duplicate|must be unique|already in use|already has|already associated|already attached"),
            (7, "already a member|already assigned|not unique|name * not available|name * exists"),
            (7, "already configured|already enabled|already installed|already created|already defined"),
            (7, "already present|already added|already granted|already used|already bound|already linked"),
            (7, "already set up|is taken|same name|unique constraint"),
        ],
        statuses: &[Status::WithPhrase { status: 409, min_weight: 1, rules_out: None }],
        ..Wording::NONE
    },
    owner: |_| Owner::Configuration,
    next_step: |_| NextStep::WillRecur,
    needs: &[],
    how_to_confirm: "A debug log shows the request and the API's whole answer.",
    reporter: &[(
        When::Always,
        "If the object is yours, adopt it with `terraform import {address} ID`. Otherwise \
             choose another name.",
    )],
    maintainer: &[(
        When::Always,
        "This is most likely no bug in the provider. If an earlier create left the object \
             behind, try saving its id before waiting on it.",
    )],
    priority: 90,
    grouping: Grouping::ByCode,
    ..Rule::DEFAULTS
};
