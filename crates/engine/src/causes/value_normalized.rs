//! The cause `value_normalized`: the value came back in another spelling.

use super::rule::{Condition, Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};
use crate::model::value::Value;

const IS_NUMBER: Condition = Condition {
    label: "For a number",
    test: |observation| {
        observation.leaves.first().is_some_and(|leaf| matches!(leaf.planned, Value::Number(_)))
    },
};

pub static RULE: Rule = Rule {
    cause: Cause::ValueNormalized,
    title: "The value came back in another spelling",
    explanation: "The value means the same, but is written differently: case, white space, the layout of \
        JSON or YAML, a trailing dot, another unit or time zone, or a short id against a full one. \
        The API normalised it, and the provider passed that on. Terraform compares exactly.",
    summary: "{attribute}[[ of {resource}]] means the same on both sides, but is spelled differently.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The API's documentation says whether the two spellings mean the same.",
    reporter: &[(When::Always, "Try writing {attribute} exactly as the API returns it.")],
    maintainer: &[
        (
            When::Sdk,
            "Give {attribute} a `DiffSuppressFunc` that compares the two spellings, with \
             `DiffSuppressOnRefresh`.",
        ),
        (
            When::All(&[When::Framework, When::Unless(IS_NUMBER)]),
            "Keep the planned spelling of {attribute} when the API returns an equal one: give it a \
             `CustomType` with `StringSemanticEquals`. `jsontypes.Normalized` and `timetypes` cover JSON and \
             times.",
        ),
        (
            When::All(&[When::Framework, When::If(IS_NUMBER)]),
            "Keep the planned value of {attribute} when the API returns it rounded: avoid a detour through \
             `float32`, or give it a `CustomType` with `Float64SemanticEquals`.",
        ),
    ],
    priority: 90,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let Relation::Respelled(spelling) = observation.lead()?.relation else { return None };
    // Between two plans the provider respells nothing: the value arrived that way.
    let is_certain = spelling.is_certain() && observation.stage != Stage::Replan;
    Some(if is_certain { Fit::Proves } else { Fit::Suggests })
}
