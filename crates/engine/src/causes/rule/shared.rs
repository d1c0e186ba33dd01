//! The tests, owners and next steps that several causes share.

use crate::diff::shapes;
use crate::model::enums::{NextStep, Operation, Owner};
use crate::model::leaf::Leaf;
use crate::model::observation::{ActionChange, Contradiction, Observation, Stage, Symptom};

/// Returns whether no provider can have caused the fault, although the message blames one.
pub fn is_core_bug(observation: &Observation) -> bool {
    match &observation.symptom {
        // Only Terraform decides the order of a replacement.
        Symptom::ActionChanged(ActionChange { from, to }) => {
            from.is_ordered_replacement() && to.is_ordered_replacement()
        }
        Symptom::ContradictsConfig(Contradiction::Refinement) => true,
        Symptom::Panic(backtrace) => observation.provider.is_none() && backtrace.is_in_core(),
        _ => false,
    }
}

/// Returns whether an ordinary error holds one of these phrases, which are in lower case.
pub fn says(observation: &Observation, phrases: &[&str]) -> bool {
    observation.ordinary_error().is_some_and(|ordinary| {
        let text = format!("{} {}", ordinary.summary, ordinary.error.message).to_lowercase();
        phrases.iter().any(|phrase| text.contains(phrase))
    })
}

/// Returns the next step for an error that will come again, unless something has yet to take effect.
pub fn recurs_unless_early(observation: &Observation) -> NextStep {
    let early = [
        "cannot be assumed",
        "propagat",
        "replication delay",
        "eventual consistency",
        "not yet",
        "invalid principal",
    ];
    let is_disabled_api = says(observation, &["has not been used in project"]);
    if says(observation, &early) && !is_disabled_api { NextStep::ApplyAgain } else { NextStep::WillRecur }
}

pub fn provider_unless_core(observation: &Observation) -> Owner {
    if is_core_bug(observation) { Owner::Core } else { Owner::Provider }
}

/// Returns the next step for a provider that will give the same wrong answer next time.
pub fn recurs(observation: &Observation) -> NextStep {
    match (observation.stage, observation.context.operation) {
        (Stage::Replan, _) => NextStep::ApplyAgain,
        // A create that fails this check is saved as tainted.
        (Stage::Apply, None | Some(Operation::Create)) => NextStep::InspectState,
        _ => NextStep::WillRecur,
    }
}

/// Returns the next step for an error that may strike after the remote object was made.
pub fn may_orphan(observation: &Observation) -> NextStep {
    let stated = observation.ordinary_error().and_then(|ordinary| ordinary.error.operation);
    match observation.context.operation.or(stated) {
        Some(Operation::Create) | None => NextStep::InspectState,
        Some(_) => NextStep::ApplyAgain,
    }
}

/// Returns whether a panic's message holds one of these phrases.
pub fn panic_says(observation: &Observation, phrases: &[&str]) -> bool {
    let message =
        observation.backtrace().and_then(|backtrace| backtrace.message.as_deref()).unwrap_or_default();
    let message: String = message.split_whitespace().collect();
    phrases.iter().any(|phrase| message.contains(&phrase.replace(' ', "")))
}

/// Returns the owner of the program that crashed.
pub fn crash_owner(observation: &Observation) -> Owner {
    match observation.provider {
        Some(_) => Owner::Provider,
        None if is_core_bug(observation) => Owner::Core,
        None => Owner::Unknown,
    }
}

/// Returns the next step after a crash. One during a create loses the object's id.
pub fn crash_next_step(observation: &Observation) -> NextStep {
    let in_create = observation
        .backtrace()
        .is_some_and(|backtrace| backtrace.key_frames().any(|frame| frame.symbol().contains("Create")));
    if in_create || observation.context.operation == Some(Operation::Create) {
        NextStep::InspectState
    } else {
        NextStep::WillRecur
    }
}

/// Returns whether the name is that of something that the remote system keeps about an object.
pub fn is_bookkeeping(leaf: &Leaf) -> bool {
    const STEMS: [&str; 14] = [
        "updated",
        "modified",
        "changed",
        "created",
        "last",
        "etag",
        "revision",
        "generation",
        "serial",
        "fingerprint",
        "hash",
        "checksum",
        "timestamp",
        "latest",
    ];
    let name = leaf.path.last_name();
    shapes::name_has(name, &STEMS) && name != "last_name"
        || name.ends_with("update_time")
        || name.ends_with("resource_version")
}
