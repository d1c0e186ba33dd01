//! What a maintainer would have to ask for: only what the findings' causes need.

use std::collections::BTreeSet;

use super::findings::Case;
use super::model::{Release, Subject};
use super::observation::Extent;
use super::reader::Facts;
use super::vocabulary::{Kind, Missing};

/// Fewer log lines than this are an excerpt, not a trace.
const TRACE_LINES: u64 = 100;

pub fn list(cases: &[Case], subject: &Subject, terraform: Option<&Release>, facts: &Facts) -> Vec<Missing> {
    let mut missing = BTreeSet::new();
    for case in cases.iter().filter(|case| !case.is_noise) {
        let observation = &case.observation;
        match observation.extent {
            Extent::Mention | Extent::Headline => {
                missing.extend([Missing::ErrorOutput, Missing::TerraformVersion, Missing::ProviderVersion])
            }
            Extent::Cut => missing.extend([Missing::CompleteError].iter().chain(case.judgement.rule.needs)),
            // The run succeeded, and the feature is long gone.
            Extent::Whole if observation.kind == Kind::ShadowGraph => {}
            Extent::Whole => missing.extend(case.judgement.rule.needs),
        }
    }
    if cases.is_empty() {
        missing.extend([Missing::ErrorOutput, Missing::TerraformVersion, Missing::ProviderVersion]);
    }
    let concerns_core_alone = !cases.is_empty()
        && cases.iter().all(|case| {
            matches!(case.observation.kind, Kind::Panic | Kind::CoreError | Kind::ShadowGraph)
                && case.observation.provider().is_none()
        });
    let is_there = |missing: &Missing| match missing {
        Missing::TerraformVersion => terraform.is_some_and(|release| release.version.is_some()),
        Missing::ProviderVersion => subject.provider_version.is_some() || concerns_core_alone,
        Missing::Configuration => !facts.configuration.resource_types.is_empty(),
        Missing::Trace => facts.log_lines >= TRACE_LINES,
        Missing::ErrorOutput | Missing::CompleteError => false,
    };
    missing.into_iter().filter(|missing| !is_there(missing)).collect()
}
