//! The tests, owners and next steps that several causes share.

use super::advice::{Condition, Tip, When};
use crate::model::enums::{NextStep, Owner};
use crate::model::leaf::Leaf;
use crate::model::observation::{ActionChange, Contradiction, Observation, Symptom};
use crate::tokenize;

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
        // Without a stack, only the words of SDKv2 and its untyped values show that it was not Terraform.
        Some(_)
            if observation.is_provider_guessed
                && !panic_says(observation, &["interface {} is", "Invalid address to set"]) =>
        {
            Owner::Unknown
        }
        Some(_) => Owner::Provider,
        None if is_core_bug(observation) => Owner::Core,
        None => Owner::Unknown,
    }
}

/// The advice for a reporter whose provider or Terraform crashed.
pub const TRY_ANOTHER_RELEASE: Tip =
    (When::Always, "Try the newest release of what crashed, or the last one that worked.");

/// The value lies inside a block or a nested attribute.
pub const IS_NESTED: Condition = Condition {
    label: "For a nested attribute",
    test: |observation| observation.leaves.first().is_some_and(|leaf| leaf.path.0.len() > 1),
};

/// Returns whether the name is that of something that the remote system keeps about an object.
///
/// Only the end of a name says what it holds: `content_hash` is a hash, and `hash_key` is a key.
pub fn is_bookkeeping(leaf: &Leaf) -> bool {
    const NOUNS: [&str; 12] = [
        "etag",
        "revision",
        "generation",
        "serial",
        "fingerprint",
        "hash",
        "checksum",
        "timestamp",
        "updated",
        "modified",
        "changed",
        "created",
    ];
    const EVENTS: [&str; 10] = [
        "updated",
        "modified",
        "changed",
        "created",
        "update",
        "modification",
        "creation",
        "last",
        "latest",
        "revision",
    ];
    const OF_EVENTS: [&str; 11] =
        ["at", "on", "by", "time", "date", "utc", "version", "id", "number", "seen", "user"];
    let name = tokenize::words(leaf.path.last_name());
    let words: Vec<_> = name.split(' ').collect();
    let Some((last, before)) = words.split_last() else { return false };
    NOUNS.contains(last)
        || OF_EVENTS.contains(last) && before.iter().any(|word| EVENTS.contains(word))
        || name.ends_with("resource version")
}
