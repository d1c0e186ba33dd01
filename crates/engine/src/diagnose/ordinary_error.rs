//! Decides whether an ordinary error is Terraform's own, a provider's, or some other program's.

use super::signals;
use crate::model::enums::ErrorKind;
use crate::model::observation::{Extent, Observation, Stage, Symptom};
use crate::model::ordinary_error::{OrdinaryError, Signal};
use crate::parse::diagnostic::Form;
use crate::parse::ordinary_error::ParsedError;

/// The weight that a text without a headline needs, since only its words show it to be an error.
const MIN_FRAGMENT_WEIGHT: u8 = 7;

/// Returns the observation of an error, unless nothing shows that Terraform printed it.
pub fn observe(parsed: ParsedError) -> Option<Observation> {
    let (kind, signals) = match signals::in_core_error(&parsed.text) {
        Some(signals) => (ErrorKind::CoreError, signals),
        None => (ErrorKind::ProviderError, signals::in_provider_error(&parsed.text)),
    };
    if !is_from_terraform(&parsed, &signals) {
        return None;
    }

    let mut observation = Observation::new(kind, Stage::None, Extent::Whole);
    parsed.location.apply(&mut observation);
    if kind == ErrorKind::CoreError {
        observation.provider = None;
    } else if observation.provider().is_none() {
        observation.provider = parsed.provider_in_text();
        observation.is_provider_guessed = true;
    }
    observation.is_echo = parsed.form == Form::Logged;
    observation.evidence.push(parsed.evidence);
    observation.symptom =
        Symptom::Diagnostic(OrdinaryError { summary: parsed.summary, error: parsed.text.error, signals });
    Some(observation)
}

/// Returns whether anything speaks for Terraform, since any program can print "Error:".
fn is_from_terraform(parsed: &ParsedError, signals: &[Signal]) -> bool {
    if parsed.form == Form::Fragment {
        return signals.first().is_some_and(|signal| signal.weight >= MIN_FRAGMENT_WEIGHT);
    }
    parsed.is_framed
        || !signals.is_empty()
        || parsed.text.error.operation.is_some()
        || parsed.text.headline.starts_with("plugin did not respond")
}
