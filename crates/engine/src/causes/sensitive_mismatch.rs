//! The cause `sensitive_mismatch`: a sensitive value differs.

use super::rule::{Fit, Rule, When, recurs};
use crate::model::cause::Cause;
use crate::model::enums::{MissingInfo, Owner};
use crate::model::observation::{Observation, Stage, Symptom};

pub static RULE: Rule = Rule {
    cause: Cause::SensitiveMismatch,
    title: "A sensitive value differs",
    explanation: "Two values differ, and Terraform hides both because they are sensitive. One sensitive \
        field hides the whole block around it, so the difference may be in a harmless sibling. \
        APIs often return a secret masked, hashed or not at all.",
    summary: "{attribute}[[ of {resource}]] differs from the plan, and Terraform hides how because it is \
        sensitive.",
    test: |observation| (observation.symptom == Symptom::SensitiveDiffers).then_some(Fit::Proves),
    owner,
    next_step: recurs,
    needs: &[
        MissingInfo::TerraformVersion,
        MissingInfo::ProviderVersion,
        MissingInfo::Configuration,
        MissingInfo::Trace,
    ],
    how_to_confirm: "The API's response in a trace shows which field differs.",
    reporter: &[
        (
            When::Always,
            "Try setting every optional argument that stands next to the secret in {attribute}: \
             the difference may be in one of them.",
        ),
        (
            When::Replanned,
            "Check whether the secret comes from a resource or data source that changes in the \
             same run.",
        ),
    ],
    maintainer: &[
        (
            When::Framework,
            "Copy the secret in {attribute} from the plan to the state: APIs return it masked or not at all. \
             Then check the fields beside it for null against empty.",
        ),
        (
            When::Sdk,
            "Keep the configured secret in the state, and not the masked or empty one that the API returns.",
        ),
    ],
    ..Rule::DEFAULTS
};

fn owner(observation: &Observation) -> Owner {
    // Between two plans, the hidden value may as well have come from elsewhere.
    if observation.stage == Stage::Replan { Owner::Unknown } else { Owner::Provider }
}
