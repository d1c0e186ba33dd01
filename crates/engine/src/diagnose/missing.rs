//! Lists what a maintainer would have to ask for: only what the findings' causes need.

use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::findings::JudgedObservation;
use crate::model::analysis::{Release, Subject};
use crate::model::enums::{ErrorKind, MissingInfo};
use crate::model::observation::Extent;

/// What to ask for where the report does not hold the error.
const WITHOUT_AN_ERROR: [MissingInfo; 3] =
    [MissingInfo::ErrorOutput, MissingInfo::TerraformVersion, MissingInfo::ProviderVersion];

pub fn list(
    all: &[JudgedObservation],
    subject: &Subject,
    terraform: Option<&Release>,
    facts: &Facts,
) -> Vec<MissingInfo> {
    let mut missing = FxHashSet::default();
    for judged in all.iter().filter(|judged| !judged.is_noise) {
        let observation = &judged.observation;
        match observation.extent {
            Extent::Mention | Extent::Headline => missing.extend(WITHOUT_AN_ERROR),
            Extent::Cut => {
                missing.extend([MissingInfo::CompleteError].iter().chain(judged.judgement.rule.needs))
            }
            // The run succeeded, and the feature is long gone.
            Extent::Whole if observation.kind == ErrorKind::ShadowGraph => {}
            Extent::Whole => missing.extend(judged.judgement.rule.needs),
        }
    }
    if all.iter().all(|judged| judged.is_noise) {
        missing.extend(WITHOUT_AN_ERROR);
    }
    let concerns_core_alone = !all.is_empty()
        && all.iter().all(|judged| {
            matches!(
                judged.observation.kind,
                ErrorKind::Panic | ErrorKind::CoreError | ErrorKind::ShadowGraph
            ) && judged.observation.provider().is_none()
        });
    let is_there = |missing: &MissingInfo| match missing {
        MissingInfo::TerraformVersion => terraform.is_some_and(|release| release.version.is_some()),
        MissingInfo::ProviderVersion => subject.provider_version.is_some() || concerns_core_alone,
        MissingInfo::Configuration => !facts.configuration.resource_types.is_empty(),
        MissingInfo::Trace => facts.has_trace(),
        MissingInfo::ErrorOutput | MissingInfo::CompleteError => false,
    };
    let mut missing: Vec<_> = missing.into_iter().filter(|missing| !is_there(missing)).collect();
    missing.sort_by_key(|missing| missing.rank());
    missing
}
