//! The cause `schema_violation`: an object does not fit the schema.

use super::rule::{Condition, Fit, LeftBehind, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::observation::{Breach, Observation, Symptom};

const IS_WRONG_TYPE: Condition = Condition {
    label: "For a wrong type",
    test: |observation| matches!(breach(observation), None | Some(Breach::WrongType)),
};

const HAS_NULL_BLOCKS: Condition = Condition {
    label: "For null blocks",
    test: |observation| matches!(breach(observation), Some(Breach::NullBlocks)),
};

const IS_NULL: Condition = Condition {
    label: "For a null result",
    test: |observation| matches!(breach(observation), Some(Breach::NullResult)),
};

const OUTLIVES_DESTROY: Condition = Condition {
    label: "After a destroy",
    test: |observation| matches!(breach(observation), Some(Breach::ObjectAfterDestroy)),
};

const REPLACES_MISSING_PATH: Condition = Condition {
    label: "For a replacement",
    test: |observation| matches!(breach(observation), Some(Breach::ReplacesMissingPath)),
};

const IS_WRITE_ONLY: Condition = Condition {
    label: "For a write-only attribute",
    test: |observation| matches!(breach(observation), Some(Breach::WriteOnlyValue)),
};

const IS_IDENTITY: Condition = Condition {
    label: "For an identity",
    test: |observation| matches!(breach(observation), Some(Breach::Identity)),
};

const IS_EPHEMERAL: Condition = Condition {
    label: "For an ephemeral resource",
    test: |observation| matches!(breach(observation), Some(Breach::Ephemeral)),
};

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
    reporter: &[(
        When::Always,
        "Try the newest version of the provider. If an upgrade brought this on and nothing has been \
             applied with it, go back to the version before.",
    )],
    maintainer: &[
        (
            When::If(IS_WRONG_TYPE),
            "Give {attribute} the type that the schema declares. If the schema changed, raise its version and \
             add a state upgrader.",
        ),
        (
            When::If(HAS_NULL_BLOCKS),
            "Return an empty list or set of blocks for {attribute}, never null or unknown.",
        ),
        (
            When::If(IS_NULL),
            "Set the state on every path that returns no error. A data source that finds nothing must return \
             an error, and must not clear its id.",
        ),
        (
            When::If(OUTLIVES_DESTROY),
            "Return early from `ModifyPlan` when the plan is null, and set no state in Delete.",
        ),
        (
            When::If(REPLACES_MISSING_PATH),
            "Add to `RequiresReplace` only paths that exist in the prior or the planned value.",
        ),
        (
            When::If(IS_WRITE_ONLY),
            "Never store {attribute}: read it from the configuration, and leave it null in the state. Current \
             releases of both SDKs do that for you.",
        ),
        (
            When::If(IS_IDENTITY),
            "Set every attribute of the identity to a known value of the type that the identity's schema \
             declares.",
        ),
        (
            When::If(IS_EPHEMERAL),
            "In Open, return each argument as it is configured, and mark {attribute} as `Computed` if the \
             provider chooses it.",
        ),
    ],
    special_summary,
    left_behind: Some(LeftBehind::Untracked),
    ..Rule::DEFAULTS
};

fn breach(observation: &Observation) -> Option<Breach> {
    match observation.symptom {
        Symptom::BreaksSchema(breach) => Some(breach),
        _ => None,
    }
}

fn special_summary(observation: &Observation) -> Option<String> {
    let what = match breach(observation)? {
        Breach::WrongType => "a value has the wrong type",
        Breach::NullBlocks => "nested blocks are null or unknown",
        Breach::NullResult => "the result is null",
        Breach::ObjectAfterDestroy => "there is an object where a destroy leaves none",
        Breach::ReplacesMissingPath => "replacement is required for an attribute that does not exist",
        Breach::WriteOnlyValue => "a write-only attribute has a value",
        Breach::Identity => "the resource's identity is not valid",
        Breach::Ephemeral => "the ephemeral resource does not match its configuration",
    };
    Some(format!("The provider's answer[[ for {{resource}}]] breaks its own schema: {what}."))
}
