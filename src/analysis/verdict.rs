//! The part of an analysis that anyone may see, even of text that arrived encrypted.
//!
//! This is an allow-list. Nothing in it is a value, an address, a map key, a line or a count.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::address::Address;
use super::causes::Names;
use super::findings::Case;
use super::model::{Advice, Analysis, Release};
use super::vocabulary::{Cause, Confidence, Kind, Missing, NextStep, Owner};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Verdict {
    pub terraform: Option<Release>,
    pub findings: Vec<VerdictFinding>,
    pub missing: Vec<Missing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VerdictFinding {
    pub kind: Kind,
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
    pub fn still_missing(analysis: Option<&Analysis>, verdicts: &[Self]) -> Vec<Missing> {
        // A covering note lacks the error, and says nothing about what the error needs.
        let readable = analysis.filter(|analysis| verdicts.is_empty() || !analysis.findings.is_empty());
        let mut lists = readable
            .map(|analysis| &analysis.missing)
            .into_iter()
            .chain(verdicts.iter().map(|verdict| &verdict.missing));
        let first = lists.next().cloned().unwrap_or_default();
        first.into_iter().filter(|missing| lists.clone().all(|list| list.contains(missing))).collect()
    }

    pub(super) fn of(analysis: &Analysis, cases: &[Case]) -> Self {
        let mut findings: Vec<VerdictFinding> = Vec::new();
        for (finding, case) in analysis.findings.iter().zip(cases).filter(|(finding, _)| !finding.noise) {
            let culprit = finding.culprit.as_ref().and_then(|culprit| Address::parse(&culprit.address));
            let verdict = VerdictFinding {
                kind: finding.kind,
                provider: finding.provider.clone(),
                provider_version: finding.provider_version.clone(),
                resource_type: finding.resource_type.clone(),
                attributes: finding.attributes.clone(),
                cause: finding.cause,
                confidence: finding.confidence,
                owner: finding.owner,
                culprit_resource_type: culprit.map(|address| address.resource_type),
                next_step: finding.next_step,
                advice: case.judgement.rule.advice(&case.observation, &Names::general()),
            };
            // Repeats would count the instances.
            if !findings.contains(&verdict) {
                findings.push(verdict);
            }
        }
        Self { terraform: analysis.terraform.clone(), findings, missing: analysis.missing.clone() }
    }
}
