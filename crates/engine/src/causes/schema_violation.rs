//! The cause `schema_violation`: an object does not fit the schema.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::observation::{Observation, Symptom};

pub static RULE: Rule = Rule {
    cause: Cause::SchemaViolation,
    title: "An object does not fit the schema",
    explanation: "The provider returned an object that breaks its own schema or the plugin protocol: a \
        wrong type, a missing attribute, null where blocks are required, or a value where none may \
        be. It often follows a schema change that has no state upgrade.",
    summary: "The provider's answer for {resource} does not fit its own schema.",
    test: |observation| matches!(observation.symptom, Symptom::BreaksSchema(_)).then_some(Fit::Suggests),
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion, MissingInfo::Configuration],
    how_to_confirm: "The provider's changelog shows whether the schema changed in this version.",
    reporter: &[(When::Always, "Try pinning the provider to the last version that worked.")],
    maintainer: &[
        (
            When::Sdk,
            "Try checking the types that are set for {attribute}, and add `StateUpgraders` if the \
             schema changed.",
        ),
        (
            When::Framework,
            "Try checking the types that are set for {attribute}, and implement `UpgradeState` if \
             the schema changed.",
        ),
    ],
    special_summary,
    ..Rule::DEFAULTS
};

fn special_summary(observation: &Observation) -> Option<String> {
    let Symptom::BreaksSchema(breach) = observation.symptom else { return None };
    Some(format!("The provider's answer for {{resource}} breaks its own schema: {breach}."))
}
