//! Picks from an analysis what anyone may see.

use super::findings::JudgedObservation;
use crate::causes::rule::Names;
use crate::model::address::{Provider, is_well_known_provider};
use crate::model::analysis::{Analysis, Finding};
use crate::model::verdict::{Verdict, VerdictFinding};
use crate::redact::{ordinary, placeholder};

/// Returns the verdict of an analysis. `judged` holds what each of its findings was made from.
pub fn from_analysis(analysis: &Analysis, judged: &[JudgedObservation]) -> Verdict {
    let mut findings: Vec<VerdictFinding> = Vec::new();
    for (finding, judged) in analysis.findings.iter().zip(judged).filter(|(finding, _)| !finding.noise) {
        let public = public_part(finding, judged, analysis);
        // Repeats would count the instances.
        if !findings.contains(&public) {
            findings.push(public);
        }
    }
    Verdict { terraform: analysis.terraform.clone(), findings, missing: analysis.missing.clone() }
}

fn public_part(finding: &Finding, judged: &JudgedObservation, analysis: &Analysis) -> VerdictFinding {
    let observation = &judged.observation;
    let is_free_text = observation.is_type_guessed
        && finding.resource_type.as_deref().is_some_and(|name| !is_common_type(name));
    // Without a provider of its own, a finding takes it from the resource type.
    let has_provider = match &observation.provider {
        None => !is_free_text,
        Some(provider) => !observation.is_provider_guessed || is_well_known_provider(&provider.name),
    };
    // A number in a sentence may be anything.
    let from_prose =
        analysis.subject.regression.as_ref().and_then(|regression| regression.first_bad.as_ref());
    VerdictFinding {
        kind: finding.kind,
        provider: finding.provider.clone().filter(|name| has_provider && is_whole(name)),
        provider_version: finding
            .provider_version
            .clone()
            .filter(|version| has_provider && Some(version) != from_prose),
        resource_type: finding.resource_type.clone().filter(|name| !is_free_text && is_whole(name)),
        attributes: if observation.are_attributes_guessed { Vec::new() } else { finding.attributes.clone() },
        cause: finding.cause,
        confidence: finding.confidence,
        owner: finding.owner,
        culprit_resource_type: finding.culprit_resource_type.clone().filter(|name| is_whole(name)),
        next_step: finding.next_step,
        advice: judged.judgement.rule.advice(observation, &Names::of_product(analysis.product())),
    }
}

/// Returns whether a resource type is a well-known provider's name followed by everyday words, and so tells
/// nothing about the reporter even if it is no resource type at all.
fn is_common_type(resource_type: &str) -> bool {
    let mut words = resource_type.split('_').skip(1);
    is_well_known_provider(&Provider::from_resource_type(resource_type).name)
        && words.all(|word| word.len() <= 3 || ordinary::is_word(word))
}

/// Returns whether no part of a name was removed. A placeholder's number would count the redactions.
fn is_whole(name: &str) -> bool {
    placeholder::ranges(name).next().is_none()
}
