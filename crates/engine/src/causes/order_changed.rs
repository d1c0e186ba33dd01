//! The cause `order_changed`: the same elements in another order.

use super::rule::{Fit, Rule, When, recurs};
use crate::diff::same_elements;
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::leaf::Relation;
use crate::model::observation::{Observation, Stage};
use crate::model::path::Step;
use crate::model::value::Value;

pub static RULE: Rule = Rule {
    cause: Cause::OrderChanged,
    title: "The same elements in another order",
    explanation: "The attribute is a list, so its order counts for Terraform, but the API returns the \
        elements in an order of its own.",
    summary: "{attribute}[[ of {resource}]] holds the same elements in another order.",
    test,
    owner: |_| Owner::Provider,
    next_step: recurs,
    needs: &[MissingInfo::ProviderVersion],
    how_to_confirm: "The errors for the list's other positions show whether the values only swapped places.",
    reporter: &[(
        When::Always,
        "Try listing the elements of {attribute} in the order in which the API returns them.",
    )],
    maintainer: &[
        (
            When::Sdk,
            "If the order means nothing, make {attribute} a `TypeSet`. Otherwise put the elements back into \
             the configured order in Read.",
        ),
        (
            When::Framework,
            "If the order means nothing, make {attribute} a set. Otherwise put the API's answer back into the \
             planned order.",
        ),
    ],
    priority: 80,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let stages = [Stage::Replan, Stage::Apply, Stage::Drift];
    if let Some(leaf) = observation.lead_in(&stages, Relation::Reordered) {
        let is_complete = match (&leaf.planned, &leaf.actual) {
            (Value::List(one), Value::List(other)) => same_elements(one, other),
            _ => false,
        };
        return Some(if is_complete && observation.stage != Stage::Replan {
            Fit::Proves
        } else {
            Fit::Suggests
        });
    }
    // One position of a list of plain values: the rest of the swap may not have been pasted.
    let leaf = observation.lead_in(&[Stage::Apply], Relation::Replaced)?;
    (matches!(leaf.path.0.last(), Some(Step::Index(_))) && !leaf.in_document).then_some(Fit::Possible)
}
