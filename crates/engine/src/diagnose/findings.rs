//! Gives each observation its cause, and makes one finding of each kind, resource and cause.

use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::fingerprint;
use super::judge::{Judgement, judge};
use crate::catalog;
use crate::causes::rule::Names;
use crate::diff;
use crate::model::address::{Address, Provider};
use crate::model::analysis::{ApiError, DumpKeys, Evidence, Finding};
use crate::model::cause::Cause;
use crate::model::enums::{ErrorKind, Operation, Product};
use crate::model::observation::{Observation, Stage, Upstream};
use crate::model::stack::Backtrace;

const MAX_DIFFERENCES: usize = 50;
const MAX_EVIDENCE: usize = 20;
const MAX_KEYS: usize = 500;

/// A finding before it is put into words.
pub struct JudgedObservation {
    pub observation: Observation,
    pub judgement: Judgement,
    pub is_noise: bool,
}

/// Judges the observations and joins those that are one finding. The most important comes first.
pub fn judge_all(
    observations: Vec<Observation>,
    has_trace: bool,
    run_succeeded: bool,
) -> Vec<JudgedObservation> {
    // Every trace has such warnings. One that is pasted by itself is what the report is about.
    let warnings_are_noise = has_trace
        || observations.iter().any(|observation| observation.kind != ErrorKind::ToleratedInconsistency);
    let mut all: Vec<JudgedObservation> = Vec::new();
    let mut positions = FxHashMap::default();
    for observation in observations {
        let judgement = judge(&observation);
        // The trace of a run holds its plan, whether or not anything is wrong with that.
        if has_trace
            && run_succeeded
            && judgement.rule.cause == Cause::Undetermined
            && observation.stage == Stage::Drift
        {
            continue;
        }
        let is_noise = warnings_are_noise
            && observation.kind == ErrorKind::ToleratedInconsistency
            && !observation.context.is_culprit;
        // Two crashes, or two API errors without an address, are not one for having one cause.
        let stands_apart = observation.kind == ErrorKind::Panic
            || observation.address.is_none() && observation.ordinary_error().is_some();
        let identity = stands_apart.then(|| fingerprint::all(&observation, judgement.rule));
        let address = observation.address.as_ref().map(|address| address.text.clone());
        let key =
            (observation.kind, address, observation.resource_type.clone(), judgement.rule.cause, identity);
        let position = *positions.entry(key).or_insert(all.len());
        let judged = JudgedObservation { observation, judgement, is_noise };
        match all.get_mut(position) {
            Some(earlier) => earlier.absorb(judged),
            None => all.push(judged),
        }
    }
    all.sort_by_key(|judged| {
        let kind = judged.observation.kind;
        let is_undetermined = judged.judgement.rule.cause == Cause::Undetermined;
        (kind.rank(), judged.is_noise, is_undetermined, kind == ErrorKind::ShadowGraph)
    });
    all
}

impl JudgedObservation {
    fn absorb(&mut self, mut other: Self) {
        self.is_noise &= other.is_noise;
        let is_surer = other.judgement.confidence.rank() < self.judgement.confidence.rank();
        if is_surer || other.observation.context.is_culprit {
            std::mem::swap(&mut self.judgement, &mut other.judgement);
            std::mem::swap(&mut self.observation, &mut other.observation);
        }
        let (own, other) = (&mut self.observation, other.observation);
        if other.extent.completeness() < own.extent.completeness() {
            own.extent = other.extent;
        }
        own.are_attributes_guessed |= other.are_attributes_guessed;
        for name in &other.attributes {
            own.name_attribute(name);
        }
        for leaf in other.leaves {
            if own.leaves.len() < MAX_DIFFERENCES && !own.leaves.contains(&leaf) {
                own.leaves.push(leaf);
            }
        }
        let room = MAX_EVIDENCE.saturating_sub(own.evidence.len());
        own.evidence.extend(other.evidence.into_iter().take(room));
    }

    /// Puts the observation and its cause into words.
    pub fn to_finding(&self, facts: &Facts) -> Finding {
        let Self { observation, judgement, is_noise } = self;
        let rule = judgement.rule;
        let provider = observation.provider();
        let release =
            provider.as_ref().map(|provider| facts.versions.provider(&provider.name)).unwrap_or_default();
        let provider = provider
            .map(|provider| Provider { namespace: provider.namespace.or(release.namespace), ..provider });
        let mut fingerprints = fingerprint::all(observation, rule).into_iter();
        let fingerprint_parts = fingerprints.next().unwrap_or_default();
        let product = facts.versions.release().map_or(Product::Terraform, |release| release.product);
        let names = Names::from_observation(observation, product);
        let culprit = if rule.names_culprit { observation.culprit().cloned() } else { None };
        let culprit_resource_type =
            culprit.as_ref().and_then(|culprit| Some(Address::parse(&culprit.address)?.resource_type));
        let message = observation.fixed_message().or_else(|| catalog::by_kind(observation.kind));
        let is_in_doubt = !judgement.alternatives.is_empty() || rule.cause == Cause::Undetermined;
        let mut attributes = observation.attributes.clone();
        attributes.sort();

        Finding {
            kind: observation.kind,
            message_id: message.map(|message| message.id.to_owned()),
            summary: rule.summarize(observation, &names),
            provider_source: provider.as_ref().and_then(Provider::source),
            provider: provider.map(|provider| provider.name),
            provider_version: release.version,
            resource_type: observation.resource_type.clone(),
            address: observation.address.as_ref().map(|address| address.text.clone()),
            operation: observation.operation(),
            sdk: observation.sdk(),
            attributes,
            differences: observation
                .leaves
                .iter()
                .flat_map(diff::differences)
                .take(MAX_DIFFERENCES)
                .collect(),
            keys: observation.keys.as_ref().map(first_keys),
            error: api_error(observation),
            stack: observation.backtrace().map(Backtrace::shortened),
            cause: rule.cause,
            confidence: judgement.confidence,
            alternatives: judgement.alternatives.clone(),
            how_to_confirm: is_in_doubt.then(|| names.fill(rule.how_to_confirm)),
            evidence: evidence(observation),
            owner: rule.owner_of(observation),
            culprit_provider_version: culprit_resource_type
                .as_deref()
                .and_then(|name| facts.versions.provider(&Provider::from_resource_type(name).name).version),
            culprit_resource_type,
            culprit,
            chain: match &observation.context.upstream {
                Upstream::Changed { chain, .. } => chain.clone(),
                Upstream::NotKnown | Upstream::Cleared | Upstream::Referenced(_) => Vec::new(),
            },
            next_step: rule.next_step_of(observation),
            advice: rule.advice(observation, &names),
            noise: *is_noise,
            fingerprint: fingerprint_parts.fingerprint(),
            fingerprint_parts,
            other_fingerprints: fingerprints.map(|parts| (parts.fingerprint(), parts)).collect(),
        }
    }
}

fn first_keys(keys: &DumpKeys) -> DumpKeys {
    let first = |keys: &[String]| keys.iter().take(MAX_KEYS).cloned().collect();
    DumpKeys { offending: first(&keys.offending), benign: first(&keys.benign) }
}

fn api_error(observation: &Observation) -> Option<ApiError> {
    let error = &observation.ordinary_error()?.error;
    let running = observation
        .context
        .operation
        .filter(|operation| !matches!(operation, Operation::Plan | Operation::Apply));
    Some(ApiError { operation: error.operation.or(running), ..error.clone() })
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
