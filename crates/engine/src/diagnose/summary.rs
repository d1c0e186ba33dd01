//! A finding in one plain sentence.

use crate::causes::{Names, Rule};
use crate::model::enums::{Cause, ErrorKind};
use crate::model::observation::{Extent, Observation, Stage, Symptom};

pub fn sentence(observation: &Observation, rule: &Rule, names: &Names) -> String {
    let template = match (&observation.symptom, rule.cause) {
        (_, Cause::Undetermined) if observation.extent <= Extent::Headline => {
            "The report names this error, but does not hold it."
        }
        (_, Cause::Undetermined) if observation.stage == Stage::Drift => {
            "The plan changes {attribute} of {resource}, and nothing in it shows that to be a bug."
        }
        (Symptom::Failure(_), Cause::Undetermined) => {
            "The error for {resource} does not say why it happened."
        }
        (Symptom::BreaksSchema(breach), _) => {
            return names
                .fill(&format!("The provider's answer for {{resource}} breaks its own schema: {breach}."));
        }
        (Symptom::ActionChanged { from, to }, Cause::ActionChanged) if !from.is_empty() => {
            return names.fill(&format!(
                "The action for {{resource}} was {from} in the plan and became {to} during apply."
            ));
        }
        _ if observation.kind == ErrorKind::ShadowGraph && !observation.leaves.is_empty() => {
            "{attribute} of {resource} came out differently in Terraform's real run and in its shadow run."
        }
        _ => rule.summary,
    };
    names.fill(template)
}
