use super::rule::{Rule, When, by_signals};
use crate::model::enums::{Cause, MissingInfo, NextStep, Operation, Owner};
use crate::model::observation::Observation;

pub static RULE: Rule = Rule {
    cause: Cause::NotFound,
    title: "Something was not found",
    explanation: "The object, or one that it refers to, does not exist, or not yet. Straight after a \
        create, that usually means that the API is eventually consistent and the provider does not \
        wait. On a read, the provider should drop the object from the state and not fail. On a \
        delete, it should count as success.",
    summary: "{resource}, or something that it refers to, was not found.",
    test: |observation| by_signals(observation, Cause::NotFound),
    owner,
    next_step,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "A trace shows whether the missing object was created earlier in the same run.",
    reporter: &[
        (
            When::Always,
            "Check the name, region and account, and that the configuration refers to the object, \
             so that Terraform creates it first.",
        ),
        (When::Says("replication delay"), "The object is probably too new to be seen. Wait and apply again."),
    ],
    maintainer: &[(
        When::Always,
        "If the object was created just before, try retrying on this error for a bounded \
             time. In a read, remove the resource from the state; in a delete, ignore the error.",
    )],
};

fn operations(observation: &Observation) -> (Option<Operation>, Option<Operation>) {
    (observation.context.operation, observation.failure().and_then(|failure| failure.error.operation))
}

/// The read that follows a create missed what was just created.
fn follows_create(observation: &Observation) -> bool {
    let is_wait = observation.failure().is_some_and(|failure| {
        failure.summary.contains("waiting for") || failure.summary.contains("after creat")
    });
    is_wait
        || matches!(
            operations(observation),
            (Some(Operation::Create), Some(Operation::Read | Operation::Update))
        )
}

fn owner(observation: &Observation) -> Owner {
    let is_lookup = observation.resource_type.as_ref().is_some_and(|name| name.starts_with("data."));
    match operations(observation) {
        _ if is_lookup => Owner::Configuration,
        (_, Some(Operation::Read | Operation::Delete)) => Owner::Provider,
        _ if follows_create(observation) => Owner::Provider,
        (_, Some(Operation::Import)) => Owner::Configuration,
        _ => Owner::Unknown,
    }
}

fn next_step(observation: &Observation) -> NextStep {
    if follows_create(observation) { NextStep::InspectState } else { NextStep::Unknown }
}
