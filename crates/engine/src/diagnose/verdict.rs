//! The part of an analysis that anyone may see, even of text that arrived encrypted.
//!
//! This is an allow-list. Nothing in it is a value, an address, a map key, a line or a count.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::findings::Case;
use super::subject::is_well_known_provider;
use crate::causes::Names;
use crate::model::address::{Address, Provider};
use crate::model::analysis::{Advice, Analysis, Release};
use crate::model::enums::{Cause, Confidence, ErrorKind, MissingInfo, NextStep, Owner};
use crate::redact::{ordinary, placeholder};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Verdict {
    pub terraform: Option<Release>,
    pub findings: Vec<VerdictFinding>,
    pub missing: Vec<MissingInfo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VerdictFinding {
    pub kind: ErrorKind,
    pub provider: Option<String>,
    pub provider_version: Option<String>,
    pub resource_type: Option<String>,
    pub attributes: Vec<String>,
    pub cause: Cause,
    pub confidence: Confidence,
    pub owner: Owner,
    pub culprit_resource_type: Option<String>,
    pub next_step: NextStep,
    pub advice: Advice,
}

impl Verdict {
    /// What neither the readable parts nor any ciphertext supplies.
    pub fn still_missing(analysis: Option<&Analysis>, verdicts: &[Self]) -> Vec<MissingInfo> {
        // A covering note lacks the error, and says nothing about what the error needs.
        let readable = analysis.filter(|analysis| verdicts.is_empty() || !analysis.findings.is_empty());
        let mut lists = readable
            .map(|analysis| &analysis.missing)
            .into_iter()
            .chain(verdicts.iter().map(|verdict| &verdict.missing));
        let first = lists.next().cloned().unwrap_or_default();
        first.into_iter().filter(|missing| lists.clone().all(|list| list.contains(missing))).collect()
    }

    pub(crate) fn of(analysis: &Analysis, cases: &[Case]) -> Self {
        let mut findings: Vec<VerdictFinding> = Vec::new();
        for (finding, case) in analysis.findings.iter().zip(cases).filter(|(finding, _)| !finding.noise) {
            let culprit = finding.culprit.as_ref().and_then(|culprit| Address::parse(&culprit.address));
            let observation = &case.observation;
            let is_free_text = observation.is_type_guessed
                && finding.resource_type.as_deref().is_some_and(|name| !is_common_type(name));
            // Without a provider of its own, a finding takes it from the resource type.
            let has_provider = match &observation.provider {
                None => !is_free_text,
                Some(provider) => !observation.is_provider_guessed || is_well_known_provider(&provider.name),
            };
            let verdict = VerdictFinding {
                kind: finding.kind,
                provider: finding.provider.clone().filter(|name| has_provider && is_whole(name)),
                provider_version: finding.provider_version.clone().filter(|_| has_provider),
                resource_type: finding.resource_type.clone().filter(|name| !is_free_text && is_whole(name)),
                attributes: finding.attributes.clone(),
                cause: finding.cause,
                confidence: finding.confidence,
                owner: finding.owner,
                culprit_resource_type: culprit
                    .map(|address| address.resource_type)
                    .filter(|name| is_whole(name)),
                next_step: finding.next_step,
                advice: case.judgement.rule.advice(observation, &Names::general()),
            };
            // Repeats would count the instances.
            if !findings.contains(&verdict) {
                findings.push(verdict);
            }
        }
        Self { terraform: analysis.terraform.clone(), findings, missing: analysis.missing.clone() }
    }
}

/// Whether a resource type is a well-known provider's name followed by everyday words, and so tells
/// nothing about the reporter even if it is no resource type at all.
fn is_common_type(resource_type: &str) -> bool {
    let mut words = resource_type.split('_').skip(1);
    is_well_known_provider(&Provider::of_type(resource_type).name)
        && words.all(|word| word.len() <= 3 || ordinary::is_word(word))
}

/// Whether no part of a name was removed. A placeholder's number would count the redactions.
fn is_whole(name: &str) -> bool {
    placeholder::ranges(name).next().is_none()
}
