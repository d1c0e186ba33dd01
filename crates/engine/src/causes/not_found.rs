//! The cause `not_found`: something was not found.

use super::rule::{Condition, Grouping, Rule, Status, When, Wording};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, NextStep, Operation, Owner};
use crate::model::observation::Observation;
use crate::model::ordinary_error::ErrorText;

const IS_LOOKUP: Condition = Condition {
    label: "In a data source",
    test: |observation| observation.resource_type.as_ref().is_some_and(|name| name.starts_with("data.")),
};

const FOLLOWS_CREATE: Condition = Condition { label: "Straight after a create", test: follows_create };

const IS_REFRESH: Condition = Condition {
    label: "In a read",
    test: |observation| {
        let (running, stated) = operations(observation);
        running.or(stated) == Some(Operation::Read)
            && (running.is_some() || names_resource(observation))
            && !follows_create(observation)
            && !(IS_LOOKUP.test)(observation)
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::NotFound,
    title: "Something was not found",
    explanation: "The object, or one that it refers to, does not exist, or not yet. Straight after a \
        create, that usually means that the API is eventually consistent and the provider does not \
        wait. On a read, the provider should drop the object from the state and not fail. On a \
        delete, it should count as success.",
    summary: "{resource}, or something that it refers to, was not found.",
    wording: Wording {
        phrases: &[
            (8, "not found|no such entity|no such bucket|no such key|does not exist|doesnt exist"),
            (8, "do not exist|could not be found|cannot be found|couldnt find|could not find"),
            (8, "unable to find|cannot find|no matching|no results|non existent|nonexistent|empty result"),
            (8, "no longer exists"),
            (7, "not exist|was deleted|has been deleted|cant find|cant be found|could not locate"),
            (7, "could not resolve to|no * with * id|no matches for|not be installed"),
            (5, "no such|no * found|unable to locate|failed to find|no * matched"),
        ],
        statuses: &[Status::Exactly(404), Status::Exactly(410)],
        phrases_count_for,
        ..Wording::NONE
    },
    owner,
    next_step,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A trace shows whether the missing object was created earlier in the same run.",
    reporter: &[
        (
            When::If(IS_REFRESH),
            "If the object of the resource was deleted outside Terraform, forget it with `terraform state \
             rm[[ {address}]]`.",
        ),
        (
            When::Always,
            "Check the name, region and account, and that the configuration refers to the object, so that \
             Terraform creates it first.",
        ),
        (When::Says("replication delay"), "The object is probably too new to be seen. Wait and apply again."),
    ],
    maintainer: &[
        (
            When::If(FOLLOWS_CREATE),
            "The API is probably eventually consistent. Retry the read after the create for a bounded time.",
        ),
        (
            When::If(IS_REFRESH),
            "If it is the resource itself that is gone, Read should remove it from the state and not fail. If \
             it is something optional that the provider looks up beside it, carry on without.",
        ),
        (When::During(Operation::Delete), "Let Delete count an object that is gone already as success."),
        (
            When::If(IS_LOOKUP),
            "If the object exists, check that the lookup reads all pages and compares names as the API does.",
        ),
        (
            When::Always,
            "If the object exists, check the id or path in the request, and whether it was made only moments \
             before.",
        ),
    ],
    priority: 100,
    grouping: Grouping::ByCode,
    ..Rule::DEFAULTS
};

/// Takes the phrases from an error about a local file, whose words are the same.
fn phrases_count_for(error: &ErrorText) -> Option<Cause> {
    let words = ["no such file or directory", "system cannot find the", "file not found in $PATH"];
    let is_local = error.error.http_status.is_none() && words.iter().any(|words| error.text.contains(words));
    is_local.then_some(Cause::Undetermined)
}

/// Returns the operation that the run had started, and the one that the error names.
fn operations(observation: &Observation) -> (Option<Operation>, Option<Operation>) {
    (
        observation.context.operation,
        observation.ordinary_error().and_then(|ordinary| ordinary.error.operation),
    )
}

/// Returns whether the read that follows a create missed what was just created.
fn follows_create(observation: &Observation) -> bool {
    let is_wait = observation.ordinary_error().is_some_and(|ordinary| {
        ordinary.summary.contains("waiting for") || ordinary.summary.contains("after creat")
    });
    is_wait
        || matches!(
            operations(observation),
            (Some(Operation::Create), Some(Operation::Read | Operation::Update))
        )
}

fn names_resource(observation: &Observation) -> bool {
    observation.resource_type.is_some() && !observation.is_type_guessed
}

fn owner(observation: &Observation) -> Owner {
    match operations(observation) {
        _ if (IS_LOOKUP.test)(observation) => Owner::Configuration,
        (Some(Operation::Import), _) => Owner::Unknown,
        // Without a resource, the read may be that of a data source.
        (None, Some(Operation::Read)) if !names_resource(observation) && !follows_create(observation) => {
            Owner::Unknown
        }
        (Some(Operation::Read | Operation::Delete), _) | (_, Some(Operation::Read | Operation::Delete)) => {
            Owner::Provider
        }
        _ if follows_create(observation) => Owner::Provider,
        (_, Some(Operation::Import)) => Owner::Configuration,
        _ => Owner::Unknown,
    }
}

fn next_step(observation: &Observation) -> NextStep {
    if follows_create(observation) && observation.operation().is_none_or(Operation::may_create) {
        NextStep::InspectState
    } else {
        NextStep::Unknown
    }
}
