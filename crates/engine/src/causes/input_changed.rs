//! The cause `input_changed`: an input changed between plan and apply.

use super::rule::{Fit, Rule, When};
use crate::diff::shapes;
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, MissingInfo, NextStep, Owner};
use crate::model::leaf::{Leaf, Relation};
use crate::model::observation::{Observation, Stage, Symptom, Upstream};

pub static RULE: Rule = Rule {
    cause: Cause::InputChanged,
    title: "An input changed between plan and apply",
    explanation: "The value comes from a file, a template, an archive or a function such as timestamp(), \
        and that gave another result when Terraform evaluated it again during apply. Typically a \
        build step rewrites the file in the same run, or a saved plan is applied on another \
        machine. The provider only passed the value on.",
    summary: "The input behind {attribute}[[ of {resource}]] changed between plan and apply.",
    test,
    owner: |_| Owner::Configuration,
    next_step,
    needs: &[MissingInfo::Configuration],
    how_to_confirm: "The configuration shows whether {attribute} comes from a file or function, or from \
        another resource.",
    reporter: &[
        (
            When::Replanned,
            "Keep the input[[ that {function} reads]] unchanged from plan to apply: build it before the plan, \
             and carry it along with a saved plan.",
        ),
        (When::Replanned, "If the value is a time, take it from a `time_static` resource."),
        (
            When::Shadow,
            "The run succeeded. Try leaving files alone while Terraform runs; from 0.9 on this check is off.",
        ),
    ],
    maintainer: &[(
        When::Always,
        "There is nothing to fix in the provider: it planned what it was given, both times.",
    )],
    priority: 70,
    names_culprit: true,
    ..Rule::DEFAULTS
};

fn test(observation: &Observation) -> Option<Fit> {
    let function = observation.context.impure_function.as_ref();
    if observation.symptom == Symptom::FunctionResultChanged {
        // Results that read alike may differ only in their marks.
        return observation
            .leaves
            .iter()
            .all(|leaf| leaf.relation != Relation::NotShown)
            .then_some(Fit::Proves);
    }
    if observation.kind == ErrorKind::ShadowGraph && function.is_some() {
        return Some(if observation.leaves.is_empty() { Fit::Suggests } else { Fit::Proves });
    }

    if observation.stage != Stage::Replan {
        return None;
    }
    let leaf = observation.lead()?;
    match leaf.relation {
        _ if matches!(observation.context.upstream, Upstream::Changed { .. }) => None,
        Relation::Replaced | Relation::Respelled(_) if function.is_some() => Some(Fit::Suggests),
        Relation::KeyReplaced => Some(Fit::Suggests),
        Relation::Replaced if looks_like_input(leaf) && observation.culprit().is_none() => {
            Some(Fit::Suggests)
        }
        Relation::Replaced if observation.context.upstream == Upstream::Cleared => Some(Fit::Suggests),
        Relation::Replaced
            if leaf.in_document || leaf.scalars().is_some_and(|(planned, _)| planned.contains('\n')) =>
        {
            Some(Fit::Possible)
        }
        _ => None,
    }
}

/// Tells a file, which may have settled by the next run, from what is new each time.
fn next_step(observation: &Observation) -> NextStep {
    let is_new_each_time = |value: &str| shapes::holds_time(value) || uuid::Uuid::try_parse(value).is_ok();
    let values = observation.lead().and_then(Leaf::scalars);
    let recurs = match &observation.context.impure_function {
        Some(function) => ["timestamp", "uuid", "bcrypt"].iter().any(|name| function.starts_with(name)),
        None => values.is_some_and(|(planned, actual)| is_new_each_time(planned) && is_new_each_time(actual)),
    };
    if recurs { NextStep::WillRecur } else { NextStep::ApplyAgain }
}

fn looks_like_input(leaf: &Leaf) -> bool {
    let is_checksum = shapes::name_has(leaf.path.last_name(), &["hash", "md5", "sha", "checksum", "digest"]);
    leaf.scalars().is_some_and(|(planned, actual)| {
        let are_both = |test: fn(&str) -> bool| test(planned) && test(actual);
        is_checksum || are_both(shapes::is_digest) || are_both(shapes::holds_time)
    })
}
