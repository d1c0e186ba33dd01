//! Gives each observation its cause, and makes one finding of each kind, resource and cause.

use std::collections::BTreeMap;

use super::part_reader::Facts;
use super::{fingerprint, summary};
use crate::causes::{self, Judgement, Names};
use crate::diff;
use crate::model::analysis::{ApiError, Evidence, Finding};
use crate::model::enums::{Cause, ErrorKind, NextStep};
use crate::model::observation::{Observation, Upstream};

const MAX_DIFFERENCES: usize = 50;
const MAX_EVIDENCE: usize = 20;
const MAX_KEYS: usize = 500;

/// A finding before it is put into words.
pub(crate) struct Case {
    pub observation: Observation,
    pub judgement: Judgement,
    pub is_noise: bool,
}

/// The cases, the most important first.
pub(crate) fn judge(observations: Vec<Observation>) -> Vec<Case> {
    let has_errors =
        observations.iter().any(|observation| observation.kind != ErrorKind::ToleratedInconsistency);
    let mut cases: Vec<Case> = Vec::new();
    let mut positions = BTreeMap::new();
    for observation in observations {
        let judgement = causes::judge(&observation);
        let is_noise = has_errors
            && observation.kind == ErrorKind::ToleratedInconsistency
            && !observation.context.is_culprit;
        // Two crashes, or two API errors without an address, are not one for having one cause.
        let stands_apart = observation.kind == ErrorKind::Panic
            || observation.address.is_none() && observation.failure().is_some();
        let identity = stands_apart.then(|| fingerprint::parts(&observation, judgement.rule.cause));
        let address = observation.address.as_ref().map(|address| address.text.clone());
        let key =
            (observation.kind, address, observation.resource_type.clone(), judgement.rule.cause, identity);
        let position = *positions.entry(key).or_insert(cases.len());
        match cases.get_mut(position) {
            Some(case) => case.absorb(Case { observation, judgement, is_noise }),
            None => cases.push(Case { observation, judgement, is_noise }),
        }
    }
    cases.sort_by_key(|case| {
        let rank = if case.observation.kind == ErrorKind::Panic {
            0
        } else {
            case.observation.kind.max(ErrorKind::ShadowGraph) as u8
        };
        (
            rank,
            case.is_noise,
            case.judgement.rule.cause == Cause::Undetermined,
            case.observation.kind == ErrorKind::ShadowGraph,
        )
    });
    cases
}

impl Case {
    fn absorb(&mut self, mut other: Self) {
        self.is_noise &= other.is_noise;
        if other.judgement.confidence < self.judgement.confidence || other.observation.context.is_culprit {
            std::mem::swap(&mut self.judgement, &mut other.judgement);
            std::mem::swap(&mut self.observation, &mut other.observation);
        }
        let own = &mut self.observation;
        own.extent = own.extent.min(other.observation.extent);
        other.observation.attributes.iter().for_each(|name| own.name_attribute(name));
        for leaf in other.observation.leaves {
            if own.leaves.len() < MAX_DIFFERENCES && !own.leaves.contains(&leaf) {
                own.leaves.push(leaf);
            }
        }
        own.evidence.extend(
            other.observation.evidence.into_iter().take(MAX_EVIDENCE.saturating_sub(own.evidence.len())),
        );
    }

    pub fn next_step(&self) -> NextStep {
        match self.observation.kind {
            ErrorKind::ShadowGraph => NextStep::Harmless,
            ErrorKind::ToleratedInconsistency if self.observation.context.is_culprit => NextStep::ApplyAgain,
            ErrorKind::ToleratedInconsistency => NextStep::Harmless,
            _ => (self.judgement.rule.next_step)(&self.observation),
        }
    }
}

pub(crate) fn describe(case: &Case, facts: &Facts) -> Finding {
    let Case { observation, judgement, is_noise } = case;
    let rule = judgement.rule;
    let provider = observation.provider();
    let release =
        provider.as_ref().map(|provider| facts.versions.provider(&provider.name)).unwrap_or_default();
    let provider = provider.map(|provider| crate::model::address::Provider {
        namespace: provider.namespace.or(release.namespace),
        ..provider
    });
    let parts = fingerprint::parts(observation, rule.cause);
    let blames_upstream = matches!(
        rule.cause,
        Cause::UpstreamValueChanged | Cause::DiffVanished | Cause::InputChanged | Cause::ActionChanged
    );
    let names = Names::of(observation);

    let mut attributes = observation.attributes.clone();
    attributes.sort();
    let mut keys = observation.keys.clone();
    keys.iter_mut()
        .flat_map(|keys| [&mut keys.offending, &mut keys.benign])
        .for_each(|keys| keys.truncate(MAX_KEYS));
    Finding {
        kind: observation.kind,
        summary: summary::sentence(observation, rule, &names),
        provider_source: provider.as_ref().and_then(crate::model::address::Provider::source),
        provider: provider.map(|provider| provider.name),
        provider_version: release.version,
        resource_type: observation.resource_type.clone(),
        address: observation.address.as_ref().map(|address| address.text.clone()),
        attributes,
        differences: observation.leaves.iter().flat_map(diff::differences).take(MAX_DIFFERENCES).collect(),
        keys,
        error: observation.failure().map(|failure| ApiError {
            operation: failure.error.operation.or(observation.context.operation),
            ..failure.error.clone()
        }),
        stack: observation.stack().cloned(),
        cause: rule.cause,
        confidence: judgement.confidence,
        alternatives: judgement.alternatives.clone(),
        how_to_confirm: (!judgement.alternatives.is_empty() || rule.cause == Cause::Undetermined)
            .then(|| names.fill(rule.how_to_confirm)),
        evidence: evidence(observation),
        owner: (rule.owner)(observation),
        culprit: observation.culprit().filter(|_| blames_upstream).cloned(),
        chain: match &observation.context.upstream {
            Upstream::Changed { chain, .. } => chain.clone(),
            _ => Vec::new(),
        },
        next_step: case.next_step(),
        advice: rule.advice(observation, &names),
        noise: *is_noise,
        fingerprint: fingerprint::of(&parts),
        fingerprint_parts: parts,
    }
}

fn evidence(observation: &Observation) -> Vec<Evidence> {
    let mut evidence: Vec<_> = observation.evidence.iter().take(MAX_EVIDENCE).cloned().collect();
    evidence.dedup();
    let remark = match (&observation.context.upstream, &observation.context.impure_function) {
        (_, Some(function)) => {
            Some(format!("the value comes from `{function}`, which can give another result each time"))
        }
        (Upstream::Cleared, _) => {
            Some("no resource that this one depends on changed a value that explains the error".to_owned())
        }
        _ => None,
    };
    evidence.extend(evidence.first().cloned().zip(remark).map(|(first, text)| Evidence { text, ..first }));
    evidence
}
